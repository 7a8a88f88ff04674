"""A page as lxml parses it, for plugins: their selectors and their code are written for that tree."""

import re
from functools import lru_cache

from cssselect import HTMLTranslator
from lxml import etree
from lxml.html import HtmlElement

from themecrawl.ingest.errors import NotAnArticle, Refusal

_STRIDE = 20_000
_ATTRIBUTE_FLOOD = re.compile(rb"""<(?=[a-zA-Z])(?:(?:[^\s<>"']++|"[^"]*+"|'[^']*+')++\s++){5000}""")

# lxml.html picks a class for each element in Python, which doubles the cost of every walk.
_ONE_CLASS = etree.ElementDefaultClassLookup(element=HtmlElement)


def lxml_tree(markup: bytes, url: str) -> HtmlElement:
    """The root of a page in UTF-8."""
    if _has_attribute_flood(markup):
        raise NotAnArticle(Refusal.TOO_LARGE, url)
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, collect_ids=False, huge_tree=True
    )
    parser.set_element_class_lookup(_ONE_CLASS)
    tree = etree.fromstring(markup or b" ", parser)
    # At 2,048 levels libxml2 stops reading, and says so only in its log.
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log.filter_from_fatals()):
        raise NotAnArticle(Refusal.TOO_LARGE, url)
    if tree is None:
        tree = parser.makeelement("html")
    # What follows a premature </html> becomes a second root, which browsers show and no search would reach.
    for stray in list(tree.itersiblings()):
        stray.tag = "div"
        tree.append(stray)
    assert isinstance(tree, HtmlElement)
    return tree


def _has_attribute_flood(markup: bytes) -> bool:
    # libxml2's time grows with the square of a tag's attributes. So long a tag cannot miss all of these places.
    starts = (markup.rfind(b"<", place - _STRIDE, place) for place in range(_STRIDE, len(markup), _STRIDE))
    long = (start for start in starts if start >= 0 and markup.find(b"<", start + 1, start + _STRIDE // 2) < 0)
    return any(_ATTRIBUTE_FLOOD.match(markup, start) for start in long)


@lru_cache(maxsize=4096)
def compiled(selector: str) -> etree.XPath:
    """A CSS selector, or an XPath expression if it starts like one."""
    is_xpath = selector.startswith(("/", "./", "("))
    return etree.XPath(selector if is_xpath else HTMLTranslator().css_to_xpath(selector))
