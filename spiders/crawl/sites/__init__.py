"""Crawls one site: chosen themes, all of it, or articles that belong to no theme."""
