"""What single stems say about a label. One telling word can drown in the ridge score of a long text."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from themecrawl.classify.arrays import Array, Sparse


@dataclass(frozen=True, slots=True, eq=False)
class Keywords:
    holders: Array
    """For each stem, the number of training documents that have it."""
    together: Sparse
    """Stems by labels: how many of those have the label."""

    @classmethod
    def learn(cls, stems: Sparse, truth: Sparse) -> Self:
        """`stems` is documents by stems."""
        present = stems.sign()
        return cls(present.sum(axis=0), (present.T @ truth).tocsr())

    def features(self, stems: Sparse, columns: Array, frequency: Array, own: Array | None) -> dict[str, Array]:
        """How well each candidate is predicted by the document's best stem, and by its stems on average.

        `frequency` is each candidate's. A training document, whose `own` labels are given, is taken out of the counts.
        """
        sizes = np.diff(stems.indptr)
        together = self._counts(stems.indices, np.repeat(columns, sizes, axis=0))
        holders = self.holders[stems.indices, None]
        if own is not None:
            together -= np.repeat(own, sizes, axis=0)
            holders = holders - 1
        precision = together / (holders + 2)

        def by_document(reduction: np.ufunc, values: Array) -> Array:
            reduced = np.zeros(columns.shape, np.float32)
            reduced[sizes > 0] = reduction.reduceat(values, stems.indptr[:-1][sizes > 0])
            return reduced

        best_product = by_document(np.maximum, precision * together) / (frequency + 1)
        weighted_sum = by_document(np.add, precision * stems.data[:, None])
        return {
            "best stem's precision": by_document(np.maximum, precision),
            "best stem's precision times recall": np.sqrt(best_product),
            "stems' mean precision": np.sqrt(weighted_sum / stems.sum(axis=1).clip(1e-6)[:, None]),
        }

    def _counts(self, stems: Array, labels: Array) -> Array:
        """For each of the stems, its counts with a row of labels."""
        distinct, rows = np.unique(stems, return_inverse=True)
        table = self.together[distinct].toarray()
        return np.asarray(table.take(rows[:, None] * table.shape[1] + labels))
