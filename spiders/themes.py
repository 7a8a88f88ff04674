"""The spider that crawls themes and sites into a library."""

import asyncio
import os
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack
from typing import Any, Self, cast

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure as TwistedFailure

from themecrawl.ingest.library import Library
from themecrawl.spiders.arguments import read_arguments
from themecrawl.spiders.base import PoliteSpider
from themecrawl.spiders.crawl.articles.queue import ArticleQueue
from themecrawl.spiders.crawl.articles.store import ArticleStore
from themecrawl.spiders.crawl.context import open_context
from themecrawl.spiders.crawl.crawl import run_crawl
from themecrawl.spiders.crawl.plan import Job, Workplace
from themecrawl.spiders.crawl.reports import CrawlCounts, CrawlReport
from themecrawl.spiders.crawl.workplace import open_workplace
from themecrawl.spiders.download.downloads import request_for
from themecrawl.spiders.download.failures import STOPPED, Postponed
from themecrawl.spiders.download.fetcher import Fetcher
from themecrawl.spiders.items import Item
from themecrawl.spiders.pipeline import LibraryPipeline

_LAST = 10_000


class ThemeSpider(PoliteSpider):
    """Yields an item for each new article of its themes, and stores it in a library after your own pipelines.

    Subclass it with a `name`. Its arguments, given with `-a` or as class attributes, are those of `themecrawl.crawl`,
    with `library` and `database`. Each article's response passes the spider middlewares and `parse`. Listings and an
    article's later pages are awaited requests, which pass the downloader middlewares.
    """

    is_mining = True

    sources: str | Iterable[Any] = ()
    """Addresses and study files. In a string, commas or spaces separate them. Without any, `start_urls` count."""
    library: str | os.PathLike[str] | None = None
    database: str | None = None

    def __init__(self, *args: Any, job: Job | None = None, workplace: Workplace | None = None, **kwargs: Any) -> None:
        """`themecrawl.crawl` hands over its `job` and its `workplace` ready-made."""
        super().__init__(*args, **kwargs)
        self._given_job = job
        self.tally = CrawlCounts()
        self._workplace = workplace
        self._queue: ArticleQueue | None = None
        self._is_idle = asyncio.Event()

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        crawler.settings["ITEM_PIPELINES_BASE"].set(f"{LibraryPipeline.__module__}.LibraryPipeline", _LAST)
        crawler.signals.connect(spider._note_idle, signals.spider_idle)
        return spider

    def prepare(self) -> None:
        self.job = self._given_job or read_arguments(self)
        self.access = self.job.settings.access
        self.is_mining = not self.job.plan.lists_only

    @property
    def report(self) -> CrawlReport:
        """What the crawl has done so far."""
        return self.tally.report()

    async def work(self, fetcher: Fetcher) -> None:
        async with AsyncExitStack() as stack:
            workplace = self._workplace
            if workplace is None:
                library = stack.enter_context(Library(self.library, self.database))
                workplace = stack.enter_context(
                    open_workplace(library, self.job, self.tally, on_notice=self.logger.info)
                )
            context = await stack.enter_async_context(open_context(self.job.settings, workplace, fetcher, self.tally))
            store = ArticleStore(context, workplace.on_progress)
            pipeline = self.crawler.get_item_pipeline(LibraryPipeline)
            if pipeline:
                pipeline.attach(store.store_item)
            self._queue = ArticleQueue(context, store, self._schedule)
            await run_crawl(context, self._queue, self.job.plan, self._until_idle)
        self._log_report()

    async def parse(self, response: Response, **_: Any) -> AsyncIterator[Item]:
        """The item of an article's response. One that needs more evidence comes with a later response."""
        for item in await self._queue.answer(response.meta, response) if self._queue else ():
            yield item

    async def on_error(self, failure: TwistedFailure) -> AsyncIterator[Item]:
        request: Request = cast(Any, failure).request
        for item in await self._queue.answer(request.meta, cast(Exception, failure.value)) if self._queue else ():
            yield item

    def _schedule(self, url: str, headers: dict[str, str], meta: dict[str, object]) -> None:
        if not self.crawler.engine.running:
            raise Postponed(url, STOPPED)
        self.crawler.engine.crawl(
            request_for(url, callback=self.parse, errback=self.on_error, headers=headers, meta=meta)
        )

    async def _until_idle(self) -> None:
        if not self.crawler.engine.spider_is_idle():
            self._is_idle.clear()
            await self._is_idle.wait()

    def _note_idle(self) -> None:
        self._is_idle.set()
        if self._queue:
            self._queue.give_up_lost_requests()

    def _log_report(self) -> None:
        report = self.report
        counts = {"stored": report.stored, "known": report.known}
        for state, reasons in (("refused", report.refused), ("failed", report.failed), ("given up", report.given_up)):
            counts |= {f"{state}/{reason}": count for reason, count in reasons.items()}
        for name, count in counts.items():
            self.crawler.stats.set_value(f"themecrawl/{name}", count)
        for theme in report.themes:
            if theme.failed:
                self.logger.error("%s was not read to its end: %s", theme.url, theme.stopped)
