"""What a publishing system's plugin declares, and how the posts that it lists become pages."""
