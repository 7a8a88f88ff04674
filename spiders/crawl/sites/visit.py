"""What one run gathers on one site."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from themecrawl.ingest.extraction.listings.theme_addresses import shape_of
from themecrawl.ingest.library.crawls import Transaction, frontier, listings, members, own_links
from themecrawl.ingest.library.crawls.listings import WHOLE_SITE
from themecrawl.ingest.library.crawls.member_lists import MemberList
from themecrawl.ingest.library.packing import Link
from themecrawl.ingest.library.tree import Tree
from themecrawl.ingest.records import Collection
from themecrawl.spiders.crawl.articles.queue import ArticleQueue
from themecrawl.spiders.crawl.articles.tasks import ArticleTask, Backlog
from themecrawl.spiders.crawl.belief.own_links import proven_shapes
from themecrawl.spiders.crawl.context import Context
from themecrawl.spiders.crawl.listings.pages import PageReader
from themecrawl.spiders.crawl.listings.record import ListingRecord
from themecrawl.spiders.crawl.plan import ThemeSource
from themecrawl.spiders.crawl.scripted.paging import ScriptedPaging
from themecrawl.spiders.download.failures import Failure

_LONG = 60
"""Seconds from which a crawl says what to expect."""
_MANY_ARTICLES = 500
_PROOF_SAMPLE = 30


class SiteVisit:
    def __init__(
        self, site: str, context: Context, queue: ArticleQueue, scripted: ScriptedPaging, lists_only: bool
    ) -> None:
        self.site = site
        self.context = context
        self.queue = queue
        self.scripted = scripted
        self.began = datetime.now(UTC)
        self.backlog = Backlog()
        self.records: list[ListingRecord] = []
        self.readers: list[PageReader] = []
        self.lists_only = lists_only
        self.local = False
        """The site's own pages came from a private address, by the user's wish."""
        self.front_url: str | None = None
        """After redirects."""
        self._has_estimated = False

    async def record_for(self, source: ThemeSource) -> ListingRecord:
        record = ListingRecord(source, await self.context.read(listings.find_listing, source.url, source.label))
        self.records.append(record)
        return record

    async def whole_site_record(self, source: ThemeSource) -> ListingRecord:
        state = await self.context.read(listings.find_listing, source.url, WHOLE_SITE)
        record = ListingRecord(replace(source, label=None), state)
        self.records.append(record)
        return record

    async def begin(self, labelled: Sequence[tuple[ListingRecord, str]]) -> None:
        """File each listing under its label, unless it has one from an earlier run."""

        def begin_all(connection: Transaction) -> None:
            tree = Tree(connection, Collection.ARTICLES)
            for record, label in labelled:
                record.begin(connection, tree, label)

        await self.context.write(begin_all)
        for record, _ in labelled:
            linked = self.queue.linked_labels[own_links.link_key(record.source.url)]
            if record.is_filed and record.label and not record.is_whole_site:
                linked.add(record.label)

    async def fail(self, record: ListingRecord, failure: Failure) -> None:
        await self.context.write(record.fail, failure)

    def note_unread(self, failures: Iterable[Failure]) -> None:
        """Report pages that are no listings, and whose themes may be missing."""
        for failure in failures:
            record = ListingRecord(ThemeSource(failure.url), None)
            record.failure = failure
            self.records.append(record)

    async def withdraw(self, urls: Sequence[str], source: ThemeSource) -> None:
        """Delete texts for which the site's API no longer vouches, and fetch their pages."""
        if not urls:
            return
        store = self.queue.store
        await store.settle()
        known = await self.context.read(frontier.known_links, [Link.to(url) for url in urls])
        for url in urls:
            self.context.fetcher.take_kept(url)
        again = [ArticleTask(store.withdraw(address), (source,)) for address in known.values() if address.resource_id]
        await store.settle()
        await self.queue.fetch(self.queue.due(again, again=True))

    async def replay_members(self, record: ListingRecord) -> MemberList | None:
        """In a replay, take the archive's own word for a listing's members, if it has one."""
        body = (
            await self.context.fetcher.archived_members(record.source.url)
            if self.context.settings.access.replay
            else None
        )
        archived = MemberList.read(body) if body else None
        label = record.source.label or (archived and archived.label)
        if archived is None or not (record.state or label is not None):
            return None
        if not record.is_filed:
            await self.begin([(record, label or WHOLE_SITE)])
        if record.is_filed:
            self.backlog.add_members(await self.context.write(record.adopt, archived), record.source)
        return archived

    async def fetch_backlog(self) -> None:
        """Fetch the members that this run has listed, and those that earlier runs have left open."""
        if self.lists_only:
            return
        await self._add_leftovers()
        due = self.queue.due(self.backlog.take())
        self.estimate(len(due), requests=sum(not self.context.fetcher.has_kept(task.address.url) for task in due))
        await self.fetch(due)

    async def fetch(self, due: Sequence[ArticleTask]) -> None:
        if not due:
            return
        judge = self.queue.judge(self.site)
        judge.know_stories(await self.context.read(members.themed_urls, self.site, 200))
        judge.know_texts(await self.context.read(frontier.stored_texts, self.site))
        await self.queue.fetch(due)

    def estimate(self, articles: int, requests: int, otherwise: str = "") -> None:
        """Say once what a long crawl is to bring."""
        is_paced = not self.context.settings.access.replay
        seconds = requests * self.context.fetcher.delay(f"http://{self.site}/") * is_paced
        if self._has_estimated or (seconds < _LONG and articles < _MANY_ARTICLES):
            return
        self._has_estimated = True
        duration = f", which take about {timedelta(seconds=round(seconds))} at this pace" if seconds else ""
        self.context.on_notice(
            f"{self.site}: expecting {articles:,} articles in {requests:,} requests{duration}.{otherwise}"
        )

    def close(self, connection: Transaction) -> None:
        """Note each listing's coverage, now that its members have been read."""
        for reader in self.readers:
            reader.close(connection)
        paged = [reader.record for reader in self.readers if reader.record.state and not reader.record.is_whole_site]
        listed = {record.source.url: list(record.members.values())[:_PROOF_SAMPLE] for record in paged}
        proven = proven_shapes(listed, read_links(connection, [url for urls in listed.values() for url in urls]))
        for record in paged:
            verdict = proven.get(shape_of(record.source.url), record.begun.named_by_articles)
            if verdict != record.begun.named_by_articles:
                record.save(connection, replace(record.begun, named_by_articles=verdict))

    async def _add_leftovers(self) -> None:
        for record in self.records:
            if record.state and not record.is_unwanted and not record.has_given_leftovers:
                record.has_given_leftovers = True
                left = await self.context.read(members.open_members, record.state.id, self.context.settings.recheck)
                is_site = record.is_whole_site
                self.backlog.add(ArticleTask(a, (record.source,), not is_site or bool(a.title)) for a in left)


def read_links(connection: Transaction, urls: Sequence[str]) -> dict[str, list[str]]:
    """The own links of those articles that a crawl has stored."""
    known = frontier.known_links(connection, [Link.to(url) for url in set(urls)])
    read = {url: address.id for url, address in known.items() if address.resource_id and address.body_digest}
    links = own_links.links_of(connection, read.values())
    return {url: links.get(address_id, []) for url, address_id in read.items()}
