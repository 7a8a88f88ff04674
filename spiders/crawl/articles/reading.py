"""Reads an article whole: all its pages, under its one true address."""

from contextlib import suppress
from dataclasses import dataclass, replace

from themecrawl.ingest.assembly.articles import (
    MAX_PAGES,
    WholeArticle,
    is_whole_view,
    next_page_url,
    pack_pages,
    read_fetched_page,
    read_first_page,
    read_pages,
)
from themecrawl.ingest.assembly.evidence import continues
from themecrawl.ingest.assembly.rendering import read_unless_shell
from themecrawl.ingest.errors import Refusal
from themecrawl.ingest.extraction.identity import claimed_original, is_front_page, is_same_article, is_same_site
from themecrawl.ingest.library.crawls.frontier import Address
from themecrawl.ingest.records import Article, Collection, RawPage
from themecrawl.ingest.reservations import RESERVED
from themecrawl.spiders.crawl.belief.listings import TO_FRONT_PAGE
from themecrawl.spiders.crawl.context import Context
from themecrawl.spiders.download.browser.chromium import BrowserUnavailable
from themecrawl.spiders.download.downloads import Download
from themecrawl.spiders.download.failures import Declined, Disbelieved, Failure, Interrupted, Missing

_PATIENCE = 2
"""For so many days a canonical page or single-page view that is merely down is waited for."""


@dataclass(frozen=True, slots=True)
class ArticlePage:
    article: Article
    page: RawPage
    local: bool


class ArticleReader:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._workers = context.workers
        self._registry = context.settings.registry

    async def read(self, address: Address, download: Download) -> WholeArticle:
        """The article that begins with this download, or a `Failure` raised."""
        if is_front_page(download.page.url) and not is_front_page(address.url):
            raise Disbelieved(address.url, TO_FRONT_PAGE)
        if download.later_pages:
            return await self._workers.run(
                address.url, read_pages, [download.page, *download.later_pages], self._registry
            )
        try:
            first = await self._first_page(download)
        except Interrupted:
            download = await self._context.fetcher.fetch(address.url, local=address.local)
            first = await self._first_page(download)
        if first is None:
            download = await self._rendered(download)
            first = await self._workers.run(
                address.url, read_first_page, download.page, self._registry, download.reserved
            )
        if isinstance(first, Article):
            self._respect(first, address.url)
            first = await self._complete(ArticlePage(first, download.page, download.local), address.attempts)
        self._respect(first.article, address.url)
        return first

    async def look_at(self, url: str, local: bool) -> Article | None:
        """The first page of an article, ahead of its turn. The download is kept for that."""
        try:
            download = await self._context.fetcher.keeping().fetch(url, local=local)
            return await self._workers.run(url, read_fetched_page, download.page, self._registry, download.reserved)
        except Failure:
            return None

    async def _first_page(self, download: Download) -> WholeArticle | Article | None:
        page = download.page
        return await self._workers.run(page.url, read_unless_shell, page, self._registry, download.reserved)

    async def _rendered(self, download: Download) -> Download:
        """The page after its scripts have run."""
        if download.reserved and not self._context.settings.purpose:
            raise Declined(download.page.url, RESERVED)
        try:
            return replace(download, page=await self._context.browser.render(download))
        except BrowserUnavailable as unavailable:
            raise Failure(unavailable.url, f"its text comes by script, but {unavailable.reason}") from unavailable

    def _respect(self, article: Article, url: str) -> None:
        """Refuse a text that is reserved against mining, unless the declared purpose allows it."""
        if article.mining_reserved and not self._context.settings.purpose:
            raise Declined(url, RESERVED)

    async def _complete(self, first: ArticlePage, attempts: int) -> WholeArticle:
        dispensable = (Declined, Missing) if attempts < _PATIENCE else (Failure,)
        claimed = claimed_original(first.article)
        if claimed:
            known = await self._context.database.run(self._context.library.get, claimed, Collection.ARTICLES)
            if known and is_same_article(first.article, known.article):
                return await self._workers.run(claimed, pack_pages, [first.article], [first.page], claimed)
            if not known:
                with suppress(*dispensable):
                    first = await self._original(first, claimed)
        pages = []
        with suppress(*(Failure,) if first.article.next_url else dispensable):
            pages = await self._whole_view(first)
        pages = pages or await self._page_by_page(first)
        articles = [page.article for page in pages]
        return await self._workers.run(first.page.url, pack_pages, articles, [page.page for page in pages])

    async def _original(self, copy: ArticlePage, url: str) -> ArticlePage:
        """The page that a canonical link names, if it really is this article. Else the link is disregarded."""
        original = await self._page(url, copy)
        is_true = is_same_article(copy.article, original.article) and not is_front_page(original.page.url)
        return original if is_true else copy

    async def _whole_view(self, first: ArticlePage) -> list[ArticlePage]:
        url = first.article.single_page_url
        if not url or not is_same_site(url, first.page.url):
            return []
        view = await self._page(url, first)
        return [first, view] if is_whole_view(first.article, view.article) else []

    async def _page_by_page(self, first: ArticlePage) -> list[ArticlePage]:
        pages = [first]
        while url := next_page_url([page.article for page in pages]):
            if len(pages) == MAX_PAGES:
                raise Declined(url, f"over {MAX_PAGES} pages")
            page = await self._later_page(url, first, pages[-1])
            if page is None:
                break
            pages.append(page)
        return pages

    async def _later_page(self, url: str, first: ArticlePage, last: ArticlePage) -> ArticlePage | None:
        """None for a page without text, such as a gallery, which cuts the article short. Other faults cost it all."""
        try:
            page = await self._page(url, last)
        except Failure as failure:
            if failure.reason in (Refusal.NO_TEXT, Refusal.LISTING):
                return None
            kind = Failure if failure.reason in (Refusal.CONSENT_WALL, Refusal.NOT_HTML) else type(failure)
            raise kind(url, f"{failure.reason} (a later page)") from failure
        if not continues(first.article, page.article):
            raise Disbelieved(url, "a later page is not this article's")
        return page

    async def _page(self, url: str, referrer: ArticlePage) -> ArticlePage:
        download = await self._context.fetcher.fetch(url, local=referrer.local)
        article = await self._workers.run(url, read_fetched_page, download.page, self._registry, download.reserved)
        return ArticlePage(article, download.page, download.local)
