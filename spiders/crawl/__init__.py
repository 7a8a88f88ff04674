"""What a crawl asks for, what it believes, and what it reports."""
