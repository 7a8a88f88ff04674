"""Imports, label edits, duplicates and selections for training."""
