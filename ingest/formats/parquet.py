"""Parquet, a batch of rows at a time."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, Any

import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats.fields import FIELD_TYPES
from themecrawl.ingest.formats.files import reading

_BATCH = 2000


@dataclass(frozen=True, slots=True)
class ParquetRows:
    """Iterates over each row with its number, as often as asked."""

    path: Path

    @property
    def columns(self) -> list[str]:
        with self._opened() as file:
            return list(file.schema_arrow.names)

    def __iter__(self) -> Iterator[tuple[int, dict[str, Any]]]:
        with self._opened() as file:
            classes = _class_names(file.schema_arrow)
            rows = (row for batch in file.iter_batches(_BATCH) for row in batch.to_pylist())
            for number, row in enumerate(rows, 1):
                for column, names in classes.items():
                    codes = row[column] if isinstance(row[column], list) else [row[column]]
                    row[column] = [names[code] for code in codes if code in range(len(names))]
                yield number, row

    @contextmanager
    def _opened(self) -> Iterator[pq.ParquetFile]:
        with reading(self.path) as file:
            try:
                yield pq.ParquetFile(file, pre_buffer=False)
            except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
                cause = str(error).strip().partition("\n")[0]
                raise ThemecrawlError(f"{self.path} is a damaged Parquet file ({cause}). Make it again.") from None


def _class_names(schema: pa.Schema) -> dict[str, list[str]]:
    """Hugging Face stores a class as a number, and the classes' names in the metadata."""
    with suppress(KeyError, TypeError, AttributeError, orjson.JSONDecodeError):
        features = orjson.loads(schema.metadata[b"huggingface"])["info"]["features"]
        items = {
            name: kind[0] if isinstance(kind, list) else kind.get("feature", kind) for name, kind in features.items()
        }
        return {name: list(kind["names"]) for name, kind in items.items() if "names" in kind and name in schema.names}
    return {}


def _arrow_type(column: str) -> pa.DataType:
    field = FIELD_TYPES[column]
    item = pa.type_for_alias(field.dtype)
    return pa.list_(item) if field.is_list else item


def write_parquet(file: IO[bytes], columns: Sequence[str], records: Iterable[Mapping[str, Any]]) -> None:
    schema = pa.schema([(column, _arrow_type(column)) for column in columns])
    remaining = iter(records)
    with pq.ParquetWriter(file, schema, compression="zstd") as writer:
        while batch := list(islice(remaining, _BATCH)):
            writer.write_batch(pa.RecordBatch.from_pylist(batch, schema))
