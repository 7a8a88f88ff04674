"""A library's counts and coverage."""

import os
from dataclasses import dataclass
from datetime import date

from sqlalchemy import Column, ColumnElement, Connection, func, select

from themecrawl.ingest.library import Library
from themecrawl.ingest.library.schema.crawls import addresses, listings
from themecrawl.ingest.library.schema.resources import assignments, folders, resources
from themecrawl.ingest.library.tree import Tree
from themecrawl.ingest.records import Collection


@dataclass(frozen=True, slots=True)
class Coverage:
    """How far one theme of one site has been read."""

    label: str | None
    """Empty for a listing of the whole site, and None where the label was removed."""
    site: str
    url: str
    since: date | None
    until: date | None
    exhausted: bool
    stopped: str | None

    @property
    def whole_site(self) -> bool:
        return self.label == ""

    @property
    def covers_nothing(self) -> bool:
        return bool(self.since and self.until and self.since > self.until and not self.exhausted)

    @property
    def name(self) -> str | None:
        return "whole site" if self.whole_site else self.label

    @property
    def days(self) -> tuple[date | str | None, date | None]:
        """From when until when, as people are told it."""
        if self.covers_nothing:
            return "no day", None
        return "the start" if self.exhausted else self.since, self.until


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
    background: int
    """The articles that were imported or crawled as belonging to no theme."""
    kinds: dict[str, int]
    given_up: dict[str, int]
    """Addresses that failed on so many days that only `crawl --retry` asks for them again, by reason."""


def status(library: Library | str | os.PathLike[str], database: str | None = None) -> Status:
    """Count what a library holds, and what its crawls have covered, refused and left to do. Its folder is enough."""
    if not isinstance(library, Library):
        with Library(library, database, create=False) as opened:
            return status(opened)
    with library.reading() as connection:
        return _counted(connection)


def _counted(connection: Connection) -> Status:
    def count(*conditions: ColumnElement[bool]) -> int:
        return connection.execute(select(func.count()).where(*conditions)).scalar_one()

    def count_by(column: Column[str], condition: ColumnElement[bool]) -> dict[str, int]:
        query = select(column, func.count()).where(condition).group_by(column)
        return dict(connection.execute(query.order_by(func.count().desc(), column)).all())

    is_article = resources.c.collection == Collection.ARTICLES
    is_theme = folders.c.collection == Collection.ARTICLES
    sites = count_by(resources.c.site, is_article)
    return Status(
        articles=sum(sites.values()),
        labels=count(is_theme),
        assignments=count(assignments.c.folder_id.in_(select(folders.c.id).where(is_theme))),
        first_day=connection.scalar(select(func.min(resources.c.day)).where(is_article)),
        last_day=connection.scalar(select(func.max(resources.c.day)).where(is_article)),
        sites={site: articles for site, articles in sites.items() if site},
        bookmarks=count(resources.c.collection == Collection.BOOKMARKS),
        bookmark_folders=count(folders.c.collection == Collection.BOOKMARKS),
        pending=count(addresses.c.state == "pending"),
        refused=count_by(addresses.c.reason, addresses.c.state == "refused"),
        failed=count_by(addresses.c.reason, addresses.c.state == "failed"),
        coverage=_coverage(connection),
        background=count(resources.c.background.is_not(None)),
        kinds=count_by(resources.c.kind, is_article),
        given_up=count_by(addresses.c.reason, addresses.c.state == "given up"),
    )


def _coverage(connection: Connection) -> tuple[Coverage, ...]:
    tree = Tree(connection, Collection.ARTICLES)
    found = []
    for row in connection.execute(select(listings)):
        folder = tree.get(row.folder_id)
        unfiled = None if row.label else ""
        coverage = Coverage(
            label=folder.label if folder else unfiled,
            site=row.site,
            url=row.url,
            since=row.covered_from,
            until=row.covered_until,
            exhausted=row.exhausted,
            stopped=row.stopped,
        )
        found.append(coverage)
    return tuple(sorted(found, key=lambda one: (one.site, (one.label or "").casefold(), one.url)))
