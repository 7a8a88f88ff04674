"""Answers a page's requests from the fetcher, refuses those that reading does not need, and keeps a record."""

import asyncio
import html
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING
from urllib.parse import urljoin, urlsplit

from themecrawl.ingest.addresses import is_web, site_of
from themecrawl.ingest.extraction.scripted.controls import is_same_theme
from themecrawl.ingest.extraction.scripted.story_lists import is_same_publisher
from themecrawl.ingest.records import RawPage
from themecrawl.ingest.wrappers.paging import PagingRequest
from themecrawl.spiders.download.failures import Failure, Missing
from themecrawl.spiders.download.fetcher import Download, Fetcher
from themecrawl.spiders.download.guard import is_this_machine

if TYPE_CHECKING:
    from playwright.async_api import Frame, Request, Route

Assets = dict[tuple[str, bool], Download]
"""Scripts and style sheets by address and locality. All of a crawl's pages share them."""

# Limits for one step, such as loading or a press, so that a page which polls costs its site little.
_MOST_DATA_REQUESTS = 40
_MOST_REPEATS = 2
_MOST_ASSET_REQUESTS = 300

_ASSET_MEMORY = 64_000_000
_MOST_REDIRECTS = 10
_ASSETS = ("script", "stylesheet")
_DATA = ("xhr", "fetch")
_COMMITMENT = re.compile(r"consent|log-?in|sign-?(?:in|up)|subscribe|checkout|purchase", re.IGNORECASE)
_TELEMETRY = re.compile(r"/(?:analytics?|beacons?|collect|metrics|pixel|rum|telemetry|track(?:ing)?)/?$", re.IGNORECASE)
_TIMESTAMP = re.compile(r"\d{10,}")
_OWN_HEADERS = re.compile(r"host|user-agent|content-length|connection|accept-(?:encoding|language)|sec-.*|proxy-.*|:.*")
_SPENT_HEADERS = re.compile(r"content-(?:length|encoding|disposition|security-policy.*)|transfer-encoding|alt-svc")
_BETWEEN_COOKIES = re.compile(r", (?=[^;,=\s]+=)")


@dataclass(frozen=True, slots=True)
class Exchange:
    """A request that a page made, and what came of it."""

    request: PagingRequest
    is_data: bool
    """It is for data or for another page, and not for a script or a style sheet."""
    answer: RawPage | None = None
    failure: Failure | None = None


class Traffic:
    """All requests of one tab. The page itself is not fetched again."""

    def __init__(self, fetcher: Fetcher, first: Download, assets: Assets, frame: "Frame") -> None:
        self._fetcher = fetcher
        self._first = first
        self._assets = assets
        self._frame = frame
        self._documents = [first]
        """What the tab is to load next, if that is at hand."""
        self._requested: Counter[tuple[str, bytes | None]] = Counter()
        self._kinds: Counter[tuple[bool, bool]] = Counter()
        self.exchanges: list[Exchange] = []
        self.pending: set[asyncio.Task[Download]] = set()

    def begin_step(self) -> None:
        self._requested.clear()
        self._kinds.clear()

    def close(self) -> None:
        for task in self.pending:
            task.cancel()

    async def answer(self, route: "Route") -> None:
        from playwright.async_api import Error

        # The tab may be closed, or the page may have withdrawn the request, before its answer has come.
        with suppress(Error):
            request = route.request
            is_navigation = request.is_navigation_request()
            if is_navigation and request.frame is self._frame and self._documents:
                await _fulfil(route, self._documents.pop())
            elif self._is_needed(request):
                await self._forward(route)
            elif is_navigation:
                await route.fulfill(status=204)  # The page stays as it is.
            else:
                await route.abort("blockedbyclient")

    def _is_needed(self, request: "Request") -> bool:
        url = request.url
        if request.method not in ("GET", "POST") or not is_web(url) or self._is_unwanted(request):
            return False
        is_asset = request.resource_type in _ASSETS
        repeat = _TIMESTAMP.sub("", url), request.post_data_buffer
        kind = is_asset, is_same_publisher(url, self._first.page.url)
        self._kinds[kind] += 1
        self._requested[repeat] += 1
        most = _MOST_ASSET_REQUESTS if is_asset else _MOST_DATA_REQUESTS
        return self._kinds[kind] <= most and self._requested[repeat] <= _MOST_REPEATS

    def _is_unwanted(self, request: "Request") -> bool:
        page = self._first.page
        address = urlsplit(request.url)
        # A page on this machine is a copy or a trial. Nobody else is to learn of it, or to put code into it.
        if is_this_machine(page.url) and not is_this_machine(request.url):
            return True
        if request.is_navigation_request():
            return request.frame is not self._frame or not self._stays_with_theme(request.url)
        if request.resource_type in _ASSETS:
            # Those that the page does not name are what its advertisers' scripts load in turn.
            return not is_same_publisher(page.url, request.url) and address.netloc.encode() not in page.body
        if request.resource_type not in _DATA:
            return True
        words = {*_COMMITMENT.findall(address.path), *_TELEMETRY.findall(address.path)}
        # A theme may well be called "Consent" or "Tracking".
        return any(word.lower() not in page.url.lower() for word in words)

    def _stays_with_theme(self, url: str) -> bool:
        here = self._first.page.url
        may_be_later_page = site_of(url) == site_of(here) and "?" in url and PagingRequest(url).mentions(here)
        return may_be_later_page or is_same_theme(here, url)

    async def _forward(self, route: "Route") -> None:
        is_data = route.request.resource_type not in _ASSETS
        task = asyncio.create_task(self._download(route.request, is_data))
        self.pending.add(task)
        try:
            await asyncio.wait([task])
            if task.cancelled() or task.exception():
                await (route.fulfill(status=204) if route.request.is_navigation_request() else route.abort())
            elif (
                route.request.is_navigation_request() and task.result().page.url != route.request.url.partition("#")[0]
            ):
                await self._redirect(route, task.result())
            else:
                await _fulfil(route, task.result())
        finally:
            self.pending.discard(task)

    async def _redirect(self, route: "Route", download: Download) -> None:
        """Chromium would follow a real redirect without asking us, so it is sent on by a page."""
        if not self._stays_with_theme(download.page.url):
            await route.fulfill(status=204)
            return
        self._documents.append(download)
        onward = f'<meta http-equiv="refresh" content="0; url={html.escape(download.page.url)}">'
        await route.fulfill(content_type="text/html", body=onward)

    async def _download(self, made: "Request", is_data: bool) -> Download:
        key = made.url, self._first.local
        if not is_data and key in self._assets:
            return self._assets[key]
        headers = {name: value for name, value in made.headers.items() if not _OWN_HEADERS.fullmatch(name)}
        if cookies := await self._frame.page.context.cookies(made.url):
            headers["cookie"] = "; ".join(f"{cookie['name']}={cookie['value']}" for cookie in cookies)
        body = (made.post_data_buffer or b"") if made.method == "POST" else None
        request = PagingRequest(made.url, body, headers)
        try:
            download = await self._follow(request)
        except Failure as failure:
            self.exchanges.append(Exchange(request, is_data, failure=failure))
            raise
        if download.status >= 400:
            kind = Missing if download.status in (400, 404, 410) else Failure
            self.exchanges.append(Exchange(request, is_data, failure=kind(made.url, f"HTTP {download.status}")))
        elif is_data:
            self.exchanges.append(Exchange(request, is_data, download.page))
        elif sum(len(asset.page.body) for asset in self._assets.values()) < _ASSET_MEMORY:
            self._assets[key] = download
        return download

    async def _follow(self, request: PagingRequest) -> Download:
        local = self._first.local
        for _ in range(_MOST_REDIRECTS):
            download = await self._fetcher.exchange(
                request.url,
                local=local,
                method=request.method,
                body=request.body or b"",
                headers=request.headers,
                with_cookies=is_same_publisher(request.url, self._first.page.url),
            )
            if download.status not in (301, 302, 303, 307, 308) or "location" not in download.headers:
                return download
            local = download.local
            request = _redirected(request, download)
        raise Failure(request.url, "too many redirects")


def _redirected(request: PagingRequest, download: Download) -> PagingRequest:
    try:
        url = urljoin(request.url, download.headers["location"])
    except ValueError:
        raise Failure(request.url, "malformed redirect") from None
    if site_of(url) != site_of(request.url):
        request = replace(request, headers={"accept": request.headers.get("accept", "*/*")})
    return replace(request, url=url, body=request.body if download.status in (307, 308) else None)


async def _fulfil(route: "Route", download: Download) -> None:
    headers = {name: value for name, value in download.headers.items() if not _SPENT_HEADERS.fullmatch(name)}
    headers["content-type"] = download.page.content_type
    if "set-cookie" in headers:
        headers["set-cookie"] = _BETWEEN_COOKIES.sub("\n", headers["set-cookie"])
    await route.fulfill(status=download.status, headers=headers, body=download.page.body)
