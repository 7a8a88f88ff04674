"""Reads an item's microdata with extruct, as a thing in the shape of JSON-LD."""

from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from typing import Any

from extruct.w3cmicrodata import MicrodataExtractor
from lxml import etree, html
from lxml.html import HtmlElement
from turbohtml import Element

from themecrawl.ingest.extraction.dom import attribute
from themecrawl.ingest.extraction.metadata.declared import Declared, is_article
from themecrawl.ingest.extraction.metadata.json_ld import MAX_THINGS, Thing
from themecrawl.ingest.extraction.page import Page

_WANTED = frozenset(
    {"headline", "name", "description", "datePublished", "dateCreated", "dateModified", "author", "creator"}
    | {"givenName", "familyName", "keywords", "articleSection", "inLanguage", "isAccessibleForFree", "hasPart"}
)
_WANTED_PROPERTIES = ", ".join(f"[itemprop~={name}]" for name in sorted(_WANTED))
_MAX_REPARSED = 1_000_000


def with_microdata(declared: Declared, page: Page) -> Declared:
    """Where JSON-LD declares no article, the one in microdata that holds the headline counts, or else the first."""
    if is_article(declared.article):
        return declared
    scopes = _item_scopes(page)
    articles = [scope for scope in scopes if is_article({"@type": attribute(scope, "itemtype").split()})]
    if not articles:
        return replace(declared, scopes=scopes)
    headed = (scope for scope in articles[:20] if scope.select_one("h1"))
    item = _read_item(page, next(headed, articles[0]))
    return replace(declared, things=[*declared.things, item], article=item, syntax="microdata", scopes=scopes)


def _item_scopes(page: Page) -> list[Element]:
    """The elements that declare an item's type."""
    inner = page.dom.select("[itemtype]")
    return [page.dom, *inner] if page.dom.matches("[itemtype]") else inner


def _read_item(page: Page, scope: Element) -> Thing:
    """The properties that describe an article. Markup on which extruct fails declares only its type."""
    with suppress(ValueError, IndexError, RecursionError, etree.LxmlError):
        items = MicrodataExtractor().extract_items(_for_extruct(page, scope), page.url)
        thing: Thing = _thing(items[0])
        return thing
    return {"@type": attribute(scope, "itemtype").split()}


def _for_extruct(page: Page, scope: Element) -> HtmlElement:
    """A copy without the other properties. extruct would spend most of its time on tidying the body's text."""
    has_references = scope.matches("[itemref], :has([itemref])") and len(page.utf8) < _MAX_REPARSED
    markup = page.dom.html if has_references else deepcopy(scope).prune(_WANTED_PROPERTIES).html
    place = _item_scopes(page).index(scope) if has_references else 0
    copy = html.document_fromstring(markup).xpath("//*[@itemtype]")[place]
    assert isinstance(copy, HtmlElement)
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
