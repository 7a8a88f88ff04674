"""Counts of stems as the bytes that the token index stores."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from themecrawl.classify.arrays import Sparse
from themecrawl.classify.indexing.documents import Documents, sparse_pair
from themecrawl.ingest.library.tokens import COUNT


def packed(documents: Documents, ids: Mapping[str, int]) -> list[bytes]:
    entries = np.empty(documents.counts.nnz, COUNT)
    entries["token"] = np.array([ids[stem] for stem in documents.stems], np.int32)[documents.counts.indices]
    entries["count"] = documents.counts.data
    entries["prominence"] = documents.prominence.data
    return [entries[start:end].tobytes() for start, end in pairwise(documents.counts.indptr.tolist())]


def unpacked(rows: Sequence[bytes], width: int) -> tuple[Sparse, Sparse]:
    """The counts and the prominence. A column is a token's id."""
    starts = np.cumsum([0, *map(len, rows)]) // COUNT.itemsize
    entries = np.frombuffer(b"".join(rows), COUNT)
    return sparse_pair(entries["count"], entries["prominence"], entries["token"].copy(), starts, width)
