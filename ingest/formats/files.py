"""Opens files, gzipped or not, and replaces them only once they are whole."""

import codecs
import gzip
import io
import secrets
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, cast

from themecrawl.ingest.errors import ThemecrawlError

LONGEST_RECORD = 16 * 2**20
"""Characters in one line or cell. It keeps a small gzipped file from filling the memory."""


def plain_name(path: Path) -> Path:
    """The path without its ".gz"."""
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def extension(path: Path) -> str:
    return plain_name(path).suffix.lower()


def fault(path: Path, line: int, problem: object) -> ThemecrawlError:
    return ThemecrawlError(f"{path}, line {line}: {problem}")


@contextmanager
def reading(path: Path) -> Iterator[IO[bytes]]:
    if not path.is_file():
        state = "is not a regular file" if path.exists() else "does not exist"
        raise ThemecrawlError(f"{path} {state}. Name a file to read.")
    try:
        with path.open("rb") as file:
            yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if file.peek(2).startswith(b"\x1f\x8b") else file
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ThemecrawlError(f"{path} is a damaged gzip file ({error}). Fetch or make it again.") from None


@contextmanager
def reading_text(path: Path, encoding: str | None = None) -> Iterator[IO[str]]:
    """Line ends of every system read as "\\n", and a byte order mark is dropped."""
    try:
        codec = "utf-8-sig" if codecs.lookup(encoding or "utf-8").name == "utf-8" else encoding
        "".encode(codec or "")
    except LookupError:
        raise ThemecrawlError(f"There is no encoding {encoding!r}. Try utf-8, cp1252 or utf-16.") from None
    try:
        with reading(path) as file, io.TextIOWrapper(file, codec) as text:
            yield text
    except UnicodeError:
        raise ThemecrawlError(
            f"{path} is not {encoding or 'UTF-8'} text. "
            "Save it as UTF-8, or name its encoding, as in --encoding cp1252 or --encoding utf-16."
        ) from None


def read_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    with reading_text(path, encoding) as text:
        for number, line in enumerate(iter(partial(text.readline, LONGEST_RECORD + 1), ""), 1):
            if len(line) > LONGEST_RECORD:
                raise fault(path, number, f"it is over {LONGEST_RECORD:,} characters long. Put each entry on a line.")
            yield line


def _draft_of(path: Path) -> Path:
    """A free, hidden name with the same ending beside `path`, from which a rename is atomic."""
    return path.with_name(f".part-{secrets.token_hex(4)}-{path.name[-40:]}")


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """An empty file that takes the place and the permissions of `path` if the block ends well."""
    target = path.resolve()
    if target.exists() and not target.is_file():
        raise ThemecrawlError(f"{path} is not a regular file. Name a file to write.")
    draft = _draft_of(target)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(exist_ok=False)
    except OSError as error:
        cause = f"{target.parent} is not a folder" if target.parent.is_file() else error.strerror
        raise ThemecrawlError(f"Cannot write {path}: {cause}.") from error
    try:
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """The opened draft of `path`, which is gzipped if the name says so."""
    with drafting(path) as draft, draft.open("wb") as file:
        if plain_name(path) == path:
            yield file
        else:
            # With no name and no time in the header, equal contents have equal checksums.
            with gzip.GzipFile("", "wb", 4, file, mtime=0) as packed:
                yield cast(IO[bytes], packed)


@contextmanager
def making_folder(path: Path) -> Iterator[Path]:
    """A folder that appears as `path` if the block ends well. It can take the place of an empty one only."""
    target = path.resolve()
    draft = _draft_of(target)
    draft.mkdir(parents=True)
    try:
        yield draft
        if target.exists():
            target.rmdir()
        draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
