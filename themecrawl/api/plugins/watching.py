"""A theme's request for more, for writing and checking plugins: watched in the browser, or made as declared."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from themecrawl.ingest.addresses import site_of
from themecrawl.ingest.extraction.listings.reading import read_listing
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.extraction.scripted.answers import link_styles
from themecrawl.ingest.extraction.scripted.replies import first_values, read_reply
from themecrawl.ingest.records import RawPage
from themecrawl.ingest.wrappers.induction.paging import names_the_theme
from themecrawl.ingest.wrappers.paging import Paging
from themecrawl.ingest.wrappers.registry import Registry
from themecrawl.spiders.crawl.plan import Access
from themecrawl.spiders.crawl.scripted.paging import ScriptedPaging
from themecrawl.spiders.crawl.workers import Workers
from themecrawl.spiders.download.browser.chromium import Browser
from themecrawl.spiders.download.failures import Failure
from themecrawl.spiders.download.fetcher import Fetcher
from themecrawl.spiders.running import run_with_fetcher


@dataclass(frozen=True, slots=True)
class WatchedTheme:
    first: RawPage
    paging: Paging | None = None
    note: str = ""
    """Why there is no `paging`, if the page has no link to a next one either."""


def watch_theme(url: str, delay: float, browser: bool) -> WatchedTheme:
    """Fetch a theme's first page and, unless it links to the next, find out how it asks for more."""

    async def watch(fetcher: Fetcher) -> WatchedTheme:
        first = await fetcher.fetch(url, local=True)
        listing = read_listing(Page(first.page.body, first.page.url, first.page.content_type))
        if listing.next_url:
            return WatchedTheme(first.page)
        try:
            with ThreadPoolExecutor(1) as thread:
                async with Browser(fetcher, browser) as chromium:
                    paging = await ScriptedPaging(fetcher, Workers(thread), Registry(), chromium).watch(first, listing)
        except Failure as failure:
            return WatchedTheme(first.page, note=f"{failure.url}: {failure.reason}.")
        if not paging:
            note = "No request for more was seen that can be declared. A theme of three pages or more shows it best."
            return WatchedTheme(first.page, note=note)
        if not names_the_theme(paging):
            note = f"Its request would give every theme this one's members, so complete it by hand: {paging.arguments}"
            return WatchedTheme(first.page, note=note)
        return WatchedTheme(first.page, paging)

    return run_with_fetcher(Access(delay), watch)


def paging_problem(first: RawPage, paging: Paging, registry: Registry, delay: float) -> str:
    """Why a declaration's first request brings no members; empty if it brings some."""
    page = Page(first.body, first.url, first.content_type)
    listing = read_listing(page, registry)
    values = first_values(first, listing.theme, paging)
    if values is None:
        return "the theme's page lacks a placeholder's value"
    request = paging.request(first.url, values, 0)

    async def ask(fetcher: Fetcher) -> RawPage:
        local = site_of(request.url) == site_of(first.url)
        download = await fetcher.fetch(
            request.url, local=local, method=request.method, body=request.body or b"", headers=request.headers
        )
        return download.page

    try:
        answer = run_with_fetcher(Access(delay), ask)
    except Failure as failure:
        return str(failure)
    reply = read_reply(answer, first.url, paging, registry, link_styles(page, listing.article_urls))
    return "" if reply.listing.article_urls else f"{request.url} gives no members"
