"""Files bookmarks, and suggests folders and tags."""
