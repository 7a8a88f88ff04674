"""What a plugin knows about a site."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, ClassVar, TypeAlias

from themecrawl.ingest.wrappers.paging import Paging

Selector: TypeAlias = Any
"""CSS, XPath, a tuple of alternatives, or a method of the page. No narrower type lets a method override a string."""

ARTICLE_SELECTORS = (
    "title",
    "published",
    "summary",
    "authors",
    "topics",
    "paragraphs",
    "next_page",
    "single_page",
    "paywall",
)
LISTING_SELECTORS = ("theme", "members", "next_listing")
INDEX_SELECTORS = ("themes", "more_themes")
SELECTORS = (*INDEX_SELECTORS, *LISTING_SELECTORS, *ARTICLE_SELECTORS, "strip")


class Wrapper:
    """A site's markup, as selectors. Whatever is undeclared, finds nothing or raises is left to the fallback.

    A selector is CSS, or XPath if it starts like it. In a tuple, the first that finds something wins.
    A method takes the `Page` and returns elements, text, a date or nothing.
    """

    domains: ClassVar[Sequence[str]] = ()
    """The hosts that it serves, with their subdomains."""
    paths: ClassVar[Sequence[str]] = ()
    """Limits it to the addresses whose path starts with one of these."""
    until: ClassVar[date | None] = None
    """Marks an earlier layout. The versions of a site are tried from the newest back, until one fits the page."""
    timezone: ClassVar[str | None] = None
    """The publisher's, such as "Europe/Berlin", for pages that state their time in UTC or with no offset."""
    replacements: ClassVar[Sequence[tuple[str, str]]] = ()
    """Pairs of a text in the markup and what to put in its place, before the selectors apply."""
    checked: ClassVar[Mapping[str, str]] = {}
    """By the date of a real page, the names of the selectors that it confirmed."""

    theme_index: ClassVar[str | None] = None
    themes: Selector = None
    more_themes: Selector = None
    """The links to the index's further pages, such as its letters."""

    theme: Selector = None
    members: Selector = None
    article_pattern: ClassVar[str] = ""
    """A regular expression that is found in every article's address. Other members, such as offers, are dropped."""
    next_listing: Selector = None
    paging: ClassVar[Paging | None] = None
    """The request for more members, on a page that has no link to the next."""

    title: Selector = None
    published: Selector = None
    summary: Selector = None
    authors: Selector = None
    topics: Selector = None
    paragraphs: Selector = None
    """The paragraphs and subheadings themselves, or the elements that hold them."""
    strip: Selector = None
    """What is no part of the text. All the selectors of a tuple apply."""
    next_page: Selector = None
    single_page: Selector = None
    paywall: Selector = None


def declared(wrapper: type[Wrapper], names: Sequence[str] = SELECTORS) -> tuple[str, ...]:
    """Those of the named selectors that a wrapper has."""
    return tuple(name for name in names if getattr(wrapper, name))


def as_tuple(value: str | Sequence[str]) -> tuple[str, ...]:
    """`("news.example")` lacks a comma, and is still meant as a tuple."""
    return (value,) if isinstance(value, str) else tuple(value)
