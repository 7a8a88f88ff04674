"""Turns the rows of a JSON Lines file, a table or a Parquet file into resources."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

from themecrawl.ingest.dates import day_comes_first
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats import cells
from themecrawl.ingest.formats.cells import BadCell, text_of
from themecrawl.ingest.formats.files import plain_name
from themecrawl.ingest.formats.layout import DateOrder, Layout, assign_columns
from themecrawl.ingest.records import Article, ArticleKind, Collection, Kind, Paragraph, Resource, Split

Row = Mapping[str, Any]

_SPLITS = {
    "": None,
    **dict.fromkeys(("train", "training"), Split.TRAIN),
    **dict.fromkeys(("dev", "val", "valid", "validation"), Split.VALIDATION),
    **dict.fromkeys(("test", "testing"), Split.TEST),
}
_KINDS = {kind.value: kind for kind in ArticleKind}
_INDICATORS = {"": False, "0": False, "0.0": False, "false": False, "1": True, "1.0": True, "true": True}
_SEPARATORS = re.compile("[|;,\n]")


class Rows(Protocol):
    """Iterates over each row with its line's number, as often as asked."""

    @property
    def columns(self) -> Sequence[str]: ...

    def __iter__(self) -> Iterator[tuple[int, Row]]: ...


@dataclass(frozen=True, slots=True)
class Entry:
    """What a corpus file says about one resource."""

    resource: Resource
    unknown_labels: tuple[str, ...] = ()
    is_bookmark: bool = False
    left_out: str | None = None
    """Why it is no part of the corpus, if it is not."""


class Entries:
    """Reads one file's rows. What a single cell leaves open, such as 01/02/2024, is settled by its whole column."""

    def __init__(self, path: Path, rows: Rows, layout: Layout, unit: str = "line") -> None:
        self._path = path
        self._rows = rows
        self._layout = layout
        self._unit = unit
        self._source = plain_name(path).name
        self._assigned: dict[tuple[str, ...], dict[str, list[str]]] = {}
        self._separators: dict[str, str | None] = {}
        self._orders: dict[str, bool | None] = {}
        self._fields: dict[str, list[str]] = {}
        self._row: Row = {}

    def read(self, labelled: bool) -> Iterator[Entry]:
        for line, row in self._rows:
            columns = tuple(row)
            if columns not in self._assigned:
                self._assigned[columns] = assign_columns(columns, self._layout)
            self._row = row
            self._fields = self._assigned[columns]
            try:
                yield (
                    self._whole_entry() if labelled else Entry(Resource(Article(**self._texts()), id=self._text("id")))
                )
            except BadCell as problem:
                raise ThemecrawlError(f"{self._path}, {self._unit} {line}: {problem}") from None

    def _whole_entry(self) -> Entry:
        flags = self._list("flags")
        article = Article(
            **self._texts(),
            published=cells.date_of(self._value("published"), self._day_first),
            authors=self._list("authors", commas=False),
            topics=self._list("topics"),
            has_lead="has_lead" in flags,
            paywalled="paywalled" in flags,
            cut_short="cut_short" in flags,
            mining_reserved="mining_reserved" in flags,
            kind=_KINDS.get(str(self._value("kind")).strip().lower(), ArticleKind.ARTICLE),
        )
        split = self._text("split").lower()
        if split not in _SPLITS:
            raise BadCell(f"the split {split[:40]!r} is not train, validation or test. Correct or rename the column.")
        # Another program's "origin" column is no part of an entry's identity.
        is_ours = self._is_ours
        resource = Resource(
            article,
            labels=self._labels(),
            tags=self._list("tags"),
            source=self._text("origin") if is_ours else self._source,
            id=self._text("id"),
            split=_SPLITS[split],
            stemmed="stemmed" in flags,
            background="background" in flags,
        )
        private = is_ours and self._text("collection") == Collection.BOOKMARKS
        if private:  # A bookmark's address need not be on the web.
            resource = replace(resource, article=replace(article, url=self._text("url")))
        return Entry(resource, self._list("unknown_labels"), private)

    @property
    def _is_ours(self) -> bool:
        return {"origin", "collection", "flags"} <= self._fields.keys()

    def _value(self, field: str) -> object:
        columns = self._fields.get(field)
        return self._row[columns[0]] if columns else None

    def _text(self, field: str) -> str:
        return text_of(self._value(field))

    def _texts(self) -> dict[str, Any]:
        return {
            "url": cells.address_of(self._value("url")),
            "title": self._text("title"),
            "summary": self._text("summary"),
            "language": cells.language_of(self._value("language")),
            "content": self._content(),
        }

    def _content(self) -> tuple[Paragraph, ...]:
        text = self._value("text")
        # In our own tables, a single line break lies within a paragraph.
        texts = cells.paragraphs_of(text.split("\n\n") if self._is_ours and isinstance(text, str) else text)
        kinds = self._value("paragraph_kinds")
        pages = self._value("paragraph_pages")
        if isinstance(kinds, list) and isinstance(pages, list) and kinds:
            # They no longer fit where somebody has edited the paragraphs.
            with suppress(ValueError, TypeError, OverflowError):
                shapes = zip(texts, kinds, pages, strict=True)
                return tuple(Paragraph(text, Kind(kind), min(max(int(page), 1), 9999)) for text, kind, page in shapes)
        return tuple(map(Paragraph, texts))

    def _day_first(self) -> bool | None:
        if self._layout.date_order:
            return self._layout.date_order == DateOrder.DAY_FIRST
        column = self._fields["published"][0]
        if column not in self._orders:
            self._orders[column] = day_comes_first(str(cell)[:200] for cell in self._column(column))
        return self._orders[column]

    def _labels(self) -> tuple[str, ...]:
        columns = self._fields.get("labels", ())
        if len(columns) < 2:
            return self._list("labels")
        labels: list[str] = []
        for column in columns:
            is_set = _INDICATORS.get(str(self._row[column]).strip().lower())
            if is_set is None:
                labels += self._items(column, "labels")
            elif is_set:
                labels.append(column)
        return tuple(dict.fromkeys(labels))

    def _list(self, field: str, commas: bool = True) -> tuple[str, ...]:
        columns = self._fields.get(field)
        return self._items(columns[0], field, commas) if columns and self._row[columns[0]] not in ("", []) else ()

    def _items(self, column: str, field: str, commas: bool = True) -> tuple[str, ...]:
        items = cells.items_of(self._row[column])
        if items is None:
            text = text_of(self._row[column])
            items = [*text.split(self._separator(column, field, text) if commas else ";" if ";" in text else "|")]
        return tuple(dict.fromkeys(filter(None, map(text_of, items))))

    def _separator(self, column: str, field: str, text: str) -> str:
        if field == "labels" and self._layout.label_separator:
            return self._layout.label_separator
        if not _SEPARATORS.search(text):
            return "|"
        if column not in self._separators:
            self._separators[column] = cells.list_separator(self._column(column), column.lower().endswith("s"))
        if self._separators[column] or field != "labels":
            return self._separators[column] or ","
        raise BadCell(
            f"{text[:60]!r} may be one label or several. "
            "Give --label-separator ',' if commas part labels, or --label-separator '|' if they do not."
        )

    def _column(self, column: str) -> Iterator[object]:
        return (row.get(column) for _, row in self._rows)
