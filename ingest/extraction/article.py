"""Assembles an article from its extractors."""

from typing import Any

from themecrawl.ingest.errors import NotAnArticle, Refusal
from themecrawl.ingest.extraction.metadata import read_metadata
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.extraction.paging import continuation
from themecrawl.ingest.records import Article, Paragraph


def read_article(page: Page, registry: Any = None) -> Article:
    """The page's article. Raises `NotAnArticle`."""
    import trafilatura

    metadata = read_metadata(page)
    lines = (trafilatura.extract(page.markup, include_comments=False, fast=True) or "").splitlines()
    content = tuple(Paragraph(line) for line in lines if line not in ("", metadata.title, metadata.summary))
    if not content:
        raise NotAnArticle(Refusal.NO_TEXT, page.url)
    next_url, single_page_url = continuation(page)
    return Article(
        url=page.url,
        title=metadata.title,
        published=metadata.published,
        summary=metadata.summary,
        language=metadata.language,
        content=content,
        next_url=next_url,
        single_page_url=single_page_url,
    )
