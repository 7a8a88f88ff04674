"""An article's title, date, summary, authors and marks."""
