"""Fetches the articles that listings name, and stores what becomes of them."""
