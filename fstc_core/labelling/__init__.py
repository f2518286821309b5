"""The instant model as it follows a person's labels, and which texts it asks about."""
