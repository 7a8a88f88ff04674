"""How a corpus file is laid out, and which of its columns holds what."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from themecrawl.ingest.errors import ThemecrawlError


class DateOrder(StrEnum):
    """What comes first in a date such as 01/02/2024."""

    DAY_FIRST = "dmy"
    MONTH_FIRST = "mdy"


@dataclass(frozen=True, slots=True)
class Layout:
    """What a file does not say about itself. Whatever is left out is found from the file.

    `text`, `title`, `id`, `url` and `date` name columns. An empty name says that there is none to read.
    """

    text: str | None = None
    title: str | None = None
    id: str | None = None
    url: str | None = None
    date: str | None = None
    labels: tuple[str, ...] = ()
    """One column of labels or several, which may be columns of 0 and 1 that are each named after a label."""
    label_separator: str | None = None
    date_order: DateOrder | None = None
    header: tuple[str, ...] = ()
    """The names of the columns, for a table without a header row."""
    quote: str = '"'
    encoding: str | None = None

    @property
    def named(self) -> dict[str, tuple[str, ...]]:
        """The columns that were named, for each field."""
        single = {"text": self.text, "title": self.title, "id": self.id, "url": self.url, "published": self.date}
        named: dict[str, tuple[str, ...]]
        named = {field: (name,) if name else () for field, name in single.items() if name is not None}
        labels = (self.labels,) if isinstance(self.labels, str) else self.labels
        return named | {"labels": labels} if labels else named

    @property
    def known_names(self) -> set[str]:
        """What a header row is recognised by."""
        return {column_key(name) for fields in (USUAL_NAMES, self.named) for names in fields.values() for name in names}


USUAL_LAYOUT = Layout()

USUAL_NAMES = {
    "id": ("id", "doc_id", "docid", "document_id", "article_id"),
    "url": ("url", "link"),
    "title": ("title", "headline", "titel"),
    "summary": ("summary", "abstract", "lead", "description"),
    "text": ("paragraphs", "text", "body", "content", "full_text", "article"),
    "published": ("published", "date", "published_at", "publish_date", "datum"),
    "labels": ("labels", "label", "categories", "category", "classes", "class", "themes", "theme", "kategorie"),
    "tags": ("tags",),
    "authors": ("authors", "author"),
    "topics": ("topics",),
    "language": ("language", "lang"),
    "split": ("split",),
}
OWN_FIELDS = (
    "origin",
    "collection",
    "paragraph_kinds",
    "paragraph_pages",
    "kind",
    "flags",
    "unknown_labels",
    "duplicate_group",
    "sha256",
)
"""What our exports add, so that an import can restore everything."""


def column_key(name: str) -> str:
    """The form in which "Full Text" and "full_text" compare equal."""
    return re.sub(r"[\s_-]+", "_", name.strip(" \t\n\ufeff\xa0").casefold())


def assign_columns(columns: Iterable[str], layout: Layout) -> dict[str, list[str]]:
    """The columns that hold each field, best first. A column that the layout names serves no other field."""
    by_key = {column_key(column): column for column in columns}
    fields = {}
    for field, names in layout.named.items():
        fields[field] = [by_key[key] for key in map(column_key, names) if key in by_key]
    taken = {column for named in fields.values() for column in named}
    for field, names in (USUAL_NAMES | {name: (name,) for name in OWN_FIELDS}).items():
        if field not in fields:
            fields[field] = [by_key[name] for name in names if name in by_key and by_key[name] not in taken][:1]
    return {field: found for field, found in fields.items() if found}


def check_columns(path: Path, columns: Collection[str], layout: Layout) -> list[str]:
    """Refuse a file that lacks a named column or any text. Returns the columns that are not read."""
    found = f"found: {', '.join(column[:40] for column in list(columns)[:30])}"
    keys = set(map(column_key, columns))
    for name in (name for names in layout.named.values() for name in names):
        if column_key(name) not in keys:
            raise ThemecrawlError(f"{path} has no column {name!r} ({found}). Name one of those.")
    fields = assign_columns(columns, layout)
    used = {column for named in fields.values() for column in named}
    if "paragraphs" in used and "flags" in used:
        used.add("text")  # Our Parquet files have the paragraphs in both forms.
    unread = [column for column in columns if column not in used]
    # Titles alone make a corpus, unless a column that we do not know may be the text.
    if "text" not in fields and "text" not in layout.named and (unread or not fields.keys() & {"title", "summary"}):
        raise ThemecrawlError(
            f"{path} has no text column ({found}). Name it with --text-column NAME or, "
            "if the file has no header row, name all columns, as in --header label,text."
        )
    return unread
