"""Next-page links, and the joining of an article's pages."""
