"""Some of a library's resources, with the labels in use and what is unknown about them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import lru_cache
from itertools import compress, product
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Self

from sqlalchemy import Connection, select

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats.exports import Record, to_record
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.datasets.stated_masks import may_have_gaps
from themecrawl.ingest.library.schema.crawls import listings
from themecrawl.ingest.library.schema.resources import assignments, folders, rejections, resources
from themecrawl.ingest.library.tree import Folder
from themecrawl.ingest.records import Collection, Resource, Split
from themecrawl.ingest.workers.progress import OnProgress, unwatched

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from themecrawl.ingest.masks import UnknownPairs

_BITS = list(map(bytes, product((0, 1), repeat=8)))
"""The eight bits of each byte. Unpacking without NumPy spares most exports its import."""


@dataclass(frozen=True, slots=True)
class Facts:
    """What splits go by."""

    split: Split | None
    """The part that the resource came with."""
    site: str
    day: date | None


@dataclass(frozen=True, slots=True)
class Dataset:
    library: Library
    collection: Collection
    numbers: Sequence[int]
    folders: Sequence[Folder]
    """Those that hold anything anywhere in the collection, so that all parts of it have the same labels."""
    unknown: "UnknownPairs | None" = None
    left_out: Mapping[Folder, Folder | None] = field(default_factory=dict)
    """The folders that `restricted` dropped, each with the ancestor that stands in for it."""

    @classmethod
    def of(cls, library: Library, collection: Collection, numbers: Sequence[int], mask: bool = True) -> Self:
        with library.reading() as connection:
            filled = select(assignments).filter_by(folder_id=folders.c.id).exists()
            used = set(connection.scalars(select(folders.c.id).where(filled)))
        in_use = sorted((folder for folder in library.tree(collection) if folder.id in used), key=attrgetter("label"))
        dataset = cls(library, collection, numbers, in_use)
        return dataset._masked() if mask else dataset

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

    def restricted(self, labels: Sequence[str] = (), min_count: int = 0) -> Self:
        """With only the labels in and below `labels` that at least `min_count` of these resources have.

        A label that is dropped counts for its nearest ancestor that is kept.
        """
        if not labels and min_count < 1:
            return self
        tree = self.library.tree(self.collection)
        tops = [tree.lookup(label) for label in ([labels] if isinstance(labels, str) else labels)]
        named = {folder for top in tops for folder in tree.below(top)} if tops else set(tree)
        counts = self.truth().sum(axis=0)
        kept = [f for f, count in zip(self.folders, counts, strict=True) if f in named and count >= min_count]
        if not kept:
            raise ThemecrawlError(
                f"No label that you chose has {max(min_count, 1):,} articles. `themecrawl labels list` counts them."
            )
        by_path = {folder.path: folder for folder in kept}
        left_out = {folder: _nearest(folder.path, by_path) for folder in tree if folder.path not in by_path}
        dataset = replace(self, folders=kept, left_out=left_out)
        return dataset._masked() if self.unknown else dataset

    def truth(self) -> Any:
        """A sparse matrix of resources by labels."""
        import numpy as np
        from scipy.sparse import csr_array

        rows = {number: row for row, number in enumerate(self.numbers)}
        columns = {folder.id: column for column, folder in enumerate(self.folders)}
        columns |= {folder.id: columns[ancestor.id] for folder, ancestor in self.left_out.items() if ancestor}
        with self.library.reading() as connection:
            filed = connection.execute(select(*assignments.c["resource_id", "folder_id"]))
            pairs = [
                (rows[number], columns[folder]) for number, folder in filed if number in rows and folder in columns
            ]
        places = tuple(np.array(pairs, np.intp).reshape(-1, 2).T)
        matrix = csr_array((np.ones(len(pairs), np.int32), places), shape=(len(rows), len(self.folders)))
        matrix.data[:] = 1  # Several folders may count for one label.
        return matrix

    def facts(self) -> list[Facts]:
        query = select(*resources.c["id", "split", "site", "day"]).filter_by(collection=self.collection)
        with self.library.reading() as connection:
            rows = connection.execute(query).all()
        found = {number: Facts(split and Split(split), site, day) for number, split, site, day in rows}
        deleted_meanwhile = Facts(None, "", None)
        return [found.get(number, deleted_meanwhile) for number in self.numbers]

    def background(self) -> "NDArray[np.bool_]":
        """Whether each resource is known to have none of the labels, rather than not labelled yet."""
        import numpy as np

        is_bare = np.diff(self.truth().indptr) == 0
        if self.collection is not Collection.ARTICLES or not is_bare.any():
            return np.zeros(len(self.numbers), bool)
        with self.library.reading() as connection:
            is_judged = np.isin(self.numbers, _judged(connection))
            is_crawled = np.isin(self.numbers, _crawled(connection))
        is_covered = is_bare & is_crawled & ~is_judged
        if is_covered.any():
            unknown = self.take(np.flatnonzero(is_covered).tolist())._masked().unknown
            if unknown:
                is_covered[is_covered] = ~unknown.bits.any(axis=1)
        return np.asarray((is_bare & is_judged) | is_covered)

    def records(self, on_progress: OnProgress = unwatched) -> Iterator[tuple[Resource, Record]]:
        labels = self.labels
        rows = {number: row for row, number in enumerate(self.numbers)}
        stand_ins = {folder.label: ancestor.label if ancestor else None for folder, ancestor in self.left_out.items()}

        @lru_cache(1024)
        def named(bits: bytes) -> tuple[str, ...]:
            return tuple(compress(labels, b"".join(map(_BITS.__getitem__, bits))))

        for resource in self.library.load(self.numbers, self.collection):
            row = rows[resource.number]
            if stand_ins and resource.labels:
                kept = sorted(filter(None, {stand_ins.get(label, label) for label in resource.labels}))
                resource = replace(resource, labels=tuple(kept), background=not kept)
            unknown = named(self.unknown.bits[row].tobytes()) if self.unknown else ()
            if stand_ins:
                unknown = tuple(label for label in unknown if label not in resource.labels)
            yield resource, to_record(resource, self.collection, unknown)
            if row % 500 == 0:
                on_progress(row, len(rows))

    def _masked(self) -> Self:
        with self.library.reading() as connection:
            if self.collection is not Collection.ARTICLES or not may_have_gaps(connection):
                return self
        from themecrawl.ingest.library.crawls.coverage import unknown_pairs

        # Whoever filters or trains next decides how many known negatives are enough.
        return replace(self, unknown=unknown_pairs(self.library, self.numbers, self.labels, fewest_negatives=0))


def _nearest(path: tuple[str, ...], kept: Mapping[tuple[str, ...], Folder]) -> Folder | None:
    while path and path not in kept:
        path = path[:-1]
    return kept.get(path)


def _judged(connection: Connection) -> list[int]:
    """The resources whose labels somebody has spoken about: a file, a crawl or a person."""
    marked = select(resources.c.id).where(resources.c.background.is_not(None))
    taken_off = select(rejections.c.resource_id).where(rejections.c.origin.is_not(None))
    return list(connection.scalars(marked.union(select(assignments.c.resource_id), taken_off)))


def _crawled(connection: Connection) -> list[int]:
    """The dated articles of the sites whose themes were crawled. Coverage tells which labels they lack."""
    read = select(listings.c.site).where(listings.c.exhausted | listings.c.covered_from.is_not(None))
    query = select(resources.c.id).where(resources.c.site.in_(read), resources.c.day.is_not(None))
    return list(connection.scalars(query))
