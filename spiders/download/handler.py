"""The download handler for http and https. Every connection that themecrawl opens is opened through it."""

import asyncio
from collections import defaultdict
from time import monotonic
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached

from themecrawl.ingest.addresses import site_of
from themecrawl.spiders.download import guard
from themecrawl.spiders.download.compression import decompressed
from themecrawl.spiders.download.downloads import response_to
from themecrawl.spiders.download.failures import Declined, Interrupted
from themecrawl.spiders.download.meta import DELAY, LOCAL
from themecrawl.spiders.download.pace import Pace
from themecrawl.spiders.download.transfer import UNKNOWN_HOST, ConnectionPool, Transfer, TransferLimits

LOOKUP_SECONDS = 60
"""How long a host's addresses are used."""

_UNLIMITED = 2**40


class NetworkHandler:
    """Waits for the site's turn, and connects either to public addresses only or to private ones only.

    Scrapy's own handlers have no hook between resolving a name and connecting, which is where that must be checked.
    """

    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        self._paces: defaultdict[str, Pace] = defaultdict(Pace)
        self._max_size = crawler.settings.getint("DOWNLOAD_MAXSIZE")
        self._timeout = crawler.settings.getfloat("DOWNLOAD_TIMEOUT")
        self._verifies = crawler.settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES")
        self._busy_statuses = {int(status) for status in crawler.settings.getlist("RETRY_HTTP_CODES")}
        self._pools: dict[bool | None, ConnectionPool] = {}
        self._lookups: dict[str, tuple[float, asyncio.Task[list[str]]]] = {}
        self._privacies: dict[str, set[bool]] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def download_request(self, request: Request) -> Response:
        pool = await self._route(request)
        pace = self._paces[site_of(request.url)]
        turn = await pace.turn(request.url, request.meta[DELAY])
        try:
            response = await self._download(pool, request)
        except Interrupted:
            pace.back_off(turn)
            raise
        if response.status in self._busy_statuses:
            pace.back_off(turn, (response.headers.get("Retry-After") or b"").decode("latin-1"))
        else:
            pace.recover()
        return response

    async def close(self) -> None:
        for pool in self._pools.values():
            await pool.close()

    async def _route(self, request: Request) -> ConnectionPool:
        privacy = await self._privacy(_host(request))
        local = bool(request.meta.get(LOCAL)) and privacy == {True}
        request.meta[LOCAL] = local
        is_proxied = bool(request.meta.get("proxy"))
        # A proxy resolves the name again and makes the connection, so all we can do is look first.
        if is_proxied and not local and True in privacy:
            raise Declined(request.url, guard.PRIVATE)
        private = None if is_proxied else local
        if private not in self._pools:
            self._pools[private] = ConnectionPool(private)
        return self._pools[private]

    async def _privacy(self, host: str) -> set[bool]:
        """The first answer holds for the whole run: a public host cannot turn local later."""
        if host not in self._privacies:
            addresses = await self._addresses(host)
            self._privacies.setdefault(host, set(map(guard.is_private, addresses)))
        return self._privacies[host]

    async def _addresses(self, host: str) -> list[str]:
        if host not in self._lookups or monotonic() - self._lookups[host][0] >= LOOKUP_SECONDS:
            self._lookups[host] = (monotonic(), asyncio.create_task(guard.addresses_of(host)))
        return await asyncio.shield(self._lookups[host][1])

    async def _download(self, pool: ConnectionPool, request: Request) -> Response:
        addresses = []
        if pool.private is not None:
            addresses = await self._addresses(_host(request))
            if not addresses:
                self._lookups.pop(_host(request), None)
                raise Interrupted(request.url, UNKNOWN_HOST)
        size = int(request.meta.get("download_maxsize", self._max_size)) or _UNLIMITED
        limits = TransferLimits(size, request.meta.get("download_timeout", self._timeout), self._verifies)
        began = monotonic()
        status, headers, body = await Transfer(request, pool, limits).run(addresses)
        request.meta["download_latency"] = monotonic() - began
        # Any other encoding, a list of them, and the body of an error are left to Scrapy.
        encodings = headers.getlist("Content-Encoding")
        plain = decompressed(body, encodings[0], size, request.url) if len(encodings) == 1 and status < 300 else None
        if plain is not None:
            del headers["Content-Encoding"]
            body = plain
        return response_to(request, status, headers, body)


def _host(request: Request) -> str:
    return urlparse_cached(request).hostname or ""
