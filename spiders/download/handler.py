"""The download handler for http and https. Every connection that themecrawl opens is opened here."""

import asyncio
import ssl
from collections import defaultdict
from functools import cached_property, partial
from typing import Self

import aiohttp
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response
from scrapy.utils.httpobj import urlparse_cached
from yarl import URL

from themecrawl.ingest.addresses import site_of
from themecrawl.ingest.errors import Refusal
from themecrawl.spiders.download import guard
from themecrawl.spiders.download.downloads import response_to
from themecrawl.spiders.download.failures import Declined, Failure, Interrupted
from themecrawl.spiders.download.meta import DELAY, LOCAL
from themecrawl.spiders.download.pace import Pace


class NetworkHandler:
    """Waits for the site's turn, and connects either to public addresses only or to private ones only.

    Scrapy's own handlers have no hook between resolving a name and connecting, which is where that must be checked.
    """

    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        self._paces: defaultdict[str, Pace] = defaultdict(Pace)
        self._settings = crawler.settings
        self._max_size = crawler.settings.getint("DOWNLOAD_MAXSIZE")
        self._timeout = aiohttp.ClientTimeout(total=crawler.settings.getfloat("DOWNLOAD_TIMEOUT"))
        self._busy_statuses = {int(status) for status in crawler.settings.getlist("RETRY_HTTP_CODES")}
        self._sessions: dict[bool | None, aiohttp.ClientSession] = {}
        self._lookups: dict[str, asyncio.Task[set[bool]]] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def download_request(self, request: Request) -> Response:
        session = await self._route(request)
        pace = self._paces[site_of(request.url)]
        turn = await pace.turn(request.url, request.meta[DELAY])
        try:
            response = await self._download(session, request)
        except (aiohttp.ClientError, TimeoutError) as error:
            failure = _explained(request.url, error)
            if isinstance(failure, Interrupted):
                pace.back_off(turn)
            raise failure from error
        if response.status in self._busy_statuses:
            pace.back_off(turn, (response.headers.get("Retry-After") or b"").decode("latin-1"))
        else:
            pace.recover()
        return response

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()

    async def _route(self, request: Request) -> aiohttp.ClientSession:
        host, proxied = urlparse_cached(request).hostname or "", bool(request.meta.get("proxy"))
        local = request.meta[LOCAL] = bool(request.meta.get(LOCAL)) and await self._privacy(host) == {True}
        # A proxy resolves the name again and makes the connection, so all we can do is look first.
        if proxied and not local and True in await self._privacy(host):
            raise Declined(request.url, guard.PRIVATE)
        private = None if proxied else local
        if private not in self._sessions:
            self._sessions[private] = _session(private)
        return self._sessions[private]

    async def _privacy(self, host: str) -> set[bool]:
        """The first answer holds for the whole run: a public host cannot turn local later."""
        if host not in self._lookups:
            self._lookups[host] = asyncio.create_task(guard.privacy_of(host))
        return await self._lookups[host]

    async def _download(self, session: aiohttp.ClientSession, request: Request) -> Response:
        headers = dict(request.headers.to_tuple_list())
        is_secure = request.url.startswith("https:")
        for_proxy = headers.pop("Proxy-Authorization", None) if is_secure else None
        async with session.request(
            request.method,
            URL(request.url, encoded=True),
            headers=headers,
            data=request.body or None,
            allow_redirects=False,
            timeout=self._timeout,
            ssl=self._certificates if is_secure else True,
            proxy=request.meta.get("proxy"),
            proxy_headers={"Proxy-Authorization": for_proxy} if for_proxy else None,
        ) as answer:
            body = await self._body(answer, request.url)
        return response_to(request, answer.status, Headers(answer.raw_headers), body)

    async def _body(self, answer: aiohttp.ClientResponse, url: str) -> bytes:
        limit = self._max_size or float("inf")
        if (answer.content_length or 0) > limit:
            raise Declined(url, Refusal.TOO_LARGE)
        chunks, size = [], 0
        async for chunk in answer.content.iter_any():
            chunks.append(chunk)
            if (size := size + len(chunk)) > limit:
                raise Declined(url, Refusal.TOO_LARGE)
        return b"".join(chunks)

    @cached_property
    def _certificates(self) -> ssl.SSLContext | bool:
        return self._settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES") and ssl.create_default_context()


def _session(private: bool | None) -> aiohttp.ClientSession:
    """Connections to private addresses, to public ones or, for None, to the user's proxy wherever that is."""
    sockets = None if private is None else partial(guard.guarded_socket, private=private)
    connector = aiohttp.TCPConnector(
        limit=0, use_dns_cache=False, resolver=aiohttp.ThreadedResolver(), socket_factory=sockets
    )
    return aiohttp.ClientSession(
        connector=connector,
        cookie_jar=aiohttp.DummyCookieJar(),
        auto_decompress=False,
        skip_auto_headers=("Accept-Encoding",),
        read_bufsize=2**20,
        max_field_size=2**16,  # Content-Security-Policy headers outgrow the default.
    )


def _explained(url: str, error: Exception) -> Failure:
    match error:
        case aiohttp.ClientConnectorCertificateError():
            return Failure(url, "invalid certificate")
        case aiohttp.ClientConnectorDNSError():
            return Interrupted(url, "unknown host")
        case aiohttp.ClientConnectorError() if isinstance(error.os_error, guard.WrongNetwork):
            return Declined(url, guard.PRIVATE)
        case aiohttp.ClientConnectorError():
            return Interrupted(url, "no connection")
        case aiohttp.InvalidURL():
            return Declined(url, "malformed address")
        case TimeoutError():
            return Interrupted(url, "timed out")
        case _:
            return Interrupted(url, "connection dropped")
