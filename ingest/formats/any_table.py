"""Writes rows whose columns are not known in advance as CSV, TSV, JSON Lines or Parquet."""

import pickle
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import orjson

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats.files import extension, replacing
from themecrawl.ingest.formats.jsonl import write_json_lines
from themecrawl.ingest.formats.tables import write_table

_Batch = list[Mapping[str, Any]]

_FORMATS = (".csv", ".tsv", ".jsonl", ".ndjson", ".parquet")
_ROWS_AT_ONCE = 2000


def table_format(path: Path) -> str:
    if extension(path) not in _FORMATS:
        raise ThemecrawlError(f"{path} names no table format. End it in .csv, .tsv, .jsonl or .parquet.")
    return extension(path)


def write_any_table(path: Path, rows: Iterable[Mapping[str, Any]], last: Sequence[str] = ()) -> None:
    """A row may lack columns that others have. The columns named in `last` are always there, at the end."""
    kind = table_format(path)
    with replacing(path) as file, TemporaryFile() as spool:
        if kind in (".jsonl", ".ndjson"):
            write_json_lines(file, ({name: _as_json(value) for name, value in row.items()} for row in rows))
            return
        # A header needs every column, so the rows wait on disk until the last has been seen.
        seen: dict[str, None] = {}
        count = 0
        remaining = iter(rows)
        while batch := list(islice(remaining, _ROWS_AT_ONCE)):
            seen |= dict.fromkeys(chain.from_iterable(batch))
            pickle.dump(batch, spool)
            count += 1
        columns = [*(name for name in seen if name not in last), *last]

        def batches() -> Iterator[_Batch]:
            spool.seek(0)
            return (pickle.load(spool) for _ in range(count))

        if kind == ".parquet":
            _write_parquet(file, columns, batches)
        else:
            cells = ({name: _as_cell(row.get(name)) for name in columns} for row in chain.from_iterable(batches()))
            write_table(file, columns, cells, "," if kind == ".csv" else "\t")


def _write_parquet(file: IO[bytes], columns: Sequence[str], batches: Callable[[], Iterator[_Batch]]) -> None:
    """A column whose values have no common type is written as text."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    types = dict.fromkeys(columns, pa.null())
    as_text: set[str] = set()
    for batch in batches():
        for name in types.keys() - as_text:
            try:
                found = pa.array([row.get(name) for row in batch]).type
                both = [pa.schema({name: kind}) for kind in (types[name], found)]
                types[name] = pa.unify_schemas(both, promote_options="permissive").field(name).type
            except (pa.ArrowException, OverflowError, UnicodeError):
                as_text.add(name)
    # A column that is empty throughout would have a type that other tools cannot join.
    as_text |= {name for name in columns if types[name] == pa.null() or "struct<>" in str(types[name])}
    types |= {name: pa.list_(pa.string()) for name in columns if types[name] == pa.list_(pa.null())}
    schema = pa.schema(types | dict.fromkeys(as_text, pa.string()))
    with pq.ParquetWriter(file, schema, compression="zstd") as writer:
        for batch in batches():
            values = {name: [row.get(name) for row in batch] for name in columns}
            values |= {name: list(map(_as_text, values[name])) for name in as_text}
            writer.write_table(pa.table(values, schema))


def _as_json(value: object) -> object:
    """Dates and the like become text."""
    if isinstance(value, str):
        return _encodable(value)
    with suppress(orjson.JSONEncodeError):
        return orjson.Fragment(orjson.dumps(value, default=str, option=orjson.OPT_NON_STR_KEYS))
    return _encodable(str(value))


def _as_text(value: object) -> str | None:
    if isinstance(value, dict | list):
        return orjson.dumps(_as_json(value)).decode()
    return None if value is None else _encodable(str(value))


def _as_cell(value: object) -> object:
    is_flat_list = isinstance(value, list) and all(isinstance(item, str | int | float) for item in value)
    return value if is_flat_list else _as_text(value)


def _encodable(text: str) -> str:
    """JSON can hold half of a surrogate pair, and UTF-8 cannot."""
    return text if text.isascii() else text.encode(errors="replace").decode()
