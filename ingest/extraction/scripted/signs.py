"""Moved to `shells`."""

from themecrawl.ingest.extraction.scripted.shells import needs_scripts

__all__ = ["needs_scripts"]
