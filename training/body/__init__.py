"""Trains the model that finds an article's body."""
