"""Reads the members of a theme: by its pages, its feed, its sitemap or the API of its site."""
