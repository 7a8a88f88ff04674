"""Finds and crawls themes, and reads and writes web archives."""
