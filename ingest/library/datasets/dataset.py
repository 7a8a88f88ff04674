"""Some of a library's resources, with the labels in use and what is unknown about them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import compress, product
from typing import TYPE_CHECKING, Any, Self

from sqlalchemy import select

from themecrawl.ingest.formats.exports import Record, to_record
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.datasets.stated_masks import may_have_gaps
from themecrawl.ingest.library.schema.resources import assignments, folders
from themecrawl.ingest.library.tree import Folder
from themecrawl.ingest.records import Collection, Resource
from themecrawl.ingest.workers.progress import OnProgress, unwatched

if TYPE_CHECKING:
    from themecrawl.ingest.masks import UnknownPairs

_BITS = list(map(bytes, product((0, 1), repeat=8)))
"""The eight bits of each byte. Unpacking without NumPy spares most exports its import."""


@dataclass(frozen=True, slots=True)
class Dataset:
    library: Library
    collection: Collection
    numbers: Sequence[int]
    folders: Sequence[Folder]
    """Those that hold anything anywhere in the collection, so that all parts of it have the same labels."""
    unknown: "UnknownPairs | None" = None

    @classmethod
    def of(cls, library: Library, collection: Collection, numbers: Sequence[int], mask: bool = True) -> Self:
        with library.reading() as connection:
            filled = select(assignments).filter_by(folder_id=folders.c.id).exists()
            used = set(connection.scalars(select(folders.c.id).where(filled)))
            mask = mask and collection is Collection.ARTICLES and may_have_gaps(connection)
        in_use = sorted((folder for folder in library.tree(collection) if folder.id in used), key=lambda f: f.label)
        if not mask:
            return cls(library, collection, numbers, in_use)
        from themecrawl.ingest.library.crawls.coverage import unknown_pairs

        # Whoever filters or trains next decides how many known negatives are enough.
        unknown = unknown_pairs(library, numbers, [folder.label for folder in in_use], fewest_negatives=0)
        return cls(library, collection, numbers, in_use, unknown)

    @property
    def labels(self) -> list[str]:
        return [folder.label for folder in self.folders]

    @property
    def unknown_count(self) -> int:
        return self.unknown.count if self.unknown else 0

    def take(self, rows: Iterable[int]) -> Self:
        rows = list(rows)
        return replace(
            self, numbers=[self.numbers[row] for row in rows], unknown=self.unknown and self.unknown.take(rows)
        )

    def truth(self) -> Any:
        """A sparse matrix of resources by labels."""
        import numpy as np
        from scipy.sparse import csr_array

        rows = {number: row for row, number in enumerate(self.numbers)}
        columns = {folder.id: column for column, folder in enumerate(self.folders)}
        with self.library.reading() as connection:
            filed = connection.execute(select(*assignments.c["resource_id", "folder_id"]))
            pairs = [
                (rows[number], columns[folder]) for number, folder in filed if number in rows and folder in columns
            ]
        places = tuple(np.array(pairs, np.intp).reshape(-1, 2).T)
        return csr_array((np.ones(len(pairs), np.int32), places), shape=(len(rows), len(columns)))

    def records(self, on_progress: OnProgress = unwatched) -> Iterator[tuple[Resource, Record]]:
        labels, rows = self.labels, {number: row for row, number in enumerate(self.numbers)}

        @lru_cache(1024)
        def named(bits: bytes) -> tuple[str, ...]:
            return tuple(compress(labels, b"".join(map(_BITS.__getitem__, bits))))

        for resource in self.library.load(self.numbers, self.collection):
            row = rows[resource.number]
            unknown = named(self.unknown.bits[row].tobytes()) if self.unknown else ()
            yield resource, to_record(resource, self.collection, unknown)
            if row % 500 == 0:
                on_progress(row, len(rows))
