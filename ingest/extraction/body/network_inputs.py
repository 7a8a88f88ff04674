"""The block table in the form that the network reads."""

import numpy as np

from themecrawl.ingest.extraction.body.features import CATEGORIES, CODES
from themecrawl.ingest.extraction.body.outline import Table

_ONE_HOT = np.eye(CODES, dtype=np.float32)


def inputs_of(table: Table) -> Table:
    """Amounts on a logarithmic scale, and a flag for each code."""
    codes = table[:, : len(CATEGORIES)].astype(np.intp)
    amounts = table[:, len(CATEGORIES) :]
    flags = _ONE_HOT.take(codes, axis=0).reshape(len(table), len(CATEGORIES) * CODES)
    return np.concatenate([flags, np.copysign(np.log1p(np.abs(amounts)), amounts)], axis=1)
