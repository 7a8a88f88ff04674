"""Pages through themes, and fetches their members."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from w3lib.url import safe_url_string

from themecrawl.ingest.addresses import site_of
from themecrawl.ingest.assembly.listings import ThemePage, read_theme_page
from themecrawl.ingest.library.crawls.frontier import Address, Admits, removed_site_names
from themecrawl.ingest.library.crawls.member_lists import Roster
from themecrawl.spiders.articles import ArticleSpider
from themecrawl.spiders.crawl.paging import Walk
from themecrawl.spiders.crawl.plan import DEPTH, Terms, ThemeSource, Workplace
from themecrawl.spiders.download.failures import Failure

MAX_SITEMAP_MEMBERS = 200_000

_THEMES_UNDER_WAY = 64


class ThemeSpider(ArticleSpider):
    def __init__(self, place: Workplace, terms: Terms, themes: Sequence[ThemeSource]) -> None:
        super().__init__(place, terms)
        self.walks: list[Walk] = []
        self._themes = themes
        self._listings_room = asyncio.Semaphore(_THEMES_UNDER_WAY)

    async def gather(self) -> None:
        for theme in self._themes:
            if theme.delay is not None:
                self.fetcher.set_delay(safe_url_string(theme.url), theme.delay)
        self.walks = await self.in_library(self._open_walks)
        await asyncio.gather(*(self.spawn(self._follow(walk)) for walk in self.walks))
        await self.settled()
        self.tally.themes = await self.in_library(lambda: [walk.close() for walk in self.walks])

    def _open_walks(self) -> list[Walk]:
        with self.library.reading() as connection:
            removed = removed_site_names(connection)
        walks = [Walk(self.library, theme) for theme in self._themes]
        for walk in walks:
            if site_of(walk.theme.url) in removed:
                walk.fail(Failure(walk.theme.url, "site removed"))
            if walk.listing_id:
                self.ranges[walk.listing_id] = walk.theme.admits
        return walks

    async def _follow(self, walk: Walk) -> None:
        admits, local = walk.theme.admits, walk.theme.may_be_local
        leftovers = await self.in_library(walk.leftovers)
        self.consider((address for address in leftovers if self.is_due(address, admits)), admits)
        while walk.next_url:
            try:
                async with self._listings_room:
                    local = await self._take_page(walk, walk.next_url, local)
            except Failure as failure:
                walk.fail(failure)
                continue
            if walk.theme.since and walk.next_url:
                await self.settled(walk.tail)
                await self.in_library(walk.stop_if_too_old)
        if self.access.replay and (roster := await self._roster(walk.theme.url)):
            self.consider(await self.in_library(walk.enrol, roster), admits)

    async def _roster(self, url: str) -> Roster | None:
        body = await self.fetcher.archived_members(url)
        return Roster.read(body) if body else None

    async def _take_page(self, walk: Walk, url: str, local: bool) -> bool:
        page, local = await self._read(url, local)
        page, local, failure = await self._with_parts(page, local, walk.theme)
        self.tally.count_plugin(page.listing.wrapper, "listing", page.listing.unmatched)
        if failure and not page.links:
            raise failure
        self.consider(await self.in_library(self._record, walk, page, local), walk.theme.admits)
        if failure:
            walk.distrust_coverage()
            raise failure
        return local

    def _record(self, walk: Walk, page: ThemePage, local: bool) -> list[Address]:
        members = walk.take(page, local)
        self.ranges[walk.trail.id] = walk.theme.admits
        return members

    async def _read(self, url: str, local: bool) -> tuple[ThemePage, bool]:
        download = await self.fetch(url, local=local)
        return await self.in_worker(url, read_theme_page, download.page, url, self.terms.registry), download.local

    async def _with_parts(
        self, index: ThemePage, local: bool, theme: ThemeSource
    ) -> tuple[ThemePage, bool, Failure | None]:
        """A sitemap index as one page with the members of its newest sitemaps, and any failure among those."""
        admits, failure = replace(theme, until=None).admits, None
        waiting, budget = _wanted_parts(index, admits), theme.depth or DEPTH
        while waiting and budget and len(index.links) < MAX_SITEMAP_MEMBERS:
            budget -= 1
            try:
                part, local = await self._read(waiting.pop(0), local)
            except Failure as error:
                failure = error
            else:
                waiting += _wanted_parts(part, admits)
                index = replace(index, links=index.links + part.links, copies=index.copies + part.copies)
        return index, local, failure


class PreviewSpider(ThemeSpider):
    """Pages through themes, and fetches no article."""

    mines = False

    def enqueue(self, address: Address) -> None:
        pass


def _wanted_parts(page: ThemePage, admits: Admits) -> list[str]:
    return [url for url in page.listing.parts if admits(page.listing.dates.get(url))]
