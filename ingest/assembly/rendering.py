"""Reads an article's first page, unless its text is still to come by script."""

from themecrawl.ingest.assembly.articles import WholeArticle, finished, read_parsed_page
from themecrawl.ingest.errors import NotAnArticle, Refusal
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.extraction.scripted.shells import awaits_body, needs_scripts
from themecrawl.ingest.records import Article, RawPage
from themecrawl.ingest.wrappers.registry import Registry

_LEAD_LENGTH = 400
"""A text of fewer characters may be only the lead of its article."""


def read_unless_shell(raw: RawPage, registry: Registry, reserved: bool) -> WholeArticle | Article | None:
    """As `read_first_page`, but None for a page that needs the browser."""
    page = Page(raw.body, raw.url, raw.content_type)
    try:
        article = read_parsed_page(page, registry, reserved)
    except NotAnArticle as refusal:
        if refusal.reason is Refusal.NO_TEXT and needs_scripts(page):
            return None
        if refusal.reason is Refusal.CONSENT_WALL and awaits_body(page):
            return None
        raise
    if len(article.text) < _LEAD_LENGTH and not article.paywalled and awaits_body(page):
        return None
    return finished(article, raw)
