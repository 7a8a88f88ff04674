"""Reads a theme's page, a feed or a sitemap, with the evidence by which a crawl judges it."""

from dataclasses import dataclass, replace

from themecrawl.ingest.addresses import without_sessions
from themecrawl.ingest.errors import BrokenPage, NotAnArticle, Refusal
from themecrawl.ingest.extraction.article import read_article
from themecrawl.ingest.extraction.listings.feeds import read_feed
from themecrawl.ingest.extraction.listings.reading import read_listing
from themecrawl.ingest.extraction.page import Page, text_of
from themecrawl.ingest.extraction.refusals import is_html
from themecrawl.ingest.extraction.truncation import breaks_off
from themecrawl.ingest.labels import fold
from themecrawl.ingest.library.crawls.frontier import Link
from themecrawl.ingest.library.crawls.listings import PageCopy
from themecrawl.ingest.records import Listing, RawPage
from themecrawl.ingest.wrappers.registry import Registry


@dataclass(frozen=True, slots=True)
class ListingPage:
    listing: Listing
    links: dict[str, Link]
    """By the addresses of the listing's members."""
    copies: tuple[PageCopy, ...] = ()
    is_feed: bool = False
    """A feed or sitemap is a window on its theme: where it ends, the theme need not."""
    notice: Refusal | None = None
    """It is worded as an error page or a consent wall."""

    @property
    def members(self) -> list[Link]:
        return [self.links[url] for url in self.listing.article_urls]

    def refined(self, listing: Listing) -> "ListingPage":
        return replace(self, listing=listing)


def read_listing_page(raw: RawPage, requested_url: str, registry: Registry) -> ListingPage:
    copies = (PageCopy.of(requested_url, raw),)
    feed = read_feed(raw.body, raw.url, raw.content_type)
    if feed:
        return ListingPage(feed, links_of(feed), copies, is_feed=True)
    page = Page(raw.body, raw.url, raw.content_type)
    if is_html(page) and breaks_off(page):
        raise BrokenPage(raw.url)
    listing = read_listing(page, registry)
    notice = None if listing.name_is_confirmed or listing.next_url else _notice(page)
    return ListingPage(listing, links_of(listing), copies, notice=notice)


def links_of(listing: Listing) -> dict[str, Link]:
    urls = listing.article_urls
    return {
        url: Link.to(lasting_url, listing.dates.get(url), listing.titles.get(url))
        for url, lasting_url in zip(urls, without_sessions(urls), strict=True)
    }


def _notice(page: Page) -> Refusal | None:
    try:
        read_article(page, Registry())
    except NotAnArticle as refusal:
        if refusal.reason in (Refusal.ERROR_PAGE, Refusal.CONSENT_WALL):
            return refusal.reason
    return None


def is_heading(raw: RawPage, text: str) -> bool:
    """Whether a text stands in a page's title or in one of its headings."""
    page = Page(raw.body, raw.url, raw.content_type)
    return any(fold(text) in fold(text_of(element)) for element in page.tree.iter("title", "h1", "h2", "h3"))
