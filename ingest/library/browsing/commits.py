"""Tells whether a library has changed, without a scan."""

import threading

from themecrawl.ingest.library import Library


class CommitWatcher:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._lock = threading.Lock()
        # SQLite's counter means something only on one and the same connection.
        self._connection = library.database.engine.connect() if library.database.is_sqlite else None

    def marker(self) -> object:
        """It moves whenever anybody commits to the library or saves a model."""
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
