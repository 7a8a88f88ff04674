"""The addresses of articles, and what became of each."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from datetime import date
from enum import StrEnum

from sqlalchemy import ColumnElement, Connection, bindparam, func, select

from themecrawl.ingest.library.database import batches
from themecrawl.ingest.library.packing import Link, Packed, Values
from themecrawl.ingest.library.schema.crawls import addresses, listings, memberships, removed_sites
from themecrawl.ingest.library.schema.resources import resources
from themecrawl.ingest.library.tree import Tree
from themecrawl.ingest.records import Collection
from themecrawl.ingest.reservations import RESERVED

OUT_OF_RANGE = "outside the dates"


class State(StrEnum):
    PENDING = "pending"
    STORED = "stored"
    REFUSED = "refused"
    FAILED = "failed"
    GIVEN_UP = "given up"
    REMOVED = "removed"


@dataclass(frozen=True, slots=True)
class Address:
    """A row of `addresses`, which explains the fields."""

    id: int
    url: str
    state: State = State.PENDING
    reason: str | None = None
    resource_id: int | None = None
    attempts: int = 0
    failed_on: date | None = None
    day: date | None = None
    local: bool = False
    removed_with: str | None = None
    title: str | None = None
    body_digest: str | None = None
    etag: str | None = None
    last_modified: str | None = None

    def with_attempt(self, today: date) -> "Address":
        """After a try that gave no whole article. All the tries of one day count as one."""
        return replace(self, attempts=self.attempts + (self.failed_on != today), failed_on=today)


_FIELDS = [field.name for field in fields(Address)]
_OUTCOME = [name for name in _FIELDS if name not in ("id", "url", "local", "title")]


def enlist(connection: Connection, links: Iterable[Link], local: bool) -> list[Address]:
    """The address of each distinct link, in order. A new one is pending, unless the library has its article."""
    found: list[Address] = []
    for batch in batches({link.identity: link for link in links}.values()):
        wanted = addresses.c.identity.in_([link.identity for link in batch])
        known = _by_identity(connection, wanted)
        new = [link for link in batch if link.identity not in known]
        if new:
            connection.execute(addresses.insert(), _new_rows(connection, new, local))
        changes = [_changes(known[link.identity], link, local) for link in batch if link.identity in known]
        if any(changes):
            connection.execute(addresses.update().filter_by(id=bindparam("number")), list(filter(None, changes)))
        if new or any(changes):
            known = _by_identity(connection, wanted)
        found += (known[link.identity] for link in batch)
    return found


def find_addresses(connection: Connection, condition: ColumnElement[bool]) -> list[Address]:
    return list(_by_identity(connection, condition).values())


def known_links(connection: Connection, links: Sequence[Link]) -> dict[str, Address]:
    """The addresses of those links that have one, by the link's own spelling."""
    found: dict[str, Address] = {}
    for batch in batches(links):
        known = _by_identity(connection, addresses.c.identity.in_([link.identity for link in batch]))
        found |= {link.url: known[link.identity] for link in batch if link.identity in known}
    return found


def save_addresses(connection: Connection, changed: Sequence[Address]) -> None:
    """Note what became of these. One that the user has removed in the meantime stays removed."""
    rows = [{"number": address.id} | {name: getattr(address, name) for name in _OUTCOME} for address in changed]
    still_wanted = (addresses.c.id == bindparam("number")) & (addresses.c.state != State.REMOVED)
    if rows:
        connection.execute(addresses.update().where(still_wanted), rows)


def days_of(connection: Connection, address_ids: Sequence[int]) -> dict[int, date]:
    """The days of those addresses that have one, in the order given."""
    days: dict[int, date | None] = {}
    for batch in batches(address_ids):
        days.update(connection.execute(select(addresses.c.id, addresses.c.day).where(addresses.c.id.in_(batch))).all())
    return {number: day for number in address_ids if (day := days.get(number))}


def labels_of(connection: Connection, address_ids: Sequence[int]) -> dict[int, set[str]]:
    """The labels of the themes that name each address."""
    tree = Tree(connection, Collection.ARTICLES)
    naming = select(memberships.c.address_id, listings.c.folder_id).select_from(memberships.join(listings))
    labels = defaultdict(set)
    for batch in batches(address_ids):
        for address_id, folder_id in connection.execute(naming.where(memberships.c.address_id.in_(batch))):
            if folder_id:
                labels[address_id].add(tree[folder_id].label)
    return labels


def removed_among(connection: Connection, articles: Sequence[Packed]) -> set[str]:
    """The identities of those articles that the user has removed, alone or with their site."""
    sites = {article.identity: article.site for article in articles}
    gone = select(addresses.c.identity).where(addresses.c.identity.in_(sites), addresses.c.state == State.REMOVED)
    banned = removed_site_names(connection)
    return {*connection.scalars(gone), *(identity for identity, site in sites.items() if site in banned)}


def removed_site_names(connection: Connection) -> set[str]:
    return set(connection.scalars(select(removed_sites.c.site)))


def _changes(address: Address, link: Link, local: bool) -> Values | None:
    """An address that has no article yet takes the newest teaser's spelling and headline."""
    changed = replace(address, local=address.local or local, title=address.title or link.title)
    if not address.resource_id:
        changed = replace(changed, title=link.title or address.title, day=address.day or link.day)
        changed = replace(changed, url=link.url) if local or not address.local else changed
    if changed == address:
        return None
    return {
        "number": address.id,
        "url": changed.url,
        "title": changed.title,
        "day": changed.day,
        "local": changed.local,
    }


def _new_rows(connection: Connection, links: Sequence[Link], local: bool) -> list[Values]:
    query = select(*resources.c["identity", "id", "day"]).filter_by(collection=Collection.ARTICLES)
    present = query.where(resources.c.identity.in_([link.identity for link in links]))
    in_library = {row.identity: row for row in connection.execute(present)}
    banned = removed_site_names(connection)
    rows = []
    for link in links:
        row: Values = {"identity": link.identity, "url": link.url, "site": link.site, "title": link.title}
        row |= {"day": link.day, "local": local, "state": State.PENDING, "resource_id": None, "body_digest": None}
        resource = in_library.get(link.identity)
        if resource:  # It came another way, and so is not ours to judge.
            row |= {"state": State.STORED, "resource_id": resource.id, "day": resource.day, "body_digest": ""}
        elif link.site in banned:
            row |= {"state": State.REMOVED}
        rows.append(row)
    return rows


def _by_identity(connection: Connection, condition: ColumnElement[bool]) -> dict[str, Address]:
    query = select(addresses.c.identity, *(addresses.c[name] for name in _FIELDS)).where(condition)
    rows = connection.execute(query.order_by(addresses.c.attempts, addresses.c.id))
    return {identity: Address(number, url, State(state), *rest) for identity, number, url, state, *rest in rows}


def has_walled_articles(connection: Connection, site: str) -> bool:
    """Whether any page of a site has shown a paywall or a reservation."""
    is_walled = resources.c.paywalled | resources.c.cut_short | resources.c.mining_reserved
    stored = select(resources.c.id).filter_by(collection=Collection.ARTICLES, site=site).where(is_walled)
    refused = select(addresses.c.id).filter_by(site=site, reason=RESERVED)
    return bool(connection.scalar(select(stored.exists() | refused.exists())))


def count_background(connection: Connection, site: str) -> int:
    query = select(func.count()).where(resources.c.site == site, resources.c.background.is_not(None))
    return connection.execute(query).scalar_one()


def stored_texts(connection: Connection, site: str) -> dict[str, str]:
    """The address of each of a site's undoubted articles, by the digest of its paragraphs."""
    query = select(addresses.c.body_digest, resources.c.url).select_from(addresses.join(resources))
    return dict(connection.execute(query.where(addresses.c.site == site, addresses.c.state == State.STORED)).all())
