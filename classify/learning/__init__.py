"""Features, classifiers and their files."""
