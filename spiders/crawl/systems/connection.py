"""What the catalogues of one site fetch and read with."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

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


class AnswerLog:
    """Fetches from an API or a feed, and keeps the answers for the crawl to store."""

    def __init__(self, fetcher: Fetcher, local: bool) -> None:
        self._fetcher = fetcher
        self._local = local
        self._answers: list[RawPage] = []
        self.is_reserved = False

    async def fetch(self, url: str) -> RawPage:
        return self.keep(await self._fetcher.fetch(url, local=self._local))

    async def ask(self, url: str) -> ApiAnswer:
        download = await self._fetcher.fetch(url, local=self._local)
        try:
            # A stray byte order mark from some PHP file is common.
            json = orjson.loads(download.page.body.removeprefix(b"\xef\xbb\xbf"))
        except orjson.JSONDecodeError:
            raise Failure(url, "the API's answer is no JSON") from None
        self.keep(download)
        return ApiAnswer(json, download.headers)

    def keep(self, download: Download) -> RawPage:
        self._answers.append(download.page)
        self.is_reserved |= download.reserved
        return download.page

    def take(self) -> tuple[RawPage, ...]:
        """The answers since the last call."""
        answers = tuple(self._answers)
        self._answers.clear()
        return answers


@contextmanager
def reading_answers(url: str) -> Iterator[None]:
    """A plugin reads answers as its system's documentation describes them, so any other shape makes it raise."""
    try:
        yield
    except Failure:
        raise
    except Exception as error:
        raise Failure(url, f"the API's answer makes no sense ({type(error).__name__}: {error!s:.200})") from error
