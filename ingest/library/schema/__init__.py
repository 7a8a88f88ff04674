"""The database's tables, in one module for each of their jobs."""

from themecrawl.ingest.library.schema import bookmarks, crawls, datasets, resources, review, tokens
from themecrawl.ingest.library.schema.base import metadata

__all__ = ["bookmarks", "crawls", "datasets", "metadata", "resources", "review", "tokens"]
