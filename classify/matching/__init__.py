"""Finds the labels that mean the same, such as one theme under two sites' names."""
