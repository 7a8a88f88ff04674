"""A crawl's workers import this as they start, so that no page waits for a module or a model."""

from themecrawl.ingest.assembly import listings, rendering  # noqa: F401
from themecrawl.ingest.extraction import article  # noqa: F401
from themecrawl.ingest.extraction.body.model import shipped_model

shipped_model()
