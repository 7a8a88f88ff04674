"""Reads the page behind a bookmark."""

from themecrawl.ingest.assembly.articles import read_page, whole
from themecrawl.ingest.errors import NotAnArticle, Refusal
from themecrawl.ingest.extraction.metadata.reading import read_metadata
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.extraction.visible import visible_text
from themecrawl.ingest.records import Article, RawPage
from themecrawl.ingest.wrappers.registry import Registry


def read_bookmarked(raw: RawPage, registry: Registry, reserved: bool) -> Article:
    """The page's article or, since most bookmarks are none, its visible text."""
    try:
        return whole([read_page(raw, registry, reserved)])
    except NotAnArticle as refusal:
        if refusal.reason not in (Refusal.LISTING, Refusal.NO_TEXT):
            raise
    page = Page(raw.body, raw.url, raw.content_type)
    if not (content := visible_text(page)):
        raise NotAnArticle(Refusal.NO_TEXT, raw.url)
    stated = read_metadata(page)
    is_reserved = reserved or stated.mining_reserved
    return Article(raw.url, stated.title, language=stated.language, content=content, mining_reserved=is_reserved)
