"""One news site a file."""
