"""One run's way through a theme's pages.

A walk first *refreshes*: it reads from the top until it meets what earlier runs have read. Then it *backfills*: it goes
on where the deepest of them stopped. Each page's members are committed with the trail that says what comes next, so
a walk can be killed at any point.
"""

from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta

from sqlalchemy import Connection

from themecrawl.ingest.addresses import address_key
from themecrawl.ingest.assembly.listings import ThemePage
from themecrawl.ingest.extraction.identity import is_same_site
from themecrawl.ingest.labels import join_label
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.crawls import frontier
from themecrawl.ingest.library.crawls import listings as trails
from themecrawl.ingest.library.crawls.frontier import Address, Link
from themecrawl.ingest.library.crawls.listings import Trail
from themecrawl.ingest.library.crawls.member_lists import Roster
from themecrawl.spiders.crawl.plan import DEPTH, ThemeSource
from themecrawl.spiders.crawl.reports import ThemeReport
from themecrawl.spiders.download.failures import Failure, Missing

UNFINISHED = "unfinished"
AT_END = "last page"
AT_DEPTH = "depth reached"
TOO_OLD = "start date reached"
NO_FURTHER = "no further page"
NOTHING_NEW = "nothing new"
LABEL_REMOVED = "label removed"

_TAIL = 50


@dataclass(frozen=True, slots=True)
class _Step:
    """A page as it bears on the walk."""

    members: tuple[int, ...]
    successor: str | None
    is_last: bool
    """The theme itself ends here, and not merely our way through it."""
    adds: bool
    meets_known: bool


class Walk:
    """Its methods use the database, and so run off the event loop. `next_url` is None once it is over."""

    def __init__(self, library: Library, theme: ThemeSource) -> None:
        self.theme = theme
        self.next_url: str | None = theme.url
        self.members: dict[int, str] = {}
        self._library, self._depth = library, theme.depth or DEPTH
        with library.reading() as connection:
            self._trail = trails.find_trail(connection, theme.url, theme.label)
        self._is_refreshing = bool(self._trail and self._trail.pages)
        self._is_resuming = self._has_backfilled = False
        self._label, self._failure, self._began = theme.label, "", datetime.now(UTC)
        self._pages = self._new_members = 0
        self._visited: set[str] = set()
        self._steps: list[_Step] = []

    @property
    def listing_id(self) -> int | None:
        return self._trail.id if self._trail else None

    @property
    def trail(self) -> Trail:
        assert self._trail is not None
        return self._trail

    @property
    def tail(self) -> tuple[int, ...]:
        """The members of the page before `next_url`."""
        return self._steps[-1].members[-_TAIL:] if self._is_refreshing else tuple(self.trail.tail)

    @property
    def _today(self) -> date:
        """The day on which the first page was fetched, which in a replay is long past."""
        return self._began.astimezone().date()

    def leftovers(self) -> list[Address]:
        """The members from earlier runs that are not stored."""
        with self._library.reading() as connection:
            return frontier.unstored_members(connection, self._trail.id) if self._trail else []

    def take(self, page: ThemePage, local: bool) -> list[Address]:
        """Record the page at `next_url`, and return its members."""
        assert self.next_url
        if not page.links and (not self._pages or page.listing.next_url):
            raise Failure(self.next_url, "no articles found")
        with self._library.writing() as connection:
            if not self._pages and not self._begin(connection, page):
                return []
            now = datetime.now(UTC)
            # A sitemap dates the last change, which may be long after publication.
            admits = replace(self.theme, until=None).admits if page.is_feed else self.theme.admits
            members = frontier.enlist(connection, page.links, local, admits)
            first_seen = trails.note_members(connection, self.trail, members, now)
            trails.keep_pages(connection, self.trail, page.copies)
            self._pages += 1
            self._new_members += first_seen.count(now)
            self.members |= {member.id: member.url for member in members}
            known = [moment < (self.trail.gap_since or now) for moment in first_seen]
            self._steps.append(step := self._step(page, members, known))
            if self._is_refreshing:
                self._refresh(step, now)
            else:
                self._backfill(step, self.trail.pages + 1)
            trails.save_trail(connection, self.trail)
        return members

    def enrol(self, roster: Roster) -> list[Address]:
        """End a replay with the members and the coverage that the archived theme had, wherever its pages led."""
        if not self._pages:
            return []
        with self._library.writing() as connection:
            members = frontier.enlist(connection, map(Link.to, roster.members), False, self.theme.admits)
            unseen = [member for member in members if member.id not in self.members]
            earlier = self._began - timedelta(seconds=1)
            self._new_members += trails.note_members(connection, self.trail, unseen, earlier).count(earlier)
            self.members |= {member.id: member.url for member in unseen}
            since = max(roster.covered_from or self._today, self.theme.since or date.min)
            is_whole = roster.exhausted and not self.theme.since
            self._trail, self._failure = replace(self.trail, tail=(), covered_from=since, exhausted=is_whole), ""
            self._stop(AT_END if is_whole else NO_FURTHER)
            trails.save_trail(connection, self.trail)
        return members

    def stop_if_too_old(self) -> None:
        """End at a page whose dated articles are all older than `since`."""
        with self._library.writing() as connection:
            days = frontier.days_of(connection, self.tail)
            if not (self.theme.since and days and max(days) < self.theme.since):
                return
            if self._is_refreshing:
                self._end_refresh(self._steps[-1])
            self._stop(TOO_OLD)
            trails.save_trail(connection, self.trail)

    def fail(self, failure: Failure) -> None:
        is_dead_cursor = self._is_resuming and isinstance(failure, Missing)
        if is_dead_cursor and not (self.trail.stopped or "").startswith(failure.reason):
            # The link has expired since an earlier run saved it, so the way there leads through the top again.
            self._trail, self.next_url = replace(self.trail, pages=0), self.theme.url
            self._forget_pages(is_resuming=False)
            return
        self._failure, self.next_url = str(failure.reason), None
        if self._trail:
            self._trail = replace(self.trail, stopped=self._failure)

    def distrust_coverage(self) -> None:
        """Part of what was just taken is missing, so the next run must take it as if for the first time."""
        self._trail = replace(self.trail, pages=0, tail=(), covered_from=self._today)

    def close(self) -> ThemeReport:
        """Note the days covered, now that the members' days are known."""
        if self._trail:
            with self._library.writing() as connection:
                trails.save_trail(connection, trails.with_coverage(connection, self.trail))
        has_moved = self._has_backfilled or not self._pages
        stopped = self._failure or (has_moved and self.trail.stopped) or NOTHING_NEW
        counts = self._pages, len(self.members), self._new_members
        return ThemeReport(self.theme.url, self._label, *counts, stopped, failed=bool(self._failure))

    def _begin(self, connection: Connection, page: ThemePage) -> bool:
        self._began = page.copies[0]["fetched"]
        if not self._trail:
            if not (label := self.theme.label or join_label([(page.listing.theme or "").strip()])):
                raise Failure(self.theme.url, "the theme has no name: give it a label")
            self._trail = trails.find_trail(connection, self.theme.url, label)
            self._trail = self._trail or trails.begin_trail(connection, self.theme.url, label)
        if folder := trails.file_trail(connection, self.trail):
            self._label = folder.label
        else:
            self._stop(LABEL_REMOVED)
        return folder is not None

    def _step(self, page: ThemePage, members: list[Address], known: list[bool]) -> _Step:
        ids, link = tuple(member.id for member in members), page.listing.next_url
        here = {address_key(page.listing.url), address_key(self.next_url or "")}
        self._visited |= here
        repeats = bool(ids) and any(set(ids) <= set(step.members) for step in self._steps[:1] + self._steps[-1:])
        is_window = page.is_feed or (page.may_load_more and address_key(self.theme.url) in here)
        is_last = not (is_window or repeats) and (not link or address_key(link) in here)
        leads_on = link and not repeats and address_key(link) not in self._visited
        successor = link if link and leads_on and is_same_site(link, page.listing.url) else None
        # Two at the bottom, because one could be a pinned teaser.
        meets_known = any(known) if page.is_feed else set(known[-2:]) == {True}
        return _Step(ids, successor, is_last, adds=not all(known), meets_known=meets_known)

    def _refresh(self, step: _Step, now: datetime) -> None:
        if step.adds and step.successor and self._pages < self._depth:
            self._trail = replace(self.trail, gap_since=self.trail.gap_since or now, stopped=UNFINISHED)
            self.next_url = step.successor
        else:
            self._end_refresh(step)

    def _end_refresh(self, step: _Step) -> None:
        self._is_refreshing = False
        self._trail = replace(self.trail, gap_since=None, covered_until=self._today)
        if step.meets_known:
            self._forget_pages(is_resuming=True)
            self._go_on()
        else:  # A gap is left, so only what this run has read counts as covered, and the backfill starts over.
            self._trail = replace(self.trail, covered_from=self._today)
            self._backfill(replace(step, is_last=False), self._pages)

    def _backfill(self, step: _Step, depth: int) -> None:
        self._is_resuming, self._has_backfilled = False, True
        self._trail = replace(
            self.trail,
            pages=depth,
            next_url=step.successor,
            tail=step.members[-_TAIL:] or self.trail.tail,
            exhausted=step.is_last,
            covered_from=self.trail.covered_from or self._today,
            covered_until=self._today,
            stopped=UNFINISHED,
        )
        self._go_on()

    def _go_on(self) -> None:
        if not self.trail.next_url:
            self._stop(AT_END if self.trail.exhausted else NO_FURTHER)
        elif self.trail.pages >= self._depth:
            self._stop(AT_DEPTH)
        else:
            self.next_url = self.trail.next_url

    def _stop(self, reason: str) -> None:
        self._trail, self.next_url = replace(self.trail, stopped=reason), None

    def _forget_pages(self, is_resuming: bool) -> None:
        """New articles shift the pages, so a jump may well land on members that were just seen."""
        self._is_resuming, self._visited, self._steps = is_resuming, set(), []
