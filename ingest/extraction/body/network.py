"""A network of one hidden layer. It errs elsewhere than the trees do, so the two are better than either."""

from dataclasses import dataclass

import numpy as np

from themecrawl.ingest.extraction.body.features import CATEGORIES, CODES
from themecrawl.ingest.extraction.body.outline import Floats, Table

_BATCH = 12
_ONE_HOT = np.eye(CODES, dtype=np.float32)


@dataclass(frozen=True, slots=True)
class Network:
    weights: Table
    """A row for each input, and a column for each hidden unit."""
    biases: Table
    outputs: Table
    intercept: Table

    def log_odds(self, table: Table) -> Floats:
        """One for each row of the table."""
        inputs = inputs_of(table.take(np.arange(-(-len(table) // _BATCH) * _BATCH), axis=0, mode="clip"))
        # In small batches, since for one large product BLAS would wake its threads, at more than the product's cost.
        hidden = inputs.reshape(-1, _BATCH, inputs.shape[1]) @ self.weights
        hidden += self.biases
        np.maximum(hidden, 0, out=hidden)
        odds: Floats = (hidden @ self.outputs).ravel()[: len(table)].astype(float) + self.intercept
        return odds


def inputs_of(table: Table) -> Table:
    """Amounts on a logarithmic scale, and a flag for each code."""
    codes, amounts = table[:, : len(CATEGORIES)].astype(np.intp), table[:, len(CATEGORIES) :]
    flags = _ONE_HOT.take(codes, axis=0).reshape(len(table), len(CATEGORIES) * CODES)
    return np.concatenate([flags, np.copysign(np.log1p(np.abs(amounts)), amounts)], axis=1)
