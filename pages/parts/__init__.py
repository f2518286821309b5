"""What the pages share, and the larger pieces of each."""
