"""Downloader middlewares. Each hop of a redirect passes through them anew."""

import asyncio
from collections.abc import Callable
from time import monotonic
from typing import TYPE_CHECKING, Generic, Self, TypeVar, cast

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached

from themecrawl.ingest.reservations import HEADER
from themecrawl.spiders.download.failures import Declined, Failure, Interrupted, Missing, Postponed
from themecrawl.spiders.download.guard import PRIVATE
from themecrawl.spiders.download.handler import LOCAL
from themecrawl.spiders.download.site_rules import AGENT, Reservations, robots_rules

if TYPE_CHECKING:
    from themecrawl.spiders.base import PoliteSpider

T = TypeVar("T")

FORBIDDEN = "forbidden by robots.txt"

RULES_FILE = "themecrawl_rules_file"
"""A key of Request.meta: this request is for one of the files below, to which their own rules do not apply."""

_DAY = 24 * 3600
_RESERVED = "themecrawl_reserved"


class _Middleware:
    def __init__(self, crawler: Crawler) -> None:
        self.spider = cast("PoliteSpider[object]", crawler.spider)
        self.settings = crawler.settings

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)


class SiteFile(Generic[T]):
    """A file that each origin keeps at the same path. It is fetched once a day, and a missing one counts as empty."""

    def __init__(self, spider: "PoliteSpider[object]", path: str, read: Callable[[bytes], T]) -> None:
        self._spider, self._path, self._read = spider, path, read
        self._fetches: dict[tuple[str, bool], tuple[float, asyncio.Task[T | Failure]]] = {}

    async def of(self, request: Request) -> T | Failure:
        parts = urlparse_cached(request)
        url = f"{parts.scheme}://{parts.netloc}{self._path}"
        # A typed address may be local and its links may not, yet one copy of the file serves both.
        key = url, bool(request.meta.get(LOCAL)) or (url, True) in self._fetches
        if key not in self._fetches or monotonic() - self._fetches[key][0] > _DAY:
            self._fetches[key] = monotonic(), self._spider.spawn(self._fetch(*key))
        return await self._fetches[key][1]

    async def _fetch(self, url: str, local: bool) -> T | Failure:
        try:
            return self._read((await self._spider.download(url, {LOCAL: local, RULES_FILE: True})).body)
        except Missing:
            return self._read(b"")
        except Failure as failure:
            return failure


class RobotsMiddleware(_Middleware):
    """Obeys robots.txt and its Crawl-delay. Unlike Scrapy's, it keeps off a site whose file fails, as RFC 9309 asks."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._file = SiteFile(self.spider, "/robots.txt", robots_rules)

    async def process_request(self, request: Request) -> None:
        if request.meta.get(RULES_FILE):
            return
        match rules := await self._file.of(request):
            case Declined() if rules.reason == PRIVATE:
                raise Declined(request.url, PRIVATE)
            case Interrupted():
                raise Postponed(request.url, rules.reason)
            case Failure():
                raise Postponed(request.url, f"{rules.reason} (robots.txt)")
        if not rules.can_fetch(request.url, AGENT):
            raise Declined(request.url, FORBIDDEN)
        self.spider.pace(request.url).slow_to(rules.crawl_delay(AGENT) or 0)


class ReservationMiddleware(_Middleware):
    """Gives a response without a valid tdm-reservation header the one that the site's tdmrep.json implies."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._file = SiteFile(self.spider, "/.well-known/tdmrep.json", Reservations)

    async def process_request(self, request: Request) -> None:
        """TDMRep: the file is read before any page, and one that cannot be had means that the site has none."""
        if self.spider.mines and not request.meta.get(RULES_FILE):
            found = await self._file.of(request)
            request.meta[_RESERVED] = isinstance(found, Reservations) and request.url in found

    def process_response(self, request: Request, response: Response) -> Response:
        if request.meta.get(_RESERVED) and (response.headers.get(HEADER) or b"").strip() != b"0":
            response.headers[HEADER] = "1"
        return response


class IdentityMiddleware(_Middleware):
    """Adds the user's own proxy and cookies. Cookies that sites set are never kept."""

    def process_request(self, request: Request) -> None:
        if proxy := self.settings.get("PROXY"):
            request.meta.setdefault("proxy", proxy)
        if self.spider.cookies:
            request.headers.pop("Cookie", None)
            if header := self.spider.cookies.header_for(request.url):
                request.headers["Cookie"] = header
