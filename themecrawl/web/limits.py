"""How much one request may ask for. Lengths are in characters."""

LONGEST_QUERY = 500
LONGEST_LABEL = 500
LONGEST_URL = 8000
LONGEST_TITLE = 2000
LONGEST_NOTE = 10_000
MOST_LABELS = 100
"""Folders, or tags, for one bookmark."""
MOST_HITS = 100
LAST_PAGE = 1_000_000
