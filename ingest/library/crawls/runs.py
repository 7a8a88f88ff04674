"""The record of each crawl, and the lock that lets only one run at a time."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from importlib.metadata import version

from sqlalchemy import func, select
from sqlalchemy.exc import DBAPIError

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.schema.crawls import runs

_CRAWL_LOCK = int.from_bytes(b"crawls")


@contextmanager
def recorded_run(library: Library, purpose: str | None) -> Iterator[dict[str, object]]:
    """Note the run and its purpose. What the block puts into the dictionary is kept as its summary."""
    beginning = {"started": datetime.now(UTC), "version": version("themecrawl"), "purpose": purpose}
    with library.writing() as connection:
        number = connection.execute(runs.insert().returning(runs.c.id), beginning).scalar_one()
    summary: dict[str, object] = {}
    yield summary
    with library.writing() as connection:
        connection.execute(runs.update().filter_by(id=number).values(finished=datetime.now(UTC), summary=summary))


@contextmanager
def sole_crawler(library: Library) -> Iterator[None]:
    """Keep other crawls out. The lock ends with its process, so a kill leaves none behind."""
    busy = ThemecrawlError(f"Another crawl is running on {library.database.name}. Run this again when it has ended.")
    if library.database.is_sqlite:
        from filelock import FileLock, Timeout

        lock = FileLock(library.path / "crawl.lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            raise busy from None
        try:
            yield
        finally:
            lock.release()
        return
    with library.database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        if not connection.scalar(select(func.pg_try_advisory_lock(_CRAWL_LOCK))):
            raise busy
        try:
            yield
        finally:
            # The server ends a closed session in its own time, too late for a crawl that follows at once.
            with suppress(DBAPIError):  # A lost session has freed its lock already.
                connection.execute(select(func.pg_advisory_unlock(_CRAWL_LOCK)))
