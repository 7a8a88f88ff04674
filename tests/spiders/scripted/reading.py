"""Reads a portal's themes as a crawl does, with no library."""

import asyncio
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import pytest

from themecrawl.ingest.extraction.listings.reading import read_listing
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.wrappers.registry import Registry
from themecrawl.spiders.crawl.plan import Access
from themecrawl.spiders.crawl.scripted.paging import ScriptedPaging
from themecrawl.spiders.crawl.workers import Workers
from themecrawl.spiders.download.browser.chromium import Browser
from themecrawl.spiders.download.failures import Failure
from themecrawl.spiders.running import run_with_fetcher

needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="no chromium on the PATH")


@dataclass
class Outcome:
    members: dict = field(default_factory=dict)
    dates: dict = field(default_factory=dict)
    hints: dict = field(default_factory=dict)
    failures: dict = field(default_factory=dict)
    pages_opened: int = 0


def read_themes(portal, themes=None, *, allowed=True, plugins=(), hints=None, **limits):
    themes = themes or list(portal.themes)
    registry = Registry(plugins)
    outcome = Outcome()

    async def read_theme(scripted, theme, first, listing, siblings):
        outcome.members[theme] = list(listing.article_urls)
        if listing.next_url:
            return
        try:
            async for batch in scripted.pages(first, listing, siblings, (hints or {}).get(theme)):
                outcome.members[theme] += batch.listing.article_urls
                outcome.dates |= batch.listing.dates
                outcome.hints[theme] = batch.hint
            assert batch.is_last
        except Failure as failure:
            outcome.failures[theme] = failure

    async def job(fetcher):
        firsts = [await fetcher.fetch(portal.theme_url(theme), local=True) for theme in themes]
        listings = [read_listing(Page(first.page.body, first.page.url), registry) for first in firsts]
        with ThreadPoolExecutor(1) as pool:
            async with Browser(fetcher, allowed, **limits) as browser:
                scripted = ScriptedPaging(fetcher, Workers(pool), registry, browser)
                each = zip(themes, firsts, listings, strict=True)
                await asyncio.gather(*(read_theme(scripted, *theme, listings) for theme in each))
                outcome.pages_opened = browser.pages_opened

    run_with_fetcher(Access(0), job)
    return outcome


def whole(portal, themes=None):
    return {theme: portal.members(theme) for theme in themes or portal.themes}
