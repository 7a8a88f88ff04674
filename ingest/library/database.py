"""Connections and transactions, alike on SQLite and PostgreSQL."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import orjson
from sqlalchemy import URL, Connection, Table, create_engine, event, exc, make_url
from sqlalchemy.dialects import sqlite

from themecrawl.ingest.errors import ThemecrawlError

T = TypeVar("T")

BATCH = 2000
"""Rows handled at a time: well below either database's limit on a statement's parameters."""

_WAIT_SECONDS = 120
_WRITE_LOCK = int.from_bytes(b"themecr")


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
    """Many readers and one writer at a time. Blocks nest: an inner one joins its thread's open transaction."""

    def __init__(self, location: Path | str) -> None:
        url = URL.create("sqlite", database=str(location)) if isinstance(location, Path) else _postgres_url(location)
        self.name = str(location) if isinstance(location, Path) else url.render_as_string(hide_password=True)
        self.location = location
        self.is_sqlite = isinstance(location, Path)
        self._open = threading.local()
        try:
            self.engine = create_engine(
                url,
                connect_args={"timeout": _WAIT_SECONDS, "isolation_level": None} if self.is_sqlite else {},
                json_serializer=lambda value: orjson.dumps(value).decode(),
                json_deserializer=orjson.loads,
                max_overflow=-1,
                pool_pre_ping=not self.is_sqlite,
            )
        except ImportError:
            raise ThemecrawlError("PostgreSQL needs a driver. Install themecrawl with its postgres extra.") from None
        if self.is_sqlite:
            event.listen(self.engine, "connect", _configure_sqlite)

    def close(self) -> None:
        self.engine.dispose()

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
        with self._explaining(), self.engine.begin() as connection:
            # Writers take turns on both databases, so what one has read stays true until it commits.
            lock = "BEGIN IMMEDIATE" if self.is_sqlite else f"SELECT pg_advisory_xact_lock({_WRITE_LOCK})"
            connection.exec_driver_sql(lock)
            self._open.connection = connection
            try:
                yield connection
            finally:
                self._open.connection = None

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except exc.DatabaseError as error:
            # The other subclasses are faults in our own statements.
            if type(error) not in (exc.OperationalError, exc.DatabaseError):
                raise
            cause = str(error.orig).strip().partition("\n")[0]
            raise ThemecrawlError(f"Cannot use {self.name}: {cause}. What was stored before is kept.") from error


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
