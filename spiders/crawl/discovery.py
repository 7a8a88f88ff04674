"""Walks a site's A–Z index of themes."""

import re
from collections import deque
from contextlib import suppress
from urllib.parse import urljoin

from themecrawl.ingest.addresses import address_key, is_web
from themecrawl.ingest.errors import NotAnArticle, ThemecrawlError
from themecrawl.ingest.extraction.identity import is_front_page, is_same_site
from themecrawl.ingest.extraction.listings.indexes import ThemeIndex, read_index
from themecrawl.ingest.extraction.page import Page, text_of
from themecrawl.ingest.workers.progress import OnProgress, unwatched
from themecrawl.ingest.wrappers.registry import address_of
from themecrawl.spiders.base import PoliteSpider
from themecrawl.spiders.crawl.plan import SiteThemes, Terms
from themecrawl.spiders.download.failures import Declined, Failure, Missing

MAX_INDEX_PAGES = 2000

_USUAL_PATHS = ("/themen/", "/topics/", "/tags/")
_INDEX_LINK = re.compile(
    r"(?:(?:all|alle|tous les|todos los|tutti gli) )?"
    r"(?:themen(?:übersicht|seiten)?|themes|topics|tags|dossiers|schlagw[oö]rter?|thèmes|sujets|temas|argomenti|onderwerpen)"
    r"(?: index|(?: von)? a\W{1,3}z)?|a\W{1,3}z",
    re.IGNORECASE,
)


class IndexSpider(PoliteSpider[SiteThemes]):
    def __init__(self, terms: Terms, site: str, on_progress: OnProgress = unwatched) -> None:
        super().__init__(terms.access)
        self._registry, self._site, self._on_progress = terms.registry, site.strip(), on_progress

    async def work(self) -> SiteThemes:
        url, first, local = await self._first_page()
        themes = {address_key(theme.url): theme for theme in first.themes}
        seen, waiting, failures = {address_key(url)}, deque(first.more_urls), []
        while waiting:
            if address_key(more := waiting.popleft()) in seen or not is_same_site(more, first.more_urls[0]):
                continue
            if len(seen) == MAX_INDEX_PAGES:
                failures.append(Failure(more, f"the index has over {MAX_INDEX_PAGES} pages"))
                break
            seen.add(address_key(more))
            try:
                _, index, _ = await self._index(more, local)
            except Failure as failure:
                failures.append(failure)
                continue
            themes |= {key: theme for theme in index.themes if (key := address_key(theme.url)) not in themes}
            waiting += (link for link in index.more_urls if address_key(link) not in seen and link not in waiting)
            self._on_progress(len(seen), len(seen) + len(waiting))
        # Written into a study, a theme counts as typed by the user, so an index must not name another host.
        own = {key: theme for key, theme in themes.items() if is_same_site(theme.url, url)}
        failures += (Failure(theme.url, "it is on another site") for key, theme in themes.items() if key not in own)
        return SiteThemes(url, tuple(own.values()), tuple(failures), local)

    async def _first_page(self) -> tuple[str, ThemeIndex, bool]:
        url = address_of(self._site)
        if not is_web(url):
            raise ThemecrawlError(f"{self._site!r} is no site. Give a host such as news.example, or an address.")
        if known := self._registry.theme_index(self._site) if is_front_page(url) else url:
            return await self._index(known, local=True)
        candidates, local = [urljoin(url, path) for path in _USUAL_PATHS], True
        with suppress(Declined, Missing):
            front, local = await self._page(url, local)
            candidates = list(dict.fromkeys(_index_links(front)))[:3] or candidates
        for candidate in candidates:
            with suppress(Declined, Missing):
                if (found := await self._index(candidate, local))[1] != ThemeIndex():
                    return found
        return await self._index(url, local=True)

    async def _index(self, url: str, local: bool) -> tuple[str, ThemeIndex, bool]:
        """The address after redirects, what the page lists, and whether it was local."""
        page, local = await self._page(url, local)
        return page.url, read_index(page, self._registry), local

    async def _page(self, url: str, local: bool) -> tuple[Page, bool]:
        download = await self.fetch(url, local=local)
        try:
            return Page(download.page.body, download.page.url, download.page.content_type), download.local
        except NotAnArticle as refusal:
            raise Declined(url, refusal.reason) from None


def _index_links(front: Page) -> list[str]:
    named = (anchor for anchor in front.tree.iter("a") if _INDEX_LINK.fullmatch(text_of(anchor)))
    return [url for anchor in named if (url := front.absolute(anchor.get("href"))) and is_same_site(url, front.url)]
