"""Each listing's members, and how far it has been read."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields, replace
from datetime import date, datetime, timedelta
from statistics import median_high

from sqlalchemy import Connection, func, select

from themecrawl.ingest.addresses import site_of
from themecrawl.ingest.labels import fold, split_label
from themecrawl.ingest.library.crawls.frontier import Address, days_of
from themecrawl.ingest.library.database import batches, upsert
from themecrawl.ingest.library.rows import Values, address_identity
from themecrawl.ingest.library.schema.crawls import addresses, listing_pages, listings, memberships
from themecrawl.ingest.library.storing import Origin, assign
from themecrawl.ingest.library.tree import Folder, Tree
from themecrawl.ingest.records import Collection, storable


@dataclass(frozen=True, slots=True)
class Trail:
    """A row of `listings`, which explains the fields."""

    id: int
    label: str
    pages: int = 0
    next_url: str | None = None
    tail: Sequence[int] = ()
    gap_since: datetime | None = None
    covered_from: date | None = None
    covered_until: date | None = None
    exhausted: bool = False
    stopped: str | None = None


def find_trail(connection: Connection, url: str, label: str | None) -> Trail | None:
    """The listing at an address under this label or, with none given, under the label that it first had."""
    query = select(*(listings.c[field.name] for field in fields(Trail))).filter_by(identity=address_identity(url))
    trails = (Trail(*row) for row in connection.execute(query.order_by(listings.c.id)))
    return next((trail for trail in trails if label is None or fold(trail.label) == fold(storable(label))), None)


def begin_trail(connection: Connection, url: str, label: str) -> Trail:
    row = {"identity": address_identity(url), "url": storable(url), "site": site_of(url), "label": storable(label)}
    return Trail(connection.execute(listings.insert().returning(listings.c.id), row).scalar_one(), storable(label))


def save_trail(connection: Connection, trail: Trail) -> None:
    connection.execute(listings.update().filter_by(id=trail.id), asdict(trail))


def file_trail(connection: Connection, trail: Trail) -> Folder | None:
    """The folder to which the listing's label leads today. There is none if the user has removed the label."""
    folder = Tree(connection, Collection.ARTICLES).ensure(connection, split_label(trail.label))
    connection.execute(listings.update().filter_by(id=trail.id), {"folder_id": folder and folder.id})
    return folder


def note_members(connection: Connection, trail: Trail, members: Sequence[Address], now: datetime) -> list[datetime]:
    """Record that the listing names these now, and label those that are stored. Returns when each was first seen."""
    insertion = upsert(connection, memberships)
    seeing = insertion.on_conflict_do_update(index_elements=["listing_id", "address_id"], set_={"last_seen": now})
    first_seen: dict[int, datetime] = {}
    for batch in batches(member.id for member in members):
        earlier = select(*memberships.c["address_id", "first_seen"]).filter_by(listing_id=trail.id)
        first_seen.update(connection.execute(earlier.where(memberships.c.address_id.in_(batch))).all())
        rows = [{"listing_id": trail.id, "address_id": n, "first_seen": now, "last_seen": now} for n in batch]
        connection.execute(seeing, rows)
    stored = [member.resource_id for member in members if member.resource_id]
    if stored and (folder_id := connection.scalar(select(listings.c.folder_id).filter_by(id=trail.id))):
        assign(connection, ((number, folder_id) for number in stored), Origin.LISTING)
    return [first_seen.get(member.id, now) for member in members]


def keep_pages(connection: Connection, trail: Trail, pages: Sequence[Values]) -> None:
    for page in pages:
        connection.execute(listing_pages.delete().filter_by(listing_id=trail.id, identity=page["identity"]))
        connection.execute(listing_pages.insert(), page | {"listing_id": trail.id})


def with_coverage(connection: Connection, trail: Trail) -> Trail:
    """The trail with the first day that it covers in full, as far as its members' days are known."""
    if trail.exhausted:
        earliest = select(func.min(addresses.c.day)).join(memberships).where(memberships.c.listing_id == trail.id)
        return replace(trail, covered_from=connection.scalar(earliest) or trail.covered_from)
    if not (days := days_of(connection, trail.tail)):
        return trail
    # The median ignores a pinned old teaser, and the day it names may go on on the next page.
    return replace(trail, covered_from=min(median_high(days[-5:]), date.max - timedelta(1)) + timedelta(1))
