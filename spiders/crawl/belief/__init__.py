"""Decides which pages to believe. A site that has a bad hour still answers, but with other pages."""
