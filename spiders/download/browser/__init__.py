"""Chromium, for pages that need their scripts. It has no network of its own: the fetcher makes its requests."""
