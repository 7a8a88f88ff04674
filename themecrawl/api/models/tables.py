"""Reads data frames, datasets and dicts as rows, by the same column names as files."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice, tee
from pathlib import Path
from typing import Any, Self

import numpy as np

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats.entries import Entries, Entry, Row, Rows
from themecrawl.ingest.formats.layout import Layout, check_columns

_FIRST_RECORDS = 100
"""Those whose keys are taken for the columns."""


@dataclass(frozen=True, slots=True)
class RecordRows:
    """Numbered rows that can be read once."""

    columns: Sequence[str]
    rows: Iterator[tuple[int, Row]]

    @classmethod
    def of(cls, records: Iterable[Mapping[Any, Any]]) -> Self:
        rows = ({str(column): plain_value(value) for column, value in record.items()} for record in records)
        first = list(islice(rows, _FIRST_RECORDS))
        return cls(list(dict.fromkeys(chain.from_iterable(first))), enumerate(chain(first, rows), 1))

    def __iter__(self) -> Iterator[tuple[int, Row]]:
        return self.rows


def as_records(table: Any) -> Iterable[Mapping[Any, Any]] | None:
    """The rows of a data frame, an Arrow table or a mapping. None for anything else.

    A Hugging Face dataset needs no help, since it iterates over dicts. The libraries themselves are not imported.
    """
    if hasattr(table, "itertuples"):  # pandas
        return (dict(zip(table.columns, row, strict=True)) for row in table.itertuples(index=False, name=None))
    if hasattr(table, "iter_rows"):  # Polars
        return (row for row in table.iter_rows(named=True))
    if hasattr(table, "to_batches"):  # Arrow
        return chain.from_iterable(batch.to_pylist() for batch in table.to_batches(2000))
    if not isinstance(table, Mapping):
        return None
    if table and all(hasattr(part, "features") for part in table.values()):
        raise ThemecrawlError(f"This dataset has the splits {', '.join(map(str, table))}. Give one of them.")
    is_column = [np.ndim(value) > 0 if hasattr(value, "ndim") else isinstance(value, list) for value in table.values()]
    if not all(is_column) or "paragraphs" in table:
        return [table]
    if len({len(column) for column in table.values()}) > 1:
        raise ThemecrawlError("The columns of this dict differ in length. Give a list of dicts, one for each text.")
    return (dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True))


def plain_value(value: object) -> Any:
    """NumPy's values as Python's, and every kind of missing value as None."""
    if isinstance(value, np.ndarray) or (isinstance(value, np.generic) and not isinstance(value, np.datetime64)):
        value = value.tolist()
    pandas = sys.modules.get("pandas")
    is_missing = pandas and (value is pandas.NA or value is pandas.NaT)
    return None if is_missing or (isinstance(value, float) and np.isnan(value)) else value


def with_rows(source: Path, rows: Rows, layout: Layout) -> Iterator[tuple[Row, Entry]]:
    """Each row as it stands, beside the text that it holds."""
    columns = rows.columns
    if not columns:
        return
    check_columns(source, columns, layout)
    shown, read = tee(rows)
    unit = "row" if isinstance(rows, RecordRows) or source.suffix == ".parquet" else "line"
    entries = Entries(source, RecordRows(columns, read), layout, unit).read(labelled=False)
    for (_, row), entry in zip(shown, entries, strict=True):
        yield row, entry
