"""Bookmarks as their owners filed them."""
