"""Pages through the themes whose first page has no link to a next one."""

from collections import defaultdict
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import replace

from themecrawl.ingest.addresses import address_key
from themecrawl.ingest.extraction.scripted.answers import keys_of
from themecrawl.ingest.extraction.scripted.clues import read_clues
from themecrawl.ingest.extraction.scripted.replies import paging_for
from themecrawl.ingest.records import Listing
from themecrawl.ingest.wrappers.paging import Paging
from themecrawl.ingest.wrappers.registry import Registry
from themecrawl.spiders.crawl.scripted import hints
from themecrawl.spiders.crawl.scripted.families import Family, FamilyKey, Peers, family_key
from themecrawl.spiders.crawl.scripted.theme import Batch, CrawlParts, ScriptedTheme, Unsuited
from themecrawl.spiders.crawl.scripted.visit import WATCHED_STEPS
from themecrawl.spiders.crawl.scripted.ways.browser import by_browser
from themecrawl.spiders.crawl.scripted.ways.declared import by_declaration
from themecrawl.spiders.crawl.scripted.ways.learned import by_earlier_run, by_family
from themecrawl.spiders.crawl.scripted.ways.markup_address import by_markup_address
from themecrawl.spiders.crawl.scripted.ways.page_parameter import by_page_parameter
from themecrawl.spiders.crawl.workers import Workers
from themecrawl.spiders.download.browser.chromium import Browser
from themecrawl.spiders.download.failures import Failure
from themecrawl.spiders.download.fetcher import Download, Fetcher

WAYS = (by_declaration, by_earlier_run, by_markup_address, by_family, by_page_parameter, by_browser)


class ScriptedPaging:
    """One for a crawl. What it learns from one theme serves the site's others."""

    def __init__(self, fetcher: Fetcher, workers: Workers, registry: Registry, browser: Browser) -> None:
        self._parts = CrawlParts(fetcher, workers, registry, browser)
        self._families: dict[FamilyKey, Family] = defaultdict(Family)

    async def pages(
        self, first: Download, listing: Listing, siblings: Sequence[Listing] = (), hint: str | None = None
    ) -> AsyncGenerator[Batch]:
        """The members that `listing` lacks, each once, and then an empty batch that `is_last`.

        `siblings` are the first pages of the site's other themes, and `hint` is from this theme's last run.
        Raises `LoadsByScript` if the rest cannot be read at all, and another `Failure` if not this time.
        """
        url = first.page.url
        clues = await self._parts.workers.run(url, read_clues, first.page, listing.article_urls)
        peers = Peers.among(siblings, listing)
        theme = ScriptedTheme(self._parts, first, listing, clues, peers, self._families[family_key(url)], hint or "")
        if clues.embedded and not listing.article_urls:
            theme.family.embedded_lists[clues.embedded.article_urls] += 1
        seen = keys_of(listing.article_urls)
        # That the theme has a single page must be found anew before it is handed on.
        hint = theme.hint if theme.had_more else ""
        async with aclosing(_batches(theme)) as batches:
            async for batch in batches:
                fresh = _without(batch.listing, seen)
                hint = batch.hint or hint
                if fresh.article_urls:
                    seen |= keys_of(fresh.article_urls)
                    yield Batch(fresh, batch.page, hint)
        if seen <= keys_of(theme.members):
            hint = hints.for_single_page(theme.members, clues.likelihood)
        yield Batch(Listing(url), None, hint, is_last=True)

    async def watch(self, first: Download, listing: Listing) -> Paging | None:
        """The theme's request for more, from as few steps as it takes to know it. Raises as `pages` does."""
        family = self._families[family_key(first.page.url)]
        steps = 0
        async with aclosing(self.pages(first, listing)) as batches:
            async for batch in batches:
                steps += 1
                paging = family.candidate or hints.paging_in(batch.hint)
                if paging or steps > WATCHED_STEPS + 2:
                    return paging
        return None


async def _batches(theme: ScriptedTheme) -> AsyncGenerator[Batch]:
    """The members in the page's JSON, and then those of the ways. They may repeat."""

    def embedded() -> Batch:
        return Batch(theme.embedded or Listing(), theme.first.page)

    # A list that no shown member vouches for waits until the ways have had the chance to disprove it.
    if theme.listing.article_urls:
        yield embedded()
    try:
        async with aclosing(_by_first_suited_way(theme)) as batches:
            async for batch in batches:
                yield embedded()
                yield batch
    except Failure:
        yield embedded()
        raise
    yield embedded()


async def _by_first_suited_way(theme: ScriptedTheme) -> AsyncGenerator[Batch]:
    is_declared = paging_for(theme.url, theme.parts.registry) is not None
    if not is_declared and hints.rules_out_more(theme.hint, theme.members, theme.clues.likelihood):
        return
    try:
        for way in WAYS:
            try:
                async with aclosing(way(theme)) as batches:
                    async for batch in batches:
                        yield batch
            except Unsuited:
                continue
            return
    finally:
        theme.end_turn()


def _without(listing: Listing, seen: set[str]) -> Listing:
    urls = tuple(url for url in listing.article_urls if address_key(url) not in seen)
    dates = {url: listing.dates[url] for url in urls if url in listing.dates}
    titles = {url: listing.titles[url] for url in urls if url in listing.titles}
    return replace(listing, article_urls=urls, dates=dates, titles=titles, next_url=None, unmatched=())
