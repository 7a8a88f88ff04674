"""Keeps the token index up to date."""

from collections import deque
from dataclasses import dataclass
from functools import partial

from themecrawl.classify.indexing.documents import count_stems, usual_language
from themecrawl.classify.indexing.packing import packed
from themecrawl.ingest.library import Library, tokens
from themecrawl.ingest.library.database import batches
from themecrawl.ingest.records import Collection
from themecrawl.ingest.workers import executor, ordered_map
from themecrawl.ingest.workers.progress import OnProgress, unwatched

_WORTH_PROCESSES = 15_000
"""Resources, from which worker processes repay their start."""


@dataclass(frozen=True, slots=True)
class Indexed:
    indexed: int
    """The resources that were new or had changed."""
    stems: int
    """In the whole index."""


def update_tokens(
    library: Library, collection: Collection | None = None, *, on_progress: OnProgress = unwatched
) -> Indexed:
    """Tokenise and stem the resources that are new or changed. An interrupted run keeps what it has done."""
    collection = library.collection(collection)
    with library.reading() as connection:
        waiting = tokens.unindexed(connection, collection)
    if waiting:
        _index(library, waiting, on_progress)
    with library.reading() as connection:
        return Indexed(len(waiting), tokens.token_count(connection))


def library_language(library: Library) -> str | None:
    """The commonest in the index."""
    with library.reading() as connection:
        return next(filter(None, tokens.languages(connection)), None)


def _index(library: Library, numbers: list[int], on_progress: OnProgress) -> None:
    def send(batch: list[int]) -> list[tokens.StoredText]:
        under_way.append(_texts(library, batch))
        return under_way[-1]

    usual = library_language(library) or usual_language(_texts(library, numbers[:: len(numbers) // 100 + 1]))
    under_way: deque[list[tokens.StoredText]] = deque()
    known: dict[str, int] = {}
    done = 0
    with executor(workers=None if len(numbers) >= _WORTH_PROCESSES else 0) as pool:
        for documents, languages in ordered_map(pool, partial(count_stems, usual=usual), map(send, batches(numbers))):
            texts = under_way.popleft()
            with library.caching() as connection:
                tokens.register(connection, dict(zip(documents.stems, documents.spellings, strict=True)), known)
                tokens.store_counts(connection, zip(texts, languages, packed(documents, known), strict=True))
            done += len(documents)
            on_progress(done, len(numbers))


def _texts(library: Library, numbers: list[int]) -> list[tokens.StoredText]:
    with library.reading() as connection:
        return tokens.stored_texts(connection, numbers)
