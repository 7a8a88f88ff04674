"""A page, parsed once for every extractor."""

import re
from codecs import BOM_UTF8
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from urllib.parse import urljoin

from cssselect import HTMLTranslator
from lxml import etree
from lxml.html import HtmlElement

from themecrawl.ingest.addresses import is_web
from themecrawl.ingest.encoding import decoded
from themecrawl.ingest.errors import NotAnArticle, Refusal
from themecrawl.ingest.extraction.blocks import PageLayout, cut_into_blocks, inner_text, one_line

MAX_SIZE = 16_000_000
MAX_TAGS = 500_000

# Most addresses are so plain that joining and checking them would change nothing.
_ORIGIN = re.compile(r"https?://[a-z0-9-]+(?:\.[a-z0-9-]+)+(?::[1-9]\d{1,3}|:[1-5]\d{4})?(?=/|\Z)")
_PLAIN = re.compile(
    rf"(?P<origin>{_ORIGIN.pattern})?(?:/[\w%-][\w%.,~+-]*)*/?(?:\?[\w%.,~+=&/:-]+)?(?:#[\w-]+)?", re.ASCII
)
_INDEXED = ("base", "link", "meta", "script", "time", "title")
_STRIDE = 20_000
_ATTRIBUTE_FLOOD = re.compile(rb"""<(?=[a-zA-Z])(?:(?:[^\s<>"']++|"[^"]*+"|'[^']*+')++\s++){5000}""")

# lxml.html picks a class for each element in Python, which doubles the cost of every walk.
_ONE_CLASS = etree.ElementDefaultClassLookup(element=HtmlElement)


class Page:
    """Markup and its address. Extractors share `tree`, so none of them may change it.

    Markup that is too large, or nested too deeply to be read whole, raises `NotAnArticle`.
    """

    def __init__(self, markup: bytes | str, url: str = "", content_type: str | None = None) -> None:
        if len(markup) > MAX_SIZE:
            raise NotAnArticle(Refusal.TOO_LARGE, url)
        self.url = url
        self.content_type = content_type
        if isinstance(markup, str):
            self.markup = markup
            self.utf8 = markup.encode(errors="replace")
        else:
            text = decoded(markup, content_type)
            self.markup = text.unicode_markup or ""
            # Most pages are in the parser's encoding already.
            self.utf8 = markup.removeprefix(BOM_UTF8) if text.original_encoding == "utf-8" else self.markup.encode()
        self.tree = _parsed(self.utf8, url)

    @cached_property
    def layout(self) -> PageLayout:
        """The text that a reader sees, cut into blocks."""
        return cut_into_blocks(self.tree)

    @cached_property
    def elements(self) -> Mapping[str, Sequence[HtmlElement]]:
        """The `base`, `link`, `meta`, `script`, `time` and `title` elements by tag, found in one walk for all."""
        found: dict[str, list[HtmlElement]] = {tag: [] for tag in _INDEXED}
        for element in self.tree.iter(*_INDEXED):
            found[str(element.tag)].append(element)
        return found

    @cached_property
    def base_url(self) -> str:
        """The first `base` counts wherever it stands, as in a browser. A stray tag ends the head early."""
        href = next(filter(None, (base.get("href") for base in self.elements["base"])), None)
        return (href and _joined(self.url, href)) or self.url

    def absolute(self, href: str | None) -> str | None:
        """The web address that a link leads to, if it leads to one."""
        if not href:
            return None
        plain = _PLAIN.fullmatch(href)
        if plain and plain["origin"]:
            return href
        origin = _ORIGIN.match(self.base_url) if plain and href.startswith("/") else None
        return origin[0] + href if origin else _joined(self.base_url, href)

    def select(self, selector: str) -> list[HtmlElement | str]:
        """The matches of a CSS selector, or of an XPath expression if it starts like one."""
        found = _compiled(selector)(self.tree)
        return found if isinstance(found, list) else [str(found)]


def text_of(node: HtmlElement | str) -> str:
    """A node's text on one line."""
    return one_line(node if isinstance(node, str) else inner_text(node))


def _parsed(markup: bytes, url: str) -> HtmlElement:
    if _is_excessive(markup):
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


def _is_excessive(markup: bytes) -> bool:
    if len(markup) > 3 * MAX_TAGS and markup.count(b"<") > MAX_TAGS:
        return True
    # libxml2's time grows with the square of a tag's attributes. So long a tag cannot miss all of these places.
    starts = (markup.rfind(b"<", place - _STRIDE, place) for place in range(_STRIDE, len(markup), _STRIDE))
    long = (start for start in starts if start >= 0 and markup.find(b"<", start + 1, start + _STRIDE // 2) < 0)
    return any(_ATTRIBUTE_FLOOD.match(markup, start) for start in long)


@lru_cache(maxsize=64)
def _joined(base: str, href: str) -> str | None:
    try:
        url = urljoin(base, href.strip())
    except ValueError:
        return None
    return url if is_web(url) else None


@lru_cache(maxsize=4096)
def _compiled(selector: str) -> etree.XPath:
    is_xpath = selector.startswith(("/", "./", "("))
    return etree.XPath(selector if is_xpath else HTMLTranslator().css_to_xpath(selector))
