"""Reads an item's microdata with extruct, as a thing in the shape of JSON-LD."""

from contextlib import suppress
from copy import deepcopy
from typing import Any

from lxml import etree, html
from lxml.html import HtmlElement

from themecrawl.ingest.extraction.metadata.json_ld import MAX_THINGS, Thing
from themecrawl.ingest.extraction.page import Page

_TYPES = etree.XPath("/descendant::*/@itemtype")
_WANTED = frozenset(
    {"headline", "name", "description", "datePublished", "dateCreated", "dateModified", "author", "creator"}
    | {"givenName", "familyName", "keywords", "articleSection", "inLanguage", "isAccessibleForFree", "hasPart"}
)
_MAX_REPARSED = 1_000_000


def item_scopes(page: Page) -> list[HtmlElement]:
    """The elements that declare an item's type."""
    return [kind.getparent() for kind in _TYPES(page.tree)] if b"itemtype" in page.utf8 else []


def read_item(page: Page, scope: HtmlElement) -> Thing:
    """The properties that describe an article. Markup on which extruct fails declares only its type."""
    # Most sites have no microdata, and extruct loads its readers of every other syntax too.
    from extruct.w3cmicrodata import MicrodataExtractor

    with suppress(ValueError, IndexError, RecursionError, etree.LxmlError):
        items = MicrodataExtractor().extract_items(_for_extruct(page, scope), page.url)
        thing: Thing = _thing(items[0])
        return thing
    return {"@type": scope.get("itemtype", "").split()}


def _for_extruct(page: Page, scope: HtmlElement) -> HtmlElement:
    """A copy without the other properties. extruct would spend most of its time on tidying the body's text."""
    if scope.xpath("descendant-or-self::*/@itemref") and len(page.utf8) < _MAX_REPARSED:
        # References are looked up in an index of ids, which the page's own tree is parsed without.
        tree = html.document_fromstring(page.utf8, html.HTMLParser(encoding="utf-8"))
        place = item_scopes(page).index(scope)
        copy: HtmlElement = _TYPES(tree)[place].getparent()
    else:
        copy = deepcopy(scope)
    copy.set("itemscope", "")
    properties = copy.findall(".//*[@itemprop]")
    # extruct gives an item without properties its whole text as a value.
    etree.SubElement(copy, "meta", itemprop="url")
    for number, element in enumerate(properties):
        names = element.get("itemprop", "").split()
        if number > MAX_THINGS or _WANTED.isdisjoint(names):
            del element.attrib["itemprop"]
        elif element.tag in ("a", "time") and "datetime" not in element.attrib:
            element.tag = "span"  # By the standard a link's value is its address, but authors mean its text.
    for inner in copy.findall(".//*[@itemscope]"):
        if inner.get("itemprop") is None:
            inner.clear()  # A comment or a teaser, and no property of the article.
    return copy


def _thing(value: Any) -> Any:
    if isinstance(value, list):
        return [_thing(item) for item in value]
    if not isinstance(value, dict):
        return value
    properties = value.get("properties") or {"name": value.get("value")}
    return {"@type": value.get("type"), **{name: _thing(inner) for name, inner in properties.items()}}
