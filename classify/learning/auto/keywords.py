"""What single stems say about a label. One telling word can drown in the ridge score of a long text."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from themecrawl.classify.arrays import Array, Sparse

_MOST = 60_000
"""Float16 holds no larger count."""
_WIDENED = np.arange(2**15, dtype=np.uint16).view(np.float16).astype(np.float32)
"""Each count by its bits. Looking it up is quicker than converting it."""


@dataclass(frozen=True, slots=True, eq=False)
class Keywords:
    holders: Array
    """For each stem, the training documents that have it."""
    together: Array
    """Stems by labels: those of them that have the label."""

    @classmethod
    def learn(cls, stems: Sparse, truth: Sparse) -> Self:
        """`stems` is documents by stems."""
        present = stems.sign()
        pairs = (present.T @ truth).tocoo()
        together = np.zeros(pairs.shape, np.float16)
        together[pairs.row, pairs.col] = pairs.data.clip(max=_MOST)
        return cls(present.sum(axis=0), together)

    def describe(self, stems: Sparse, columns: Array, frequency: Array, own: Array | None) -> Array:
        """For each candidate: the best stem's precision, the best product of precision and recall, the mean precision.

        A training document, whose `own` labels are given, is taken out of the counts.
        """
        sizes = np.diff(stems.indptr)
        places = np.repeat(columns, sizes, axis=0) + self.together.shape[1] * stems.indices[:, None].astype(np.intp)
        together = _WIDENED.take(self.together.ravel().view(np.uint16).take(places))
        holders, labelled = self.holders[stems.indices, None], frequency[columns]
        if own is not None:
            together -= np.repeat(own, sizes, axis=0)
            holders, labelled = holders - 1, labelled - own
        precision, starts = together / (holders + 2), stems.indptr[:-1][sizes > 0]
        signs = np.zeros((3, *columns.shape), np.float32)
        if len(starts):
            signs[0, sizes > 0] = np.maximum.reduceat(precision, starts)
            signs[1, sizes > 0] = np.maximum.reduceat(precision * together, starts)
            signs[2, sizes > 0] = np.add.reduceat(precision * stems.data[:, None], starts)
        signs[1] = np.sqrt(signs[1] / (labelled + 1))
        signs[2] = np.sqrt(signs[2] / stems.sum(axis=1).clip(1e-6)[:, None])
        return signs
