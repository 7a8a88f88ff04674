"""What a page declares for machines: JSON-LD, OpenGraph, Dublin Core and other meta tags."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from turbohtml import Element

from themecrawl.ingest.addresses import address_key
from themecrawl.ingest.extraction.blocks import legible, one_line
from themecrawl.ingest.extraction.dom import attribute
from themecrawl.ingest.extraction.metadata.json_ld import (
    MAX_THINGS,
    Thing,
    listed,
    nested_things,
    read_json_ld,
    types_of,
)
from themecrawl.ingest.extraction.page import Page

_MAX_TEXT = 5000
_ARTICLE = re.compile(r"article|posting$|^report$|^review$|^recipe$|^blog$")
_NO_STORY = frozenset({"blog", "jobposting"})
# Where a thing keeps its name: "author" is a Role's.
_NAMING = ("name", "@value", "@list", "author")
_TAG = re.compile(r"</?(?:p|br|b|i|em|strong|span|a|div|h\d)\b[^<>]*>")


@dataclass(frozen=True)
class Declared:
    """A page's declarations, gathered but not yet judged."""

    title: str
    meta: Mapping[str, Sequence[str]]
    """The contents of the meta tags, by lower-case name."""
    canonical: str | None
    things: Sequence[Thing]
    article: Thing
    """The thing that stands for the page's article, else for the page; it may be empty."""
    syntax: str = "json-ld"
    """How that one was written: "json-ld" or "microdata"."""
    scopes: Sequence[Element] = ()
    """The microdata items, where JSON-LD declares no article."""

    def tagged(self, *names: str) -> Iterator[tuple[str, str]]:
        """The first content of each of these meta tags, with its source."""
        return ((plain(self.meta[name][0]), f"meta {name}") for name in names if name in self.meta)

    def stated(self, *names: str) -> Iterator[tuple[str, str]]:
        """Each text under these properties of the article, with its source."""
        return ((text, f"{self.syntax} {name}") for name in names for text in self.texts(self.article.get(name)))

    def texts(self, value: object, depth: int = 0) -> list[str]:
        """A property as texts: a thing, or a reference to one, stands for its name."""
        texts = []
        for item in listed(value)[: MAX_THINGS >> 3 * depth]:
            if isinstance(item, str) and item.startswith(("http", "/", "#", "_:")):
                item = self._named_things.get(item, item)
            if isinstance(item, dict):
                texts += self.texts(self._name_of(item), depth + 1)
            elif isinstance(item, str):
                texts.append(plain(item))
        return list(filter(None, texts))

    def _name_of(self, thing: Thing) -> object:
        reference = thing.get("@id")
        if isinstance(reference, str) and not _has_name(thing):
            thing = self._named_things.get(reference, thing)
        parts = (thing.get(part) for part in ("givenName", "familyName"))
        return next(filter(None, map(thing.get, _NAMING)), None) or " ".join(p for p in parts if isinstance(p, str))

    @cached_property
    def _named_things(self) -> dict[str, Thing]:
        """A thing may be described anywhere, also within another, and be referred to by its `@id` elsewhere."""
        named = filter(_has_name, nested_things(list(self.things)))
        return {thing["@id"]: thing for thing in named if isinstance(thing.get("@id"), str)}

    @cached_property
    def site_names(self) -> list[str]:
        sites = [thing for thing in self.things if "website" in types_of(thing)]
        tagged = [name for name, _ in self.tagged("og:site_name", "application-name")]
        return tagged + self.texts(self.article.get("publisher")) + self.texts(sites)


def read_declared(page: Page) -> Declared:
    """One broken block or tag costs only itself."""
    meta: dict[str, list[str]] = defaultdict(list)
    for element in page.dom.select("meta"):
        _note_meta(element, meta)
    canonicals = (link.attr("href") for link in page.dom.select("link[rel*=canonical i]"))
    canonical = next(filter(None, canonicals), None)
    titles = (plain(tag.text) for tag in page.dom.iter_elements("title") if not tag.closest("svg"))
    things = read_json_ld(script.text for script in page.dom.select("script[type*='ld+json' i]"))
    article = _main_article(things, (page.url, canonical)) or next(filter(is_page, things), {})
    return Declared(next(filter(None, titles), ""), dict(meta), canonical, things, article)


def is_article(thing: Thing) -> bool:
    return any(map(_ARTICLE.search, types_of(thing)))


def is_page(thing: Thing) -> bool:
    return any(kind.endswith("page") for kind in types_of(thing))


def plain(text: str) -> str:
    """A declared text on one line. Publishers often escape it twice, or leave tags in it."""
    text = text[:_MAX_TEXT]
    if "&" in text:
        text = html.unescape(html.unescape(text))
    return legible(one_line(_TAG.sub(" ", text) if "<" in text else text))


def _has_name(thing: Thing) -> bool:
    return "name" in thing or "familyName" in thing


def _note_meta(element: Element, meta: dict[str, list[str]]) -> None:
    content = attribute(element, "content").strip()
    if not content:
        return
    name = element.attr("name")
    other = element.attr("property")
    # An itemprop of "author" may be a comment's, so only its scope can tell.
    first = name or other or attribute(element, "itemprop").removeprefix("author") or element.attr("http-equiv")
    if first:
        meta[first.lower()].append(content)
    if name and other and name != other:
        meta[other.lower()].append(content)


def _main_article(things: Sequence[Thing], addresses: Sequence[str | None]) -> Thing:
    """Teasers declare articles too, so the one with the page's address wins, and then the first with a date."""
    articles = list(filter(is_article, things))
    if len(articles) < 2:
        return next(iter(articles), {})
    own = {address_key(address) for address in addresses if address}

    def fit(thing: Thing) -> tuple[bool, bool, bool]:
        home = thing.get("mainEntityOfPage")
        homes = (home.get("@id"), home.get("url")) if isinstance(home, dict) else (home,)
        stated = {address_key(url) for url in (thing.get("url"), thing.get("@id"), *homes) if isinstance(url, str)}
        elsewhere = bool(own) and isinstance(thing.get("url"), str) and own.isdisjoint(stated)
        return _NO_STORY.isdisjoint(types_of(thing)), not elsewhere, "datePublished" in thing

    return max(articles, key=fit)
