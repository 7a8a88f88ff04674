"""Tells which pages need a browser."""

from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.extraction.scripted.signs import needs_scripts
from themecrawl.ingest.records import RawPage


def needs_browser(raw: RawPage) -> bool:
    """Whether a page without text would have one after its scripts have run."""
    return needs_scripts(Page(raw.body, raw.url, raw.content_type))
