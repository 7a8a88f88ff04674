"""What all spiders share: one way to fetch a page, and one way to be run."""

import asyncio
import logging
from collections.abc import AsyncIterator, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Generic, Self, TypeVar

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import DecompressionError, IgnoreRequest
from scrapy.http import Response
from scrapy.utils.log import configure_logging
from scrapy.utils.reactor import is_reactor_installed

from themecrawl.ingest.addresses import is_web, site_of
from themecrawl.ingest.errors import Refusal, ThemecrawlError
from themecrawl.ingest.records import RawPage
from themecrawl.ingest.reservations import HEADER
from themecrawl.spiders.crawl.plan import Access
from themecrawl.spiders.download.cookies import Cookies
from themecrawl.spiders.download.failures import Declined, Failure, Missing
from themecrawl.spiders.download.handler import LOCAL
from themecrawl.spiders.download.pace import Pace
from themecrawl.spiders.settings import scrapy_settings

T = TypeVar("T")
R = TypeVar("R")

ARCHIVED = "themecrawl_archived"
"""A key of Request.meta: when a replayed response was first fetched."""
FOR_ROSTER = "themecrawl_for_roster"
"""A key of Request.meta: a replay is to answer with the roster of the theme at this address, and not with its page."""

_MAX_URL_LENGTH = 8000

# Every failure is in the crawl's report, so Scrapy's log is shown only to those who ask for it.
logging.getLogger("scrapy").addHandler(logging.NullHandler())


@dataclass(frozen=True, slots=True)
class Download:
    page: RawPage
    local: bool
    """It came from a private address by the user's wish, so its links may lead to one as well."""
    reserved: bool
    """A header or the site's tdmrep.json reserves it against text and data mining."""


class PoliteSpider(Spider, Generic[R]):
    """A spider whose `work` awaits its pages. Nothing waits in Scrapy's scheduler, where a kill would lose it."""

    name = "themecrawl"
    mines = False
    """Whether it collects text, and must therefore know of reservations."""

    def __init__(self, access: Access) -> None:
        super().__init__()
        self.access = access
        self.cookies = Cookies(access.cookies) if access.cookies else None
        self._paces: dict[str, Pace] = {}
        self._tasks: set[asyncio.Task[Any]] = set()
        self._group, self._started = asyncio.TaskGroup(), asyncio.Event()

    async def work(self) -> R:
        raise NotImplementedError

    def run(self) -> R:
        """Crawl to the end. It has a thread to itself, since a notebook's own thread already runs an event loop."""
        if is_reactor_installed():
            raise ThemecrawlError("This process has installed Twisted's reactor. Crawl from a fresh process.")
        settings = scrapy_settings(self.access)
        if any(name.upper().startswith("LOG_") for name in self.access.settings):
            try:
                configure_logging(settings)
            except (ValueError, OSError) as error:
                raise ThemecrawlError(f"No log can be kept: {error}. Check LOG_FILE and LOG_LEVEL.") from None
        abandoned: Future[None] = Future()
        with ThreadPoolExecutor(1) as thread:
            try:
                return thread.submit(asyncio.run, self._crawl(Crawler(type(self), settings), abandoned)).result()
            finally:
                abandoned.cancel()

    @classmethod
    def from_crawler(cls, crawler: Crawler, *arguments: Any, **_: Any) -> Self:
        """`run` hands Scrapy the spider ready-made."""
        spider: Self = arguments[0]
        spider.crawler, spider.settings = crawler, crawler.settings
        return spider

    async def start(self) -> AsyncIterator[Any]:
        """Let `work` begin, and keep the engine open until it ends."""
        self._started.set()
        await asyncio.Future()
        yield

    async def _crawl(self, crawler: Crawler, abandoned: Future[None]) -> R:
        engine = asyncio.create_task(crawler.crawl_async(self))
        await asyncio.wait([engine, asyncio.create_task(self._started.wait())], return_when=asyncio.FIRST_COMPLETED)
        if engine.done():
            raise ThemecrawlError(f"Scrapy did not start: {engine.exception()}. Check the settings.")
        try:
            async with self._group:
                work = self.spawn(self.work())
                work.add_done_callback(self._cancel_tasks)
                asyncio.wrap_future(abandoned).add_done_callback(self._cancel_tasks)
            return work.result()
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        finally:
            await crawler.stop_async(mode="fast")
            await engine

    def _cancel_tasks(self, _: object) -> None:
        for task in self._tasks:
            task.cancel()

    def pace(self, url: str) -> Pace:
        if (site := site_of(url)) not in self._paces:
            self._paces[site] = Pace(self.access.delay)
        return self._paces[site]

    def spawn(self, coroutine: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """A task that does not outlive the crawl, and whose error ends it."""
        task = self._group.create_task(coroutine)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def fetch(self, url: str, *, local: bool) -> Download:
        """The page at an address, or a Failure raised. Only with `local` may the address be a private one."""
        response = await self.download(url, {LOCAL: local})
        content_type = (response.headers.get("Content-Type") or b"text/html").decode("latin-1")
        page = RawPage(response.url, response.body, response.meta.get(ARCHIVED) or datetime.now(UTC), content_type)
        return Download(page, response.meta[LOCAL], (response.headers.get(HEADER) or b"").strip() == b"1")

    async def download(self, url: str, meta: dict[str, Any]) -> Response:
        if not is_web(url) or len(url) > _MAX_URL_LENGTH:
            raise Declined(url, "not a web address")
        try:
            response = await self.crawler.engine.download_async(Request(url, meta=meta))
        except (IgnoreRequest, DecompressionError) as error:
            if str(error) == "max redirections reached":
                raise Missing(url, "too many redirects") from None
            if "DOWNLOAD_MAXSIZE" in str(error):
                raise Declined(url, Refusal.TOO_LARGE) from None
            raise Failure(url, "garbled compression") from None
        except ValueError:
            raise Declined(url, "malformed address") from None
        except ThemecrawlError:
            raise
        except Exception as error:  # One odd response must not stop the crawl.
            raise Failure(url, f"download failed ({type(error).__name__})") from error
        if response.status in (200, 203):
            return response
        is_final = response.status < 500 and response.status not in (408, 429)
        raise (Missing if is_final else Failure)(url, f"HTTP {response.status}")
