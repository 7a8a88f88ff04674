"""The middleware that applies a site's own rules. Each hop of a redirect passes through it anew."""

import asyncio
from collections.abc import Awaitable, Callable
from time import monotonic
from typing import Generic, Self, TypeVar

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached

from themecrawl.ingest.addresses import site_of
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.reservations import HEADER, says_no_ai
from themecrawl.spiders.download import meta
from themecrawl.spiders.download.downloads import download_of, failure_of, successful
from themecrawl.spiders.download.failures import Declined, Failure, Interrupted, Missing, Postponed
from themecrawl.spiders.download.guard import PRIVATE
from themecrawl.spiders.download.pace import LONGEST_WAIT
from themecrawl.spiders.download.site_rules import Reservations, RobotsRules

T = TypeVar("T")
Downloader = Callable[[Request], Awaitable[Response]]

FORBIDDEN = "forbidden by robots.txt"

_DAY = 24 * 3600


class SiteFile(Generic[T]):
    """A file that each origin keeps at the same path. It is fetched once a day, and a missing one counts as empty."""

    def __init__(self, download: Downloader, path: str, read: Callable[[bytes], T]) -> None:
        self._download = download
        self._path = path
        self._read = read
        self._fetches: dict[tuple[str, bool], tuple[float, asyncio.Task[T | Failure]]] = {}

    async def of(self, request: Request) -> T | Failure:
        parts = urlparse_cached(request)
        url = f"{parts.scheme}://{parts.netloc}{self._path}"
        # A typed address may be local and its links may not, yet one copy of the file serves both.
        local = bool(request.meta.get(meta.LOCAL)) or (url, True) in self._fetches
        key = url, local
        if key not in self._fetches or monotonic() - self._fetches[key][0] > _DAY:
            self._fetches[key] = monotonic(), asyncio.create_task(self._fetch(url, local))
        return await asyncio.shield(self._fetches[key][1])

    async def _fetch(self, url: str, local: bool) -> T | Failure:
        request = Request(url, meta={meta.LOCAL: local, meta.RULES_FILE: True})
        try:
            download = successful(url, download_of(await self._download(request)))
        except Exception as error:
            if isinstance(error, ThemecrawlError) and not isinstance(error, Failure):
                raise
            failure = failure_of(url, error)
            return self._read(b"") if isinstance(failure, Missing) else failure
        return self._read(download.page.body)


class MannersMiddleware:
    """Obeys robots.txt, tells the handler the site's delay, and marks what is reserved against mining.

    Unlike Scrapy's own, it keeps off a site whose robots.txt fails, as RFC 9309 asks, and reads Crawl-delay.
    """

    def __init__(self, download: Downloader, delay: float, is_mining: bool) -> None:
        self._robots = SiteFile(download, "/robots.txt", RobotsRules)
        self._tdmrep = SiteFile(download, "/.well-known/tdmrep.json", Reservations)
        self._usual_delay = delay
        self._is_mining = is_mining
        self._chosen_delays: dict[str, float] = {}
        self._asked_delays: dict[str, float] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        async def download(request: Request) -> Response:
            return await crawler.engine.download_async(request)

        return cls(
            download, crawler.settings.getfloat("THEMECRAWL_DELAY"), crawler.settings.getbool("THEMECRAWL_MINES")
        )

    async def process_request(self, request: Request) -> None:
        if not request.meta.get(meta.RULES_FILE):
            await self.check(request)
            # TDMRep wants its file read before any page.
            request.meta[meta.RESERVED] = self._is_mining and await self.is_reserved(request)
        request.meta[meta.DELAY] = self.delay(request.url)

    def process_response(self, request: Request, response: Response) -> Response:
        """Give a reserved response the tdm-reservation header, which stands for all kinds of reservation."""
        is_released = (response.headers.get(HEADER) or b"").strip() == b"0"
        if says_no_ai(response.headers.getlist("X-Robots-Tag")) or (
            request.meta.get(meta.RESERVED) and not is_released
        ):
            response.headers[HEADER] = "1"
        return response

    async def check(self, request: Request) -> None:
        """Raise a `Failure` unless robots.txt allows the request."""
        rules = await self._robots.of(request)
        match rules:
            case Declined() if rules.reason == PRIVATE:
                raise Declined(request.url, PRIVATE)
            case Interrupted() | Postponed():
                raise Postponed(request.url, rules.reason)
            case Failure():
                raise Postponed(request.url, f"{rules.reason} (robots.txt)")
        if not rules.allows(request.url):
            raise Declined(request.url, FORBIDDEN)
        if rules.delay > LONGEST_WAIT:
            raise Postponed(request.url, f"robots.txt asks for over {LONGEST_WAIT:.0f} s between requests")
        site = site_of(request.url)
        self._asked_delays[site] = max(rules.delay, self._asked_delays.get(site, 0))

    async def is_reserved(self, request: Request) -> bool:
        """A tdmrep.json that cannot be had means that the site has none."""
        robots = await self._robots.of(request)
        if isinstance(robots, RobotsRules) and robots.forbids_training(request.url):
            return True
        reservations = await self._tdmrep.of(request)
        return isinstance(reservations, Reservations) and request.url in reservations

    async def sitemaps(self, request: Request) -> list[str]:
        rules = await self._robots.of(request)
        return rules.sitemaps if isinstance(rules, RobotsRules) else []

    def delay(self, url: str) -> float:
        site = site_of(url)
        return max(self._chosen_delays.get(site, self._usual_delay), self._asked_delays.get(site, 0))

    def set_delay(self, url: str, seconds: float) -> None:
        """Of several delays chosen for one site, the longest holds."""
        site = site_of(url)
        self._chosen_delays[site] = max(seconds, self._chosen_delays.get(site, 0))
