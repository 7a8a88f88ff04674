"""One run's way through a theme's pages. It knows neither the network nor the database.

A run first *refreshes*: it reads from the top until it meets what earlier runs have read. If more is wanted, it then
*returns* to the deepest page of those runs and, if it finds known members there, goes *onward*. If it finds none, the
list has shifted, and it goes onward from where the refresh ended.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from enum import Enum, auto
from itertools import combinations
from math import sqrt
from statistics import median_high

from themecrawl.ingest.library.crawls.listings import ListingState, Ordering

UNFINISHED = "unfinished"
AT_END = "last page"
AT_DEPTH = "depth reached"
TOO_OLD = "start date reached"
NO_FURTHER = "no further page"
NOTHING_NEW = "nothing new"
LABEL_REMOVED = "label removed"
THIN_PAGE = "a page was half empty, and is read again"

LOAD_MORE = "more:"
"""Stands for the address of members that have none, as when a script loads them."""

_TAIL = 50
"""So many members of the deepest page are remembered, to find the place again."""
_EDGE = 5
"""So many of the last members tell which day a reading has reached, if most of them have one."""
_DAY = timedelta(1)
_MOSTLY = 0.7
"""The share of pairs in order that makes a list ordered. Teasers are pinned, and stories are dated anew."""
_SURE = 2.3
"""Standard deviations. A list in any other order, such as the alphabet's, gets this far once in a hundred times."""
_ORDER_SAMPLE = 100
_FEWEST_PAIRS = 3


@dataclass(frozen=True, slots=True)
class PageRead:
    """A page as it bears on the paging."""

    url: str | None
    """None if it cannot be asked for again by itself."""
    members: tuple[int, ...]
    known: frozenset[int]
    """The members that an earlier run has read here."""
    successor: str | None
    is_last: bool = False
    """The theme itself ends here, and not merely our way through it."""
    is_feed: bool = False

    @property
    def meets_known(self) -> bool:
        # Two at the bottom, because one could be a pinned teaser.
        bottom = self.members[-1:] if self.is_last else self.members[-2:]
        return bool(self.known) and (self.is_feed or self.known.issuperset(bottom))


class _Phase(Enum):
    REFRESH = auto()
    RETURN = auto()
    ONWARD = auto()


class PagingRun:
    """`next_url` is None once the run is over. `state` is right after every step, so a run may be killed at any."""

    def __init__(self, state: ListingState, depth: int, began: datetime, from_top: bool) -> None:
        self.next_url: str | None = state.url
        self.steps: list[PageRead] = []
        self.has_gone_deeper = False
        self._before = state
        self._depth = depth
        self._began = began
        self._today = began.astimezone().date()  # In a replay this is long past.
        # In a list without order, a new member may stand anywhere.
        is_orderly = state.ordering in (Ordering.NEWEST_FIRST, Ordering.OLDEST_FIRST)
        is_under_way = state.pages == 1 or bool(state.next_url)
        may_refresh = is_orderly or (state.ordering is None and is_under_way)
        self._phase = _Phase.REFRESH if state.pages and may_refresh and not from_top else _Phase.ONWARD
        self.state = state if self._phase is _Phase.REFRESH else replace(state, pages=0, gap_since=None)
        self.is_from_top = self._phase is _Phase.ONWARD

    @property
    def is_returning(self) -> bool:
        return self._phase is _Phase.RETURN

    @property
    def tail(self) -> Sequence[int]:
        """The members just above what would be read next."""
        return self.steps[-1].members[-_TAIL:] if self._phase is _Phase.REFRESH else self.state.tail

    def advance(self, step: PageRead) -> None:
        if self._phase is _Phase.REFRESH:
            self.steps.append(step)
            self._refresh(step)
        elif self._phase is _Phase.ONWARD:
            self.steps.append(step)
            self._go_onward(step, self.state.pages + 1)
        elif step.known.difference(self.steps[0].members):
            self.steps.append(step)
            self._go_onward(step, self.state.pages)
        else:
            self.lose_place()

    def lose_place(self) -> None:
        """The deepest page of earlier runs is gone, or shows other members now."""
        self._go_onward(self.steps[-1], len(self.steps))

    def reach_end(self, is_shown: bool = True) -> None:
        """Nothing follows the last page read. Unless that `is_shown` to be the theme's end, it is only ours."""
        last = self.steps.pop()
        if self._phase is _Phase.ONWARD:
            self.state = replace(self.state, pages=self.state.pages - 1)
        self.advance(replace(last, successor=None, is_last=is_shown))

    def doubt_end(self) -> None:
        """The last page read has lost its pager. The next run returns to it."""
        self.state = replace(self.state, next_url=self.state.next_url or self.state.last_url)
        self.stop(NO_FURTHER)

    def doubt_thin_page(self) -> None:
        """Where a page had lost half its members, vouch only for those above it.

        The next run reads from the top, and believes the page if it brings nothing new.
        """
        thin = _thin_page(self.steps)
        if thin is None:
            return
        tail = self.steps[thin - 1].members[-_TAIL:] if thin else ()
        self.state = replace(self.state, pages=0, tail=tail, exhausted=False, covered_from=self._today + _DAY)
        self.has_gone_deeper = True
        self.stop(THIN_PAGE)

    def stop_as_too_old(self) -> None:
        if self._phase is _Phase.REFRESH:
            self._end_refresh(self.steps[-1])
        self.stop(TOO_OLD)

    def stop(self, reason: str) -> None:
        self.state = replace(self.state, stopped=reason)
        self.next_url = None

    def _refresh(self, step: PageRead) -> None:
        adds = not step.known.issuperset(step.members)
        if adds and step.successor and len(self.steps) < self._depth:
            self.state = replace(self.state, gap_since=self.state.gap_since or self._began, stopped=UNFINISHED)
            self.next_url = step.successor
        else:
            self._end_refresh(step)

    def _end_refresh(self, step: PageRead) -> None:
        self.state = replace(self.state, gap_since=None)
        state = self.state
        pages_read = len(self.steps)
        seen = {member for earlier in self.steps for member in earlier.members}
        has_seen_tail = bool(state.tail) and seen.issuperset(state.tail) and not step.is_feed
        if not (step.meets_known or has_seen_tail):
            # Articles may have come and gone unseen, so only what this run has read counts as covered.
            self.state = replace(state, covered_from=self._today)
            self._go_onward(replace(step, is_last=False), pages_read)
            return
        if state.ordering != Ordering.OLDEST_FIRST or step.is_last:
            self.state = replace(state, covered_until=self._today)
        has_old_end = bool(state.tail) and state.tail[-1] == step.members[-1]
        # A list that ends above members that it had may only have lost its pager.
        is_early_end = not state.exhausted and not has_seen_tail and pages_read < state.pages
        is_new_end = step.is_last and (state.exhausted or state.next_url) and not is_early_end
        goes_past_old_end = (has_old_end or has_seen_tail) and step.successor not in (None, LOAD_MORE)
        if is_new_end or goes_past_old_end:
            self._go_onward(step, pages_read)
        elif not (step.successor and self._has_more_to_read()):
            self._stop_where_it_stands()
        elif state.last_url and state.last_url not in [earlier.url for earlier in self.steps]:
            self._phase = _Phase.RETURN
            self.next_url = state.last_url
        else:
            self._go_onward(step, pages_read)

    def _has_more_to_read(self) -> bool:
        state = self.state
        if not state.exhausted:
            return bool(state.next_url or state.ordering == Ordering.OLDEST_FIRST) and state.pages < self._depth
        if state.pages == 1:  # It was one page, and may have a pager now.
            return self.steps[-1].successor != LOAD_MORE and not self.steps[-1].is_feed
        if state.ordering == Ordering.OLDEST_FIRST:
            return True
        # A page that had lost its pager looks like the last. One later run checks, on a day when it has little to do.
        has_time = len(self.steps) == 1 or self._before.covered_until != self._today
        return bool(state.last_url) and not state.end_confirmed and has_time

    def _go_onward(self, step: PageRead, depth: int) -> None:
        self._phase = _Phase.ONWARD
        is_same_end = self._before.exhausted and list(self._before.tail[-1:]) == list(step.members[-1:])
        self.has_gone_deeper |= not (step.is_last and is_same_end)
        self.state = replace(
            self.state,
            pages=depth,
            last_url=step.url,
            next_url=step.successor,
            tail=step.members[-_TAIL:] or self.state.tail,
            exhausted=step.is_last,
            end_confirmed=step.is_last and is_same_end,
            covered_from=self._today if self.is_from_top else self.state.covered_from or self._today,
            covered_until=self._today,
            stopped=UNFINISHED,
        )
        if step.successor and depth < self._depth:
            self.next_url = step.successor
        else:
            self._stop_where_it_stands()

    def _stop_where_it_stands(self) -> None:
        if self.state.exhausted:
            self.stop(AT_END)
        else:
            self.stop(AT_DEPTH if self.state.next_url else NO_FURTHER)


def _thin_page(steps: Sequence[PageRead]) -> int | None:
    """The first page with new members that is at most half full, in a list whose other pages are of one size."""
    linked = [step for step in steps if step.url and not step.is_feed]
    full = max((len(step.members) for step in linked[1:]), default=0)
    short = [step for step in linked if step.successor and len(step.members) < full]
    if len(short) != 1 or short[0] is steps[-1]:
        return None
    [step] = short
    is_thin = 2 * len(step.members) <= full and not step.known.issuperset(step.members)
    return steps.index(step) if is_thin else None


def ordering_of(days: Sequence[date]) -> Ordering | None:
    """How members of these days are ordered; None if the days are too few to tell. The first may be pinned."""
    sample = days[:: len(days) // _ORDER_SAMPLE + 1]
    sample = sample[1:] if len(sample) > _FEWEST_PAIRS + 1 else sample
    falls = [earlier > later for earlier, later in combinations(sample, 2) if earlier != later]
    if len(falls) < _FEWEST_PAIRS:
        return None
    falling = sum(falls) / len(falls)
    agreement = max(falling, 1 - falling)
    if agreement < _MOSTLY:
        return Ordering.UNORDERED
    count = len(sample)
    deviation = sqrt((2 * count + 5) / (18 * count * (count - 1)))  # As in Kendall's test.
    if agreement < min(0.5 + _SURE * deviation, 1):
        return None
    return Ordering.NEWEST_FIRST if falling > 0.5 else Ordering.OLDEST_FIRST


def with_coverage(state: ListingState, earliest: date | None, tail_days: Mapping[int, date]) -> ListingState:
    """The state with the days that it covers in full, from its earliest member's day and those of its deepest page."""
    if state.exhausted:
        return replace(state, covered_from=earliest or state.covered_from)
    last_members = state.tail[-_EDGE:]
    last_days = [tail_days[member] for member in last_members if member in tail_days]
    has_edge = 2 * len(last_days) > len(last_members)
    is_placed = state.ordering == Ordering.NEWEST_FIRST or (state.ordering == Ordering.OLDEST_FIRST and has_edge)
    if state.covered_until and not is_placed:
        return replace(state, covered_from=state.covered_until + _DAY)
    if not has_edge:
        return state
    # The median ignores a pinned teaser, and the day that it names may go on on the next page.
    edge = min(max(median_high(last_days), date.min + _DAY), date.max - _DAY)
    if state.ordering == Ordering.OLDEST_FIRST:
        return replace(state, covered_from=(earliest or edge) + _DAY * (not state.next_url), covered_until=edge - _DAY)
    return replace(state, covered_from=edge + _DAY)
