"""Connections and transactions, alike on SQLite and PostgreSQL."""

import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import orjson
from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, exc, make_url
from sqlalchemy.dialects import sqlite

from themecrawl.ingest.errors import ThemecrawlError

T = TypeVar("T")

BATCH = 2000
"""Rows handled at a time: well below either database's limit on a statement's parameters."""

_WAIT_SECONDS = 120
_WRITE_LOCK = int.from_bytes(b"themecr")
_ADVICE = {
    "22P05": "Use a database with ENCODING 'UTF8'.",
    "25006": "Connect to a server that takes changes.",
    "42501": "Connect as a user who may do this.",
}
"""For PostgreSQL's error codes that the user can do something about."""


def batches(items: Iterable[T], size: int = BATCH) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def upsert(connection: Connection, table: Table) -> sqlite.Insert:
    """An INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
    if connection.dialect.name == "sqlite":
        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql

    return postgresql.insert(table)  # type: ignore[return-value]  # The two classes have the same methods.


class Database:
    """Many readers and one writer at a time. Blocks nest: an inner one joins its thread's open transaction.

    An SQLite file that may not be written is read in place. The first write goes to a temporary copy, which then
    stands in for it until it is closed.
    """

    def __init__(self, location: Path | str) -> None:
        self.name = str(location) if isinstance(location, Path) else _postgres_url(location).render_as_string()
        self.location = location
        self.is_sqlite = isinstance(location, Path)
        self.read_only = isinstance(location, Path) and _is_read_only(location)
        self.engine = _sqlite_engine(location) if isinstance(location, Path) else _postgres_engine(location)
        self._open = threading.local()
        self._copying = threading.Lock()
        self._copy: TemporaryDirectory[str] | None = None

    def close(self) -> None:
        self.engine.dispose()
        if self._copy:
            self._copy.cleanup()

    @property
    def is_writing(self) -> bool:
        return getattr(self._open, "connection", None) is not None

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        if self.is_writing:
            yield self._open.connection
            return
        with self._explaining(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """All of the block is committed, or none of it."""
        if self.is_writing:
            yield self._open.connection
            return
        if self.read_only:
            self._move_to_copy()
        with self._explaining(), self.engine.begin() as connection:
            # Writers take turns on both databases, so what one has read stays true until it commits.
            lock = "BEGIN IMMEDIATE" if self.is_sqlite else f"SELECT pg_advisory_xact_lock({_WRITE_LOCK})"
            connection.exec_driver_sql(lock)
            self._open.connection = connection
            try:
                yield connection
            finally:
                self._open.connection = None

    def _move_to_copy(self) -> None:
        with self._copying:
            if self._copy:
                return
            folder = TemporaryDirectory(prefix="themecrawl-", ignore_cleanup_errors=True)
            copy = Path(folder.name, "copy.db")
            with self._explaining(), self.engine.connect() as connection:
                connection.exec_driver_sql("VACUUM INTO ?", (str(copy),))
            self.engine.dispose()
            self.engine = _sqlite_engine(copy)
            with self.engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            self.location = copy
            self._copy = folder

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except exc.DatabaseError as error:
            advice = _ADVICE.get(getattr(error.orig, "sqlstate", ""))
            # The other subclasses are faults in our own statements.
            if not advice and type(error) not in (exc.OperationalError, exc.DatabaseError):
                raise
            cause = str(error.orig).strip().partition("\n")[0]
            advice = advice or "What was stored before is kept."
            raise ThemecrawlError(f"Cannot use {self.name}: {cause}. {advice}") from error


def _is_read_only(file: Path) -> bool:
    """The folder counts too, as SQLite keeps its write-ahead log beside the file."""
    return file.exists() and not (os.access(file, os.W_OK) and os.access(file.parent, os.W_OK))


def _sqlite_engine(file: Path) -> Engine:
    url = URL.create("sqlite", database=str(file))
    if _is_read_only(file):
        # Without a log there is no writer, and SQLite must be told so, or it would try to make one.
        has_log = file.with_name(f"{file.name}-wal").exists()
        mode = {"mode": "ro"} if has_log else {"immutable": "1"}
        url = URL.create("sqlite", database=file.as_uri(), query={"uri": "true", **mode})
    engine = _engine(url, connect_args={"timeout": _WAIT_SECONDS, "isolation_level": None})
    event.listen(engine, "connect", _configure_sqlite)
    return engine


def _postgres_engine(address: str) -> Engine:
    try:
        # Left to itself, the driver gives bytes for the text of a database in SQL_ASCII.
        return _engine(_postgres_url(address), connect_args={"client_encoding": "utf8"}, pool_pre_ping=True)
    except ImportError:
        raise ThemecrawlError("PostgreSQL needs a driver. Install themecrawl with its postgres extra.") from None


def _engine(url: URL, **options: Any) -> Engine:
    return create_engine(
        url,
        json_serializer=lambda value: orjson.dumps(value).decode(),
        json_deserializer=orjson.loads,
        max_overflow=-1,
        **options,
    )


def _postgres_url(address: str) -> URL:
    try:
        url = make_url(address)
    except (exc.ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgres", "postgresql"):
        raise ThemecrawlError("The database address must look like postgresql://user@host/name.")
    return url.set(drivername="postgresql+psycopg")


def _configure_sqlite(connection: sqlite3.Connection, _: Any) -> None:
    # With a write-ahead log, NORMAL survives any kill; a power cut can undo the last commits, but corrupts nothing.
    for setting in ("foreign_keys = ON", "synchronous = NORMAL", "cache_size = -65536", "secure_delete = FAST"):
        connection.execute(f"PRAGMA {setting}")
