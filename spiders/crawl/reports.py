"""What a crawl did."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.library.crawls.frontier import Address, State


@dataclass(frozen=True, slots=True)
class ThemeReport:
    url: str
    label: str | None
    pages: int
    """The listing pages read in this run."""
    members: int
    new_members: int
    stopped: str
    """Why paging stopped."""
    failed: bool = False
    is_complete: bool = False
    """All of the theme has been read, in this run or before."""


@dataclass(frozen=True, slots=True)
class Problem:
    """An address that gave no article."""

    url: str
    state: State
    reason: str


@dataclass(frozen=True, slots=True)
class StaleSelector:
    """A plugin's selector that found nothing on most of its pages, as happens after a redesign."""

    plugin: str
    selector: str
    missed: int
    pages: int


@dataclass(frozen=True, slots=True)
class CrawlReport:
    stored: int = 0
    known: int = 0
    removed: int = 0
    """Articles that were left out because the user has removed them."""
    cut_short: int = 0
    """Of those stored, how many lack their end, as behind a paywall."""
    refused: Mapping[str, int] = field(default_factory=dict)
    failed: Mapping[str, int] = field(default_factory=dict)
    themes: tuple[ThemeReport, ...] = ()
    stale_selectors: tuple[StaleSelector, ...] = ()
    problems: tuple[Problem, ...] = ()
    given_up: Mapping[str, int] = field(default_factory=dict)
    """What has failed on five days, and is tried again only on request."""
    background: int = 0
    """Of those stored, how many belong to no theme."""
    corrected: tuple[str, ...] = ()
    """The known articles whose text has changed."""
    taken_down: tuple[str, ...] = ()
    """The known articles that their site no longer has. They stay in the library."""


class CrawlFailed(ThemecrawlError):
    """A crawl got nothing from any address. `report` has the details."""

    def __init__(self, message: str, report: CrawlReport) -> None:
        super().__init__(message, report)
        self.message, self.report = message, report

    def __str__(self) -> str:
        return self.message


@dataclass(slots=True)
class CrawlCounts:
    """Counts while a spider runs. Each address counts once, however many themes list it."""

    stored: set[int] = field(default_factory=set)
    known: set[int] = field(default_factory=set)
    removed: set[int] = field(default_factory=set)
    cut_short: int = 0
    background: int = 0
    corrected: list[str] = field(default_factory=list)
    taken_down: list[str] = field(default_factory=list)
    unchecked: list[Problem] = field(default_factory=list)
    """Known articles that could not be fetched again."""
    problems: dict[int, Problem] = field(default_factory=dict)
    themes: list[ThemeReport] = field(default_factory=list)
    members: list[tuple[str, ...]] = field(default_factory=list)
    """Of each theme, in a run that only lists them."""
    plugin_pages: Counter[tuple[str, str]] = field(default_factory=Counter)
    plugin_misses: Counter[tuple[str, str, str]] = field(default_factory=Counter)

    def count(self, address: Address, is_new: bool = False) -> None:
        self.problems.pop(address.id, None)
        if address.resource_id:
            (self.stored if is_new else self.known).add(address.resource_id)
        elif address.state is State.REMOVED:
            self.removed.add(address.id)
        else:
            self.problems[address.id] = Problem(address.url, address.state, address.reason or "")

    def count_plugin(self, plugin: str | None, kind_of_page: str, unmatched: Iterable[str]) -> None:
        if plugin:
            self.plugin_pages[plugin, kind_of_page] += 1
            self.plugin_misses.update((plugin, kind_of_page, selector) for selector in unmatched)

    def absorb(self, other: "CrawlCounts") -> None:
        self.stored |= other.stored
        self.known |= other.known
        self.removed |= other.removed
        self.cut_short += other.cut_short
        self.background += other.background
        self.corrected += other.corrected
        self.taken_down += other.taken_down
        self.unchecked += other.unchecked
        self.problems |= other.problems
        self.themes += other.themes
        self.plugin_pages += other.plugin_pages
        self.plugin_misses += other.plugin_misses

    def report(self) -> CrawlReport:
        stale = (
            StaleSelector(plugin, selector, missed, self.plugin_pages[plugin, kind])
            for (plugin, kind, selector), missed in sorted(self.plugin_misses.items())
            if 2 * missed > self.plugin_pages[plugin, kind]
        )
        return CrawlReport(
            stored=len(self.stored),
            known=len(self.known - self.stored),
            removed=len(self.removed),
            cut_short=self.cut_short,
            refused=self._reasons(State.REFUSED),
            failed=self._reasons(State.FAILED),
            themes=tuple(self.themes),
            stale_selectors=tuple(stale),
            problems=(*self.problems.values(), *self.unchecked),
            given_up=self._reasons(State.GIVEN_UP),
            background=self.background,
            corrected=tuple(self.corrected),
            taken_down=tuple(self.taken_down),
        )

    def _reasons(self, state: State) -> dict[str, int]:
        problems = [*self.problems.values(), *self.unchecked]
        return dict(Counter(found.reason for found in problems if found.state is state).most_common())
