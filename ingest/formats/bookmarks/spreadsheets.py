"""The CSV of Pocket, Instapaper and Raindrop, and tables like theirs."""

import re
from collections.abc import Collection, Iterator, Mapping
from datetime import datetime
from pathlib import Path

from themecrawl.ingest.dates import day_comes_first, is_ambiguous
from themecrawl.ingest.formats.bookmarks import fields
from themecrawl.ingest.formats.cells import items_of
from themecrawl.ingest.formats.files import fault
from themecrawl.ingest.formats.layout import USUAL_NAMES, Layout
from themecrawl.ingest.formats.tables import Table, read_table
from themecrawl.ingest.records import Bookmark

_DATES = ("created", "time_added", "timestamp", "added", "date")
_NOTES = ("note", "notes", "description", "selection", "excerpt")
_POCKETS_STATES = {"unread": True, "archive": False}
_CORPUS_COLUMNS = frozenset((*USUAL_NAMES["text"], *USUAL_NAMES["labels"]))


def open_table(path: Path, encoding: str | None) -> Table:
    return read_table(
        path, {"url", "title", "folder", "tags", *_DATES, *_NOTES, *_CORPUS_COLUMNS}, Layout(encoding=encoding)
    )


def service_of(columns: Collection[str]) -> str | None:
    """Who wrote a table with these columns; None if it holds no bookmarks."""
    if "url" not in columns or not _CORPUS_COLUMNS.isdisjoint(columns):
        return None
    marks = {"time_added": "Pocket", "selection": "Instapaper", "excerpt": "Raindrop", "folder": "bookmark"}
    return next((service for column, service in (marks | {"tags": "bookmark"}).items() if column in columns), None)


def read_spreadsheet(path: Path, encoding: str | None) -> Iterator[Bookmark]:
    table = open_table(path, encoding)
    service = service_of(table.columns)
    date_column = next((name for name in _DATES if name in table.columns), "")
    day_first = day_comes_first(row.get(date_column, "") for _, row in table)
    # Where any path is written with spaces around its slashes, a bare slash belongs to a name, as in "CI/CD".
    is_spaced = any(re.search(" [/>] ", row.get("folder", "")) for _, row in table)
    for line, row in table:
        url = row["url"].strip()
        if not url:
            raise fault(path, line, "the row has no url. Give it one, or delete the row.")
        folder: tuple[str, ...] = ()
        names = [row.get("folder", "")]
        for name in names if service == "Instapaper" else re.split(" [/>] " if is_spaced else "/", names[0]):
            folder = fields.inside(folder, name) if name.strip() else folder
        if service == "Instapaper" and folder in fields.INSTAPAPERS_LISTS:
            yield Bookmark(folder=folder, role="reading list")
        yield Bookmark(
            url,
            fields.text(row.get("title")),
            folder,
            fields.split_tags(items_of(row.get("tags")) or row.get("tags", "").removeprefix("[]"), ",|"),
            fields.note(*map(row.get, _NOTES)),
            _added(path, line, row.get(date_column, "").strip()[:200], day_first),
            private=fields.flag(row.get("private")),
            to_read=fields.INSTAPAPERS_LISTS.get(folder) if service == "Instapaper" else _to_read(row),
            keyword=fields.text(row.get("keyword")),
        )


def _to_read(row: Mapping[str, str]) -> bool | None:
    stated = fields.flag(row.get("toread") or row.get("to_read") or row.get("unread"))
    return _POCKETS_STATES.get(row.get("status", "").strip().lower(), stated)


def _added(path: Path, line: int, cell: str, day_first: bool | None) -> datetime | None:
    added = fields.moment(cell, day_first)
    if added or cell in ("", "0") or cell.startswith("1970-"):
        return added
    problem = "could begin with the day or the month" if is_ambiguous(cell) else "is not a date"
    raise fault(path, line, f"{cell!r} {problem}. Write dates as 2026-03-01, or leave the cell empty.")
