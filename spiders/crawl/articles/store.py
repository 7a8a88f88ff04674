"""Commits what becomes of each address, and counts it."""

import asyncio
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from themecrawl.ingest.addresses import site_of
from themecrawl.ingest.assembly.articles import WholeArticle
from themecrawl.ingest.library.crawls.frontier import OUT_OF_RANGE, Address, State
from themecrawl.ingest.library.crawls.mending import SUSPECTED_WALL
from themecrawl.ingest.library.crawls.outcomes import Outcome, commit_outcomes
from themecrawl.ingest.library.packing import pack
from themecrawl.ingest.records import Resource, storable
from themecrawl.ingest.workers.progress import OnProgress
from themecrawl.spiders.crawl.articles.tasks import DAYS_TO_FAIL, ArticleTask
from themecrawl.spiders.crawl.batches import BatchWriter
from themecrawl.spiders.crawl.context import Context
from themecrawl.spiders.crawl.reports import Problem
from themecrawl.spiders.download.failures import Declined, Disbelieved, Failure, Missing, Postponed
from themecrawl.spiders.items import Item, edited, item_of

DROPPED = "dropped by a Scrapy pipeline or middleware"

_PIPELINE_WAITS = 100
_PIPELINE_WAIT = 0.01
"""Seconds. An item that a pipeline has dropped never arrives, so the waiting ends after one second in all."""
_GONE = (404, 410)


@dataclass(frozen=True, slots=True)
class Believed:
    """An article on its way through the user's pipelines."""

    task: ArticleTask
    whole: WholeArticle
    address: Address
    """As it will be once the article is stored."""
    labels: frozenset[str]
    aliases: list["Believed"] = field(default_factory=list)
    """Further addresses that have led to the same article in the meantime."""


class ArticleStore:
    def __init__(self, context: Context, on_progress: OnProgress) -> None:
        self.writer = BatchWriter(self._commit)
        self.expected = 0
        """How many addresses are to be fetched, as far as known."""
        self.background: Counter[str] = Counter()
        """How many articles of no theme each site has given."""
        self._context = context
        self._tally = context.tally
        self._on_progress = on_progress
        self._done = 0
        self._under_way: dict[str, Believed] = {}
        self._stored_urls: set[int] = set()

    def items_for(self, believed: Believed) -> list[Item]:
        """The article's item, unless another address has given that already."""
        url = believed.whole.article.url
        if url in self._under_way:
            self._under_way[url].aliases.append(believed)
            return []
        if hash(url) in self._stored_urls:
            self._put_alias(believed)
            return []
        self._under_way[url] = believed
        self.background[site_of(url)] += believed.task.is_background and not believed.labels
        return [item_of(believed.whole.article, believed.labels)]

    def store_item(self, item: Mapping[str, Any]) -> None:
        """Store the article of an item that has passed all pipelines. Items of the user's own making are not ours."""
        believed = self._under_way.pop(str(item.get("url")), None)
        if believed is None:
            return
        article = edited(believed.whole.article, item)
        packed = believed.whole.packed
        if article != believed.whole.article:
            packed = replace(pack(Resource(article)), pages=packed.pages)
        labels = {str(label) for label in item.get("labels") or ()}
        packed = replace(packed, labels=tuple(sorted(labels - believed.labels)))
        outcome = replace(_outcome(believed), packed=packed, unwanted_labels=sorted(believed.labels - labels))
        self.writer.put(outcome)
        self._stored_urls.add(hash(article.url))
        for alias in believed.aliases:
            self._put_alias(alias)

    async def settle(self) -> None:
        """Commit what has come, with the items that the pipelines are about to pass on."""
        for _ in range(_PIPELINE_WAITS):
            if self._under_way:
                await asyncio.sleep(_PIPELINE_WAIT)
        await self.writer.flush()

    def note_dropped(self) -> None:
        """Whatever has not reached the library by now never will."""
        for believed in self._under_way.values():
            for lost in (believed, *believed.aliases):
                self.note_failure(lost.task, Failure(lost.address.url, DROPPED))
        self._under_way.clear()

    def note_failure(self, task: ArticleTask, failure: Failure) -> None:
        address = task.address
        is_gone = isinstance(failure, Missing) and failure.status in _GONE
        is_wall = address.reason == SUSPECTED_WALL and (is_gone or isinstance(failure, Disbelieved))
        if address.resource_id and not is_wall:
            self._keep_known(address, failure, is_gone)
            return
        if not isinstance(failure, Postponed):
            address = address.with_attempt(date.today())
        if isinstance(failure, Declined):
            state = State.REFUSED
        else:
            state = State.GIVEN_UP if address.attempts >= DAYS_TO_FAIL else State.FAILED
        failed = replace(address, state=state, reason=storable(str(failure.reason)), resource_id=None, body_digest=None)
        self.writer.put(Outcome(failed, former_resource_id=address.resource_id))

    def note_unchanged(self, address: Address) -> None:
        self.writer.put(Outcome(address))

    def note_out_of_range(self, address: Address, day: date | None) -> None:
        self.writer.put(Outcome(replace(address, state=State.REFUSED, reason=OUT_OF_RANGE, day=day)))

    def withdraw(self, address: Address) -> Address:
        """Delete an address's article, which is to be fetched anew."""
        pending = replace(address, state=State.PENDING, resource_id=None, body_digest=None)
        self._stored_urls.discard(hash(address.url))
        self._tally.stored.discard(address.resource_id or 0)
        self.writer.put(Outcome(pending, former_resource_id=address.resource_id))
        return pending

    def _keep_known(self, address: Address, failure: Failure, is_gone: bool) -> None:
        """A known article keeps its text, whatever its page says today."""
        if is_gone:
            self._tally.taken_down.append(address.url)
            address = replace(address, state=State.STORED, reason=None, attempts=0)
        elif self._context.settings.recheck:
            self._tally.unchecked.append(Problem(address.url, State.FAILED, f"{failure.reason} (recheck)"))
        # An article that is cut short has had its second chance only once the site has really answered.
        if address.attempts and isinstance(failure, Disbelieved | Declined | Missing):
            address = address.with_attempt(date.today())
        self.note_unchanged(address)

    def _put_alias(self, believed: Believed) -> None:
        self.writer.put(_outcome(believed))

    async def _commit(self, outcomes: list[Outcome]) -> None:
        for outcome in await self._context.write(commit_outcomes, outcomes):
            self._tally.count(outcome.address, outcome.is_new)
            if outcome.is_corrected:
                self._tally.corrected.append(outcome.address.url)
            if outcome.is_new and outcome.packed:
                self._tally.cut_short += outcome.packed.cut_short
                self._tally.background += outcome.is_background
        self._done += len(outcomes)
        self._on_progress(self._done, max(self._done, self.expected))


def _outcome(believed: Believed) -> Outcome:
    task = believed.task
    return Outcome(
        believed.address,
        believed.whole.packed,
        theme_links=[*task.themes, *believed.whole.article.theme_links],
        is_background=task.is_background and not believed.labels,
        former_resource_id=task.address.resource_id,
    )
