"""The download handler that answers from WARC files, and opens no connection."""

import asyncio
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import zstandard
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response
from w3lib.url import safe_url_string

from themecrawl.ingest.addresses import address_key, without_tracking
from themecrawl.ingest.formats.warc import MEMBER_LIST, Capture, read_captures
from themecrawl.ingest.reservations import HEADER
from themecrawl.spiders.download import meta
from themecrawl.spiders.download.downloads import response_to
from themecrawl.spiders.download.failures import Failure, Missing
from themecrawl.spiders.download.guard import is_this_machine


@dataclass(frozen=True, slots=True)
class _Shelved:
    """A capture whose body waits in the temporary file, since a gzipped archive cannot always be read at random."""

    capture: Capture
    offset: int
    size: int

    @property
    def rank(self) -> tuple[bool, float]:
        return self.capture.status == 200 and not self.capture.truncated, self.capture.page.fetched.timestamp()


class ReplayHandler:
    """Of several captures of an address, the newest good one answers."""

    lazy = True

    def __init__(self, archives: Sequence[Path]) -> None:
        self._bodies = tempfile.TemporaryFile()  # noqa: SIM115  Scrapy calls `close`.
        self._shelf: dict[str, _Shelved] = {}
        self._member_lists: dict[str, _Shelved] = {}
        self._shelving = asyncio.create_task(asyncio.to_thread(self._shelve, archives))

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls([Path(name) for name in crawler.settings.getlist("THEMECRAWL_REPLAY")])

    async def download_request(self, request: Request) -> Response:
        await self._shelving
        shelf = self._member_lists if request.meta.get(meta.MEMBER_LIST) else self._shelf
        if request.method != "GET" or not (found := next(filter(None, map(shelf.get, _keys(request.url))), None)):
            raise Missing(request.url, "not in the archive")
        if (capture := found.capture).truncated:
            raise Failure(request.url, "truncated in the archive")
        # A later crawl goes on with the addresses found here, so an archived site's links must not count as local.
        request.meta[meta.LOCAL] = bool(request.meta.get(meta.LOCAL)) and is_this_machine(request.url)
        headers = {"Content-Type": capture.page.content_type, "Location": capture.location}
        headers |= {HEADER: "1"} if capture.reserved else {}
        request.meta[meta.ARCHIVED] = capture.page.fetched
        self._bodies.seek(found.offset)
        body = zstandard.decompress(self._bodies.read(found.size))
        return response_to(
            request, capture.status, Headers({name: text for name, text in headers.items() if text}), body
        )

    async def close(self) -> None:
        self._bodies.close()

    def _shelve(self, archives: Sequence[Path]) -> None:
        for capture in read_captures(*archives):
            body = zstandard.compress(capture.page.body, 1)
            shelved = _Shelved(replace(capture, page=replace(capture.page, body=b"")), self._bodies.tell(), len(body))
            self._bodies.write(body)
            shelf = self._member_lists if capture.note == MEMBER_LIST else self._shelf
            for key in _keys(capture.page.url):
                shelf[key] = max(shelved, shelf.get(key, shelved), key=lambda entry: entry.rank)


def _keys(url: str) -> tuple[str, str]:
    """The address as it is spelled, which keeps a redirect to another spelling apart, and then in any spelling."""
    try:
        return safe_url_string(without_tracking(url)), address_key(url)
    except ValueError:
        return url, url
