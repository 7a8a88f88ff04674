"""Themes from a site's sitemaps: those of its tags and categories, or the themes among all its addresses."""

import re
from collections import deque
from collections.abc import Sequence
from urllib.parse import unquote, urljoin, urlsplit

from themecrawl.ingest.errors import NotAnArticle
from themecrawl.ingest.extraction.identity import is_same_site
from themecrawl.ingest.extraction.listings.feed_markup import BrokenFeed
from themecrawl.ingest.extraction.listings.feeds import read_feed
from themecrawl.ingest.extraction.listings.theme_addresses import (
    THEME_WORDS,
    has_theme_word,
    is_story_shaped,
    may_be_theme,
    names_an_index,
)
from themecrawl.ingest.records import Listing
from themecrawl.spiders.crawl.discovery.naming import named_themes
from themecrawl.spiders.crawl.discovery.visit import Finding, Visit
from themecrawl.spiders.download.failures import Declined, Failure, Missing

MAX_THEME_SITEMAPS = 200
MAX_OTHER_SITEMAPS = 4
"""Those whose address does not tell what they list. A large site has hundreds, all of articles."""

_OF_THEMES = re.compile(rf"(?<![a-z])(?:{THEME_WORDS}|taxonom\w+|sections?)(?![a-z])")
_OF_NEITHER = re.compile(
    r"(?<![a-z])(?:authors?|users?|pages?(?!=)|attachments?|images?|post_format|product\w*)(?![a-z])"
)
_OF_ARTICLES = re.compile(r"(?<![a-z])(?:posts?|articles?|news|videos?)(?![a-z])|(?:19|20)\d\d")


async def from_sitemaps(visit: Visit) -> Finding | None:
    named = [url for url in await _named_in_robots(visit) if is_same_site(url, visit.url)]
    return await read_sitemaps(visit, named or [urljoin(visit.url, "sitemap.xml")])


async def read_sitemaps(visit: Visit, urls: Sequence[str]) -> Finding | None:
    """Follows sitemap indexes to the sitemaps that may hold themes, and notes those of articles."""
    waiting, seen = deque(urls), set(urls)
    budgets = {True: MAX_THEME_SITEMAPS, False: MAX_OTHER_SITEMAPS}
    found: list[str] = []
    indexes: list[str] = []
    while waiting:
        url = waiting.popleft()
        holds_themes = bool(_OF_THEMES.search(_name(url)))
        if not budgets[holds_themes]:
            _leave_unread(visit, url, holds_themes)
            continue
        budgets[holds_themes] -= 1
        sitemap = await _read(visit, url, holds_themes)
        parts = [part for part in sitemap.parts if part not in seen and is_same_site(part, visit.url)]
        seen.update(parts)
        waiting += _worth_reading(visit, parts)
        found += (address for address in sitemap.article_urls if _is_theme(address, holds_themes))
        indexes += filter(names_an_index, sitemap.article_urls)
        if sitemap.article_urls and not holds_themes:
            visit.article_sitemaps.append(url)
    themes = await named_themes(visit, found, indexes) if found else []
    return Finding("sitemaps", urls[0], themes) if themes else None


async def _named_in_robots(visit: Visit) -> list[str]:
    try:
        return await visit.fetcher.sitemaps(visit.url, visit.local)
    except Failure:
        return []


async def _read(visit: Visit, url: str, holds_themes: bool) -> Listing:
    """Empty for anything but a sitemap."""
    try:
        download = await visit.fetch(url, may_be_sitemap=True)
        listing = read_feed(download.page.body, download.page.url, download.page.content_type)
    except NotAnArticle as refusal:
        visit.failures.append(Failure(url, refusal.reason))
        return Listing()
    except BrokenFeed:
        visit.failures.append(Failure(url, "the sitemap breaks off"))
        return Listing()
    except Failure as failure:
        if holds_themes or not isinstance(failure, Declined | Missing):
            visit.failures.append(failure)
        return Listing()
    is_feed = listing is not None and listing.theme is not None
    return Listing() if listing is None or is_feed else listing


def _worth_reading(visit: Visit, parts: Sequence[str]) -> list[str]:
    """Where some of an index's sitemaps are named for themes, the others hold none."""
    parts = [part for part in parts if not _OF_NEITHER.search(_name(part))]
    of_themes = [part for part in parts if _OF_THEMES.search(_name(part))]
    chosen = of_themes or [part for part in parts if not _OF_ARTICLES.search(_name(part))]
    visit.article_sitemaps += (part for part in parts if part not in chosen)
    return chosen


def _leave_unread(visit: Visit, url: str, holds_themes: bool) -> None:
    if holds_themes:
        visit.failures.append(Failure(url, f"the site has over {MAX_THEME_SITEMAPS} sitemaps of themes"))
    else:
        visit.article_sitemaps.append(url)


def _is_theme(url: str, in_sitemap_of_themes: bool) -> bool:
    # Some sites have a sitemap of each category's articles, and name it after that.
    is_candidate = in_sitemap_of_themes or has_theme_word(url)
    return is_candidate and may_be_theme(url) and not is_story_shaped(url) and not names_an_index(url)


def _name(url: str) -> str:
    parts = urlsplit(url)
    return unquote(f"{parts.path} {parts.query}").lower()
