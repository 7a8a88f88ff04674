"""The tree that a list of labels spans."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from themecrawl.classify.arrays import Array, Sparse
from themecrawl.ingest.labels import split_label


@dataclass(frozen=True, slots=True, eq=False)
class Hierarchy:
    """Folder 0 is the root, and every folder comes after its parent."""

    paths: Sequence[tuple[str, ...]]
    parents: Array
    folder_of: Array
    """For each label."""

    @classmethod
    def of(cls, labels: Sequence[str], flat: bool = False) -> Self:
        index: dict[tuple[str, ...], int] = {(): 0}
        folder_of = []
        for label in labels:
            path = (label,) if flat else split_label(label) or (label,)
            for depth in range(1, len(path) + 1):
                index.setdefault(path[:depth], len(index))
            folder_of.append(index[path])
        return cls([*index], np.array([index[path[:-1]] for path in index]), np.array(folder_of, int))

    def subtrees(self) -> Sparse:
        """Labels by folders: 1 where the label is the folder's own or lies below it."""
        labels = [np.arange(len(self.folder_of))]
        folders = [self.folder_of]
        while folders[-1].any():
            deeper = folders[-1] > 0
            labels.append(labels[-1][deeper])
            folders.append(self.parents[folders[-1][deeper]])
        places = np.concatenate(labels), np.concatenate(folders)
        return csr_array((np.ones(len(places[0]), np.float32), places), (len(self.folder_of), len(self.paths)))
