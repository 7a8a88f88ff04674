"""A page, parsed once for every extractor."""

import re
from codecs import BOM_UTF8
from functools import cached_property, lru_cache
from urllib.parse import urljoin

from lxml.html import HtmlElement
from turbohtml import Element
from turbohtml.etree import from_lxml

from themecrawl.ingest.addresses import is_web
from themecrawl.ingest.encoding import decoded
from themecrawl.ingest.errors import NotAnArticle, Refusal
from themecrawl.ingest.extraction.blocks import PageLayout, cut_into_blocks, one_line
from themecrawl.ingest.extraction.lxml_tree import compiled, lxml_tree
from themecrawl.ingest.extraction.parsing import parse_as_browser

MAX_SIZE = 16_000_000
MAX_TAGS = 500_000

_MANY_TAGS = 200_000
"""HTML5 repeats an unclosed <b> in each later paragraph, so that more tags could fill the memory. lxml does not."""

# Most addresses are so plain that joining and checking them would change nothing.
_ORIGIN = re.compile(r"https?://[a-z0-9-]+(?:\.[a-z0-9-]+)+(?::[1-9]\d{1,3}|:[1-5]\d{4})?(?=/|\Z)")
_PLAIN = re.compile(
    rf"(?P<origin>{_ORIGIN.pattern})?(?:/[\w%-][\w%.,~+-]*)*/?(?:\?[\w%.,~+=&/:-]+)?(?:#[\w-]+)?", re.ASCII
)


class Page:
    """Markup and its address. Extractors share `dom` and plugins share `tree`, so none may change them.

    Markup that is too large raises `NotAnArticle`.
    """

    def __init__(self, markup: bytes | str, url: str = "", content_type: str | None = None) -> None:
        if len(markup) > MAX_SIZE:
            raise NotAnArticle(Refusal.TOO_LARGE, url)
        self.url = url
        self.content_type = content_type
        if isinstance(markup, str):
            self.utf8 = markup.encode(errors="replace")
            self.markup = self.utf8.decode()  # Without lone surrogates.
        else:
            text = decoded(markup, content_type)
            self.markup = text.unicode_markup or ""
            self.utf8 = markup.removeprefix(BOM_UTF8) if text.original_encoding == "utf-8" else self.markup.encode()
        tags = self.utf8.count(b"<") if len(self.utf8) > 3 * _MANY_TAGS else 0
        if tags > MAX_TAGS:
            raise NotAnArticle(Refusal.TOO_LARGE, url)
        dom = parse_as_browser(self.markup) if tags < _MANY_TAGS else None
        self.dom = dom or from_lxml(self.tree).node

    @cached_property
    def tree(self) -> HtmlElement:
        """The page as lxml parses it, which takes three times as long. Raises `NotAnArticle` past lxml's limits."""
        return lxml_tree(self.utf8, self.url)

    @cached_property
    def layout(self) -> PageLayout:
        """The text that a reader sees, cut into blocks."""
        return cut_into_blocks(self.dom)

    @cached_property
    def base_url(self) -> str:
        """The first `base` counts wherever it stands, as in a browser."""
        href = next(filter(None, (base.attr("href") for base in self.dom.select("base"))), None)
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
        found = compiled(selector)(self.tree)
        return found if isinstance(found, list) else [str(found)]


def text_of(node: Element | str) -> str:
    """A node's text on one line."""
    return one_line(node if isinstance(node, str) else node.text)


@lru_cache(maxsize=64)
def _joined(base: str, href: str) -> str | None:
    try:
        url = urljoin(base, href.strip())
    except ValueError:
        return None
    return url if is_web(url) else None
