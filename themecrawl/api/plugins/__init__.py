"""Loads, lists, writes and checks plugins, and extracts with them."""
