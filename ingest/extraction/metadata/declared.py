"""What a page declares for machines: JSON-LD, microdata, OpenGraph, Dublin Core and other meta tags."""

import html
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import orjson
from lxml import etree
from lxml.html import HtmlElement

from themecrawl.ingest.addresses import address_key
from themecrawl.ingest.extraction.blocks import legible, one_line
from themecrawl.ingest.extraction.page import Page, text_of

Thing = Mapping[str, Any]
"""A schema.org item, in the shape of JSON-LD."""

_MAX_THINGS = 200
_MAX_TEXT = 5000
_MAX_REPARSED = 1_000_000
_ARTICLE = re.compile(r"article|posting$|^report$|^review$|^recipe$|^blog$")
_NO_STORY = frozenset({"blog", "jobposting"})
# Where a thing keeps its name: "author" is a Role's, and "properties" is extruct's for an item without a type.
_NAMING = ("name", "@value", "@list", "author", "properties")
_VOCABULARY = re.compile(r".*[/:#]")
_TAG = re.compile(r"</?(?:p|br|b|i|em|strong|span|a|div|h\d)\b[^<>]*>")
_WRAPPING = re.compile(r"^\s*(?://\s*|/\*\s*)?<!\[CDATA\[(?:\s*\*/)?|(?://|/\*)? ?\]\]>(?: ?\*/)?\s*$|;\s*$")
# Both match strings as well, to leave what is inside them alone.
JSON_STRING = r'("(?:[^"\\]++|\\.)*+"?)'
_COMMENT = re.compile(rf"{JSON_STRING}|//.*|/\*(?s:.*?)(?:\*/|\Z)|<!--.*?(?:-->|(?m:$))")
_TRAILING_COMMA = re.compile(rf"{JSON_STRING}|,(?=\s*+[]}}])")
_SCOPES = etree.XPath("/descendant::*/@itemtype")
_PROPERTIES = frozenset(
    {"headline", "name", "description", "datePublished", "dateCreated", "dateModified", "author", "creator"}
    | {"keywords", "articleSection", "inLanguage", "isAccessibleForFree"}
)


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
    syntax: str
    """How that one was written: "json-ld" or "microdata"."""

    def tagged(self, *names: str) -> Iterator[tuple[str, str]]:
        """The first content of each of these meta tags, with its source."""
        return ((plain(self.meta[name][0]), f"meta {name}") for name in names if name in self.meta)

    def stated(self, *names: str) -> Iterator[tuple[str, str]]:
        """Each text under these properties of the article, with its source."""
        return ((text, f"{self.syntax} {name}") for name in names for text in self.texts(self.article.get(name)))

    def texts(self, value: object, depth: int = 0) -> list[str]:
        """A property as texts: a thing, or a reference to one, stands for its name."""
        texts = []
        for item in _listed(value)[: _MAX_THINGS >> 3 * depth]:
            item = self._named_things.get(item, item) if isinstance(item, str) and "/" in item else item
            if isinstance(item, dict):
                texts += self.texts(self._name_of(item), depth + 1)
            elif isinstance(item, str) and (text := plain(item)):
                texts.append(text)
        return texts

    def _name_of(self, thing: Thing) -> object:
        if isinstance(reference := thing.get("@id"), str) and "name" not in thing:
            thing = self._named_things.get(reference, thing)
        parts = (thing.get(part) for part in ("givenName", "familyName"))
        return next(filter(None, map(thing.get, _NAMING)), None) or " ".join(p for p in parts if isinstance(p, str))

    @cached_property
    def _named_things(self) -> dict[str, Thing]:
        return {thing["@id"]: thing for thing in self.things if isinstance(thing.get("@id"), str) and "name" in thing}

    @cached_property
    def site_names(self) -> list[str]:
        sites = [thing for thing in self.things if "website" in types_of(thing)]
        tagged = [name for name, _ in self.tagged("og:site_name", "application-name")]
        return tagged + self.texts(self.article.get("publisher")) + self.texts(sites)


def read_declared(page: Page) -> Declared:
    """One broken block or tag costs only itself."""
    meta: dict[str, list[str]] = defaultdict(list)
    for element in page.tree.iter("meta"):
        _note_meta(element, meta)
    things: list[Thing] = []
    for script in page.tree.iter("script"):
        if "ld+json" in script.get(b"type", "").lower() and len(things) < _MAX_THINGS:
            things += _things(_json_ld(script))
    links = (link.get("href") for link in page.tree.iter("link") if "canonical" in link.get(b"rel", "").lower())
    titles = (plain(tag.text or "") for tag in page.tree.iter("title") if next(tag.iterancestors("svg"), None) is None)
    title, canonical = next(filter(None, titles), ""), next(filter(None, links), None)
    article, syntax = _main_article(things, (page.url, canonical)), "json-ld"
    if not article and (article := _microdata(page)):
        things, syntax = [*things, article], "microdata"
    article = article or next((thing for thing in things if is_page(thing)), {})
    return Declared(title, dict(meta), canonical, things, article, syntax)


def types_of(thing: Thing) -> list[str]:
    return [term(kind) for kind in _listed(thing.get("@type")) if isinstance(kind, str)]


def term(name: str) -> str:
    """A schema.org name in lower case, whether written "False", "schema:False" or as an address."""
    return (name if name.isalpha() else _VOCABULARY.sub("", name.strip())).lower()


def is_page(thing: Thing) -> bool:
    return any(kind.endswith("page") for kind in types_of(thing))


def plain(text: str) -> str:
    """A declared text on one line. Publishers often escape it twice, or leave tags in it."""
    text = text[:_MAX_TEXT]
    if "&" in text:
        text = html.unescape(html.unescape(text))
    return legible(one_line(_TAG.sub(" ", text) if "<" in text else text))


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _note_meta(element: HtmlElement, meta: dict[str, list[str]]) -> None:
    get = element.get
    if content := get(b"content", "").strip():
        name, other = get(b"name"), get(b"property")
        # An itemprop of "author" may be a comment's, so only its scope can tell.
        if first := name or other or get("itemprop", "").removeprefix("author") or get("http-equiv"):
            meta[first.lower()].append(content)
        if name and other and name != other:
            meta[other.lower()].append(content)


def _json_ld(script: HtmlElement) -> object:
    text = script.text or ""
    with suppress(ValueError):
        return orjson.loads(text)
    with suppress(ValueError, RecursionError):
        return json.loads(_WRAPPING.sub("", text.strip()), strict=False)
    if '"headline"' not in text:
        return None
    with suppress(ValueError, RecursionError):
        return json.loads(_TRAILING_COMMA.sub(r"\1", _COMMENT.sub(r"\1", text)), strict=False)
    return None


def _things(value: object, depth: int = 0) -> Iterator[Thing]:
    for item in _listed(value)[:_MAX_THINGS] if depth < 4 else ():
        if isinstance(item, dict):
            yield item
            for inner in ("@graph", "mainEntity"):
                if inner in item:
                    yield from _things(item[inner], depth + 1)
        elif isinstance(item, list):
            yield from _things(item, depth + 1)


def _main_article(things: Sequence[Thing], addresses: Sequence[str | None]) -> Thing:
    """Teasers declare articles too, so the one with the page's address wins, and then the first with a date."""
    articles = [thing for thing in things if any(map(_ARTICLE.search, types_of(thing)))]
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


def _microdata(page: Page) -> Thing:
    kinds = _SCOPES(page.tree) if b"itemtype" in page.utf8 else []
    scopes = [kind.getparent() for kind in kinds if any(_ARTICLE.search(term(name)) for name in kind.split())]
    if not scopes:
        return {}
    scope = next((scope for scope in scopes[:20] if scope.find(".//h1") is not None), scopes[0])
    if b"itemref" in page.utf8 and scope.xpath("descendant-or-self::*[@itemref]") and (whole := _referring_item(page)):
        return whole
    thing: dict[str, list[object]] = defaultdict(list, {"@type": scope.get("itemtype").split()})
    for element in islice(scope.iterfind(".//*[@itemprop]"), _MAX_THINGS):
        if names := _PROPERTIES.intersection(element.get("itemprop").split()):
            owners = (outer for outer in element.iterancestors() if outer is scope or "itemscope" in outer.attrib)
            for name in names if next(owners) is scope else ():
                thing[name].append(_property_value(element))
    return dict(thing)


def _referring_item(page: Page) -> Thing:
    """An article whose properties lie elsewhere on the page. extruct follows them, on a tree with an index of ids."""
    import extruct

    with suppress(Exception):
        if len(page.utf8) < _MAX_REPARSED:
            return _main_article(extruct.extract(page.utf8, syntaxes=["microdata"], uniform=True)["microdata"], ())
    return {}


def _property_value(element: HtmlElement) -> str:
    name = element.find(".//*[@itemprop='name']")
    element = element if name is None else name
    stated = element.get("href") if element.tag == "link" else element.get("value") if element.tag == "data" else None
    return stated or element.get("content") or element.get("datetime") or text_of(element)
