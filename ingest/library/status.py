"""A library's counts and coverage."""

from dataclasses import dataclass
from datetime import date

from sqlalchemy import Connection, func, select

from themecrawl.ingest.library import Library
from themecrawl.ingest.library.schema.crawls import addresses, listings
from themecrawl.ingest.library.schema.resources import assignments, folders, resources
from themecrawl.ingest.library.tree import Tree
from themecrawl.ingest.records import Collection


@dataclass(frozen=True, slots=True)
class Coverage:
    """How far one theme of one site has been read."""

    label: str | None
    site: str
    url: str
    since: date | None
    until: date | None
    exhausted: bool
    stopped: str | None


@dataclass(frozen=True, slots=True)
class Status:
    articles: int
    labels: int
    assignments: int
    first_day: date | None
    last_day: date | None
    sites: dict[str, int]
    bookmarks: int
    bookmark_folders: int
    pending: int
    refused: dict[str, int]
    failed: dict[str, int]
    coverage: tuple[Coverage, ...]


def status(library: Library) -> Status:
    """Count what the library holds, and what its crawls have covered, refused and left to do."""
    is_article = resources.c.collection == Collection.ARTICLES
    with library.reading() as connection:
        by_site = select(resources.c.site, func.count()).where(is_article).group_by(resources.c.site)
        sites = dict(connection.execute(by_site.order_by(func.count().desc(), resources.c.site)).all())
        folder_counts = dict(
            connection.execute(select(folders.c.collection, func.count()).group_by("collection")).all()
        )
        filed = (
            select(func.count())
            .select_from(folders.join(assignments))
            .where(folders.c.collection == Collection.ARTICLES)
        )
        return Status(
            articles=sum(sites.values()),
            labels=folder_counts.get(Collection.ARTICLES, 0),
            assignments=connection.execute(filed).scalar_one(),
            first_day=connection.scalar(select(func.min(resources.c.day)).where(is_article)),
            last_day=connection.scalar(select(func.max(resources.c.day)).where(is_article)),
            sites={site: count for site, count in sites.items() if site},
            bookmarks=connection.execute(
                select(func.count()).where(resources.c.collection == Collection.BOOKMARKS)
            ).scalar_one(),
            bookmark_folders=folder_counts.get(Collection.BOOKMARKS, 0),
            pending=sum(_reasons(connection, "pending").values()),
            refused=_reasons(connection, "refused"),
            failed=_reasons(connection, "failed"),
            coverage=_coverage(connection),
        )


def _reasons(connection: Connection, state: str) -> dict[str, int]:
    counts = select(addresses.c.reason, func.count()).where(addresses.c.state == state).group_by(addresses.c.reason)
    return dict(connection.execute(counts.order_by(func.count().desc())).all())


def _coverage(connection: Connection) -> tuple[Coverage, ...]:
    if not (rows := connection.execute(select(listings).order_by(listings.c.site, listings.c.id)).all()):
        return ()
    labels = {folder.id: folder.label for folder in Tree(connection, Collection.ARTICLES)}
    return tuple(
        Coverage(
            labels.get(row.folder_id),
            row.site,
            row.url,
            row.covered_from,
            row.covered_until,
            row.exhausted,
            row.stopped,
        )
        for row in rows
    )
