"""Reads a theme page by page: by its links, by what its scripts load, or by the parts of its sitemap."""

from collections.abc import AsyncGenerator, Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime

from themecrawl.ingest.addresses import address_key
from themecrawl.ingest.assembly.listings import ListingPage
from themecrawl.ingest.extraction.identity import is_same_site
from themecrawl.ingest.extraction.listings.template import SiteTemplate
from themecrawl.ingest.library.crawls import Transaction, frontier, listings, members, mending
from themecrawl.ingest.library.crawls.frontier import Address
from themecrawl.ingest.library.crawls.listings import ListingState, Ordering
from themecrawl.spiders.crawl.articles.reading import ArticleReader
from themecrawl.spiders.crawl.articles.tasks import Backlog
from themecrawl.spiders.crawl.belief.listings import (
    doubt_later_page,
    following_page,
    is_before_offered_page,
    spells_a_name,
)
from themecrawl.spiders.crawl.context import Context
from themecrawl.spiders.crawl.listings.paging import (
    AT_DEPTH,
    LOAD_MORE,
    NO_FURTHER,
    THIN_PAGE,
    PageRead,
    PagingRun,
    ordering_of,
    with_coverage,
)
from themecrawl.spiders.crawl.listings.record import ListingRecord, without_unread_days
from themecrawl.spiders.crawl.listings.sitemaps import read_parts, wanted_parts, without_late_days
from themecrawl.spiders.crawl.plan import DEPTH
from themecrawl.spiders.download.failures import Disbelieved, Failure, Missing

NO_ARTICLES = "no articles found"

_PINNED = 2
"""A first page may show so many teasers more than a full later one."""


@dataclass(frozen=True, slots=True)
class More:
    """Members that have no page of their own to return to, as when a script loads them."""

    page: ListingPage
    is_last: bool = False
    hint: str | None = None


LoadMore = Callable[[str | None], AsyncGenerator[More]]
"""Gives a theme's further members, by the hint that the last run has left."""


@dataclass(frozen=True, slots=True)
class Opening:
    """A theme's first page, once it is believed."""

    page: ListingPage
    local: bool
    fetched: datetime
    template: SiteTemplate
    load_more: LoadMore
    is_catalogued: bool = False
    """`load_more` gives the first page's members too."""


class PageReader:
    """One run's reading of one listing. Each page is committed with the state that says what comes next."""

    def __init__(
        self, context: Context, record: ListingRecord, first: Opening, backlog: Backlog, articles: ArticleReader | None
    ) -> None:
        self.record = record
        self._context = context
        self._source = record.source
        self._first = first
        self._backlog = backlog
        self._articles = articles
        self._local = first.local
        self._began = datetime.now(UTC)
        self._previous: ListingPage | None = None
        self._visited: set[str] = set()
        self._addresses: dict[int, Address] = {}
        self._days: dict[int, date | None] = {}
        self._more: AsyncGenerator[More] | None = None
        state = record.begun
        listing = first.page.listing
        is_read_anew = state.unverified or state.plugin != listing.wrapper
        from_top = is_read_anew or context.settings.retry or context.settings.recheck
        state = replace(state, name=listing.theme, plugin=listing.wrapper, synced=None)
        self._paging = PagingRun(state, self._source.depth or DEPTH, first.fetched, from_top)

    async def read(self) -> None:
        try:
            await self._take_first()
            while self._paging.next_url and not await self._is_too_old():
                if self._paging.next_url == LOAD_MORE:
                    await self._take_more()
                else:
                    await self._take_later(self._paging.next_url)
            self._paging.doubt_thin_page()
            await self._context.write(self.record.save, self._paging.state)
        except Failure as failure:
            await self._context.write(self._fail, failure)
        finally:
            if self._more:
                await self._more.aclose()
        self.record.has_news = self._paging.has_gone_deeper

    def close(self, connection: Transaction) -> None:
        """Note the order and the days covered, now that the members' days are known."""
        state = self.record.state
        if state is None:
            return
        earliest = members.earliest_day(connection, state.id)
        if self._first.page.listing.parts:
            covered_from = max(state.covered_from or date.max, earliest or date.max)
            self.record.save(connection, replace(state, covered_from=covered_from, unverified=False))
            return
        pages = [*(step.members for step in self._paging.steps), state.tail]
        read = list(dict.fromkeys(member for page in pages for member in page))
        days = list(frontier.days_of(connection, read).values())
        has_seen_more = self._paging.has_gone_deeper or len(self._paging.steps) >= state.pages
        if 2 * len(days) > len(read) and (state.ordering is None or has_seen_more):
            state = replace(state, ordering=ordering_of(days) or state.ordering)
        is_read_in_full = not self.record.failure and state.stopped != THIN_PAGE
        if state.unverified and is_read_in_full:
            self._drop_unlisted(connection, state, days)
            state = replace(state, unverified=False)
        state = with_coverage(state, earliest, frontier.days_of(connection, state.tail))
        self.record.save(connection, without_unread_days(connection, state) if state.gap_since else state)

    def _drop_unlisted(self, connection: Transaction, state: ListingState, days: Sequence[date]) -> None:
        """Take back the members that were noted without evidence, and that the days read today do not have."""
        if days and state.exhausted:
            mending.drop_unlisted(connection, state.id, self._began, min(days))
        elif days and state.ordering in (None, Ordering.NEWEST_FIRST):
            mending.drop_unlisted(connection, state.id, self._began, days[-1])

    def _fail(self, connection: Transaction, failure: Failure) -> None:
        """A page that has never listed anything leaves no label behind."""
        listing_id = self.record.begun.id
        if (failure.reason == NO_ARTICLES or self._has_strange_name) and not members.member_ids(connection, listing_id):
            mending.drop_listing(connection, listing_id)
            self.record.state = None
        self.record.fail(connection, failure)

    @property
    def _has_strange_name(self) -> bool:
        """Whether the label is the page's own word, where the address spells another."""
        listing = self._first.page.listing
        return not (self._source.label or listing.name_is_confirmed) and spells_a_name(listing.url)

    async def _take_first(self) -> None:
        page = self._first.page
        if page.listing.parts:
            await self._take_sitemap_index(page)
        elif self._first.is_catalogued:
            await self._context.write(listings.keep_pages, self.record.begun, page.copies)
            self._paging.next_url = LOAD_MORE
        elif page.members or not (page.is_feed or page.listing.next_url):
            await self._take(self._source.url, page)
        else:
            raise Failure(self._source.url, NO_ARTICLES)

    async def _take_sitemap_index(self, index: ListingPage) -> None:
        """The members of its parts count as one page. Coverage reaches only as far as parts were read without a gap."""
        source = self._source
        parts = wanted_parts(index.listing, source)
        reading = await read_parts(self._context, parts, source, self._local, source.depth or DEPTH)
        if not reading.links:
            raise reading.failure or Failure(source.url, NO_ARTICLES)
        links = {link.url: link for link in reading.links}
        listing = replace(index.listing, article_urls=tuple(links))
        self._paging = PagingRun(self._paging.state, 1, self._first.fetched, from_top=True)
        await self._take(source.url, ListingPage(listing, links, (*index.copies, *reading.copies), is_feed=True))
        state = self._paging.state
        state = replace(
            state,
            covered_from=max(reading.whole_from, source.since or date.min),
            covered_until=min(state.covered_until or date.max, source.until or date.max),
            stopped=NO_FURTHER if reading.is_whole else AT_DEPTH,
        )
        self._paging.state = state
        await self._context.write(self.record.save, state)
        if reading.failure:
            raise reading.failure

    async def _take_later(self, url: str) -> None:
        try:
            page = await self._later_page(url, None if self._paging.is_returning else self._previous)
        except (Missing, Disbelieved) as failure:
            if self._paging.is_returning:
                self._paging.lose_place()
            elif isinstance(failure, Missing) and failure.status == 404 and self._has_run_out:
                self._paging.reach_end()
            else:
                raise
            return
        if page.members and not self._is_repeat(page):
            has_lost_pager = await self._ends_too_early(url, page)
            await self._take(url, page, has_lost_pager)
            if has_lost_pager:
                self._paging.doubt_end()
        elif self._paging.is_returning:
            self._paging.lose_place()
        elif not page.members and self._has_run_out:
            self._paging.reach_end()
        elif len(self._paging.steps) == 1 and await self._loads_by_script():
            return
        elif page.members:
            self._paging.stop(NO_FURTHER)  # The next run asks again.
        else:
            raise Failure(url, NO_ARTICLES)

    async def _loads_by_script(self) -> bool:
        """The first page's next link has brought nothing. It may be one that only a script can follow."""
        if self._first.page.is_feed:
            return False
        self._more = self._first.load_more(self._paging.state.script_hint)
        more = await anext(self._more, None)
        if more is None or not more.page.members:
            return False
        await self._take(None, more.page.refined(self._first.template.refine(more.page.listing)))
        return True

    async def _later_page(self, url: str, previous: ListingPage | None) -> ListingPage:
        download = await self._context.fetcher.fetch(url, local=self._local)
        self._local = download.local
        page = await self._context.listing_page(url, download)
        page = page.refined(self._first.template.refine(page.listing))
        names = {name.text for name in self._first.template.names.values() if name}
        doubt = doubt_later_page(url, page, self._first.page.listing, previous.listing if previous else None, names)
        if doubt:
            raise Disbelieved(url, doubt)
        return page

    async def _take_more(self) -> None:
        self._more = self._more or self._first.load_more(self._paging.state.script_hint)
        more = await anext(self._more, None)
        if more:
            self._paging.state = replace(self._paging.state, script_hint=more.hint)
        page = more and more.page.refined(self._first.template.refine(more.page.listing))
        if page and page.members:
            await self._take(None, page)
        elif (more is None or more.is_last) and not self._paging.steps:
            raise Failure(self._source.url, NO_ARTICLES)
        elif more is None or more.is_last:
            self._paging.reach_end(is_shown=more is not None)

    async def _take(self, url: str | None, page: ListingPage, has_lost_pager: bool = False) -> None:
        self._context.tally.count_plugin(page.listing.wrapper, "listing", page.listing.unmatched)
        self._previous = None if self._paging.is_returning else page
        found = await self._context.write(self._commit, url, page, has_lost_pager)
        self._backlog.add_members(found, self._source)
        self._addresses |= {address.id: address for address in found} if self._source.since else {}

    def _commit(
        self, connection: Transaction, url: str | None, page: ListingPage, has_lost_pager: bool
    ) -> list[Address]:
        links = without_late_days(page.members, self._source) if page.is_feed else page.members
        self.record.state = self._paging.state
        found, known = self.record.note(connection, links, self._local)
        listings.keep_pages(connection, self.record.begun, page.copies)
        self.record.pages += 1
        if found:
            ids = tuple(address.id for address in found)
            self._paging.advance(self._step(url, page, ids, known, has_lost_pager))
        else:  # A script brings even the first members.
            self._paging.next_url = LOAD_MORE
        self.record.save(connection, self._paging.state)
        return found

    def _step(
        self, url: str | None, page: ListingPage, ids: tuple[int, ...], known: frozenset[int], has_lost_pager: bool
    ) -> PageRead:
        if url is None:
            return PageRead(None, ids, known, LOAD_MORE, is_feed=page.is_feed)
        here = {address_key(url), address_key(page.listing.url)}
        # New articles shift the pages, so a return may well lead over addresses that were just read.
        self._visited = set() if self._paging.is_returning else self._visited | here
        link = page.listing.next_url
        if link and address_key(link) not in self._visited | here and is_same_site(link, page.listing.url):
            return PageRead(url, ids, known, link, is_feed=page.is_feed)
        is_last = not (page.is_feed or has_lost_pager) and (not link or address_key(link) in here)
        if is_last and not self._paging.steps:
            return PageRead(url, ids, known, LOAD_MORE)
        return PageRead(url, ids, known, None, is_last, page.is_feed)

    async def _ends_too_early(self, url: str, page: ListingPage) -> bool:
        """Whether a later page has no pager at all, though the list goes on."""
        if page.is_feed or page.has_pager or page.listing.next_url:
            return False
        if is_before_offered_page(page.listing, self._first.page.listing):
            return True
        if self._paging.state.exhausted and self._paging.state.ordering == Ordering.NEWEST_FIRST:
            return False  # An earlier run has read all that could follow.
        following_url = following_page(url)
        if following_url is None or _is_short([*self._page_sizes, len(page.members)]):
            return False
        # The site has not linked to this address, so what it shows speaks against an end, and gives no labels.
        try:
            following = await self._later_page(following_url, page)
        except Failure:
            return False
        has_others = not set(following.listing.article_urls) <= set(page.listing.article_urls)
        return has_others and not self._is_repeat(following)

    def _is_repeat(self, page: ListingPage) -> bool:
        """Whether it is an earlier page again. A short last page may hold nothing but what the first has pinned."""
        if self._paging.is_returning:
            return False
        shown = {link.identity for link in page.members}
        for earlier_page in filter(None, [self._first.page, self._previous]):
            earlier = {link.identity for link in earlier_page.members}
            if shown <= earlier and (page.listing.next_url or 2 * len(shown) > len(earlier)):
                return True
        return False

    @property
    def _has_run_out(self) -> bool:
        """Whether the last page was not full, or hid its next link. Then an empty page after it shows the end."""
        return _is_short(self._page_sizes) or bool(self._previous and self._previous.listing.next_is_hidden)

    @property
    def _page_sizes(self) -> list[int]:
        return [len(step.members) for step in self._paging.steps]

    async def _is_too_old(self) -> bool:
        """End at a page whose dated articles are all older than `since`, unless later pages are newer."""
        since = self._source.since
        state = self._paging.state
        if not since or not self._paging.steps or state.ordering in (Ordering.OLDEST_FIRST, Ordering.UNORDERED):
            return False
        tail = self._paging.tail
        stored_days = await self._context.read(frontier.days_of, tail)
        days = []
        for member in reversed(tail):
            day = stored_days.get(member) or await self._look_up_day(member)
            if day and day >= since:
                return False
            days += [day] if day else []
        has_fallen = len(self._paging.steps) > 1 and await self._starts_later_than(days)
        if not days or not (state.ordering or has_fallen or ordering_of(days[::-1]) == Ordering.NEWEST_FIRST):
            return False
        self._paging.stop_as_too_old()
        return True

    async def _starts_later_than(self, days: Sequence[date]) -> bool:
        top = self._paging.steps[0].members[-1]
        stored_days = await self._context.read(frontier.days_of, [top])
        day = stored_days.get(top) or await self._look_up_day(top)
        return bool(day and days and day > max(days))

    async def _look_up_day(self, member: int) -> date | None:
        """From the article itself, where its teaser has none."""
        address = self._addresses.get(member)
        if self._articles and address and member not in self._days and not address.resource_id:
            article = await self._articles.look_at(address.url, address.local)
            self._days[member] = article.day if article else None
        return self._days.get(member)


def _is_short(sizes: Sequence[int]) -> bool:
    """Whether the last of these pages has fewer members than a full one."""
    if len(sizes) == 2:
        return sizes[1] < sizes[0] - _PINNED
    return len(sizes) > 2 and sizes[-1] < min(sizes[:-1])
