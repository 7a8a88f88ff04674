"""The parts that all steps of one crawl work with."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass
from typing import Concatenate, ParamSpec, TypeVar

from themecrawl.ingest.assembly.listings import ListingPage, read_listing_page
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.crawls import Transaction
from themecrawl.spiders.crawl.plan import CrawlSettings, Workplace
from themecrawl.spiders.crawl.reports import CrawlCounts
from themecrawl.spiders.crawl.workers import DatabaseThread, Workers
from themecrawl.spiders.download.browser.chromium import Browser
from themecrawl.spiders.download.fetcher import Download, Fetcher

P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Context:
    settings: CrawlSettings
    fetcher: Fetcher
    browser: Browser
    workers: Workers
    library: Library
    database: DatabaseThread
    tally: CrawlCounts
    on_notice: Callable[[str], None]

    async def listing_page(self, url: str, download: Download) -> ListingPage:
        """Have a worker read what came for the address of a listing, a feed or a sitemap."""
        return await self.workers.run(url, read_listing_page, download.page, url, self.settings.registry)

    async def read(self, query: Callable[Concatenate[Transaction, P], T], *arguments: P.args, **options: P.kwargs) -> T:
        """Ask the library, off the event loop."""

        def ask() -> T:
            with self.library.reading() as connection:
                return query(connection, *arguments, **options)

        return await self.database.run(ask)

    async def write(
        self, change: Callable[Concatenate[Transaction, P], T], *arguments: P.args, **options: P.kwargs
    ) -> T:
        """Change the library in one transaction, off the event loop."""

        def commit() -> T:
            with self.library.writing() as connection:
                return change(connection, *arguments, **options)

        return await self.database.run(commit)


@asynccontextmanager
async def open_context(
    settings: CrawlSettings, workplace: Workplace, fetcher: Fetcher, tally: CrawlCounts
) -> AsyncIterator[Context]:
    """The browser starts only if a page needs it."""
    workers = Workers(workplace.pool)
    async with Browser(fetcher, allowed=settings.browser) as browser:
        with closing(DatabaseThread()) as database:
            yield Context(settings, fetcher, browser, workers, workplace.library, database, tally, workplace.on_notice)
