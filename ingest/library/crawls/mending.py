"""Finds and undoes what a bad hour at a site has left in the library."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime

from sqlalchemy import Connection, bindparam, func, select

from themecrawl.ingest.addresses import without_sessions, without_tracking
from themecrawl.ingest.library.crawls import members
from themecrawl.ingest.library.crawls.frontier import Address, State, find_addresses
from themecrawl.ingest.library.database import batches
from themecrawl.ingest.library.packing import address_identity
from themecrawl.ingest.library.schema.crawls import addresses, listings, memberships
from themecrawl.ingest.library.schema.resources import assignments, folders, redirects, rejections, resources
from themecrawl.ingest.library.storing import CRAWLED, Origin, assign, correct
from themecrawl.ingest.library.xml import mark_stale
from themecrawl.ingest.records import Collection

SUSPECT = "its stored text is in doubt"
SUSPECTED_WALL = "its stored text stands at many addresses"

MANY = 3
"""So many addresses with one text are no coincidence."""


@dataclass(frozen=True, slots=True)
class StoredAddress:
    """An address that has an article."""

    address_id: int
    url: str
    title: str | None
    resource_id: int


def unjudged(connection: Connection, site: str) -> list[StoredAddress]:
    """The articles that were stored without any evidence being asked for."""
    query = select(*addresses.c["id", "url", "title", "resource_id"]).filter_by(site=site, body_digest=None)
    return [StoredAddress(*row) for row in connection.execute(query.where(addresses.c.resource_id.is_not(None)))]


def note_digests(connection: Connection, digests: dict[int, str]) -> None:
    rows = [{"number": number, "body_digest": digest} for number, digest in digests.items()]
    if rows:
        connection.execute(addresses.update().filter_by(id=bindparam("number")), rows)


def repeated_texts(connection: Connection, site: str) -> list[StoredAddress]:
    """The articles whose text stands under many headlines. One in each run would never be noticed there."""
    repeated = (
        select(addresses.c.body_digest)
        .join(resources)
        .where(addresses.c.site == site, func.length(addresses.c.body_digest) > 0)
        .group_by(addresses.c.body_digest)
        .having(func.count(resources.c.title.distinct()) >= MANY)
    )
    query = select(*addresses.c["id", "url", "title", "resource_id"]).where(addresses.c.body_digest.in_(repeated))
    return [StoredAddress(*row) for row in connection.execute(query.where(addresses.c.resource_id.is_not(None)))]


def newest_story(connection: Connection, site: str) -> Address | None:
    """The site's latest article that a crawl has stored whole, and that nothing puts in doubt."""
    is_sound = (addresses.c.state == State.STORED) & (addresses.c.attempts == 0) & (addresses.c.body_digest != "")
    query = select(addresses.c.id).where(addresses.c.site == site, is_sound)
    newest = connection.scalar(query.order_by(addresses.c.day.desc().nulls_last()).limit(1))
    return find_addresses(connection, addresses.c.id == newest)[0] if newest else None


def suspect(connection: Connection, address_ids: Sequence[int], reason: str) -> None:
    """Have these fetched again. They keep their articles until that has been done."""
    for batch in batches(address_ids):
        connection.execute(
            addresses.update().where(addresses.c.id.in_(batch)).values(state=State.PENDING, reason=reason)
        )


def merge_session_twins(connection: Connection, site: str) -> None:
    """Take session ids out of articles' addresses. Of twins one is kept, with the labels and corrections of all."""
    own = select(*resources.c["id", "url", "identity", "text_digest"]).join(addresses).where(addresses.c.site == site)
    twins = defaultdict(list)
    for row in connection.execute(own.distinct().order_by(resources.c.id)).all():
        [url] = without_sessions([without_tracking(row.url)])
        twins[url].append(row)
    for url, rows in twins.items():
        identity = address_identity(url)
        kept = next((row for row in rows if row.identity == identity), rows[0])
        for row in rows:
            if row is not kept and row.text_digest == kept.text_digest:
                _merge_article(connection, row.id, kept.id)
        holder = select(resources.c.id).filter_by(collection=Collection.ARTICLES, identity=identity)
        if kept.url != url and connection.scalar(holder) in (None, kept.id):
            connection.execute(resources.update().filter_by(id=kept.id).values(url=url, identity=identity))
            mark_stale(connection, [kept.id])
        if any(row.url != url for row in rows):
            connection.execute(addresses.update().filter_by(resource_id=kept.id).values(url=url))


def drop_listing(connection: Connection, listing_id: int) -> None:
    """Forget a listing with the labels that it gave, and its folder if nothing else is left in that."""
    members.drop_members(connection, listing_id, members.member_ids(connection, listing_id))
    folder_id = connection.scalar(select(listings.c.folder_id).filter_by(id=listing_id))
    connection.execute(listings.delete().filter_by(id=listing_id))
    users = (assignments.c.folder_id, listings.c.folder_id, redirects.c.folder_id, folders.alias().c.parent_id)
    is_unused = [~select(column).where(column == folder_id).exists() for column in users]
    connection.execute(folders.delete().where(folders.c.id == folder_id, *is_unused))


def drop_unlisted(connection: Connection, listing_id: int, since: datetime, after: date) -> None:
    """Take back the members that are newer than `after`, and that a reading from the top has not met again."""
    unlisted = select(memberships.c.address_id).join(addresses).where(memberships.c.listing_id == listing_id)
    unlisted = unlisted.where(memberships.c.evidence == Origin.LISTING, memberships.c.last_seen < since)
    is_doubtful = (addresses.c.day > after) | addresses.c.resource_id.is_(None)
    members.drop_members(connection, listing_id, connection.scalars(unlisted.where(is_doubtful)).all())


def _merge_article(connection: Connection, twin: int, kept: int) -> None:
    for folder_id, origin in connection.execute(
        select(*assignments.c["folder_id", "origin"]).filter_by(resource_id=twin)
    ).all():
        if origin in CRAWLED or origin == Origin.IMPORT:
            assign(connection, [(kept, folder_id)], Origin(origin))
        else:
            correct(connection, kept, folder_id, belongs=True)
    for folder_id in connection.scalars(select(rejections.c.folder_id).filter_by(resource_id=twin)).all():
        correct(connection, kept, folder_id, belongs=False)
    connection.execute(addresses.update().filter_by(resource_id=twin).values(resource_id=kept))
    mark_stale(connection, [twin])
    connection.execute(resources.delete().filter_by(id=twin))
