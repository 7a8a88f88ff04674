"""Keeps what is costly to compute for as long as the library stays the same."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Generic, TypeVar

from themecrawl.ingest.library import Library

T = TypeVar("T")

PATIENCE_SECONDS = 0.05


class Changes:
    """A marker that moves whenever anybody commits to the library or saves a model. It costs no scan."""

    def __init__(self, library: Library) -> None:
        self._library, self._lock = library, threading.Lock()
        # SQLite's counter means something only on one and the same connection.
        self._connection = library.database.engine.connect() if library.database.is_sqlite else None

    def marker(self) -> object:
        models = self._library.models
        return self._commits(), models.exists() and models.stat().st_mtime_ns

    def _commits(self) -> object:
        if self._connection:
            with self._lock:
                return self._connection.exec_driver_sql("PRAGMA data_version").scalar()
        with self._library.reading() as connection:
            return connection.exec_driver_sql("SELECT pg_current_snapshot()::text").scalar()

    def close(self) -> None:
        if self._connection:
            self._connection.close()


class Kept(Generic[T]):
    """A value that is computed anew in the background. Nobody waits long for it: the last one stands in."""

    def __init__(self, compute: Callable[[], T], changes: Changes) -> None:
        self._compute, self._changes = compute, changes
        self._worker, self._lock = ThreadPoolExecutor(1), threading.Lock()
        self._marker: object = None
        self._work: Future[None] | None = None
        self._value: T | None = None

    def get(self, patience: float | None = PATIENCE_SECONDS) -> tuple[T | None, bool]:
        """The newest value, if there is one yet, and whether it is up to date."""
        marker = self._changes.marker()
        with self._lock:
            if not self._work or (self._work.done() and marker != self._marker):
                self._marker, self._work = marker, self._worker.submit(self._renew)
            work, is_current = self._work, marker == self._marker
        if is_done := bool(wait([work], patience).done):
            work.result()
        return self._value, is_done and is_current

    def _renew(self) -> None:
        try:
            self._value = self._compute()
        except Exception:
            self._marker = None  # The next caller tries again.
            raise

    def close(self) -> None:
        self._worker.shutdown()
