"""Downloader middlewares. Each hop of a redirect passes through them anew."""

import asyncio
import re
from time import monotonic
from typing import TYPE_CHECKING, Self, cast

import orjson
from protego import Protego
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached

from themecrawl.ingest.reservations import HEADER
from themecrawl.spiders.failures import Declined, Failure, Interrupted, Missing, Postponed
from themecrawl.spiders.network import LOCAL

if TYPE_CHECKING:
    from themecrawl.spiders.base import PoliteSpider

AGENT = "themecrawl"
FORBIDDEN = "forbidden by robots.txt"

RULES_FILE = "themecrawl_rules_file"
"""A key of Request.meta: this request is for one of the files below, to which their own rules do not apply."""

_DAY = 24 * 3600
_MAX_RULES_SIZE = 512 * 1024  # RFC 9309 asks for at least 500 KiB.


class _Middleware:
    def __init__(self, crawler: Crawler) -> None:
        self.spider = cast("PoliteSpider[object]", crawler.spider)
        self.settings = crawler.settings

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)


class SiteFile:
    """A file that each origin keeps at the same path. It is fetched once a day, and a missing one counts as empty."""

    def __init__(self, spider: "PoliteSpider[object]", path: str) -> None:
        self._spider, self._path = spider, path
        self._fetches: dict[tuple[str, bool], tuple[float, asyncio.Task[bytes | Failure]]] = {}

    async def of(self, request: Request) -> bytes | Failure:
        parts = urlparse_cached(request)
        key = (f"{parts.scheme}://{parts.netloc}{self._path}", bool(request.meta.get(LOCAL)))
        if key not in self._fetches or monotonic() - self._fetches[key][0] > _DAY:
            self._fetches[key] = monotonic(), self._spider.spawn(self._fetch(*key))
        return await self._fetches[key][1]

    async def _fetch(self, url: str, local: bool) -> bytes | Failure:
        try:
            return (await self._spider.download(url, {LOCAL: local, RULES_FILE: True})).body[:_MAX_RULES_SIZE]
        except Missing:
            return b""
        except Failure as failure:
            return failure


class RobotsMiddleware(_Middleware):
    """Obeys robots.txt and its Crawl-delay. Unlike Scrapy's, it keeps off a site whose file fails, as RFC 9309 asks."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._file = SiteFile(self.spider, "/robots.txt")
        self._parsed: dict[bytes, Protego] = {}

    async def process_request(self, request: Request) -> None:
        if request.meta.get(RULES_FILE):
            return
        match found := await self._file.of(request):
            case Declined():
                raise Declined(request.url, found.reason)
            case Interrupted():
                raise Postponed(request.url, found.reason)
            case Failure():
                raise Postponed(request.url, f"{found.reason} (robots.txt)")
        if found not in self._parsed:
            self._parsed[found] = Protego.parse(found.decode("utf-8-sig", errors="replace"))
        rules = self._parsed[found]
        if not rules.can_fetch(request.url, AGENT):
            raise Declined(request.url, FORBIDDEN)
        self.spider.pace(request.url).slow_to(rules.crawl_delay(AGENT) or 0)


class ReservationMiddleware(_Middleware):
    """Gives a response without a tdm-reservation header the one that the site's tdmrep.json implies."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._file = SiteFile(self.spider, "/.well-known/tdmrep.json")
        self._parsed: dict[bytes, list[tuple[re.Pattern[str], bool]]] = {}

    async def process_response(self, request: Request, response: Response) -> Response:
        is_page = response.status == 200 and not request.meta.get(RULES_FILE)
        if not (self.spider.mines and is_page) or HEADER in response.headers:
            return response
        # TDMRep: a file that cannot be had means that the site does not use one.
        if isinstance(found := await self._file.of(request), bytes):
            if found not in self._parsed:
                self._parsed[found] = reservation_rules(found)
            path = "/" + request.url.split("/", 3)[-1]
            if next((reserved for pattern, reserved in self._parsed[found] if pattern.match(path)), False):
                response.headers[HEADER] = "1"
        return response


def reservation_rules(file: bytes) -> list[tuple[re.Pattern[str], bool]]:
    """The locations of a tdmrep.json, in order, and whether each is reserved. The first that matches decides."""
    try:
        rules = orjson.loads(file.removeprefix(b"\xef\xbb\xbf"))
    except orjson.JSONDecodeError:
        return []
    return [
        (_location(rule["location"]), rule.get(HEADER) in (1, "1"))
        for rule in (rules if isinstance(rules, list) else [rules])
        if isinstance(rule, dict) and isinstance(rule.get("location"), str)
    ]


def _location(pattern: str) -> re.Pattern[str]:
    """A path with robots.txt's wildcards. The groups are atomic, so that no pattern takes long."""
    first, *rest = map(re.escape, pattern.removesuffix("$").split("*"))
    end = "$" if pattern.endswith("$") else ""
    last = f".*{rest.pop()}" if rest else ""
    return re.compile(first + "".join(f"(?>.*?{part})" for part in rest) + last + end)


class IdentityMiddleware(_Middleware):
    """Adds the user's own proxy and cookies. Cookies that sites set are never kept."""

    def process_request(self, request: Request) -> None:
        if proxy := self.settings.get("PROXY"):
            request.meta.setdefault("proxy", proxy)
        if self.spider.cookies:
            request.headers.pop("Cookie", None)
            if header := self.spider.cookies.header_for(request.url):
                request.headers["Cookie"] = header
