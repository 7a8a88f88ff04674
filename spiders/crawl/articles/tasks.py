"""Which addresses are to be fetched in this run, and what is wanted of each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date

from themecrawl.ingest.errors import Refusal
from themecrawl.ingest.library.crawls.frontier import OUT_OF_RANGE, Address, State
from themecrawl.ingest.records import Theme
from themecrawl.ingest.reservations import RESERVED
from themecrawl.spiders.crawl.plan import CrawlSettings, ThemeSource
from themecrawl.spiders.download.guard import PRIVATE
from themecrawl.spiders.download.manners import FORBIDDEN

DAYS_TO_FAIL = 5
"""An address that has failed on so many different days is given up."""
DAYS_TO_REFUSE = 3
"""A wall or an empty page may be one bad hour's. A refusal of what a page holds is final after so many days."""
DAYS_CUT_SHORT = 2
"""So may a paywall be."""

UNCONFIRMED = "its text says nothing of its headline"
"""Such an article is read again on another day, when a wall would be gone."""

_OF_CONTENT = (Refusal.CONSENT_WALL, Refusal.LISTING, Refusal.NO_TEXT, Refusal.NOT_HTML)


@dataclass(frozen=True, slots=True)
class ArticleTask:
    address: Address
    sources: tuple[ThemeSource, ...] = ()
    """The article is wanted if its day suits one of these, or if there are none."""
    is_listed: bool = True
    """A theme or a teaser names it. Otherwise it may be any page of a sitemap."""
    is_background: bool = False
    themes: Sequence[Theme] = ()
    """As the site's API states them."""
    labels: frozenset[str] = frozenset()

    def admits(self, day: date | None) -> bool:
        return not self.sources or any(source.admits(day) for source in self.sources)


class Backlog:
    """Collects addresses while listings are read, so that each is fetched once, with all its labels known."""

    def __init__(self) -> None:
        self._tasks: dict[int, ArticleTask] = {}

    def add(self, tasks: Iterable[ArticleTask]) -> None:
        for task in tasks:
            earlier = self._tasks.get(task.address.id)
            self._tasks[task.address.id] = _merged(earlier, task) if earlier else task

    def add_members(self, members: Iterable[Address], source: ThemeSource, is_listed: bool = True) -> None:
        self.add(ArticleTask(address, (source,), is_listed) for address in members)

    def take(self) -> list[ArticleTask]:
        tasks = list(self._tasks.values())
        self._tasks.clear()
        return tasks


def is_due(address: Address, settings: CrawlSettings) -> bool:
    """Whether an address is to be fetched, if its day is wanted."""
    if address.state is State.REMOVED:
        return False
    if address.state is State.PENDING or address.reason == OUT_OF_RANGE:
        return True
    if address.resource_id:
        return settings.recheck or (address.attempts > 0 and (settings.retry or _deserves_second_look(address)))
    if settings.retry or address.state in (State.FAILED, State.STORED):
        return True
    if address.reason in _OF_CONTENT:
        return address.attempts < DAYS_TO_REFUSE
    if address.reason == RESERVED:
        return bool(settings.purpose)
    return address.reason in (FORBIDDEN, PRIVATE)  # Asking these two again costs the site nothing.


def _deserves_second_look(address: Address) -> bool:
    is_too_early = address.reason == UNCONFIRMED and address.failed_on == date.today()
    return address.attempts < DAYS_CUT_SHORT and not is_too_early


def _merged(one: ArticleTask, other: ArticleTask) -> ArticleTask:
    windows = {(source.since, source.until): source for source in (*one.sources, *other.sources)}
    return replace(
        other,
        sources=tuple(windows.values()) if one.sources and other.sources else (),
        is_listed=one.is_listed or other.is_listed,
        themes=other.themes or one.themes,
    )
