"""Tells the files that were written from a library, which may be replaced, from everybody else's."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats.files import checksum

if TYPE_CHECKING:
    from themecrawl.ingest.library import Library

_RECORD = "exports.sha256"


@contextmanager
def claiming(library: "Library | Path", *paths: Path, overwrite: bool = False) -> Iterator[None]:
    """The block writes these files. Unless told to `overwrite`, it may replace only our own, as we left them."""
    record = (library if isinstance(library, Path) else library.path) / _RECORD
    taken = [path for path in paths if not overwrite and path.is_file() and path.stat().st_size]
    ours = record.read_bytes().split() if taken and record.exists() else []
    for path in taken:
        if checksum(path).encode() not in ours:
            raise ThemecrawlError(
                f"{path} exists, and was not written from this library or has been changed since. "
                "Choose another name, or replace it with --overwrite."
            )
    yield
    # If the record cannot be kept, the next export asks before it replaces the file.
    with suppress(OSError), record.open("ab") as file:
        file.write("".join(f"{checksum(path)}\n" for path in paths).encode())
