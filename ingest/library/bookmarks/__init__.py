"""Stores and reads bookmarks."""
