"""Reads themes' and bookmarks' pages in a worker process, which is spared importing Scrapy."""

import re
from dataclasses import dataclass

import zstandard

from themecrawl.ingest.assembly.articles import read_page, whole
from themecrawl.ingest.errors import NotAnArticle, Refusal
from themecrawl.ingest.extraction.listings.feeds import read_feed
from themecrawl.ingest.extraction.listings.reading import read_listing
from themecrawl.ingest.extraction.metadata.reading import read_metadata
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.extraction.pagination.pagers import Wording, wording
from themecrawl.ingest.extraction.visible import visible_text
from themecrawl.ingest.library.crawls.frontier import Link
from themecrawl.ingest.library.rows import Values, address_identity
from themecrawl.ingest.records import Article, Listing, RawPage, storable
from themecrawl.ingest.wrappers.registry import Registry

# An endless list need leave no trace in the markup, but it starts with a full page.
_FULL_PAGE = 10
_LOADS_MORE = re.compile(rb"load[-_]?more|(?:infinite|endless)[-_]?scroll", re.IGNORECASE)
_BUTTONS = (
    "//*[self::button or @role='button' or self::a[not(@href) or starts-with(@href, '#')"
    " or starts-with(@href, 'javascript:')]][not(@disabled or ancestor::header or ancestor::footer)]"
)
_ONWARD = (Wording.MORE, Wording.NEXT_PAGE, Wording.NEXT, Wording.OLDER)


@dataclass(frozen=True, slots=True)
class ThemePage:
    listing: Listing
    links: tuple[Link, ...]
    is_feed: bool
    """A feed or sitemap is a window on its theme: where it ends, the theme need not."""
    may_load_more: bool
    """Were this a theme's only page, a script might still bring more."""
    copies: tuple[Values, ...]
    """Rows for `listing_pages`."""


def read_theme_page(raw: RawPage, requested_url: str, registry: Registry) -> ThemePage:
    if feed := read_feed(raw.body, raw.url):
        listing, may_load_more = feed, False
    else:
        listing = read_listing(page := Page(raw.body, raw.url, raw.content_type), registry)
        may_load_more = not listing.next_url and (len(listing.article_urls) >= _FULL_PAGE or _offers_more(page))
    copy = {
        "identity": address_identity(requested_url),
        "requested_url": storable(requested_url),
        "url": storable(raw.url),
        "content_type": storable(raw.content_type),
        "fetched": raw.fetched,
        "body": zstandard.compress(raw.body),
    }
    links = tuple(Link.to(url, listing.dates.get(url)) for url in listing.article_urls)
    return ThemePage(listing, links, feed is not None, may_load_more, (copy,))


def _offers_more(page: Page) -> bool:
    """Whether the page has an endless list, or a button like "Load more" that is no link."""
    if _LOADS_MORE.search(page.utf8):
        return True
    return any(wording(button) in _ONWARD for button in page.select(_BUTTONS) if not isinstance(button, str))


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
