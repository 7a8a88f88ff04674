"""Fetches articles whole: all their pages, under their one true address."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from themecrawl.ingest.assembly.articles import (
    MAX_PAGES,
    Story,
    is_whole_view,
    pack_story,
    read_page,
    read_story,
    sequel,
)
from themecrawl.ingest.errors import Refusal
from themecrawl.ingest.extraction.identity import claimed_original, is_front_page, is_same_article, is_same_site
from themecrawl.ingest.library.crawls import frontier
from themecrawl.ingest.library.crawls.frontier import OUT_OF_RANGE, Address, Admits, Link, Outcome, State
from themecrawl.ingest.records import Article, Collection, RawPage
from themecrawl.ingest.reservations import RESERVED
from themecrawl.spiders.crawl.plan import Terms, Workplace
from themecrawl.spiders.download.failures import Declined, Failure, Missing
from themecrawl.spiders.download.guard import PRIVATE
from themecrawl.spiders.download.manners import FORBIDDEN
from themecrawl.spiders.harvest import HarvestSpider

MAX_ATTEMPTS = 5
"""Runs in which an address may fail before it is given up."""

_PATIENCE = 2


@dataclass(frozen=True, slots=True)
class Sheet:
    """One page of an article."""

    article: Article
    page: RawPage
    local: bool


class ArticleSpider(HarvestSpider[Story]):
    def __init__(self, place: Workplace, terms: Terms, links: Sequence[Link] = (), local: bool = False) -> None:
        super().__init__(place, terms)
        self.ranges: dict[int, Admits] = {}
        self._links, self._local = links, local
        self._tried: set[int] = set()

    async def gather(self) -> None:
        self.consider(await self.in_library(self._enlist))

    def consider(self, addresses: Iterable[Address], admits: Admits = lambda _: True) -> None:
        """Fetch those that are due, and count the others as they stand."""
        for address in addresses:
            if self.is_due(address, admits):
                self._tried.add(address.id)
                self.enqueue(address)
            elif address.id not in self._tried:
                self.tally.count(address)

    def is_due(self, address: Address, admits: Admits) -> bool:
        if address.resource_id or address.state is State.REMOVED:
            return False
        if address.reason == OUT_OF_RANGE:
            return admits(address.day)
        if address.id in self._tried:
            return False
        match address.state:
            case State.FAILED:
                return self.terms.retry or address.attempts < MAX_ATTEMPTS
            case State.REFUSED if address.reason == RESERVED:
                return self.terms.retry or bool(self.terms.purpose)
            case State.REFUSED:  # Asking these two again costs the site nothing.
                return self.terms.retry or address.reason in (FORBIDDEN, PRIVATE)
        return True

    async def reap(self, address: Address) -> Story:
        download = await self.fetch(address.url, local=address.local)
        page = download.page
        if page.url != address.url and is_front_page(page.url) and not is_front_page(address.url):
            raise Missing(address.url, "redirected to the front page")
        story = await self.in_worker(page.url, read_story, page, self.terms.registry, download.reserved)
        if isinstance(story, Article):
            self.respect(story.mining_reserved, address.url)
            story = await self._complete(Sheet(story, page, download.local), address.attempts)
        self.respect(story.packed.descriptor["mining_reserved"], address.url)
        return story

    async def store(self, batch: list[tuple[Address, Story | None]]) -> None:
        outcomes = [Outcome(address, story.packed if story else None) for address, story in batch]
        for outcome in await self.in_library(self._settle, outcomes):
            self.tally.count(outcome.address, outcome.is_new)
            self.tally.cut_short += bool(outcome.is_new and outcome.packed and outcome.packed.descriptor["cut_short"])
        for story in filter(None, (story for _, story in batch)):
            self.tally.count_plugin(story.wrapper, "article", story.unmatched)

    def _enlist(self) -> list[Address]:
        with self.library.writing() as connection:
            found = frontier.enlist(connection, self._links, self._local)
        return [replace(address, local=self._local) for address in found]

    def _settle(self, outcomes: list[Outcome]) -> list[Outcome]:
        with self.library.writing() as connection:
            return frontier.settle(connection, outcomes, self.ranges)

    async def _complete(self, first: Sheet, attempts: int) -> Story:
        # A canonical page or single-page view that is merely down is waited for, but not for ever.
        dispensable = (Declined, Missing) if attempts < _PATIENCE else (Failure,)
        if claimed := claimed_original(first.article):
            known = await self.in_library(self.library.get, claimed, Collection.ARTICLES)
            if known and is_same_article(first.article, known.article):
                return await self.in_worker(claimed, pack_story, [first.article], [first.page], claimed)
            if not known:
                with suppress(*dispensable):
                    first = await self._original(first, claimed)
        sheets = []
        with suppress(*(Failure,) if first.article.next_url else dispensable):
            sheets = await self._whole_view(first)
        sheets = sheets or await self._page_by_page(first)
        articles, pages = [sheet.article for sheet in sheets], [sheet.page for sheet in sheets]
        return await self.in_worker(first.page.url, pack_story, articles, pages)

    async def _original(self, copy: Sheet, url: str) -> Sheet:
        """The page that a canonical link names, if it really is this article. Else the link is disregarded."""
        original = await self._sheet(url, copy)
        is_true = is_same_article(copy.article, original.article) and not is_front_page(original.page.url)
        return original if is_true else copy

    async def _whole_view(self, first: Sheet) -> list[Sheet]:
        if not (url := first.article.single_page_url) or not is_same_site(url, first.page.url):
            return []
        view = await self._sheet(url, first)
        return [first, view] if is_whole_view(first.article, view.article) else []

    async def _page_by_page(self, first: Sheet) -> list[Sheet]:
        sheets = [first]
        while url := sequel([sheet.article for sheet in sheets]):
            if len(sheets) == MAX_PAGES:
                raise Declined(url, f"over {MAX_PAGES} pages")
            if not (sheet := await self._later_sheet(url, sheets[-1])):
                break
            sheets.append(sheet)
        return sheets

    async def _later_sheet(self, url: str, last: Sheet) -> Sheet | None:
        """None for a page without text, such as a gallery, which cuts the article short. Other faults cost it all."""
        try:
            return await self._sheet(url, last)
        except Failure as failure:
            if failure.reason in (Refusal.NO_TEXT, Refusal.LISTING):
                return None
            raise type(failure)(url, f"{failure.reason} (a later page)") from failure

    async def _sheet(self, url: str, referrer: Sheet) -> Sheet:
        download = await self.fetch(url, local=referrer.local)
        article = await self.in_worker(url, read_page, download.page, self.terms.registry, download.reserved)
        return Sheet(article, download.page, download.local)
