"""The thesis's tree of binary classifiers."""
