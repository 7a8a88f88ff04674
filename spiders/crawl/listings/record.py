"""What one run reads of one listing, and how that is committed."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

from themecrawl.ingest.library.crawls import Transaction, frontier, listings, members
from themecrawl.ingest.library.crawls.frontier import Address
from themecrawl.ingest.library.crawls.listings import WHOLE_SITE, ListingState
from themecrawl.ingest.library.crawls.member_lists import MemberList
from themecrawl.ingest.library.packing import Link
from themecrawl.ingest.library.storing import Origin
from themecrawl.ingest.library.tree import Tree
from themecrawl.spiders.crawl.listings.paging import AT_END, LABEL_REMOVED, NO_FURTHER, NOTHING_NEW, TOO_OLD
from themecrawl.spiders.crawl.plan import ThemeSource
from themecrawl.spiders.crawl.reports import ThemeReport
from themecrawl.spiders.download.failures import Failure


class ListingRecord:
    """The methods that take a connection run on the database's thread."""

    def __init__(self, source: ThemeSource, state: ListingState | None) -> None:
        self.source = source
        self.state = state
        self.label = source.label
        """Where its articles are filed today, after any edit of the label."""
        self.is_filed = False
        self.failure: Failure | None = None
        self.pages = 0
        self.members: dict[int, str] = {}
        self.linked_members = 0
        """How many articles link to it, where those links stand in for its pages."""
        self.new_members = 0
        self.has_given_leftovers = False
        self.has_news = True
        """Its state's reason for stopping is this run's, and not an earlier one's."""

    @property
    def begun(self) -> ListingState:
        assert self.state is not None
        return self.state

    @property
    def is_whole_site(self) -> bool:
        return self.state is not None and self.state.label == WHOLE_SITE

    @property
    def is_unwanted(self) -> bool:
        return self.state is not None and self.state.stopped == LABEL_REMOVED and not self.is_filed

    def begin(self, connection: Transaction, tree: Tree, label: str) -> bool:
        """Make the listing known, and file it. False if the user has removed its label."""
        self.state = self.state or listings.begin_listing(connection, self.source.url, label)
        if not self.is_whole_site:
            self.label = listings.file_listing(connection, tree, self.state)
        self.is_filed = self.is_whole_site or self.label is not None
        if not self.is_filed:
            self.label = self.state.label
            self.save(connection, replace(self.state, stopped=LABEL_REMOVED))
        return self.is_filed

    def note(
        self, connection: Transaction, links: Sequence[Link], local: bool, evidence: Origin = Origin.LISTING
    ) -> tuple[list[Address], frozenset[int]]:
        """Record members. Returns their addresses, and those that were known before any unfinished refresh."""
        found = frontier.enlist(connection, links, local)
        return found, self.note_addresses(connection, found, evidence)

    def note_addresses(
        self, connection: Transaction, found: Sequence[Address], evidence: Origin, now: datetime | None = None
    ) -> frozenset[int]:
        now = now or datetime.now(UTC)
        first_seen = members.note_members(connection, self.begun.id, found, now, evidence)
        self.new_members += first_seen.count(now)
        self.members |= {address.id: address.url for address in found}
        border = self.begun.gap_since or now
        return frozenset(address.id for address, seen in zip(found, first_seen, strict=True) if seen < border)

    def count_linked(self, connection: Transaction, new_since: datetime) -> None:
        self.linked_members, self.new_members = members.count_members(connection, self.begun.id, new_since)

    def cover(self, connection: Transaction, source: ThemeSource, today: date, synced: datetime | None = None) -> None:
        """Every member within the source's days has been read."""
        state = self.begun
        is_whole = source.since is None
        since = source.since or members.earliest_day(connection, state.id) or today
        until = min(source.until or today, today)
        first, last = state.covered_from, state.covered_until
        if first and last and first <= until and since <= last and not state.unverified:
            is_whole = is_whole or state.exhausted
            since = min(since, first)
            until = max(until, last)
        covered = replace(state, covered_from=since, covered_until=until, exhausted=is_whole, unverified=False)
        unpaged = replace(covered, pages=0, last_url=None, next_url=None, tail=(), gap_since=None)
        self.save(connection, replace(unpaged, stopped=AT_END if is_whole else TOO_OLD, synced=synced))

    def adopt(self, connection: Transaction, archived: MemberList) -> list[Address]:
        """End a replay with the members and the coverage that the archived listing had, wherever its pages led."""
        today = archived.covered_until or self.begun.covered_until or date.today()
        found = frontier.enlist(connection, [Link.to(url) for url in archived.members], local=False)
        unseen = [address for address in found if address.id not in self.members]
        self.note_addresses(connection, unseen, Origin.LISTING)
        since = max(archived.covered_from or today, self.source.since or date.min)
        is_whole = archived.exhausted and not self.source.since
        state = replace(
            self.begun, tail=(), last_url=None, exhausted=is_whole, stopped=AT_END if is_whole else NO_FURTHER
        )
        self.save(connection, replace(state, covered_from=since, covered_until=today))
        self.failure = None
        self.has_news = True
        return found

    def save(self, connection: Transaction, state: ListingState) -> None:
        self.state = state
        listings.save_listing(connection, state)

    def fail(self, connection: Transaction, failure: Failure) -> None:
        self.failure = failure
        if self.state:
            self.save(connection, replace(without_unread_days(connection, self.state), stopped=str(failure.reason)))

    def report(self) -> ThemeReport:
        stopped = self.state.stopped if self.state and self.has_news else None
        return ThemeReport(
            url=self.source.url,
            label=None if self.is_whole_site else self.label,
            pages=self.pages,
            members=len(self.members) or self.linked_members,
            new_members=self.new_members,
            stopped=str(self.failure.reason) if self.failure else stopped or NOTHING_NEW,
            failed=self.failure is not None,
            is_complete=bool(self.state and self.state.exhausted and not self.failure),
        )


def without_unread_days(connection: Transaction, state: ListingState) -> ListingState:
    """After a run that has not seen all new members. The last good one may have been earlier on its last day."""
    if state.covered_until is None:
        return state
    latest = members.latest_day(connection, state.id, seen_before=state.gap_since)
    if latest is None:  # Without days, nothing tells the stories that have come since from the others.
        return replace(state, exhausted=False, covered_from=state.covered_until + timedelta(days=1))
    return replace(state, covered_until=min(state.covered_until, latest))
