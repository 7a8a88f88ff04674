"""Extracts articles and listings, and stores nothing."""

from themecrawl.ingest.extraction.article import read_article
from themecrawl.ingest.extraction.listing import read_listing
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.records import Article, Listing
from themecrawl.registry import Plugins, load_registry


def extract_article(html: bytes | str, url: str = "", plugins: Plugins = True) -> Article:
    """The article on one page. Raises `NotAnArticle`, with the reason, if there is none."""
    return read_article(Page(html, url), load_registry(plugins))


def extract_listing(html: bytes | str, url: str = "", plugins: Plugins = True) -> Listing:
    """The theme, members and next page of a theme page. An empty page gives an empty listing."""
    return read_listing(Page(html, url), load_registry(plugins))
