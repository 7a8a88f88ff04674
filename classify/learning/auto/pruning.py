"""Keeps the coefficients of many labels within a fixed size, as extreme multilabel classifiers do."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csc_array, hstack

from themecrawl.classify.arrays import Array, Sparse
from themecrawl.classify.learning.auto.features import Design

MOST_DENSE = 64_000_000
"""Coefficients that are stored whole, at two bytes each. Of more, a quarter as many are kept, at eight bytes each."""
_FEWEST_KEPT = 4000
"""For each target."""


@dataclass(frozen=True, slots=True, eq=False)
class Pruning:
    kept: int | None
    """For each target; None for all."""
    feature_sizes: Array
    """About how large each feature's values are. Times that, a coefficient says how much it moves the scores."""

    @classmethod
    def of(cls, design: Design, targets: int) -> Self:
        stem_squares = design.weights.power(2).sum(axis=0)
        squares = np.append(stem_squares @ design.expansion.power(2), (design.dense**2).sum(axis=0))
        kept = max(MOST_DENSE // 4 // targets, _FEWEST_KEPT)
        is_needed = len(squares) * targets > MOST_DENSE and kept < len(squares)
        return cls(kept if is_needed else None, np.sqrt(squares, dtype=np.float32))

    def compact(self, coefficients: Array) -> Array | Sparse:
        """A block of features by targets, as it is stored."""
        if self.kept is None:
            return coefficients.astype(np.float16)
        width = coefficients.shape[1]
        features = np.empty((width, self.kept), np.int32)
        for target in range(width):
            effect = np.abs(coefficients[:, target]) * self.feature_sizes
            features[target] = np.argpartition(effect, -self.kept)[-self.kept :]
        values = np.take_along_axis(coefficients.T, features, axis=1)
        starts = np.arange(width + 1, dtype=np.int32) * self.kept
        return csc_array((values.ravel(), features.ravel(), starts), coefficients.shape)

    def joined(self, blocks: list[Array | Sparse], targets: Array) -> Array | Sparse:
        """The blocks, whose columns are `targets`, as one matrix in the targets' order. May empty the list."""
        order = np.argsort(targets)
        if self.kept is None:
            return np.hstack(blocks).take(order, axis=1)
        matrix = hstack(blocks, format="csc")
        blocks.clear()
        matrix = matrix[:, order]
        return matrix.tocsr()
