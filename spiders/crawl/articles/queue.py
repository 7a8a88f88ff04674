"""Schedules articles' requests with Scrapy, and turns the responses that are believed into items."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime

from scrapy.http import Response
from scrapy.spidermiddlewares.httperror import HttpError

from themecrawl.ingest.addresses import site_of
from themecrawl.ingest.assembly.articles import WholeArticle
from themecrawl.ingest.assembly.evidence import weigh
from themecrawl.ingest.library.crawls.frontier import OUT_OF_RANGE, Address, State, labels_of
from themecrawl.ingest.library.crawls.mending import newest_story
from themecrawl.ingest.library.crawls.own_links import link_key
from themecrawl.ingest.library.rows import load_article
from themecrawl.ingest.records import Article, RawPage, Theme
from themecrawl.ingest.systems.made_pages import is_made
from themecrawl.spiders.crawl.articles.reading import ArticleReader
from themecrawl.spiders.crawl.articles.store import DROPPED, ArticleStore, Believed
from themecrawl.spiders.crawl.articles.tasks import UNCONFIRMED, ArticleTask, is_due
from themecrawl.spiders.crawl.belief.articles import ArticleJudge, FetchedArticle
from themecrawl.spiders.crawl.context import Context
from themecrawl.spiders.crawl.lanes import Lanes
from themecrawl.spiders.download import meta
from themecrawl.spiders.download.downloads import Download, download_of, failure_of, successful
from themecrawl.spiders.download.failures import Disbelieved, Failure, Postponed
from themecrawl.spiders.items import Item

Schedule = Callable[[str, dict[str, str], dict[str, object]], None]
"""Hands Scrapy a request for an address, with these headers and this meta."""

_TICKET = "themecrawl_ticket"
_RELEASED = "themecrawl_released"
_HELD_BACK = 50
"""A page that is not plainly true is judged once so many more of its kind have come, or all."""
_NOT_MODIFIED = 304
_DAYS_TO_INSIST = 2
"""A page that was doubted on so many days and still comes back is no bad hour's."""
_CUT_SHORT = "the page shows less than the stored text"


@dataclass(frozen=True, slots=True)
class _Read:
    task: ArticleTask
    whole: WholeArticle
    candidate: FetchedArticle
    etag: str | None
    last_modified: str | None
    is_from_api: bool


@dataclass(slots=True)
class _Site:
    judge: ArticleJudge = field(default_factory=ArticleJudge)
    held: deque[_Read] = field(default_factory=deque)
    unanswered: int = 0


@dataclass(frozen=True, slots=True, eq=False)
class _Ticket:
    """Travels with a request, and ends its lane's wait."""

    task: ArticleTask
    prefetched: Download | None
    done: asyncio.Future[None]


class ArticleQueue:
    def __init__(self, context: Context, store: ArticleStore, schedule: Schedule) -> None:
        self.reader = ArticleReader(context)
        self.store = store
        self.linked_labels: dict[str, set[str]] = defaultdict(set)
        """The labels that an article's own link gives it, by the link's key."""
        self.whole_sites: set[str] = set()
        """On these, a link to any other theme gives a label too."""
        self._context = context
        self._schedule = schedule
        self._lanes = Lanes(context)
        self._sites: dict[str, _Site] = defaultdict(_Site)
        self._tried: set[int] = set()
        self._open: set[_Ticket] = set()

    def judge(self, site: str) -> ArticleJudge:
        return self._sites[site].judge

    def due(self, tasks: Iterable[ArticleTask], again: bool = False) -> list[ArticleTask]:
        """Those that are to be fetched. The others are counted as they stand."""
        due = []
        for task in tasks:
            address = task.address
            if address.id in self._tried and not again:
                continue
            is_wanted = task.admits(address.day)
            if not is_due(address, self._context.settings):
                self._context.tally.count(address)
            elif is_wanted:
                self._tried.add(address.id)
                due.append(task)
            elif address.resource_id or address.reason == OUT_OF_RANGE:
                self._context.tally.count(address)
            else:
                self.store.note_out_of_range(address, address.day)
        return due

    async def fetch(self, tasks: Sequence[ArticleTask]) -> None:
        """Return when each task has failed, or its item is with the pipelines."""
        if not tasks:
            return
        labels = await self._context.read(labels_of, [task.address.id for task in tasks])
        labelled = [replace(task, labels=frozenset(labels.get(task.address.id, ()))) for task in tasks]
        self.store.expected += len(tasks)
        for task in tasks:
            self._site(task).unanswered += 1
        await self._lanes.run(((task.address.url, task) for task in labelled), self._request)

    async def answer(self, request_meta: dict[str, object], result: Response | BaseException) -> list[Item]:
        """The items that a response, or the error in its place, brings. They may be earlier responses' too."""
        released = request_meta.get(_RELEASED)
        if isinstance(released, list):
            return released
        ticket = request_meta.get(_TICKET)
        if not isinstance(ticket, _Ticket) or ticket not in self._open:
            return []
        self._open.remove(ticket)
        try:
            items = await self._take(ticket, result.response if isinstance(result, HttpError) else result)
            if self._site(ticket.task).unanswered == 1:
                await self._ask_witness(ticket.task)
            items += self._close(ticket.task)
        except Exception as error:  # Scrapy would only log it, though it is not this one page's.
            if not ticket.done.done():
                ticket.done.set_exception(error)
            return []
        if not ticket.done.done():
            ticket.done.set_result(None)
        return items

    def give_up_lost_requests(self) -> None:
        """Scrapy is idle, so some component has dropped the requests that are still unanswered."""
        for ticket in self._open:
            self._fail_unsent(ticket.task, Failure(ticket.task.address.url, DROPPED))
            if not ticket.done.done():
                ticket.done.set_result(None)
        self._open.clear()

    async def _request(self, task: ArticleTask) -> None:
        await self.store.writer.keep_up()
        address = task.address
        ticket = _Ticket(task, self._context.fetcher.take_kept(address.url), asyncio.Future())
        notes = {_TICKET: ticket, meta.LOCAL: address.local, meta.PREFETCHED: ticket.prefetched}
        try:
            self._schedule(address.url, _conditions(address), notes)
        except Failure as failure:
            self._fail_unsent(task, failure)
            return
        self._open.add(ticket)
        await ticket.done

    def _fail_unsent(self, task: ArticleTask, failure: Failure) -> None:
        """Items that were waiting for this answer get a request of their own, which the site never sees."""
        self.store.note_failure(task, failure)
        items = self._close(task)
        if items:
            url = items[0]["url"]
            empty = Download(RawPage(url, b"", datetime.now(UTC)), local=False, reserved=False)
            with suppress(Postponed):
                self._schedule(url, {}, {_RELEASED: items, meta.PREFETCHED: empty})

    async def _take(self, ticket: _Ticket, result: Response | BaseException) -> list[Item]:
        task = ticket.task
        address = task.address
        try:
            if isinstance(result, BaseException):
                raise failure_of(address.url, result)
            if result.status == _NOT_MODIFIED and address.resource_id:
                self.store.note_unchanged(address)
                return []
            download = ticket.prefetched or successful(address.url, download_of(result))
            whole = await self.reader.read(address, download)
        except Failure as failure:
            self.store.note_failure(task, failure)
            return []
        self._context.tally.count_plugin(whole.article.wrapper, "article", whole.article.unmatched)
        if await self._has_shrunk(address, whole.article):
            self.store.note_failure(task, Disbelieved(address.url, _CUT_SHORT))
            return []
        candidate = self._candidate(task, download, whole.article)
        is_from_api = ticket.prefetched is not None and is_made(download.page.body)
        read = _Read(task, whole, candidate, _header(download, "etag"), _header(download, "last-modified"), is_from_api)
        site = self._site(task)
        site.judge.see(candidate)
        if is_from_api or candidate.is_plainly_true:
            return self._believe(read)
        site.held.append(read)
        return self._decide(site.held.popleft()) if len(site.held) > _HELD_BACK else []

    def _candidate(self, task: ArticleTask, download: Download, article: Article) -> FetchedArticle:
        address = task.address
        settings = self._context.settings
        # An archive's list of members has no teasers, and names only what was believed once.
        is_archived = bool(settings.access.replay) and not address.title
        return FetchedArticle(
            url=address.url,
            final_url=download.page.url,
            article=article,
            evidence=weigh(article, address.url, address.title),
            teaser_day=address.day,
            is_listed=task.is_listed,
            links_to_its_theme=any(task.labels & self._labels_for(link) for link in article.theme_links),
            is_insisted_on=settings.retry or is_archived or address.attempts >= _DAYS_TO_INSIST,
        )

    async def _has_shrunk(self, address: Address, article: Article) -> bool:
        """Whether a stored article now stands behind a wall. A correction keeps more than half of a text."""
        if not address.resource_id or address.state is not State.STORED:
            return False
        if article.cut_short:
            return True
        stored = await self._stored_article(address) if _is_whole(address) else None
        return stored is not None and 2 * len(article.text) < len(stored.text)

    async def _ask_witness(self, task: ArticleTask) -> None:
        """One or two pages cannot show that they are a wall. A known story that now has their text can."""
        site = self._site(task)
        if not site.judge.needs_witness([read.candidate for read in site.held]):
            return
        witness = await self._context.read(newest_story, site_of(task.address.url))
        if witness is None or witness.id in self._tried:
            return
        stored = await self._stored_article(witness)
        today = await self.reader.look_at(witness.url, witness.local)
        if stored and today:
            site.judge.know_witness(stored, today)

    async def _stored_article(self, address: Address) -> Article | None:
        return await self._context.read(load_article, address.resource_id) if address.resource_id else None

    def _close(self, task: ArticleTask) -> list[Item]:
        """After a site's last answer there is no more evidence to wait for."""
        site = self._site(task)
        site.unanswered -= 1
        items = []
        while site.held and not site.unanswered:
            items += self._decide(site.held.popleft())
        return items

    def _decide(self, read: _Read) -> list[Item]:
        judge = self._site(read.task).judge
        doubt = judge.doubt(read.candidate)
        if doubt:
            self.store.note_failure(read.task, doubt)
            return []
        return self._believe(read, judge.may_be_stub(read.candidate))

    def _believe(self, read: _Read, may_be_stub: bool = False) -> list[Item]:
        """An article that may not be whole, or may be a wall, is stored with an attempt, to be asked for again."""
        task = read.task
        address = task.address
        article = read.whole.article
        if not address.resource_id and not task.admits(article.day):
            self.store.note_out_of_range(address, article.day)
            return []
        body_digest = read.candidate.evidence.body_digest
        is_new_text = body_digest != address.body_digest
        may_be_wall = is_new_text and read.candidate.may_be_lone_wall and not read.is_from_api
        is_second_look = address.reason == UNCONFIRMED
        is_worse = may_be_stub and is_new_text and (_is_whole(address) or is_second_look)
        if is_worse or (may_be_wall and is_second_look):
            self.store.note_failure(task, Disbelieved(address.url, _CUT_SHORT))
            return []
        may_be_partial = article.cut_short or (may_be_stub and not _is_whole(address))
        address = _with_doubt(address) if may_be_partial or may_be_wall else replace(address, attempts=0)
        address = replace(
            address,
            state=State.STORED,
            reason=UNCONFIRMED if may_be_wall and not may_be_partial else None,
            day=article.day,
            body_digest=body_digest,
            etag=read.etag,
            last_modified=read.last_modified,
        )
        labels = task.labels.union(*map(self._labels_for, (*task.themes, *article.theme_links)))
        return self.store.items_for(Believed(task, read.whole, address, labels))

    def _labels_for(self, link: Theme) -> set[str]:
        key = link_key(link.url)
        if key in self.linked_labels:
            return self.linked_labels[key]
        return {link.label} if link.label and site_of(link.url) in self.whole_sites else set()

    def _site(self, task: ArticleTask) -> _Site:
        return self._sites[site_of(task.address.url)]


def _is_whole(address: Address) -> bool:
    """Whether it has an article that is neither cut short nor in doubt."""
    return bool(address.resource_id) and address.state is State.STORED and not address.attempts


def _with_doubt(address: Address) -> Address:
    """Failures before an article was first stored say nothing about its text."""
    counted = address if address.resource_id else replace(address, attempts=0, failed_on=None)
    return counted.with_attempt(date.today())


def _conditions(address: Address) -> dict[str, str]:
    """The headers that spare the download of an unchanged article."""
    headers = {"If-None-Match": address.etag, "If-Modified-Since": address.last_modified}
    return {name: value for name, value in headers.items() if value and _is_whole(address)}


def _header(download: Download, name: str) -> str | None:
    value = download.headers.get(name)
    return value if value and value.isprintable() else None
