"""A library's own split, in which an article keeps its part as the library grows."""

from collections.abc import Sequence

import numpy as np

from themecrawl.classify.arrays import Array
from themecrawl.classify.evaluation.splits import deal
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.datasets.dataset import Dataset
from themecrawl.ingest.library.datasets.duplicates import duplicate_groups
from themecrawl.ingest.library.datasets.parts import keep_parts, load_parts
from themecrawl.ingest.library.selection import Selection
from themecrawl.ingest.records import Collection, Split


def lasting_parts(library: Library, numbers: Sequence[int], collection: Collection = Collection.ARTICLES) -> Array:
    """For each resource "train", "validation" or "test", whatever split it came with.

    The whole collection is dealt, so that every selection from it agrees with every other.
    """
    parts = load_parts(library, collection)
    if None in parts.values():
        parts = _deal_new(library, collection, sorted(parts), parts)
    if not parts.keys() >= set(numbers):
        parts = _deal_new(library, collection, library.numbers(Selection(collection)), parts)
    return np.array([parts.get(number) or Split.TRAIN for number in numbers], object)


def split_parts(dataset: Dataset, validation: bool = False) -> Array:
    """The part of each of the dataset's resources: the split that they came with, or else the lasting one.

    A given test part is the whole test part. With `validation`, and none given, some of the others are set aside.
    """
    given = [facts.split for facts in dataset.facts()]
    parts = np.array([split or Split.TRAIN for split in given], object)
    wanted = [Split.TEST, Split.VALIDATION] if validation else [Split.TEST]
    missing = [part for part in wanted if part not in given]
    if missing:
        lasting = lasting_parts(dataset.library, dataset.numbers, dataset.collection)
        for part in missing:
            parts[(parts == Split.TRAIN) & (lasting == part)] = part
    return parts


def _deal_new(
    library: Library, collection: Collection, numbers: list[int], earlier: dict[int, Split | None]
) -> dict[int, Split | None]:
    truth = Dataset.of(library, collection, numbers, mask=False).truth()
    dealt = deal(truth, duplicate_groups(library, numbers), [earlier.get(number) for number in numbers])
    new = {number: part for number, part in zip(numbers, dealt, strict=True) if not earlier.get(number)}
    keep_parts(library, new)
    return load_parts(library, collection)
