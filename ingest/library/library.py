"""An open library, and what can be asked of it."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Self

from sqlalchemy import Connection, func, select

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.labels import split_label
from themecrawl.ingest.library.database import Database, batches
from themecrawl.ingest.library.location import DATABASE_FILE, library_folder, refuse_anothers_folder
from themecrawl.ingest.library.migrations import migrate
from themecrawl.ingest.library.packing import Packed, address_identity, pack
from themecrawl.ingest.library.rows import load_pages, load_resources
from themecrawl.ingest.library.schema.resources import resources
from themecrawl.ingest.library.selection import EVERYTHING, Selection, usual_collection
from themecrawl.ingest.library.storing import Origin, Stored, correct, store
from themecrawl.ingest.library.tree import Tree
from themecrawl.ingest.library.xml import mark_stale, write_stale_files
from themecrawl.ingest.records import Collection, RawPage, Resource

_log = logging.getLogger(__name__)
_FILES_LAG = (
    "The change is stored in the database, but not all files in %s could be written: %s. "
    "Once that is mended, `themecrawl check --repair` or the next change writes them."
)


class Library:
    """An open library. Threads may share one, and processes may each open the same.

    `database` is a PostgreSQL address; without it the database is SQLite, in the folder. With `create=False` a
    missing library is an error. With `files=False` the XML files are left to the next writer that has the folder,
    as they must be by a worker on another machine. A library that may not be written can still be read.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        database: str | None = None,
        *,
        create: bool = True,
        files: bool = True,
    ) -> None:
        self.path = library_folder(path)
        self.database_url = database
        self._keeps_files = files
        self._warned_of_files = False
        file = self.path / DATABASE_FILE
        if self.path.is_file():
            raise ThemecrawlError(f"{self.path} is a file, and a library is a folder. Name one with --library.")
        if files:
            refuse_anothers_folder(self.path, database)
        if not (create or database or file.exists()):
            raise ThemecrawlError(
                f"There is no library in {self.path}. Crawl or import first, or name one with --library."
            )
        if files:
            self.path.mkdir(parents=True, exist_ok=True)
        self.database = Database(database or file)
        try:
            migrate(self.database)
        except ThemecrawlError:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Library({str(self.path)!r})"

    def close(self) -> None:
        self.database.close()

    @property
    def read_only(self) -> bool:
        return self.database.read_only

    @property
    def models(self) -> Path:
        """The folder for what was learned."""
        return self.path / "models"

    def reading(self) -> AbstractContextManager[Connection]:
        return self.database.reading()

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction, which inner ones join. The XML files follow once it is committed."""
        if self.read_only:
            raise ThemecrawlError(f"The library in {self.path} is read-only. Make it writable, or work on a copy.")
        with self.database.writing() as connection:
            yield connection
        if self._keeps_files and not self.database.is_writing:
            self._write_files()

    def caching(self) -> AbstractContextManager[Connection]:
        """A transaction for what can be worked out again. A read-only library keeps that until it is closed."""
        return self.database.writing()

    def _write_files(self) -> None:
        """The change is committed by now, so a failure here must not look like the change's."""
        try:
            write_stale_files(self.database, self.path)
        except (OSError, ThemecrawlError) as error:
            if not self._warned_of_files:
                cause = error.strerror if isinstance(error, OSError) else str(error).rstrip(".")
                _log.warning(_FILES_LAG, self.path / "xml", cause)
            self._warned_of_files = True

    def collection(self, named: Collection | None = None) -> Collection:
        """The one named, else the only one in use, else the articles."""
        if named:
            return Collection(named)
        with self.reading() as connection:
            return usual_collection(connection)

    def tree(self, collection: Collection | None = None) -> Tree:
        with self.reading() as connection:
            return Tree(connection, self.collection(collection))

    def count(self, selection: Selection = EVERYTHING) -> int:
        with self.reading() as connection:
            return connection.execute(select(func.count()).where(*selection.conditions(connection))).scalar_one()

    def numbers(self, selection: Selection = EVERYTHING) -> list[int]:
        """The selected resources' numbers, in the order they were stored."""
        with self.reading() as connection:
            return sorted(connection.scalars(select(resources.c.id).where(*selection.conditions(connection))).all())

    def resources(self, selection: Selection = EVERYTHING) -> Iterator[Resource]:
        """Stream the selected resources."""
        return self.load(self.numbers(selection), selection.collection)

    def load(self, numbers: Iterable[int], collection: Collection | None = None) -> Iterator[Resource]:
        """Stream the resources with these numbers."""
        tree = self.tree(collection)
        for batch in batches(numbers):
            with self.reading() as connection:
                loaded = load_resources(connection, batch, tree)
            yield from loaded

    def get(self, url: str, collection: Collection | None = None) -> Resource | None:
        """The resource at an address, however that is spelled."""
        collection = self.collection(collection)
        wanted = select(resources.c.id).filter_by(collection=collection, identity=address_identity(url, collection))
        with self.reading() as connection:
            numbers = connection.scalars(wanted).all()
        return next(self.load(numbers, collection), None)

    def pages(self, number: int) -> list[RawPage]:
        """The pages that a resource was extracted from."""
        with self.reading() as connection:
            return load_pages(connection, number)

    def add(
        self,
        items: Iterable[Resource | Packed],
        collection: Collection = Collection.ARTICLES,
        *,
        origin: Origin = Origin.IMPORT,
        replace: bool = True,
    ) -> Stored:
        """Store all of the resources, or none. A known one gains labels and tags and, if `replace`, the new text."""
        packed = (pack(item, collection) if isinstance(item, Resource) else item for item in items)
        with self.writing() as connection:
            return store(connection, Tree(connection, Collection(collection)), packed, origin, replace)

    def correct(self, number: int, *, add: Iterable[str] = (), remove: Iterable[str] = ()) -> None:
        """Change a resource's labels by hand. No later crawl or import undoes this."""
        with self.writing() as connection:
            collection = connection.scalar(select(resources.c.collection).filter_by(id=number))
            if collection is None:
                raise ThemecrawlError(f"There is no resource {number} in {self.path}.")
            tree = Tree(connection, Collection(collection))
            for label in remove:
                correct(connection, number, tree.lookup(label).id, belongs=False)
            for label in add:
                folder = tree.ensure(connection, split_label(label))
                if not folder:
                    raise ThemecrawlError(f"The label {label!r} is empty or was removed. Choose another.")
                correct(connection, number, folder.id, belongs=True)

    def delete(self, numbers: Iterable[int]) -> None:
        """Delete resources with their pages, labels and files."""
        with self.writing() as connection:
            for batch in batches(numbers):
                mark_stale(connection, batch)
                connection.execute(resources.delete().where(resources.c.id.in_(batch)))
