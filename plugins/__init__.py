"""The built-in wrappers, one site a file."""
