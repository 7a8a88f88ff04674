"""Folders and tags for bookmarks."""
