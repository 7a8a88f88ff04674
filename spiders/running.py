"""Runs a spider to its end from ordinary Python, any number of times."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Generic, TypeVar

from scrapy.crawler import Crawler
from scrapy.utils.log import configure_logging
from scrapy.utils.reactor import is_reactor_installed

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.spiders.base import PoliteSpider
from themecrawl.spiders.crawl.plan import Access
from themecrawl.spiders.download.fetcher import Fetcher
from themecrawl.spiders.settings import typed_settings

R = TypeVar("R")
S = TypeVar("S", bound=PoliteSpider)

# Every failure is in the crawl's report, so the log is shown only to those who ask for it.
logging.getLogger("scrapy").addHandler(logging.NullHandler())
logging.getLogger("themecrawl-spider").addHandler(logging.NullHandler())


class JobSpider(PoliteSpider, Generic[R]):
    """Awaits a function of the fetcher."""

    job: Callable[[Fetcher], Awaitable[R]]
    results: tuple[R, ...] = ()

    async def work(self, fetcher: Fetcher) -> None:
        self.results = (await self.job(fetcher),)


def run_with_fetcher(access: Access, job: Callable[[Fetcher], Awaitable[R]], *, is_mining: bool = False) -> R:
    """The job's result. If it collects text, say `is_mining`, so that downloads know their reservations."""
    spider: JobSpider[R] = run_spider(JobSpider, access.settings, access=access, job=job, is_mining=is_mining)
    if not spider.results:
        raise ThemecrawlError("Scrapy closed the spider before its work was done. Check the CLOSESPIDER settings.")
    return spider.results[0]


def run_spider(spider_class: type[S], settings: Mapping[str, object], **arguments: Any) -> S:
    """The spider after its crawl. It has a thread to itself, since a notebook's own thread runs an event loop."""
    if is_reactor_installed():
        raise ThemecrawlError("This process has installed Twisted's reactor. Crawl with ThemeSpider, or in a new one.")
    scrapy_settings = typed_settings(settings)
    if any(name.upper().startswith("LOG_") for name in settings):
        try:
            configure_logging(scrapy_settings)
        except (ValueError, OSError) as error:
            raise ThemecrawlError(f"No log can be kept: {error}. Check LOG_FILE and LOG_LEVEL.") from None
    else:
        scrapy_settings.set("LOG_VERSIONS", [])
    crawler = Crawler(spider_class, scrapy_settings)
    interrupted: Future[None] = Future()
    with ThreadPoolExecutor(1) as thread:
        try:
            thread.submit(asyncio.run, _crawl(crawler, arguments, interrupted)).result()
        finally:
            interrupted.cancel()
    assert isinstance(crawler.spider, spider_class)
    if crawler.spider.error:
        raise crawler.spider.error
    return crawler.spider


async def _crawl(crawler: Crawler, arguments: Mapping[str, Any], interrupted: Future[None]) -> None:
    crawl = asyncio.create_task(crawler.crawl_async(name="themecrawl-spider", **arguments))
    await asyncio.wait([crawl, asyncio.wrap_future(interrupted)], return_when=asyncio.FIRST_COMPLETED)
    if not crawl.done():
        await crawler.stop_async(mode="fast")
    try:
        await crawl
    except ThemecrawlError:
        raise
    except Exception as error:
        if isinstance(crawler.spider, PoliteSpider) and crawler.spider.error:
            return
        raise ThemecrawlError(f"Scrapy did not start: {error}. Check the settings.") from error
