"""A library's figures as one HTML file."""
