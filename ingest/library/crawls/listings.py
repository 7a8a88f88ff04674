"""Each listing's label, and how far it has been read."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import date, datetime
from enum import StrEnum

import zstandard
from sqlalchemy import Connection, select

from themecrawl.ingest.addresses import site_of
from themecrawl.ingest.labels import fold, split_label
from themecrawl.ingest.library.crawls import members, own_links
from themecrawl.ingest.library.crawls.own_links import link_key
from themecrawl.ingest.library.packing import PageCopy, address_identity
from themecrawl.ingest.library.schema.crawls import listing_pages, listings
from themecrawl.ingest.library.tree import Tree
from themecrawl.ingest.records import RawPage, storable

WHOLE_SITE = ""
"""The label of a listing that stands for all of a site's articles."""


class Ordering(StrEnum):
    NEWEST_FIRST = "newest first"
    OLDEST_FIRST = "oldest first"
    UNORDERED = "unordered"


@dataclass(frozen=True, slots=True)
class ListingState:
    """A row of `listings`, which explains the fields."""

    id: int
    url: str
    label: str
    name: str | None = None
    plugin: str | None = None
    pages: int = 0
    last_url: str | None = None
    next_url: str | None = None
    tail: Sequence[int] = ()
    ordering: str | None = None
    gap_since: datetime | None = None
    covered_from: date | None = None
    covered_until: date | None = None
    exhausted: bool = False
    end_confirmed: bool = False
    stopped: str | None = None
    script_hint: str | None = None
    synced: datetime | None = None
    named_by_articles: bool = False
    unverified: bool = False


_FIELDS = [field.name for field in fields(ListingState)]


def site_listings(connection: Connection, site: str) -> list[ListingState]:
    """In the order in which they were first crawled."""
    query = select(*(listings.c[name] for name in _FIELDS)).filter_by(site=site).order_by(listings.c.id)
    return [ListingState(*row) for row in connection.execute(query)]


def find_listing(connection: Connection, url: str, label: str | None) -> ListingState | None:
    """The listing at an address under this label or, with none given, the theme that it first was."""
    query = select(*(listings.c[name] for name in _FIELDS)).filter_by(identity=address_identity(url))
    for row in connection.execute(query.order_by(listings.c.id)).all():
        if row.label != WHOLE_SITE if label is None else fold(row.label) == fold(storable(label)):
            return ListingState(*row)
    return None


def begin_listing(connection: Connection, url: str, label: str) -> ListingState:
    """The listing at an address under this label, made if need be."""
    known = find_listing(connection, url, label)
    if known:
        return known
    row = {"identity": address_identity(url), "url": storable(url), "site": site_of(url), "label": storable(label)}
    number = connection.execute(listings.insert().returning(listings.c.id), row).scalar_one()
    return ListingState(number, storable(url), storable(label))


def save_listing(connection: Connection, state: ListingState) -> None:
    row = {name: getattr(state, name) for name in _FIELDS}
    row |= {name: storable(text) for name, text in row.items() if isinstance(text, str)}
    connection.execute(listings.update().filter_by(id=state.id), row)


def file_listing(connection: Connection, tree: Tree, state: ListingState) -> str | None:
    """The label to which the listing's own leads today, or None if the user has removed it.

    If that has changed, as when a label was restored or a merge undone, the stored members follow.
    """
    folder = tree.ensure(connection, split_label(state.label))
    folder_id = folder.id if folder else None
    former_id, key = connection.execute(select(*listings.c["folder_id", "link_key"]).filter_by(id=state.id)).one()
    if folder_id != former_id or not key:
        connection.execute(
            listings.update().filter_by(id=state.id).values(folder_id=folder_id, link_key=link_key(state.url))
        )
        if not key:
            own_links.adopt_linking_articles(connection, state.id)
        members.refile(connection, state.id, former_id)
    return folder.label if folder else None


def keep_pages(connection: Connection, state: ListingState, copies: Sequence[PageCopy]) -> None:
    for copy in copies:
        page = copy.compressed
        key = {"listing_id": state.id, "identity": address_identity(copy.requested_url)}
        row = {"requested_url": storable(copy.requested_url), "url": storable(page.url), "fetched": page.fetched}
        connection.execute(listing_pages.delete().filter_by(**key))
        connection.execute(
            listing_pages.insert(), key | row | {"content_type": storable(page.content_type), "body": page.body}
        )


def kept_first_page(connection: Connection, state: ListingState) -> RawPage | None:
    query = select(listing_pages).filter_by(listing_id=state.id, identity=address_identity(state.url))
    row = connection.execute(query).one_or_none()
    return RawPage(row.url, zstandard.decompress(row.body), row.fetched, row.content_type) if row else None
