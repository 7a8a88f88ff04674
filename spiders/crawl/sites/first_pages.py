"""Reads the first pages of a site's themes together, since each is judged beside the others."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from urllib.parse import urljoin

import zstandard

from themecrawl.ingest.assembly.listings import ListingPage, is_heading
from themecrawl.ingest.extraction.listings.spelling import spelling
from themecrawl.ingest.extraction.listings.template import SiteTemplate
from themecrawl.ingest.labels import split_label
from themecrawl.ingest.library.crawls import Transaction, frontier, listings, members, mending
from themecrawl.ingest.library.crawls.listings import ListingState
from themecrawl.ingest.records import Article
from themecrawl.spiders.crawl.belief import listings as belief
from themecrawl.spiders.crawl.belief.listings import FirstPage
from themecrawl.spiders.crawl.lanes import Lanes
from themecrawl.spiders.crawl.listings.record import ListingRecord
from themecrawl.spiders.crawl.sites.visit import SiteVisit
from themecrawl.spiders.download.downloads import Download
from themecrawl.spiders.download.failures import Disbelieved, Failure

_WITNESSES = 4
"""Members that are asked whose theme an unnamed page is."""
_MOSTLY = 0.7
"""A page with this share of known members is the theme's, whatever it is called today."""


@dataclass(frozen=True, slots=True)
class Opened:
    record: ListingRecord
    first: FirstPage
    compressed: Download

    @property
    def download(self) -> Download:
        page = self.compressed.page
        return replace(self.compressed, page=replace(page, body=zstandard.decompress(page.body)))


class FirstPages:
    def __init__(self, visit: SiteVisit) -> None:
        self.template = SiteTemplate()
        self._visit = visit
        self._context = visit.context
        self._comparisons: dict[str, ListingPage | None] = {}

    async def open(self, records: Sequence[ListingRecord]) -> list[Opened]:
        """The pages that are believed, in the order given. The other records get their failure."""
        read: dict[int, Opened] = {}

        async def read_one(record: ListingRecord) -> None:
            try:
                read[id(record)] = await self._read(record)
            except Failure as failure:
                await self._visit.fail(record, failure)

        await Lanes(self._context).run(((record.source.url, record) for record in records), read_one)
        pages = [read[id(record)] for record in records if id(record) in read]
        self.template = SiteTemplate.learn([opened.first.page.listing for opened in pages])
        pages = [self._refined(opened) for opened in pages]
        same_members: dict[frozenset[str], list[FirstPage]] = {}
        for opened in pages:
            same_members.setdefault(opened.first.members, []).append(opened.first)
        paged = [opened.first for opened in pages if opened.first.page.has_pager]
        believed = []
        for opened in pages:
            doubt = belief.doubt_first_page(opened.first, same_members[opened.first.members], len(pages))
            if self._context.settings.retry and doubt == belief.SAME_FOR_ALL and opened.first.has_expected_name:
                doubt = None
            doubt = doubt or await self._doubt_further(opened, paged)
            if doubt:
                await self._visit.fail(opened.record, Disbelieved(opened.first.url, doubt))
                continue
            if opened.record.state and opened.record.state.unverified and not opened.record.source.label:
                await self._drop_wrong_label(opened, opened.record.state)
            believed.append(opened)
        return believed

    async def _read(self, record: ListingRecord) -> Opened:
        source = record.source
        download = await self._context.fetcher.fetch(source.url, local=source.may_be_local, may_be_sitemap=True)
        page = await self._context.listing_page(source.url, download)
        first = FirstPage(source.url, page, page.listing.theme, download.is_detour, source.label, record.state)
        return Opened(record, first, replace(download, page=page.copies[0].compressed))

    def _refined(self, opened: Opened) -> Opened:
        page = opened.first.page
        return replace(opened, first=replace(opened.first, page=page.refined(self.template.refine(page.listing))))

    async def _doubt_further(self, opened: Opened, paged: Sequence[FirstPage]) -> str | None:
        """A page whose name proves nothing needs more evidence: from earlier runs, the site, or its members."""
        first = opened.first
        state = opened.record.state
        if first.page.is_feed or not first.members or opened.record.is_whole_site:
            return None
        is_insisted_on = self._context.settings.retry
        has_lost_pager = bool(state and first.is_unpaged and (state.pages > 1 or state.next_url))
        if first.has_expected_name and not has_lost_pager and not belief.may_echo_address(first, paged):
            return None
        if state and state.name and not is_insisted_on:
            known, foreign = await self._context.read(_shares_of_members, first, state)
            if known >= _MOSTLY and not foreign:
                return None
            if known < _MOSTLY and not first.has_expected_name:
                return f'the page is no longer called "{state.name}"; if that is right, add --retry'
            if known < _MOSTLY and foreign > 1 - _MOSTLY:
                return belief.OTHERS_STORIES
        missing = await self._comparison("missing", belief.missing_sibling(first.url), opened.compressed.local)
        if missing and belief.is_same_notice(first, missing):
            return belief.SAME_FOR_ALL
        witnesses = await self._witnesses(opened)
        if belief.link_back(first, witnesses):
            return None
        if belief.may_be_suggestions(first) and not is_insisted_on:
            front = await self._comparison("front", urljoin(first.url, "/"), opened.compressed.local)
            if front and belief.shows_only_latest(first, front):
                return belief.ONLY_LATEST
        # A phrase around the name is odd only beside themes that are worded otherwise.
        is_odd = not first.has_expected_name or (belief.may_echo_address(first, paged) and bool(paged))
        is_refuted = is_odd and not is_insisted_on and belief.link_elsewhere(first, witnesses)
        return belief.NOT_THIS_THEME if is_refuted else None

    async def _witnesses(self, opened: Opened) -> list[Article]:
        if self._visit.lists_only:
            return []
        reader = self._visit.queue.reader
        links = opened.first.page.members[:_WITNESSES]
        articles = [await reader.look_at(link.url, opened.compressed.local) for link in links]
        return [article for article in articles if article]

    async def _comparison(self, kind: str, url: str | None, local: bool) -> ListingPage | None:
        """Another page of the site to compare with. Each kind is asked for once."""
        if url and kind not in self._comparisons:
            self._comparisons[kind] = None
            with suppress(Failure):
                download = await self._context.fetcher.fetch(url, local=local)
                self._comparisons[kind] = await self._context.listing_page(url, download)
        return self._comparisons.get(kind)

    async def _drop_wrong_label(self, opened: Opened, state: ListingState) -> None:
        """Drop a label that was once read from the page, if it is not the theme's name. One that was given stays."""
        listing = opened.first.page.listing
        former = spelling(split_label(state.label)[-1])
        if not listing.theme or former == spelling(listing.theme) or len(split_label(state.label)) > 1:
            return
        kept = await self._context.read(listings.kept_first_page, state)
        if kept is None:
            return
        was_read = await self._context.workers.run(state.url, is_heading, kept, state.label)
        if was_read:
            await self._context.write(mending.drop_listing, state.id)
            opened.record.state = None


def _shares_of_members(connection: Transaction, first: FirstPage, state: ListingState) -> tuple[float, float]:
    """The share that the theme has listed before, and the share that it did not list when their days were read."""
    shown = frontier.known_links(connection, first.page.members).values()
    own_ids = members.member_ids(connection, state.id)
    known = sum(address.id in own_ids for address in shown)
    days = [address.day for address in shown if address.resource_id and address.id not in own_ids]
    since = state.covered_from or date.max
    until = state.covered_until or date.min
    foreign = sum(day is not None and since <= day <= until for day in days)
    return known / len(first.members), foreign / len(first.members)
