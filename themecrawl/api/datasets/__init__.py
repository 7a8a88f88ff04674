"""Imports, exports, releases and label edits."""
