"""Extracts the articles of a WARC file, and stores nothing."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from themecrawl.api.plugins.extraction import Extraction
from themecrawl.ingest.assembly.archives import tasks
from themecrawl.ingest.assembly.articles import read_page, whole
from themecrawl.ingest.errors import NotAnArticle, extraction_failed
from themecrawl.ingest.formats.warc import Capture, read_captures
from themecrawl.ingest.workers.pages import OVERRAN, map_pages, page_executor
from themecrawl.ingest.wrappers.registry import Registry
from themecrawl.plugins.loading import load_registry

_SMALL_FILE = 2**20


def archived_articles(path: Path) -> Iterator[Extraction]:
    """What became of each HTML page, in order. Images, redirects and error pages are passed over."""
    pages = filter(_is_page, read_captures(path))
    with page_executor(None, path.stat().st_size < _SMALL_FILE) as pool:
        for results in map_pages(pool, partial(_extracted, load_registry()), tasks(pages), _overran):
            yield from results


def _is_page(capture: Capture) -> bool:
    """A record with a role is a theme page or the bookkeeping of one of our own exports."""
    return capture.status == 200 and "html" in capture.page.content_type.lower() and "role" not in capture.note


def _extracted(registry: Registry, pages: list[Capture]) -> Extraction:
    url = pages[0].page.url
    try:
        return Extraction(url, whole([read_page(capture.page, registry) for capture in pages]))
    except NotAnArticle as refused:
        return Extraction(url, refusal=refused.reason)
    except Exception as error:  # One bad page must not stop the rest.
        return Extraction(url, error=extraction_failed(error))


def _overran(pages: list[Capture]) -> Extraction:
    return Extraction(pages[0].page.url, error=OVERRAN)
