"""Applies one wrapper to one page."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any
from zoneinfo import ZoneInfo

from lxml import html
from lxml.html import HtmlElement

from themecrawl.ingest.addresses import address_key
from themecrawl.ingest.extraction.blocks import one_line
from themecrawl.ingest.extraction.page import MAX_SIZE, Page
from themecrawl.ingest.extraction.pagination.pagers import address_parts, step_between
from themecrawl.ingest.records import Paragraph, Theme
from themecrawl.ingest.wrappers import selecting
from themecrawl.ingest.wrappers.base import Wrapper, declared
from themecrawl.ingest.wrappers.paragraphs import paragraphs_of, pruned
from themecrawl.ingest.wrappers.selecting import Matches

FIELDS = {
    "paragraphs": "content",
    "next_page": "next_url",
    "single_page": "single_page_url",
    "paywall": "paywalled",
    "members": "article_urls",
    "next_listing": "next_url",
    "more_themes": "more_urls",
}
"""The field that a selector fills, where their names differ."""

# Any sound page has these. The others are often absent: a last page has no next one, and agency news no lead.
_EXPECTED = frozenset({"title", "published", "paragraphs", "theme", "members", "themes"})
_AFTER_AN_ID = re.compile(r"\d{3}\D\d{1,2}$")


@dataclass(frozen=True, slots=True)
class Reading:
    """What a plugin found on a page, under the names of the records' fields. An empty field is the fallback's."""

    wrapper: str | None = None
    title: str = ""
    published: datetime | date | None = None
    summary: str = ""
    authors: tuple[str, ...] = ()
    topics: tuple[str, ...] = ()
    content: tuple[Paragraph, ...] = ()
    next_url: str | None = None
    single_page_url: str | None = None
    paywalled: bool = False
    """The paywall's marker is on the page."""
    theme: str | None = None
    article_urls: tuple[str, ...] = ()
    themes: tuple[Theme, ...] = ()
    more_urls: tuple[str, ...] = ()
    sources: Mapping[str, str] = field(default_factory=dict)
    """The selector behind each field that was found."""
    unmatched: tuple[str, ...] = ()
    """The selectors that raised, or found nothing where every page has something: the sign of a redesign."""
    errors: Mapping[str, str] = field(default_factory=dict)
    last_page: bool = False
    """The plugin fits the page, and sees no link to a next one."""
    stripped: Collection[HtmlElement] = field(default=(), repr=False, compare=False)
    rewritten: Page | None = field(default=None, repr=False, compare=False)
    """The page after the plugin's replacements, if any applied."""

    def next_link(self, page: Page, fallback: str | None) -> str | None:
        """The plugin's next page, else the fallback's.

        Where the plugin sees a last page, only the page's own address with the next number can prove it wrong.
        """
        if self.next_url or not fallback:
            return self.next_url
        return fallback if not self.last_page or _is_successor(page.url, fallback) else None

    def remainder(self, page: Page) -> Page:
        """The page for the fallback to take the body from: a copy without what the plugin strips."""
        page = self.rewritten or page
        if not self.stripped:
            return page
        tree = pruned(page.tree, self.stripped.__contains__)
        return Page(html.tostring(tree, encoding="unicode"), page.url)


def read(wrapper: Wrapper, page: Page, names: Sequence[str]) -> Reading:
    """Apply the named selectors. One that raises costs only its own field."""
    rewritten = _rewritten(wrapper, page)
    page = rewritten or page
    values: dict[str, Any] = {}
    sources: dict[str, str] = {}
    errors: dict[str, str] = {}
    stripped: set[HtmlElement] = set()
    wanted = declared(type(wrapper), names)
    for name in ("strip", *wanted):
        try:
            if name == "strip":
                stripped = _stripped(wrapper, page) if "paragraphs" in names else stripped
            elif value := _value(wrapper, name, page, stripped):
                values[FIELDS.get(name, name)] = value
                sources[FIELDS.get(name, name)] = f"plugin {type(wrapper).__name__}.{name}"
        except Exception as error:
            errors[name] = f"{type(error).__name__}: {error}"
    if "content" in values:
        repeats = (values.get("title"), values.get("summary"))
        values["content"] = tuple(kept for kept in values["content"] if one_line(kept.text) not in repeats)
    missing = [name for name in wanted if name in _EXPECTED and FIELDS.get(name, name) not in values]
    if values.get("paywalled"):
        missing = [name for name in missing if name != "paragraphs"]
    looked_for_next = any(name in wanted and name not in errors for name in ("next_page", "next_listing"))
    return Reading(
        wrapper=type(wrapper).__name__,
        sources=sources,
        unmatched=tuple(dict.fromkeys([*missing, *errors])),
        errors=errors,
        last_page=looked_for_next and "next_url" not in values and not {"paragraphs", "members"} & set(missing),
        stripped=stripped,
        rewritten=rewritten,
        **values,
    )


def _rewritten(wrapper: Wrapper, page: Page) -> Page | None:
    markup = page.markup
    for old, new in wrapper.replacements:
        # Checked first, as repeated replacements can multiply the size.
        if old and len(markup) + markup.count(old) * (len(new) - len(old)) <= MAX_SIZE:
            markup = markup.replace(old, new)
    return None if markup == page.markup else Page(markup, page.url)


def _stripped(wrapper: Wrapper, page: Page) -> set[HtmlElement]:
    matches = (match for found in selecting.alternatives(wrapper.strip, page) for match in found)
    return {match for match in matches if isinstance(match, HtmlElement) and match.tag not in ("html", "body")}


def _value(wrapper: Wrapper, name: str, page: Page, stripped: Collection[HtmlElement]) -> object:
    convert = _conversion(wrapper, name, page, stripped)
    return next(filter(None, map(convert, selecting.alternatives(getattr(wrapper, name), page))), None)


def _conversion(
    wrapper: Wrapper, name: str, page: Page, stripped: Collection[HtmlElement]
) -> Callable[[Matches], object]:
    def elsewhere(matches: Matches) -> tuple[str, ...]:
        here = address_key(page.url)
        return tuple(url for url in selecting.links(matches, page) if address_key(url) != here)

    match name:
        case "title" | "summary" | "theme":
            return lambda matches: next(iter(selecting.texts(matches, stripped)), "")
        case "authors" | "topics":
            return lambda matches: selecting.texts(matches, stripped)
        case "published":
            return lambda matches: _local(selecting.first_date(matches, page), wrapper.timezone)
        case "paragraphs":
            return lambda matches: paragraphs_of(matches, stripped)
        case "members":
            return lambda matches: tuple(url for url in elsewhere(matches) if re.search(wrapper.article_pattern, url))
        case "more_themes":
            return elsewhere
        case "themes":
            return lambda matches: selecting.themes(matches, page)
        case "paywall":
            # An XPath condition arrives as its value's spelling.
            return lambda matches: any(match not in ("", "False") for match in matches)
        case _:
            return lambda matches: next(iter(elsewhere(matches)), None)


def _local(published: date | None, timezone: str | None) -> date | None:
    if not timezone or not isinstance(published, datetime):
        return published
    local = (
        published.astimezone(ZoneInfo(timezone)) if published.tzinfo else published.replace(tzinfo=ZoneInfo(timezone))
    )
    # A fixed offset, as every other date has.
    return datetime.fromisoformat(local.isoformat())


def _is_successor(url: str, link: str) -> bool:
    here = address_parts(url)
    step = step_between(here, address_parts(link))
    # A bare number could be the story's own, unless it follows that.
    return bool(step and step.by_one and (step.named or step.old is None or _AFTER_AN_ID.search(here.path)))
