"""Reads documents from the token index."""

from collections.abc import Sequence

import numpy as np

from themecrawl.classify.arrays import Sparse
from themecrawl.classify.indexing.documents import Documents
from themecrawl.classify.indexing.packing import unpacked
from themecrawl.classify.indexing.update import update_tokens
from themecrawl.ingest.library import Library, tokens
from themecrawl.ingest.records import Collection


def indexed_documents(library: Library, numbers: Sequence[int]) -> Documents:
    """The resources as they were indexed. A column is a token's id."""
    with library.reading() as connection:
        packed = tokens.load_counts(connection, [int(number) for number in numbers])
        stems, spellings = tokens.load_tokens(connection)
    return Documents(stems, spellings, *unpacked(packed, len(stems)))


def stem_counts(library: Library, numbers: Sequence[int]) -> tuple[list[str], Sparse]:
    """The stems of these resources, and how often each holds each. What is new is indexed first."""
    for collection in Collection:
        update_tokens(library, collection)
    documents = indexed_documents(library, numbers).take(slice(None))
    return list(documents.stems), documents.counts.astype(np.int32).sorted_indices()
