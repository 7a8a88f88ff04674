"""One small reader for each kind of bookmark file."""
