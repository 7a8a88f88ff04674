"""One revision for each released format."""
