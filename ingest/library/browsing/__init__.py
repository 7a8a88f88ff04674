"""The queries behind the web page, the report, search and the review queue."""
