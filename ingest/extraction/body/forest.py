"""Boosted trees, evaluated with numpy alone: importing LightGBM takes longer than extracting a hundred pages."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from themecrawl.ingest.extraction.body.outline import Floats, Table

_ROWS_AT_ONCE = 48  # So that the work stays in the processor's cache.


@dataclass(frozen=True, slots=True)
class Forest:
    """Trees of up to 32 leaves, numbered from the left. Every test of every tree is made at once.

    A test that sends a row to the right rules out the leaves on its left, and the row ends in the first leaf that
    remains (the QuickScorer method).
    """

    features: NDArray[np.intp]
    """With `thresholds` and `ruled_out`: a row for each test, and a column for each tree."""
    thresholds: Table
    ruled_out: NDArray[np.uint32]
    leaves: Table
    """A row for each tree."""

    def log_odds(self, table: Table) -> Floats:
        """One for each row of the table."""
        starts = range(0, len(table) or 1, _ROWS_AT_ONCE)
        return np.concatenate([self._log_odds(table[start : start + _ROWS_AT_ONCE]) for start in starts])

    def _log_odds(self, table: Table) -> Floats:
        goes_right = table.T.take(self.features, axis=0) > self.thresholds[..., None]
        masks = goes_right.astype(np.uint32)
        masks *= self.ruled_out[..., None]
        gone = np.bitwise_or.reduce(masks).T
        leaf = np.bitwise_count(gone & ~(gone + 1))
        trees, width = self.leaves.shape
        total: Floats = self.leaves.take(leaf + np.arange(0, trees * width, width)).sum(axis=1, dtype=float)
        return total
