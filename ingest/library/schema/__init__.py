"""The database's tables, in one module for each of their jobs."""

from themecrawl.ingest.library.schema import bookmarks, crawls, datasets, resources, tokens
from themecrawl.ingest.library.schema.base import metadata

__all__ = ["REVISION", "bookmarks", "crawls", "datasets", "metadata", "resources", "tokens"]

REVISION = "0001"
"""The newest Alembic revision. Naming it here lets a current library open without importing Alembic."""
