"""Infers the selectors of an article and of a listing. Where samples disagree, the fallback keeps the field."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from itertools import islice
from typing import Any

from lxml.html import HtmlElement

from themecrawl.ingest.addresses import address_key
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.records import Article, Listing
from themecrawl.ingest.wrappers.base import Wrapper
from themecrawl.ingest.wrappers.induction.body import induce_body
from themecrawl.ingest.wrappers.induction.candidates import cost, is_named, selectors_for
from themecrawl.ingest.wrappers.induction.covering import Cover
from themecrawl.ingest.wrappers.paragraphs import line_of
from themecrawl.ingest.wrappers.reading import FIELDS, read

_MOST_HOLDERS = 12
_MOST_TEASERS = 40
_MOST_CANDIDATES = 300
_LEAST_AGREEMENT = 0.9
_FORWARD = re.compile(r"next|weiter|older|forward|suivant|:contains", re.IGNORECASE)
_PAGER = re.compile(r"pag|seite|:contains", re.IGNORECASE)
_CHANGED = re.compile(r"modif|updat|changed|last", re.IGNORECASE)
_SAFE_WORDS = re.compile(r"[^\W\d_]{3,}(?: [^\W\d_]+){0,3}")

# On a first page, the only link of a pager is the next one; later it is not. And on a last page, an article's bare
# rel=next may be the next story. So these selectors must say what they mean.
_ADMITS: dict[str, Callable[[str], object]] = {
    "next_listing": _FORWARD.search,
    "next_page": lambda selector: _FORWARD.search(selector) and _PAGER.search(selector),
    "single_page": re.compile(r"all|single|full|print|:contains", re.IGNORECASE).search,
    "published": lambda selector: is_named(selector) and not _CHANGED.search(selector),
    "title": re.compile(r"h1|title|headline", re.IGNORECASE).search,
    "theme": re.compile(r"h1|title|heading", re.IGNORECASE).search,
    "topics": re.compile(r"tag|topic|them|keyword|categor|section", re.IGNORECASE).search,
    "authors": re.compile(r"author|autor|auteur|byline|creator|writer", re.IGNORECASE).search,
    "summary": lambda selector: not selector.endswith(" p") or "head" in selector,
}


def induce_article(examples: Sequence[tuple[Page, Article]]) -> dict[str, str]:
    """Selectors by name."""
    before = _agreed(("title", "published", "summary", "authors", "topics"), examples)
    return before | induce_body(examples) | _agreed(("next_page", "single_page"), examples)


def induce_listing(page: Page, listing: Listing) -> dict[str, str]:
    """Selectors by name."""
    if not listing.article_urls:
        return _agreed(["theme"], [(page, listing)])
    cover = Cover([frozenset(map(address_key, listing.article_urls))], lambda _: 1)
    candidates = selectors_for(_headlines(page, listing.article_urls))[:_MOST_CANDIDATES]
    found = {selector: [frozenset(map(address_key, _value("members", selector, page)))] for selector in candidates}
    chosen, covered = cover.choose(found)
    members = {"members": ", ".join(chosen)} if cover.agreement(covered) >= _LEAST_AGREEMENT else {}
    return _agreed(["theme"], [(page, listing)]) | members | _agreed(["next_listing"], [(page, listing)])


def _agreed(names: Iterable[str], examples: Sequence[tuple[Page, Article | Listing]]) -> dict[str, str]:
    found = {
        name: _selector(name, [(page, getattr(record, FIELDS.get(name, name))) for page, record in examples])
        for name in names
    }
    return {name: selector for name, selector in found.items() if selector}


def _selector(name: str, examples: Sequence[tuple[Page, Any]]) -> str | None:
    """The best selector that gives the wanted value on every sample, and nothing where none is wanted."""
    with_value = [(page, wanted) for page, wanted in examples if wanted]
    if not with_value:
        return None
    admitted = filter(_ADMITS.get(name, bool), _candidates(name, *with_value[0]))
    for selector in islice(admitted, _MOST_CANDIDATES):
        if all((_value(name, selector, page) or None) == (wanted or None) for page, wanted in examples):
            return selector
    return None


def _candidates(name: str, page: Page, wanted: Any) -> list[str]:
    if name in ("next_page", "single_page", "next_listing"):
        links = list(_links_to(page, [wanted]))
        words = [word for link in links for word in _SAFE_WORDS.findall(line_of(link))[:1]]
        named = selectors_for(links)
        # A link's words alone could also be a headline's.
        return named + [f"{selector}:contains('{word}')" for word in words for selector in named if selector != "a"]
    holders = _dated(page, wanted) if isinstance(wanted, date) else _holding(page, wanted)
    selectors = selectors_for(islice(holders, _MOST_HOLDERS))
    if name == "summary":
        # An article with a lead of its own would lose it to the description that the samples had to make do with.
        return [selector for selector in selectors if "meta[" not in selector]
    return sorted(selectors, key=lambda selector: (name in ("title", "theme") and "h1" not in selector, cost(selector)))


def _value(name: str, selector: str, page: Page) -> Any:
    wrapper: Wrapper = type("Candidate", (Wrapper,), {name: selector})()
    return getattr(read(wrapper, page, [name]), FIELDS.get(name, name))


def _holding(page: Page, wanted: str | tuple[str, ...]) -> Iterator[HtmlElement]:
    """The elements whose whole text is the wanted one, or the first of several."""
    text = wanted if isinstance(wanted, str) else wanted[0]
    word = max(text.split(), key=len)
    yield from (meta for meta in page.tree.iter("meta") if line_of(meta.get("content", "")) == text)
    for element in page.tree.iter("*"):
        if element.tag not in ("script", "title") and word in (element.text or ""):
            near = (element, *islice(element.iterancestors(), 2))
            yield from (holder for holder in near if len(holder) < 12 and line_of(holder) == text)


def _dated(page: Page, wanted: date) -> Iterator[HtmlElement]:
    day = wanted.isoformat()[:10]
    return (element for element in page.tree.iter("*") if day in element.get("datetime", element.get("content", "")))


def _headlines(page: Page, urls: Sequence[str]) -> list[HtmlElement]:
    """For a spread of the members, the link that every teaser has: not a picture's, nor the comments'."""
    spread = urls[:: len(urls) // _MOST_TEASERS + 1]
    links = sorted(_links_to(page, spread), key=lambda link: ("#" not in link.get("href", ""), len(line_of(link))))
    return list({address_key(page.absolute(link.get("href")) or ""): link for link in links}.values())


def _links_to(page: Page, urls: Iterable[str]) -> Iterator[HtmlElement]:
    keys = set(map(address_key, urls))
    return (link for link in page.tree.iter("a", "link") if address_key(page.absolute(link.get("href")) or "") in keys)
