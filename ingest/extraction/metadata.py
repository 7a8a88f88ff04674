"""What a page says about its article."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime

from lxml.html import HtmlElement

from themecrawl.ingest.extraction.page import Page, text_of


@dataclass(frozen=True, slots=True)
class Metadata:
    """The fields are named as in `Article`."""

    title: str = ""
    published: datetime | date | None = None
    summary: str = ""
    authors: tuple[str, ...] = ()
    topics: tuple[str, ...] = ()
    language: str | None = None
    canonical_url: str | None = None
    paywalled: bool = False
    mining_reserved: bool = False
    sources: Mapping[str, str] = field(default_factory=dict)
    headline: HtmlElement | None = None
    """The element that shows the title."""
    lead: tuple[HtmlElement, ...] = ()
    """The elements that show the summary as a lead set apart from the body."""
    types: frozenset[str] = frozenset()
    """What the page declares itself to be: schema.org types and og:type, in lower case."""
    article_body: str = ""
    """The text that JSON-LD gives."""


def read_metadata(page: Page) -> Metadata:
    headline = page.tree.find(".//h1")
    return Metadata(title="" if headline is None else text_of(headline), headline=headline)
