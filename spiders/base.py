"""What our spiders share: safe settings, and a job that Scrapy's engine stays open for."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, DontCloseSpider

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.spiders.crawl.plan import Access
from themecrawl.spiders.download.fetcher import Fetcher
from themecrawl.spiders.settings import configure


class PoliteSpider(Spider):
    """A spider whose `work` is one coroutine, with our download handler and middlewares."""

    access = Access()
    is_mining = False
    """Whether it collects text, and must therefore know of reservations."""
    error: Exception | None = None
    """What ended the work early."""

    _work: asyncio.Task[None] | None = None

    def prepare(self) -> None:
        """Read the spider's arguments."""

    async def work(self, fetcher: Fetcher) -> None:
        raise NotImplementedError

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        try:
            spider.prepare()
            configure(crawler.settings, spider.access, spider.is_mining)
        except ThemecrawlError as error:  # Raised here, Scrapy's commands would show it as a traceback.
            spider.error = error
        crawler.signals.connect(spider._stay_open, signals.spider_idle)
        crawler.signals.connect(spider._end_work, signals.spider_closed)
        return spider

    async def start(self) -> AsyncIterator[Any]:
        """Begin the work, which schedules its requests as it finds them."""
        if self.error:
            self.logger.error("%s", self.error)
            raise CloseSpider("error", error=True)
        self._work = asyncio.create_task(self._work_to_the_end())
        return
        yield

    async def abort(self, error: Exception) -> None:
        """Close the spider because of an error that is not one page's."""
        if self.error is None:
            self.error = error
            self.logger.error("%s", error, exc_info=None if isinstance(error, ThemecrawlError) else error)
            await self.crawler.engine.close_spider_async(reason="error", mode="fast", error=True)

    async def _work_to_the_end(self) -> None:
        try:
            await self.work(Fetcher(self.crawler))
        except Exception as error:
            self._work = None
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            await self.abort(error)
            return
        self._work = None
        if self.crawler.engine.running and self.crawler.engine.spider_is_idle():  # It would notice only in 5 seconds.
            await self.crawler.engine.close_spider_async(reason="finished")

    def _stay_open(self) -> None:
        if self._work:
            raise DontCloseSpider

    async def _end_work(self) -> None:
        if self._work:
            self._work.cancel()
            await asyncio.wait([self._work])
