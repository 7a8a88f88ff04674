"""Awaits pages from Scrapy's downloader, with all of its middlewares."""

from collections.abc import Mapping
from copy import copy
from typing import Any

from scrapy.crawler import Crawler

from themecrawl.ingest.addresses import site_of, without_tracking
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.spiders.download import meta
from themecrawl.spiders.download.downloads import Download, download_of, failure_of, request_for, successful
from themecrawl.spiders.download.failures import STOPPED, Failure, Postponed
from themecrawl.spiders.download.manners import MannersMiddleware

__all__ = ["Download", "Fetcher"]


class Fetcher:
    """Every request obeys robots.txt and the site's pace. Only with `local` may an address be a private one."""

    def __init__(self, crawler: Crawler) -> None:
        manners = crawler.get_downloader_middleware(MannersMiddleware)
        if manners is None:
            raise ThemecrawlError("DOWNLOADER_MIDDLEWARES cannot switch MannersMiddleware off. It obeys robots.txt.")
        self._manners = manners
        self._engine = crawler.engine
        self._sitemap_size = crawler.settings.getint("SITEMAP_MAXSIZE")
        self._kept: dict[str, Download] = {}
        self._kept_failures: dict[str, Failure] = {}
        self._keeps = False
        self.user_agent: str = crawler.settings["USER_AGENT"]

    async def fetch(
        self,
        url: str,
        *,
        local: bool,
        method: str = "GET",
        body: bytes = b"",
        headers: Mapping[str, str] | None = None,
        may_be_sitemap: bool = False,
    ) -> Download:
        """The page at an address, after any redirects, or a `Failure` raised. A sitemap may be larger than a page."""
        is_plain = method == "GET" and not headers
        download = self.take_kept(url) if is_plain else None
        notes: dict[str, object] = {meta.LOCAL: local}
        if may_be_sitemap:
            notes["download_maxsize"] = self._sitemap_size
        if is_plain and url in self._kept_failures and not self._keeps:
            raise self._kept_failures.pop(url)
        try:
            download = download or successful(
                url, await self._download(url, method=method, body=body, headers=headers, meta=notes)
            )
        except Failure as failure:
            if self._keeps and is_plain:
                self._kept_failures[url] = failure
            raise
        if self._keeps and is_plain:
            self.keep(url, download)
        return download

    def keeping(self) -> "Fetcher":
        """A fetcher for looking ahead. Each page that it gets is kept, and answers the next request for its address."""
        keeper = copy(self)
        keeper._keeps = True
        return keeper

    def keep(self, url: str, download: Download) -> None:
        self._kept[without_tracking(url)] = download

    def has_kept(self, url: str) -> bool:
        return without_tracking(url) in self._kept

    def take_kept(self, url: str) -> Download | None:
        return self._kept.pop(without_tracking(url), None)

    def forget(self, site: str) -> None:
        """Drop the pages that are kept of a site."""
        for url in [url for url in self._kept if site_of(url) == site]:
            del self._kept[url]

    async def exchange(
        self,
        url: str,
        *,
        local: bool,
        method: str = "GET",
        body: bytes = b"",
        headers: Mapping[str, str] | None = None,
        with_cookies: bool = True,
    ) -> Download:
        """The answer to one request, whatever its status. A redirect is not followed.

        A page's request to another site goes without the user's cookies, since its script could read the answer.
        """
        notes = {meta.LOCAL: local, "dont_redirect": True, meta.WITHOUT_COOKIES: not with_cookies}
        return await self._download(url, method=method, body=body, headers=headers, meta=notes)

    async def archived_members(self, url: str) -> bytes | None:
        """In a replay, the archive's own list of a theme's members."""
        try:
            download = await self._download(url, meta={meta.MEMBER_LIST: True})
        except Failure:
            return None
        return download.page.body

    async def is_allowed(self, url: str, local: bool) -> bool:
        """Whether robots.txt lets us fetch an address."""
        try:
            await self._manners.check(request_for(url, meta={meta.LOCAL: local}))
        except Failure:
            return False
        return True

    async def is_reserved(self, url: str, local: bool) -> bool:
        """Whether the site's own files reserve an address against text and data mining."""
        return await self._manners.is_reserved(request_for(url, meta={meta.LOCAL: local}))

    async def sitemaps(self, url: str, local: bool) -> list[str]:
        """The sitemaps that the robots.txt of an address's site names."""
        return await self._manners.sitemaps(request_for(url, meta={meta.LOCAL: local}))

    def delay(self, url: str) -> float:
        """The seconds between two requests to an address's site, as far as known."""
        return self._manners.delay(url)

    def set_delay(self, url: str, seconds: float) -> None:
        """Replace the usual delay for one site. Its Crawl-delay still holds."""
        self._manners.set_delay(url, seconds)

    async def _download(self, url: str, **options: Any) -> Download:
        if not self._engine.running:
            raise Postponed(url, STOPPED)
        request = request_for(url, **options)
        try:
            response = await self._engine.download_async(request)
        except ThemecrawlError:
            raise
        except Exception as error:  # One odd response must not stop the crawl.
            raise failure_of(url, error) from error
        return download_of(response)
