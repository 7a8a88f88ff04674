"""What was crawled, what it covers, and what is still to do."""
