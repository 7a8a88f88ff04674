"""Tells the files that were written from a library, which may be replaced, from everybody else's."""

import gzip
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import orjson

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats.files import checksum, extension

if TYPE_CHECKING:
    from themecrawl.ingest.library import Library

_RECORD = "exports.sha256"
_FIRST_FIELDS = {"paragraphs", "labels", "unknown_labels", "collection", "paragraph_kinds"}


@contextmanager
def claiming(library: "Library | Path", *paths: Path, overwrite: bool = False) -> Iterator[None]:
    """The block writes these files. Unless told to `overwrite`, it may replace only our own, as we left them."""
    record = (library if isinstance(library, Path) else library.path) / _RECORD
    taken = [path for path in paths if not overwrite and path.is_file() and path.stat().st_size]
    ours = record.read_bytes().split() if taken and record.exists() else []
    for path in taken:
        if checksum(path).encode() not in ours and not _is_unrecorded_export(path):
            raise ThemecrawlError(
                f"{path} exists, and was not written from this library or has been changed since. "
                "Choose another name, or replace it with --overwrite."
            )
    yield
    # If the record cannot be kept, the next export asks before it replaces the file.
    with suppress(OSError), record.open("ab") as file:
        file.write("".join(f"{checksum(path)}\n" for path in paths).encode())


def _is_unrecorded_export(path: Path) -> bool:
    """Whether release 0.1.0, which kept no record, has written this in a format that people do not edit by hand."""
    with suppress(OSError, ValueError, EOFError, TypeError):
        if extension(path) == ".parquet":
            from pyarrow.parquet import read_schema

            return _has_first_fields(read_schema(path).names)
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
            if extension(path) == ".warc":
                return b"software: themecrawl/0.1." in file.read(1000)
            return _has_first_fields(orjson.loads(file.readline(2**24)))
    return False


def _has_first_fields(names: Collection[str]) -> bool:
    return _FIRST_FIELDS.issubset(names) and "kind" not in names
