"""Splits and measures."""
