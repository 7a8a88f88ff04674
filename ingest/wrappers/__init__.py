"""What a site's plugin declares, and how it is found, read from rules or inferred."""
