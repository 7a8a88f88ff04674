"""Reads a theme's page, a feed or a sitemap, with the evidence by which a crawl judges it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from turbohtml import Element

from themecrawl.ingest.addresses import address_key, without_sessions
from themecrawl.ingest.errors import BrokenPage, NotAnArticle, Refusal
from themecrawl.ingest.extraction.content_types import is_html
from themecrawl.ingest.extraction.identity import is_front_page
from themecrawl.ingest.extraction.listings.feeds import read_feed
from themecrawl.ingest.extraction.listings.reading import read_listing
from themecrawl.ingest.extraction.listings.theme_addresses import is_first_page, spells, theme_key
from themecrawl.ingest.extraction.page import Page, text_of
from themecrawl.ingest.extraction.truncation import breaks_off
from themecrawl.ingest.labels import fold
from themecrawl.ingest.library.packing import Link, PageCopy
from themecrawl.ingest.records import Listing, RawPage
from themecrawl.ingest.wrappers.registry import Registry

_PARAMETER = re.compile(r"[;?&]([^=;?&/]+)=")
_RANDOM_FOLDER = re.compile(r"/(?=[a-zA-Z]*\d)(?=\d*[a-zA-Z])[0-9a-zA-Z]{16,}(?=/|$)")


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
    has_pager: bool = False
    """It links to another page of its own theme, as no notice does."""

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
    listing = _without_session(read_listing(page, registry), page, requested_url)
    notice = None if listing.name_is_confirmed or listing.next_url else _notice(page)
    return ListingPage(listing, links_of(listing), copies, notice=notice, has_pager=_has_pager(listing, page))


def links_of(listing: Listing) -> dict[str, Link]:
    urls = listing.article_urls
    return {
        url: Link.to(lasting_url, listing.dates.get(url), listing.titles.get(url))
        for url, lasting_url in zip(urls, without_sessions(urls), strict=True)
    }


def _without_session(listing: Listing, page: Page, requested_url: str) -> Listing:
    """The listing without a session id that its members share with the page's own address and its pager."""
    session = _session_in_query(listing) or _session_folder(listing, page, requested_url)
    if session is None:
        return listing

    def lasting(url: str) -> str:
        return session.sub("", url).rstrip("?&")

    return replace(
        listing,
        url=lasting(listing.url),
        next_url=listing.next_url and lasting(listing.next_url),
        furthest_url=listing.furthest_url and lasting(listing.furthest_url),
        article_urls=tuple(map(lasting, listing.article_urls)),
        dates={lasting(url): day for url, day in listing.dates.items()},
        titles={lasting(url): title for url, title in listing.titles.items()},
        boxes={place: tuple(map(lasting, urls)) for place, urls in listing.boxes.items()},
    )


def _session_in_query(listing: Listing) -> re.Pattern[str] | None:
    urls = listing.article_urls
    if not urls:
        return None
    dropped = set(_PARAMETER.findall(urls[0])) - set(_PARAMETER.findall(without_sessions(urls)[0]))
    if not dropped:
        return None
    names = "|".join(map(re.escape, dropped))
    return re.compile(rf"(?<=[?&])(?:{names})=[^&]*&?|;(?:{names})=[^/;?]*")


def _session_folder(listing: Listing, page: Page, requested_url: str) -> re.Pattern[str] | None:
    """A folder with a random name is a session's if it also stands in a link to the front page or to this theme.

    The page came without it, so the site does not need it.
    """
    for folder in _RANDOM_FOLDER.findall(listing.article_urls[0]) if listing.article_urls else ():
        if folder in requested_url or not all(folder in url for url in listing.article_urls):
            continue
        own_links = [listing.url, *(url for url, _ in _links(page))]
        # It may follow a name of its own, as in /sid/3f9a….
        for pattern in (re.compile(re.escape(folder)), re.compile(rf"(?<!/)/\w+{re.escape(folder)}")):
            bare_links = [pattern.sub("", url) for url in own_links if folder in url]
            if any(is_front_page(url) or theme_key(url) == theme_key(requested_url) for url in bare_links):
                return pattern
    return None


def _has_pager(listing: Listing, page: Page) -> bool:
    """A menu links to the theme as well, but with its name."""
    own_key = theme_key(listing.url)
    if listing.next_url:
        return theme_key(listing.next_url) == own_key
    if is_first_page(listing.url):
        return False
    return any(
        theme_key(url) == own_key and address_key(url) != address_key(listing.url) and not spells(url, text_of(link))
        for url, link in _links(page)
    )


def _links(page: Page) -> Iterator[tuple[str, Element]]:
    for link in page.dom.iter_elements("a"):
        url = page.absolute(link.attr("href"))
        if url:
            yield url, link


def _notice(page: Page) -> Refusal | None:
    # The crawl's own process imports this module too, and starts sooner without the models.
    from themecrawl.ingest.extraction.article import read_article

    try:
        read_article(page, Registry())
    except NotAnArticle as refusal:
        if refusal.reason in (Refusal.ERROR_PAGE, Refusal.CONSENT_WALL):
            return refusal.reason
    return None


def is_heading(raw: RawPage, text: str) -> bool:
    """Whether a text stands in a page's title or in one of its headings."""
    page = Page(raw.body, raw.url, raw.content_type)
    return any(fold(text) in fold(text_of(element)) for element in page.dom.iter_elements(("title", "h1", "h2", "h3")))
