"""Themes from a site's sitemaps: those of its tags and categories, or the themes among all its addresses."""

import re
from collections import deque
from collections.abc import Iterable, Sequence
from urllib.parse import unquote, urljoin, urlsplit

from themecrawl.ingest.errors import NotAnArticle
from themecrawl.ingest.extraction.identity import is_same_site
from themecrawl.ingest.extraction.listings.feed_markup import BrokenFeed
from themecrawl.ingest.extraction.listings.feeds import read_feed
from themecrawl.ingest.extraction.listings.nesting import parent_addresses
from themecrawl.ingest.extraction.listings.theme_addresses import (
    THEME_WORDS,
    follows_theme_word,
    has_theme_word,
    is_story_shaped,
    may_be_theme,
    names_an_index,
)
from themecrawl.ingest.records import Listing
from themecrawl.spiders.crawl.discovery.naming import named_themes
from themecrawl.spiders.crawl.discovery.visit import FoundThemes, Visit
from themecrawl.spiders.download.failures import Declined, Failure, Missing

MAX_THEME_SITEMAPS = 200
MAX_OTHER_SITEMAPS = 4
"""Those whose address does not tell what they list. A large site has hundreds, all of articles."""

_USUAL_PATHS = ("sitemap.xml", "/sitemap.xml")
_PATIENCE = 2
_OF_THEMES = re.compile(rf"(?<![a-z])(?:{THEME_WORDS}|taxonom\w+|sections?)(?![a-z])")
_OF_NEITHER = re.compile(
    r"(?<![a-z])(?:authors?|users?|pages?(?!=)|attachments?|images?|post_format|product\w*)(?![a-z])"
)
_OF_ARTICLES = re.compile(r"(?<![a-z])(?:posts?|articles?|news|videos?)(?![a-z])|(?:19|20)\d\d")


async def from_sitemaps(visit: Visit) -> FoundThemes | None:
    named = [url for url in await _named_in_robots(visit) if is_same_site(url, visit.url)]
    return await read_sitemaps(visit, named or [urljoin(visit.url, path) for path in _USUAL_PATHS])


async def read_sitemaps(visit: Visit, urls: Sequence[str]) -> FoundThemes | None:
    """Follows sitemap indexes to the sitemaps that may hold themes, and notes those of articles."""
    search = _Search(visit)
    search.add(urls)
    await search.run()
    # A category that only holds others is in no sitemap.
    theme_urls = [*search.theme_urls, *(parent for url in search.theme_urls for parent in parent_addresses(url))]
    themes = await named_themes(visit, theme_urls, search.index_urls) if theme_urls else []
    return FoundThemes("sitemaps", urls[0], themes) if themes else None


class _Search:
    """Reads the sitemaps that are named for themes. Only if those give none does it read a few others."""

    def __init__(self, visit: Visit) -> None:
        self.theme_urls: list[str] = []
        self.index_urls: list[str] = []
        self._visit = visit
        self._of_themes: deque[str] = deque()
        self._others: deque[str] = deque()
        self._seen: set[str] = set()

    def add(self, urls: Iterable[str], *, are_parts: bool = False) -> None:
        for url in urls:
            name = _name(url)
            if url in self._seen or not is_same_site(url, self._visit.url) or _OF_NEITHER.search(name):
                continue
            self._seen.add(url)
            if _OF_THEMES.search(name):
                self._of_themes.append(url)
            elif are_parts and _OF_ARTICLES.search(name):
                self._visit.article_sitemaps.append(url)
            else:
                self._others.append(url)

    async def run(self) -> None:
        await self._read_theme_sitemaps()
        for _ in range(MAX_OTHER_SITEMAPS):
            if self.theme_urls or not self._others:
                break
            url = self._others.popleft()
            sitemap = await _read(self._visit, url, holds_themes=False)
            self._note(sitemap, filter(has_theme_word, sitemap.article_urls))
            if sitemap.article_urls and not _is_feed(sitemap):
                self._visit.article_sitemaps.append(url)
            await self._read_theme_sitemaps()
        self._visit.article_sitemaps += self._others

    async def _read_theme_sitemaps(self) -> None:
        fruitless = 0
        for _ in range(MAX_THEME_SITEMAPS):
            if not self._of_themes:
                return
            known = len(self.theme_urls)
            sitemap = await _read(self._visit, self._of_themes.popleft(), holds_themes=True)
            self._note(sitemap, sitemap.article_urls)
            # Some sites have a sitemap or a feed of each category's articles, and name it after the category.
            fruitless += bool(sitemap.article_urls) and len(self.theme_urls) == known
            if fruitless == _PATIENCE and not self.theme_urls:
                self._visit.article_sitemaps += () if _is_feed(sitemap) else (sitemap.url, *self._of_themes)
                self._of_themes.clear()
        if self._of_themes:
            reason = f"the site has over {MAX_THEME_SITEMAPS} sitemaps of themes"
            self._visit.failures.append(Failure(self._of_themes[0], reason))
            self._of_themes.clear()

    def _note(self, sitemap: Listing, candidates: Iterable[str]) -> None:
        if _is_feed(sitemap):
            return
        self.add(sitemap.parts, are_parts=True)
        self.index_urls += filter(names_an_index, sitemap.article_urls)
        urls = list(candidates)
        themes = [url for url in urls if may_be_theme(url) and not is_story_shaped(url) and not names_an_index(url)]
        is_mostly_themes = 2 * len(themes) >= len(urls)
        self.theme_urls += themes if is_mostly_themes else filter(follows_theme_word, themes)


async def _named_in_robots(visit: Visit) -> list[str]:
    try:
        return await visit.fetcher.sitemaps(visit.url, visit.local)
    except Failure:
        return []


async def _read(visit: Visit, url: str, holds_themes: bool) -> Listing:
    """Empty for anything but a sitemap or a feed."""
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
    return listing or Listing()


def _is_feed(listing: Listing) -> bool:
    return listing.theme is not None


def _name(url: str) -> str:
    parts = urlsplit(url)
    return unquote(f"{parts.path} {parts.query}").lower()
