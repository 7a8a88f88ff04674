"""Reads what is to be labelled: texts, tables, files, folders and web archives."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sized
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from themecrawl.api.models.tables import RecordRows, as_records, plain_value, with_rows
from themecrawl.classify.learning.model import Prediction
from themecrawl.ingest.addresses import is_web
from themecrawl.ingest.errors import NotAnArticle, ThemecrawlError
from themecrawl.ingest.formats.corpus import Format, file_format, open_corpus, open_rows
from themecrawl.ingest.formats.files import LONGEST_RECORD, extension, reading, reading_text
from themecrawl.ingest.formats.layout import Layout
from themecrawl.ingest.records import Article, Collection, Paragraph, Resource

if TYPE_CHECKING:
    from themecrawl.ingest.library import Library

Source: TypeAlias = str | Article | Resource | os.PathLike[str] | Mapping[str, Any] | None
Sources: TypeAlias = Source | Iterable[Source] | Any
"""One source, several, or a table: a pandas or Polars DataFrame, an Arrow table or a Hugging Face dataset."""

_MARKUP = re.compile(rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:!doctype html|!--|\?xml|html|head|body|meta|article|div|h1|p>)")


@dataclass(frozen=True, slots=True)
class PileItem:
    content: str | Article | Resource
    row: Mapping[str, Any] | None = None
    """Its own columns, if it came from a table."""
    problem: str | None = None
    """Why it has no text: it is no article, or cannot be read."""


@dataclass(slots=True)
class PileSummary:
    texts: int = 0
    labelled: int = 0
    """Those that got a label."""
    unread: int = 0
    """Files and archived pages that held no text to label. They are not among `texts`."""

    def count(self, prediction: Prediction) -> None:
        self.texts += not prediction.problem
        self.labelled += bool(prediction.labels)
        self.unread += bool(prediction.problem)


class _UnreadPage(ThemecrawlError):
    """A page is no article, or cannot be fetched."""

    def __init__(self, error: ThemecrawlError) -> None:
        super().__init__(str(error))
        self.error = error


def unlabelled(library: "Library", collection: Collection | None = None) -> Iterator[Resource]:
    """The library's resources that have no label and are not known to be background, for `predict`."""
    import numpy as np

    from themecrawl.ingest.library.datasets.dataset import Dataset
    from themecrawl.ingest.library.selection import Selection

    collection = library.collection(collection)
    dataset = Dataset.of(library, collection, library.numbers(Selection(collection)), mask=False)
    is_waiting = (np.diff(dataset.truth().indptr) == 0) & ~dataset.background()
    return library.load([dataset.numbers[row] for row in np.flatnonzero(is_waiting).tolist()], collection)


def read_pile(sources: Sources, layout: Layout) -> Iterator[PileItem]:
    """One item for each text, row, file or archived page, in order. One bad page among several does not stop them."""
    records = as_records(sources)
    if records is not None:
        yield from _table(records, layout)
        return
    is_single = isinstance(sources, str | bytes) or not isinstance(sources, Iterable)
    listed: Any = [sources] if is_single else sources
    is_alone = isinstance(listed, Sized) and len(listed) == 1
    for is_record, run in groupby(listed, key=lambda one: isinstance(one, Mapping)):
        if is_record:
            yield from _table(run, layout)
            continue
        for source in run:
            try:
                yield from _source(source, layout)
            except _UnreadPage as unread:
                if is_alone:
                    raise unread.error from None
                yield _unread(source, unread.error)


def _source(source: object, layout: Layout) -> Iterable[PileItem]:
    match plain_value(source):
        case None:
            return [PileItem("")]
        case str() as url if len(url.split(maxsplit=1)) == 1 and is_web(url):
            return [PileItem(_page(url))]
        case str() | Article() | Resource() as content:
            return [PileItem(content)]
        case os.PathLike() as path:
            return _folder(Path(path), layout) if Path(path).is_dir() else _file(Path(path), layout)
        case _:
            raise ThemecrawlError(
                f"Cannot label a value of type {type(source).__name__}. Give texts, articles, paths, dicts or a table."
            )


def _table(records: Iterable[Mapping[Any, Any]], layout: Layout) -> Iterator[PileItem]:
    for row, entry in with_rows(Path("The table"), RecordRows.of(records), layout):
        yield PileItem(entry.resource, row)


def _folder(folder: Path, layout: Layout) -> Iterator[PileItem]:
    """Every file in and below it that is not hidden. One that cannot be read does not stop the others."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith("."):
            continue
        try:
            yield from _folder(path, layout) if path.is_dir() and not path.is_symlink() else _file(path, layout)
        except (ThemecrawlError, OSError) as error:
            yield _unread(path, error)


def _file(path: Path, layout: Layout) -> Iterable[PileItem]:
    kind = file_format(path)
    if kind is Format.WARC:
        return _archive(path)
    if kind in (Format.JSON_LINES, Format.TABLE, Format.PARQUET):
        rows = open_rows(path, kind, layout)
        if not rows.columns:
            raise ThemecrawlError(f"{path} is empty. Check that it is the right file.")
        return (PileItem(entry.resource, row) for row, entry in with_rows(path, rows, layout))
    if kind in (Format.REUTERS, Format.TOKENS):
        return (PileItem(entry.resource) for entry in open_corpus(path, kind, layout, labelled=False).entries)
    with reading(path) as file:
        opening = file.read(1024)
    if _MARKUP.match(opening) or extension(path) in (".html", ".htm"):
        return [PileItem(_page(str(path)))]
    with reading_text(path, layout.encoding) as text_file:
        text = text_file.read(LONGEST_RECORD + 1)
    if len(text) > LONGEST_RECORD:
        raise ThemecrawlError(f"{path} has over {LONGEST_RECORD:,} characters. Give many texts as JSON Lines or CSV.")
    return [PileItem(Resource(Article(content=(Paragraph(text),)), id=str(path)))]


def _page(source: str) -> Resource:
    from themecrawl.api.plugins.extraction import extract

    [found] = extract(source)
    if found.article:
        return Resource(found.article, id=source)
    raise _UnreadPage(NotAnArticle(found.refusal, source) if found.refusal else ThemecrawlError(found.error))


def _unread(source: object, error: Exception) -> PileItem:
    return PileItem(Resource(Article(), id=str(source)), problem=str(error))


def _archive(path: Path) -> Iterator[PileItem]:
    from themecrawl.api.models.archived import archived_articles

    for found in archived_articles(path):
        problem = found.error or (found.refusal and str(found.refusal))
        yield PileItem(Resource(found.article or Article(url=found.source), id=found.source), problem=problem)
