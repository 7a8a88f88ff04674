"""The small downloader middlewares."""

import re
from pathlib import Path
from typing import Self
from urllib.request import getproxies, proxy_bypass

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.redirect import MetaRefreshMiddleware
from scrapy.http import Headers, Response
from scrapy.utils.httpobj import urlparse_cached

from themecrawl.spiders.download import meta
from themecrawl.spiders.download.cookies import Cookies
from themecrawl.spiders.download.downloads import Download, response_to

_REFRESH = re.compile(rb"""http-equiv\s*=\s*["']?refresh""", re.IGNORECASE)
_HEAD_SIZE = 8192


class IdentityMiddleware:
    """Adds the user's own proxy and cookies. Cookies that sites set are never kept."""

    def __init__(self, proxy: str | None, cookies: Cookies | None) -> None:
        self._proxy = proxy
        self._cookies = cookies
        self._proxies = getproxies()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        file = crawler.settings.get("THEMECRAWL_COOKIES")
        return cls(crawler.settings.get("PROXY"), Cookies(Path(file)) if file else None)

    def process_request(self, request: Request) -> None:
        proxy = self._proxy or self._proxy_from_environment(request)
        if proxy and "proxy" not in request.meta:
            request.meta["proxy"] = proxy if "://" in proxy else f"http://{proxy}"
            request.meta["_scheme_proxy"] = True  # A redirect may lead to a host that takes another.
        if self._cookies and not request.meta.get(meta.WITHOUT_COOKIES):
            self._add_cookies(request, self._cookies)

    def _add_cookies(self, request: Request, cookies: Cookies) -> None:
        own = request.headers.pop("Cookie", [])
        if request.meta.get(meta.ADDED_COOKIES):  # A redirect has copied them.
            own = []
        users = cookies.header_for(request.url)
        request.meta[meta.ADDED_COOKIES] = bool(users)
        if own or users:
            request.headers["Cookie"] = b"; ".join([*own, *([users.encode()] if users else [])])

    def _proxy_from_environment(self, request: Request) -> str | None:
        """Scrapy ignores $ALL_PROXY, and takes a bare host:port in $https_proxy for a proxy that speaks TLS."""
        address = urlparse_cached(request)
        proxy = self._proxies.get(address.scheme) or self._proxies.get("all")
        return proxy if proxy and not proxy_bypass(address.hostname or "") else None


class QuickMetaRefreshMiddleware(MetaRefreshMiddleware):
    """Scrapy's, which decodes every page, for only the few that have the tag."""

    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        if _REFRESH.search(response.body, 0, _HEAD_SIZE):
            return super().process_response(request, response)
        return response


class PrefetchedMiddleware:
    """Answers with a page that the crawl holds already, so that it reaches the spider as any response does."""

    def process_request(self, request: Request) -> Response | None:
        download: Download | None = request.meta.get(meta.PREFETCHED)
        if download is None:
            return None
        return response_to(request, 200, Headers({"Content-Type": download.page.content_type}), download.page.body)
