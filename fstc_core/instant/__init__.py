"""The instant model: both papers' frozen parts, joined by linear algebra alone."""
