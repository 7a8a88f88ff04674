"""A theme's members over all runs, which the pages stored of a refreshed theme no longer show."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Self

import orjson
from sqlalchemy import and_, select

from themecrawl.ingest.addresses import is_web
from themecrawl.ingest.formats.warc import ROSTER, Capture
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.schema.crawls import addresses, listing_pages, listings, memberships
from themecrawl.ingest.records import RawPage


@dataclass(frozen=True, slots=True)
class Roster:
    members: tuple[str, ...]
    covered_from: date | None
    exhausted: bool

    @classmethod
    def read(cls, body: bytes) -> Self | None:
        try:
            stated = orjson.loads(body)
            members = tuple(url for url in stated["members"] if isinstance(url, str) and is_web(url))
            since = date.fromisoformat(stated["covered_from"]) if stated["covered_from"] else None
            return cls(members, since, stated["exhausted"] is True)
        except (ValueError, KeyError, TypeError):
            return None


def roster_captures(library: Library) -> Iterator[Capture]:
    """A roster of each theme that had members before the stored copy of its first page was fetched."""
    is_first_page = and_(listing_pages.c.listing_id == listings.c.id, listing_pages.c.identity == listings.c.identity)
    earlier = (memberships.c.listing_id == listings.c.id, memberships.c.first_seen < listing_pages.c.fetched)
    refreshed = select(listings, listing_pages.c.fetched).where(
        is_first_page, select(memberships).where(*earlier).exists()
    )
    stored = select(addresses.c.url).join(memberships).where(addresses.c.resource_id.is_not(None)).order_by("id")
    with library.reading() as connection:
        for theme in connection.execute(refreshed).all():
            members = tuple(connection.scalars(stored.where(memberships.c.listing_id == theme.id)))
            body = orjson.dumps(Roster(members, theme.covered_from, theme.exhausted))
            yield Capture(RawPage(theme.url, body, theme.fetched, "application/json"), note=ROSTER)
