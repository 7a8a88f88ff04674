"""Which listings name which addresses, on what evidence, and the labels that follow from it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import date, datetime

from sqlalchemy import ColumnElement, Connection, Select, func, select

from themecrawl.ingest.library.crawls.frontier import Address, State, find_addresses
from themecrawl.ingest.library.database import batches, upsert
from themecrawl.ingest.library.schema.crawls import addresses, listings, memberships
from themecrawl.ingest.library.storing import Origin, assign, unassign


def note_members(
    connection: Connection,
    listing_id: int,
    members: Sequence[Address],
    now: datetime,
    evidence: Origin = Origin.LISTING,
) -> list[datetime]:
    """Record that the listing names these now, and label those that are stored. Returns when each was first named.

    What only an article's own link has told so far counts as new.
    """
    insertion = upsert(connection, memberships)
    noting = insertion.on_conflict_do_update(
        index_elements=["listing_id", "address_id"],
        set_={name: insertion.excluded[name] for name in ("first_seen", "last_seen", "evidence")},
    )
    first_seen: dict[int, datetime] = {}
    earlier = select(*memberships.c["address_id", "first_seen"]).filter_by(listing_id=listing_id)
    earlier = earlier.where(memberships.c.evidence != Origin.ARTICLE)
    for batch in batches(member.id for member in members):
        first_seen.update(connection.execute(earlier.where(memberships.c.address_id.in_(batch))).all())
        shared = {"listing_id": listing_id, "last_seen": now, "evidence": evidence}
        rows = [shared | {"address_id": number, "first_seen": first_seen.get(number, now)} for number in batch]
        connection.execute(noting, rows)
    for stored in batches(member.id for member in members if member.resource_id):
        _assign_where(connection, (memberships.c.listing_id == listing_id) & memberships.c.address_id.in_(stored))
    return [first_seen.get(member.id, now) for member in members]


def label_members(connection: Connection, address_ids: Iterable[int]) -> None:
    """Give the articles of these addresses the label of every listing that names them."""
    for batch in batches(address_ids):
        _assign_where(connection, memberships.c.address_id.in_(batch))


def refile(connection: Connection, listing_id: int, former_folder_id: int | None) -> None:
    """Move a listing's members to the folder that it has now."""
    _assign_where(connection, memberships.c.listing_id == listing_id)
    if former_folder_id:
        numbers = connection.scalars(_stored_members().where(memberships.c.listing_id == listing_id))
        withdraw_labels(connection, {(number, former_folder_id) for number in numbers})


def drop_members(connection: Connection, listing_id: int, address_ids: Iterable[int]) -> None:
    """Take back that a listing names these, with the labels that had no other ground."""
    for batch in batches(address_ids):
        chosen = (memberships.c.listing_id == listing_id) & memberships.c.address_id.in_(batch)
        pairs = {(row.resource_id, row.folder_id) for row in connection.execute(_grounds().where(chosen))}
        connection.execute(memberships.delete().where(chosen))
        withdraw_labels(connection, pairs)


def withdraw_labels(connection: Connection, pairs: Collection[tuple[int, int]]) -> None:
    """Take off the crawled labels among these (resource, folder) pairs that no listing supports."""
    for batch in batches(pairs):
        grounds = _grounds().where(addresses.c.resource_id.in_({number for number, _ in batch}))
        supported = {(row.resource_id, row.folder_id) for row in connection.execute(grounds)}
        unassign(connection, set(batch) - supported)


def member_ids(connection: Connection, listing_id: int) -> set[int]:
    return set(connection.scalars(select(memberships.c.address_id).filter_by(listing_id=listing_id)))


def count_members(connection: Connection, listing_id: int, new_since: datetime) -> tuple[int, int]:
    """How many members a listing has, and how many of them are new."""
    is_new = memberships.c.first_seen >= new_since
    counts = select(func.count(), func.count().filter(is_new)).where(memberships.c.listing_id == listing_id)
    total, new = connection.execute(counts).one()
    return total, new


def open_members(connection: Connection, listing_id: int, stored_too: bool) -> list[Address]:
    """The members from earlier runs that have no whole article, or all of them."""
    is_member = addresses.c.id.in_(select(memberships.c.address_id).filter_by(listing_id=listing_id))
    is_open = addresses.c.resource_id.is_(None) | (addresses.c.attempts > 0) | (addresses.c.state == State.PENDING)
    return find_addresses(connection, is_member if stored_too else is_member & is_open)


def listings_naming(connection: Connection, address_ids: Iterable[int], evidence: Origin) -> dict[int, set[int]]:
    """The listings that name each address on this evidence."""
    naming = defaultdict(set)
    query = select(*memberships.c["address_id", "listing_id"]).filter_by(evidence=evidence)
    for batch in batches(address_ids):
        for address_id, listing_id in connection.execute(query.where(memberships.c.address_id.in_(batch))):
            naming[address_id].add(listing_id)
    return naming


def _assign_where(connection: Connection, condition: ColumnElement[bool]) -> None:
    pairs = defaultdict(list)
    for row in connection.execute(_grounds().where(condition)):
        pairs[row.evidence].append((row.resource_id, row.folder_id))
    for evidence, found in pairs.items():
        assign(connection, found, Origin(evidence))


def _grounds() -> Select[int, int, str]:
    """Each stored article with a folder that one of its listings leads to, and the evidence for that."""
    query = select(addresses.c.resource_id, listings.c.folder_id, memberships.c.evidence)
    query = query.select_from(memberships.join(addresses).join(listings))
    return query.where(addresses.c.resource_id.is_not(None), listings.c.folder_id.is_not(None))


def _stored_members() -> Select[int]:
    return select(addresses.c.resource_id).join(memberships).where(addresses.c.resource_id.is_not(None))


def earliest_day(connection: Connection, listing_id: int) -> date | None:
    query = select(func.min(addresses.c.day)).join(memberships).where(memberships.c.listing_id == listing_id)
    earliest: date | None = connection.scalar(query)
    return earliest


def latest_day(connection: Connection, listing_id: int, seen_before: datetime | None) -> date | None:
    query = select(func.max(addresses.c.day)).join(memberships).where(memberships.c.listing_id == listing_id)
    latest: date | None = connection.scalar(
        query.where(memberships.c.first_seen < seen_before) if seen_before else query
    )
    return latest


def themed(connection: Connection, address_ids: Iterable[int]) -> set[int]:
    """Those of the addresses that some theme names."""
    query = select(memberships.c.address_id).join(listings).where(listings.c.label != "")
    return {
        n
        for batch in batches(address_ids)
        for n in connection.scalars(query.where(memberships.c.address_id.in_(batch)))
    }


def themed_urls(connection: Connection, site: str, limit: int) -> list[str]:
    """Some of a site's addresses that themes name."""
    query = select(addresses.c.url).select_from(memberships.join(addresses).join(listings))
    query = query.where(listings.c.label != "", addresses.c.site == site)
    return list(connection.scalars(query.limit(limit)))
