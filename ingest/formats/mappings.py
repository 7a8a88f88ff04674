"""A mapping file, which says what is to become of many labels."""

import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats.corpus import Format, file_format
from themecrawl.ingest.formats.files import extension, fault, read_lines, replacing
from themecrawl.ingest.formats.hierarchy import read_pairs
from themecrawl.ingest.formats.jsonl import JsonLines, write_json_lines
from themecrawl.ingest.formats.layout import column_key
from themecrawl.ingest.formats.tables import as_written, write_table
from themecrawl.ingest.labels import fold

REMOVED = "(removed)"
_COLUMNS = ("label", "into", "score")
_LABEL_NAMES = ("label", "from", "old")
_INTO_NAMES = ("into", "to", "new")


def write_mapping(path: Path, rows: Iterable[tuple[str, str, float]]) -> None:
    records = (dict(zip(_COLUMNS, row, strict=True)) for row in rows)
    with replacing(path) as file:
        if extension(path) in (".json", ".jsonl", ".ndjson"):
            write_json_lines(file, records)
        else:
            write_table(file, _COLUMNS, records, "," if extension(path) == ".csv" else "\t")


def read_mapping(path: Path, encoding: str | None = None) -> dict[str, str | None]:
    """Each label with the one that it goes into, or None if it is to be removed. An empty cell changes nothing."""
    if not any(map(str.strip, read_lines(path, encoding))):
        return {}
    if file_format(path) is Format.JSON_LINES:
        pairs = list(_json_pairs(path, encoding))
    else:
        cells = read_pairs(path, _LABEL_NAMES, _INTO_NAMES, encoding)
        pairs = [(as_written(label), as_written(into)) for label, into in cells]
    mapping: dict[str, str] = {}
    for label, into in (map(_as_typed, pair) for pair in pairs):
        if label and into and fold(mapping.setdefault(label, into)) != fold(into):
            raise ThemecrawlError(f"{path} puts {label!r} into both {mapping[label]!r} and {into!r}. Keep one row.")
    return {label: None if fold(into) == REMOVED else into for label, into in mapping.items()}


def _as_typed(label: str) -> str:
    """Without the no-break spaces and separate accents that copying leaves, which nobody can see."""
    return unicodedata.normalize("NFC", label.replace("\xa0", " ")).strip()


def _json_pairs(path: Path, encoding: str | None) -> Iterator[tuple[str, str]]:
    """A line is a row of the table, or a group as `labels match --json` prints it."""
    for line, record in JsonLines(path, encoding):
        fields = {column_key(key): value for key, value in record.items()}
        labels = fields.get("labels", [fields[name] for name in _LABEL_NAMES if name in fields][:1])
        if not (isinstance(labels, list) and labels and all(isinstance(label, str) for label in labels)):
            raise fault(path, line, 'it names no labels. Write it as {"labels": ["Oil", "Crude oil"], "into": "Oil"}.')
        targets = [fields[name] for name in _INTO_NAMES if name in fields]
        if not targets and "labels" not in fields:
            raise fault(path, line, 'it has no "into". Write it as {"label": "Crude oil", "into": "Oil"}.')
        into = (targets or labels)[0] or ""
        if not isinstance(into, str):
            raise fault(path, line, '"into" must be one label.')
        yield from ((label, into) for label in labels if label != into)
