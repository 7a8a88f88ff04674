"""Evaluates selectors, and turns what they match into texts, links and dates."""

import re
from collections.abc import Container, Iterable, Iterator
from datetime import date
from functools import lru_cache
from typing import Any

from lxml.html import HtmlElement

from themecrawl.ingest.addresses import without_tracking
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.records import Theme
from themecrawl.ingest.wrappers.base import Selector, as_tuple
from themecrawl.ingest.wrappers.paragraphs import line_of

Matches = list[Any]
"""Elements and strings; from a method also dates and records."""

_XPATH_FUNCTION = re.compile(r"[a-z-]+\(")


def alternatives(selector: Selector, page: Page) -> Iterator[Matches]:
    """The matches of each alternative in turn."""
    if callable(selector):
        yield _listed(selector(page))
    elif selector:
        for alternative in as_tuple(selector):
            yield page.select(_selectable(alternative))


@lru_cache(maxsize=4096)
def _selectable(selector: str) -> str:
    selector = selector.strip()
    if "::attr(" in selector or selector.endswith("::text"):
        from parsel.csstranslator import css2xpath

        return f"({css2xpath(selector)})"
    return f"({selector})" if _XPATH_FUNCTION.match(selector) else selector


def _listed(result: object) -> Matches:
    if result is None or result is False:
        return []
    if isinstance(result, str | HtmlElement) or not isinstance(result, Iterable):
        return [result]
    return [match for match in result if match is not None]


def texts(matches: Matches, stripped: Container[HtmlElement] = ()) -> tuple[str, ...]:
    """The distinct texts of the matches; a `meta` element stands for its content."""
    lines = (line_of(match.get("content", "") if _is(match, "meta") else match, stripped) for match in matches)
    return tuple(dict.fromkeys(filter(None, lines)))


def links(matches: Matches, page: Page) -> tuple[str, ...]:
    """The distinct web addresses that the matches lead to."""
    return tuple(dict.fromkeys(filter(None, (_link(match, page) for match in matches))))


def themes(matches: Matches, page: Page) -> tuple[Theme, ...]:
    found: dict[str, Theme] = {}
    for match in matches:
        theme = match if isinstance(match, Theme) else Theme(line_of(match), _link(match, page) or "")
        if theme.name and theme.url:
            found.setdefault(theme.url, theme)
    return tuple(found.values())


def first_date(matches: Matches, page: Page) -> date | None:
    from themecrawl.ingest.dates import parse_date

    language = page.tree.get("lang", "")[:2].lower() or None
    for match in matches:
        if isinstance(match, date):
            return match
        stated = (match.get("datetime"), match.get("content")) if isinstance(match, HtmlElement) else ()
        for text in filter(None, (*stated, line_of(match))):
            if found := parse_date(text, language):
                return found
    return None


def _link(match: HtmlElement | str, page: Page) -> str | None:
    if isinstance(match, HtmlElement):
        # Selectors often name the teaser around a link, or the headline inside it.
        candidates = (match, *match.iterfind(".//a[@href]"), *match.iterancestors("a"))
        match = next(filter(None, (element.get("href") for element in candidates)), "")
    url = None if match.startswith("#") else page.absolute(match)
    return url and without_tracking(url)


def _is(match: object, tag: str) -> bool:
    return isinstance(match, HtmlElement) and match.tag == tag
