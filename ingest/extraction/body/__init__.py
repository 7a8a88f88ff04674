"""Finds an article's paragraphs among a page's blocks."""
