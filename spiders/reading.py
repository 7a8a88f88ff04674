"""Reads themes' and bookmarks' pages in a worker process, which is spared importing Scrapy."""

from dataclasses import dataclass

import zstandard

from themecrawl.ingest.errors import NotAnArticle, Refusal
from themecrawl.ingest.extraction.feeds import read_feed
from themecrawl.ingest.extraction.listing import read_listing
from themecrawl.ingest.extraction.metadata import read_metadata
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.extraction.visible import visible_text
from themecrawl.ingest.library.frontier import Link
from themecrawl.ingest.library.rows import Values, address_identity
from themecrawl.ingest.records import Article, Listing, RawPage, storable
from themecrawl.ingest.stories import read_page, whole
from themecrawl.ingest.wrappers.registry import Registry


@dataclass(frozen=True, slots=True)
class ThemePage:
    listing: Listing
    links: tuple[Link, ...]
    is_feed: bool
    """A feed or sitemap is a window on its theme: where it ends, the theme need not."""
    copies: tuple[Values, ...]
    """Rows for `listing_pages`."""


def read_theme_page(raw: RawPage, requested_url: str, registry: Registry) -> ThemePage:
    feed = read_feed(raw.body, raw.url)
    listing = feed or read_listing(Page(raw.body, raw.url, raw.content_type), registry)
    copy = {
        "identity": address_identity(requested_url),
        "requested_url": storable(requested_url),
        "url": storable(raw.url),
        "content_type": storable(raw.content_type),
        "fetched": raw.fetched,
        "body": zstandard.compress(raw.body),
    }
    links = tuple(Link.to(url, listing.dates.get(url)) for url in listing.article_urls)
    return ThemePage(listing, links, feed is not None, (copy,))


def read_bookmarked(raw: RawPage, registry: Registry, reserved: bool) -> Article:
    """The page's article or, since most bookmarks are none, its visible text."""
    try:
        return whole([read_page(raw, registry, reserved)])
    except NotAnArticle as refusal:
        if refusal.reason not in (Refusal.LISTING, Refusal.NO_TEXT):
            raise
    page = Page(raw.body, raw.url, raw.content_type)
    if not (content := visible_text(page)):
        raise NotAnArticle(Refusal.NO_TEXT, raw.url)
    stated = read_metadata(page)
    is_reserved = reserved or stated.mining_reserved
    return Article(raw.url, stated.title, language=stated.language, content=content, mining_reserved=is_reserved)
