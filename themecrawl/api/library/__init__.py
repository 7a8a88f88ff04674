"""Changes what a library has stored."""
