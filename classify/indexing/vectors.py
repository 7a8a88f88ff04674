"""Keeps each resource's sentence embedding in its library."""

from collections.abc import Sequence

import numpy as np

from themecrawl.classify.arrays import Array
from themecrawl.classify.indexing.embeddings import VECTOR, embedder
from themecrawl.ingest.library import Library, tokens
from themecrawl.ingest.library.database import batches
from themecrawl.ingest.workers.progress import OnProgress, unwatched

_FORMAT = 2
"""Raise it when a model's vectors are computed differently."""


def library_vectors(library: Library, name: str, numbers: Sequence[int], on_progress: OnProgress = unwatched) -> Array:
    """The resources' embeddings by the model of that name. Each is computed once, and again if its text changes."""
    key = f"{_FORMAT} {name}"
    found: dict[int, bytes] = {}
    for batch in batches(numbers, 256):
        with library.reading() as connection:
            found |= tokens.load_vectors(connection, key, batch)
            missing = tokens.stored_texts(connection, [number for number in batch if number not in found])
        if missing:
            made = {text.number: row.tobytes() for text, row in zip(missing, embedder(name)(missing), strict=True)}
            with library.caching() as connection:
                tokens.store_vectors(connection, key, made)
            found |= made
        on_progress(len(found), len(numbers))
    return np.frombuffer(b"".join(found[number] for number in numbers), VECTOR).reshape(len(numbers), -1)
