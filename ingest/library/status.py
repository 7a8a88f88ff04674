"""A library's counts and coverage.

The queries are plain SQL that both databases take, as importing SQLAlchemy would double the command's time.
"""

import os
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import date
from typing import Any

import themecrawl.ingest.library as libraries
from themecrawl.ingest.labels import join_label
from themecrawl.ingest.library.location import DATABASE_FILE, REVISION, library_folder

_Ask = Callable[[str], Iterable[Any]]
"""Runs a query, and gives its rows."""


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


def status(library: "libraries.Library | str | os.PathLike[str]", database: str | None = None) -> Status:
    """Count what a library holds, and what its crawls have covered, refused and left to do. Its folder is enough."""
    if not isinstance(library, str | os.PathLike):
        with library.reading() as connection:
            return _counted(connection.exec_driver_sql)
    if not database:
        file = f"{(library_folder(library) / DATABASE_FILE).as_uri()}?mode=rw"
        with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(file, uri=True)) as plain:
            if plain.execute("SELECT version_num FROM alembic_version").fetchone() == (REVISION,):
                return _counted(plain.execute)
    # Opening migrates an older library, and explains one that is missing, damaged or newer.
    with libraries.Library(library, database, create=False) as opened:
        return status(opened)


def _counted(ask: _Ask) -> Status:
    def value(query: str) -> Any:
        [(found,)] = ask(query)
        return found

    def tally(column: str, rows: str) -> dict[str, int]:
        return dict(list(ask(f"SELECT {column}, count(*) FROM {rows} GROUP BY 1 ORDER BY 2 DESC, 1")))

    articles = "resources WHERE collection = 'articles'"
    sites, folders = tally("site", articles), tally("collection", "folders")
    return Status(
        articles=sum(sites.values()),
        labels=folders.get("articles", 0),
        assignments=value(
            "SELECT count(*) FROM assignments WHERE folder_id IN (SELECT id FROM folders WHERE collection = 'articles')"
        ),
        first_day=_day(value(f"SELECT min(day) FROM {articles}")),
        last_day=_day(value(f"SELECT max(day) FROM {articles}")),
        sites={site: count for site, count in sites.items() if site},
        bookmarks=value("SELECT count(*) FROM resources WHERE collection = 'bookmarks'"),
        bookmark_folders=folders.get("bookmarks", 0),
        pending=value("SELECT count(*) FROM addresses WHERE state = 'pending'"),
        refused=tally("reason", "addresses WHERE state = 'refused'"),
        failed=tally("reason", "addresses WHERE state = 'failed'"),
        coverage=_coverage(ask),
    )


def _coverage(ask: _Ask) -> tuple[Coverage, ...]:
    folders = {number: (parent, name) for number, parent, name in ask("SELECT id, parent_id, name FROM folders")}

    def path(number: int | None) -> list[str]:
        names = []
        while number in folders:
            number, name = folders[number]
            names.append(name)
        return names[::-1]

    columns = "folder_id, site, url, covered_from, covered_until, exhausted, stopped"
    listings = ask(f"SELECT {columns} FROM listings")
    found = (
        Coverage(join_label(path(folder)) or None, site, url, _day(since), _day(until), bool(exhausted), stopped)
        for folder, site, url, since, until, exhausted, stopped in listings
    )
    return tuple(sorted(found, key=lambda one: (one.site, (one.label or "").casefold(), one.url)))


def _day(stored: date | str | None) -> date | None:
    return date.fromisoformat(stored) if isinstance(stored, str) else stored
