"""What the catalogues of one site fetch and read with."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime

import orjson

from themecrawl.ingest.records import RawPage
from themecrawl.ingest.systems.base import ApiAnswer
from themecrawl.ingest.wrappers.registry import Registry
from themecrawl.spiders.crawl.workers import Workers
from themecrawl.spiders.download.failures import Failure
from themecrawl.spiders.download.fetcher import Download, Fetcher


@dataclass(frozen=True, slots=True)
class SiteConnection:
    fetcher: Fetcher
    workers: Workers
    registry: Registry
    url: str
    """The page or feed at which we began."""
    local: bool

    async def fetch(self, url: str) -> Download:
        return await self.fetcher.fetch(url, local=self.local)

    async def may_mine(self, url: str) -> bool:
        """Whether the site's own files would let us fetch this page and keep its text."""
        return await self.fetcher.is_allowed(url, self.local) and not await self.fetcher.is_reserved(url, self.local)


class SourceClient:
    """Fetches from an API or a feed, and notes what its answers have in common."""

    def __init__(self, fetcher: Fetcher, local: bool) -> None:
        self._fetcher = fetcher
        self._local = local
        self.is_reserved = False
        self.last_fetched = datetime.now(UTC)

    async def fetch(self, url: str) -> RawPage:
        return self.note(await self._fetcher.fetch(url, local=self._local))

    async def ask(self, url: str) -> ApiAnswer:
        download = await self._fetcher.fetch(url, local=self._local)
        try:
            # A stray byte order mark from some PHP file is common.
            json = orjson.loads(self.note(download).body.removeprefix(BOM_UTF8))
        except orjson.JSONDecodeError:
            raise Failure(url, "the API's answer is no JSON") from None
        return ApiAnswer(json, download.headers)

    def note(self, download: Download) -> RawPage:
        self.is_reserved |= download.reserved
        self.last_fetched = download.page.fetched
        return download.page


@contextmanager
def reading_answers(url: str) -> Iterator[None]:
    """A plugin reads answers as its system's documentation describes them, so any other shape makes it raise."""
    try:
        yield
    except Failure:
        raise
    except Exception as error:
        raise Failure(url, f"the API's answer makes no sense ({type(error).__name__}: {error!s:.200})") from error
