"""Brings a library's indexes up to date ahead of time."""

from themecrawl.classify.indexing.update import Indexed, update_tokens
from themecrawl.classify.searching.index import update_search_index
from themecrawl.ingest.library import Library
from themecrawl.ingest.records import Collection
from themecrawl.ingest.workers.progress import OnProgress, unwatched


def update_index(
    library: Library, collection: Collection | None = None, *, on_progress: OnProgress = unwatched
) -> Indexed:
    """Index the resources that are new or changed, for training and for search. Both also do so by themselves."""
    indexed = update_tokens(library, collection, on_progress=on_progress)
    update_search_index(library, collection, on_progress=on_progress)
    return indexed
