"""The addresses of articles, and what became of each."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, select

from themecrawl.ingest.addresses import site_of
from themecrawl.ingest.library.database import batches
from themecrawl.ingest.library.rows import Packed, Values, address_identity
from themecrawl.ingest.library.schema.crawls import addresses, listings, memberships, removed_sites
from themecrawl.ingest.library.schema.resources import resources
from themecrawl.ingest.library.storing import Origin, assign, store
from themecrawl.ingest.library.tree import Tree
from themecrawl.ingest.records import Collection, storable

OUT_OF_RANGE = "outside the dates"

Admits = Callable[[date | None], bool]
"""Whether a listing wants an article of that day."""


class State(StrEnum):
    PENDING = "pending"
    STORED = "stored"
    REFUSED = "refused"
    FAILED = "failed"
    REMOVED = "removed"


@dataclass(frozen=True, slots=True)
class Address:
    id: int
    url: str
    state: State = State.PENDING
    reason: str | None = None
    resource_id: int | None = None
    attempts: int = 0
    day: date | None = None
    local: bool = False
    removed_with: str | None = None


@dataclass(frozen=True, slots=True)
class Link:
    """An address as a listing gives it. Making one is costly, and a worker process can do it."""

    url: str
    identity: str
    site: str
    day: date | None = None

    @classmethod
    def to(cls, url: str, day: date | None = None) -> "Link":
        return cls(storable(url), address_identity(url), storable(site_of(url)), day)


@dataclass(frozen=True, slots=True)
class Outcome:
    """An address in its new state and, if that is STORED, its article."""

    address: Address
    packed: Packed | None = None
    is_new: bool = False


def enlist(connection: Connection, links: Iterable[Link], local: bool, admits: Admits | None = None) -> list[Address]:
    """The address of each distinct link, in order. A new one is pending, unless the library has its article."""
    found: list[Address] = []
    for batch in batches({link.identity: link for link in links}.values()):
        wanted = addresses.c.identity.in_([link.identity for link in batch])
        known = _by_identity(connection, wanted)
        if new := [link for link in batch if link.identity not in known]:
            connection.execute(addresses.insert(), _new_rows(connection, new, local, admits))
        if distrusted := local and not all(address.local for address in known.values()):
            connection.execute(addresses.update().where(wanted).values(local=True))
        if new or distrusted:
            known = _by_identity(connection, wanted)
        found += (known[link.identity] for link in batch)
    return found


def unstored_members(connection: Connection, listing_id: int) -> list[Address]:
    members = select(memberships.c.address_id).filter_by(listing_id=listing_id)
    return list(_by_identity(connection, addresses.c.id.in_(members) & addresses.c.resource_id.is_(None)).values())


def days_of(connection: Connection, address_ids: Sequence[int]) -> list[date]:
    """The days of those addresses that have one, in the order given."""
    days = dict(
        connection.execute(select(addresses.c.id, addresses.c.day).where(addresses.c.id.in_(address_ids))).all()
    )
    return [day for number in address_ids if (day := days.get(number))]


def settle(connection: Connection, outcomes: Sequence[Outcome], ranges: Mapping[int, Admits]) -> list[Outcome]:
    """Store the articles that are wanted, with the label of every listing that names them, and note each state."""
    named_by: dict[int, dict[int, int | None]] = defaultdict(dict)
    naming = select(memberships.c.address_id, listings.c.id, listings.c.folder_id).join(listings)
    for address_id, listing_id, folder_id in connection.execute(
        naming.where(memberships.c.address_id.in_([outcome.address.id for outcome in outcomes]))
    ):
        named_by[address_id][listing_id] = folder_id
    banned = removed_among(connection, [outcome.packed for outcome in outcomes if outcome.packed])
    judged = [
        _judged(outcome, banned, [ranges[listing] for listing in named_by[outcome.address.id] if listing in ranges])
        for outcome in outcomes
    ]
    settled = _stored(connection, judged)
    labelled = (
        (outcome.address.resource_id, folder_id)
        for outcome in settled
        for folder_id in named_by[outcome.address.id].values()
        if outcome.address.resource_id and folder_id
    )
    assign(connection, labelled, Origin.LISTING)
    changing = ("state", "reason", "resource_id", "attempts", "day", "removed_with")
    rows = [{"number": o.address.id} | {name: getattr(o.address, name) for name in changing} for o in settled]
    still_wanted = (addresses.c.id == bindparam("number")) & (addresses.c.state != State.REMOVED)
    connection.execute(addresses.update().where(still_wanted), rows)
    return settled


def removed_among(connection: Connection, articles: Sequence[Packed]) -> set[str]:
    """The identities of those articles that the user has removed, alone or with their site."""
    sites = {article.descriptor["identity"]: article.descriptor["site"] for article in articles}
    gone = select(addresses.c.identity).where(addresses.c.identity.in_(sites), addresses.c.state == State.REMOVED)
    banned = removed_site_names(connection)
    return {*connection.scalars(gone), *(identity for identity, site in sites.items() if site in banned)}


def removed_site_names(connection: Connection) -> set[str]:
    return set(connection.scalars(select(removed_sites.c.site)))


def _judged(outcome: Outcome, banned: set[str], ranges: Sequence[Admits]) -> Outcome:
    if not outcome.packed:
        return outcome
    address = replace(outcome.address, day=outcome.packed.descriptor["day"])
    if outcome.packed.descriptor["identity"] in banned:
        return Outcome(replace(address, state=State.REMOVED, removed_with=outcome.packed.descriptor["identity"]))
    if ranges and not any(admits(address.day) for admits in ranges):
        return Outcome(replace(address, state=State.REFUSED, reason=OUT_OF_RANGE))
    return Outcome(address, outcome.packed)


def _stored(connection: Connection, outcomes: Sequence[Outcome]) -> list[Outcome]:
    articles = [outcome.packed for outcome in outcomes if outcome.packed]
    stored = store(connection, Tree(connection, Collection.ARTICLES), articles, Origin.LISTING, replace=False)
    numbers, unclaimed = iter(stored.numbers), set(stored.new)
    settled = []
    for outcome in outcomes:
        if outcome.packed:
            number = next(numbers)
            outcome = Outcome(replace(outcome.address, resource_id=number), outcome.packed, number in unclaimed)
            unclaimed.discard(number)
        settled.append(outcome)
    return settled


def _new_rows(connection: Connection, links: Sequence[Link], local: bool, admits: Admits | None) -> list[Values]:
    query = select(*resources.c["identity", "id", "day"]).filter_by(collection=Collection.ARTICLES)
    present = query.where(resources.c.identity.in_([link.identity for link in links]))
    in_library = {row.identity: row for row in connection.execute(present)}
    banned = removed_site_names(connection)
    rows = []
    for link in links:
        row: Values = {"identity": link.identity, "url": link.url, "site": link.site, "day": link.day, "local": local}
        row |= {"state": State.PENDING, "reason": None, "resource_id": None}
        if resource := in_library.get(link.identity):
            row |= {"state": State.STORED, "resource_id": resource.id, "day": resource.day}
        elif link.site in banned:
            row |= {"state": State.REMOVED}
        elif admits and not admits(link.day):
            row |= {"state": State.REFUSED, "reason": OUT_OF_RANGE}
        rows.append(row)
    return rows


def _by_identity(connection: Connection, condition: ColumnElement[bool]) -> dict[str, Address]:
    columns: Any = addresses.c["identity", "id", "url", "state", "reason", "resource_id", "attempts", "day", "local"]
    rows = connection.execute(select(*columns).where(condition).order_by(addresses.c.attempts, addresses.c.id))
    return {identity: Address(number, url, State(state), *rest) for identity, number, url, state, *rest in rows}
