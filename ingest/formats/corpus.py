"""Tells a corpus file's format, and reads it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats.entries import Entries, Entry, Rows
from themecrawl.ingest.formats.files import extension, reading
from themecrawl.ingest.formats.jsonl import JsonLines
from themecrawl.ingest.formats.layout import USUAL_LAYOUT, Layout, check_columns
from themecrawl.ingest.formats.lyrl import read_tokens
from themecrawl.ingest.formats.reuters import read_reuters
from themecrawl.ingest.formats.tables import read_table
from themecrawl.ingest.records import Resource


class Format(StrEnum):
    JSON_LINES = "JSON Lines"
    TABLE = "CSV or TSV"
    PARQUET = "Parquet"
    REUTERS = "Reuters-21578 SGML"
    TOKENS = "LYRL2004 tokens"
    QRELS = "LYRL2004 labels"
    HIERARCHY = "LYRL2004 hierarchy"
    WARC = "WARC"
    BOOKMARKS = "bookmarks"


_OPENINGS = {
    Format.PARQUET: rb"PAR1[\x00-\x1f]",
    Format.WARC: rb"WARC/\d",
    Format.REUTERS: rb"<!DOCTYPE lewis|<REUTERS ",
    Format.TOKENS: rb"\.I +\S+\s+\.W",
    Format.HIERARCHY: rb"parent: +\S+\s+child:",
    Format.QRELS: rb"(?:[\w.-]+ \d+ [01] *(?:[\r\n]+|\Z)){1,3}(?:[\w.-]+ \d|\Z)",
    Format.JSON_LINES: rb'\{\s*"[^\n]*\}\s*(?:\n\s*\{|\Z)|\[\s*\{\s*"',
}
_EXTENSIONS = {
    **dict.fromkeys((".jsonl", ".ndjson"), Format.JSON_LINES),
    **dict.fromkeys((".csv", ".tsv", ".tab"), Format.TABLE),
    ".parquet": Format.PARQUET,
    ".wacz": Format.WARC,
}


@dataclass(frozen=True, slots=True)
class Corpus:
    """An opened file. Its entries are read as they are asked for."""

    entries: Iterator[Entry]
    unread_columns: tuple[str, ...] = ()


def file_format(path: Path) -> Format | None:
    """By the file's first bytes, else by its extension."""
    with reading(path) as file:
        opening = file.read(2**18).removeprefix(b"\xef\xbb\xbf").lstrip()
    if opening.startswith(b"PK\x03\x04"):
        from themecrawl.ingest.formats.warc import is_wacz

        if is_wacz(path):
            return Format.WARC
    by_content = (kind for kind, pattern in _OPENINGS.items() if re.match(pattern, opening))
    return next(by_content, _EXTENSIONS.get(extension(path)))


def corpus_format(path: Path) -> Format | None:
    """The format, if it is one that holds texts."""
    kind = file_format(path)
    return None if kind in (Format.QRELS, Format.HIERARCHY, Format.WARC) else kind


def read_corpus(path: Path, layout: Layout = USUAL_LAYOUT, *, labelled: bool = True) -> Iterator[Resource]:
    """Stream a file's resources. Without `labelled` only their ids, addresses and texts are read."""
    path = Path(path)
    return (entry.resource for entry in open_corpus(path, corpus_format(path), layout, labelled=labelled).entries)


def open_corpus(path: Path, kind: Format | None, layout: Layout, *, labelled: bool = True) -> Corpus:
    if kind is Format.REUTERS:
        return Corpus(read_reuters(path, layout.encoding))
    if kind is Format.TOKENS:
        return Corpus(read_tokens(path))
    rows = open_rows(path, kind, layout)
    columns = rows.columns
    if not columns:
        raise ThemecrawlError(f"{path} is empty. Check that it is the right file.")
    unread = check_columns(path, columns, layout)
    entries = Entries(path, rows, layout, "row" if kind is Format.PARQUET else "line")
    return Corpus(entries.read(labelled), tuple(unread))


def open_rows(path: Path, kind: Format | None, layout: Layout) -> Rows:
    """The rows of a file that has columns."""
    match kind:
        case Format.JSON_LINES:
            return JsonLines(path, layout.encoding)
        case Format.TABLE:
            return read_table(path, layout.known_names, layout)
        case Format.PARQUET:
            from themecrawl.ingest.formats.parquet import ParquetRows

            return ParquetRows(path)
        case _:
            raise ThemecrawlError(
                f"{path} is in no format that themecrawl reads. It reads JSON Lines, CSV, TSV, Parquet, "
                "Reuters-21578, LYRL2004, WARC, WACZ and bookmark files. Save a spreadsheet as .csv or .tsv."
            )
