"""Opens files, gzipped or not, and replaces them only once they are whole."""

import codecs
import errno
import gzip
import hashlib
import io
import re
import secrets
import shutil
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, cast

from themecrawl.ingest.errors import ThemecrawlError

LONGEST_RECORD = 16 * 2**20
"""Characters in one line or cell. It keeps a small gzipped file from filling the memory."""

_DRAFT_NAME = re.compile(r"\.part-[0-9a-f]{8}(?=-|\.lock$)")
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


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


def remove_abandoned_drafts(folder: Path) -> None:
    """Delete what killed commands left in the folder. A running command holds the lock on its draft."""
    from filelock import FileLock

    names = (_DRAFT_NAME.match(path.name) for path in folder.glob(".part-*"))
    for prefix in {name[0] for name in names if name}:
        lock = folder / f"{prefix}.lock"
        with suppress(OSError):  # The lock's timeout is one.
            with FileLock(lock, timeout=0):
                for draft in folder.glob(f"{prefix}-*"):
                    _remove(draft)
            lock.unlink(missing_ok=True)


@contextmanager
def _draft_of(target: Path, is_folder: bool = False) -> Iterator[Path]:
    """A new, hidden file or folder with the same ending beside `target`, from which a rename is atomic."""
    from filelock import FileLock

    prefix = f".part-{secrets.token_hex(4)}"
    draft = target.with_name(f"{prefix}-{target.name[-40:]}")
    lock = target.with_name(f"{prefix}.lock")
    with ExitStack() as cleanup:
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            remove_abandoned_drafts(target.parent)
            held = FileLock(lock).acquire()
            cleanup.callback(lock.unlink, missing_ok=True)
            cleanup.enter_context(held)
            cleanup.callback(_remove, draft)
            if is_folder:
                draft.mkdir()
            else:
                draft.touch(exist_ok=False)
        except OSError as error:
            cause = f"{target.parent} is not a folder" if target.parent.is_file() else error.strerror
            raise ThemecrawlError(f"Cannot write {target}: {cause}.") from error
        try:
            yield draft
        except OSError as error:
            if error.errno not in _NO_ROOM:
                raise
            raise ThemecrawlError(f"Cannot write {target}: {error.strerror}. It was left as it was.") from error


def _remove(draft: Path) -> None:
    if draft.is_dir():
        shutil.rmtree(draft, ignore_errors=True)
    else:
        draft.unlink(missing_ok=True)


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """An empty file that takes the place and the permissions of `path` if the block ends well."""
    target = path.resolve()
    if target.exists() and not target.is_file():
        raise ThemecrawlError(f"{path} is not a regular file. Name a file to write.")
    with _draft_of(target) as draft:
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        draft.replace(target)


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
    with _draft_of(target, is_folder=True) as draft:
        yield draft
        if target.exists():
            target.rmdir()
        draft.rename(target)


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
