"""A listing's members over all runs, for a replay, where its stored pages do not show them all."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Self

import orjson
from sqlalchemy import Connection, and_, select

from themecrawl.ingest.addresses import is_web
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.crawls.listings import WHOLE_SITE
from themecrawl.ingest.library.schema.crawls import addresses, listing_pages, listings, memberships
from themecrawl.ingest.records import RawPage


@dataclass(frozen=True, slots=True)
class MemberList:
    members: tuple[str, ...]
    covered_from: date | None
    exhausted: bool
    covered_until: date | None = None
    label: str | None = None
    themes: tuple[str, ...] = ()
    """For a whole site, the addresses of its themes."""

    @classmethod
    def read(cls, body: bytes) -> Self | None:
        try:
            stated = orjson.loads(body)
            label = stated.get("label")
            return cls(
                members=_addresses(stated["members"]),
                covered_from=_day(stated["covered_from"]),
                exhausted=stated["exhausted"] is True,
                covered_until=_day(stated.get("covered_until")),
                label=label if isinstance(label, str) else None,
                themes=_addresses(stated.get("themes", [])),
            )
        except (ValueError, KeyError, TypeError, AttributeError):
            return None


def member_list_pages(library: Library) -> Iterator[RawPage]:
    """A list for each listing that was refreshed, or read in another way than by its plain pages."""
    is_first_page = and_(listing_pages.c.listing_id == listings.c.id, listing_pages.c.identity == listings.c.identity)
    earlier = (memberships.c.listing_id == listings.c.id, memberships.c.first_seen < listing_pages.c.fetched)
    is_needed = select(memberships).where(*earlier).exists() | listings.c.last_url.is_(None)
    query = select(listings, listing_pages.c.fetched).outerjoin(listing_pages, is_first_page)
    with library.reading() as connection:
        for row in connection.execute(query.where(is_needed | (listings.c.label == WHOLE_SITE))).all():
            themes = _themes_of(connection, row.site) if row.label == WHOLE_SITE else ()
            members = _stored_members(connection, row.id)
            listed = MemberList(members, row.covered_from, row.exhausted, row.covered_until, row.label, themes)
            yield RawPage(row.url, orjson.dumps(listed), row.fetched or datetime.now(UTC), "application/json")


def _stored_members(connection: Connection, listing_id: int) -> tuple[str, ...]:
    query = select(addresses.c.url).join(memberships).where(addresses.c.resource_id.is_not(None))
    return tuple(connection.scalars(query.where(memberships.c.listing_id == listing_id).order_by(addresses.c.id)))


def _themes_of(connection: Connection, site: str) -> tuple[str, ...]:
    query = select(listings.c.url).where(listings.c.site == site, listings.c.label != WHOLE_SITE)
    return tuple(connection.scalars(query.order_by(listings.c.id)))


def _addresses(stated: list[object]) -> tuple[str, ...]:
    return tuple(url for url in stated if isinstance(url, str) and is_web(url))


def _day(stated: str | None) -> date | None:
    return date.fromisoformat(stated) if stated else None
