"""The token index."""
