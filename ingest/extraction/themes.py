"""Reads one page of a site's theme index."""

from dataclasses import dataclass

from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.records import Theme
from themecrawl.ingest.wrappers.registry import Registry


@dataclass(frozen=True, slots=True)
class ThemeIndex:
    themes: tuple[Theme, ...] = ()
    more_urls: tuple[str, ...] = ()
    """The index's other pages: its letters, and its next page."""


def read_index(page: Page, registry: Registry | None = None) -> ThemeIndex:
    reading = (registry or Registry()).read_index(page)
    return ThemeIndex(reading.themes, reading.more_urls)
