"""A page, parsed once for every extractor."""

from functools import cached_property, lru_cache
from urllib.parse import urljoin

from cssselect import HTMLTranslator
from lxml import etree, html
from lxml.html import HtmlElement
from w3lib.encoding import html_to_unicode

from themecrawl.ingest.addresses import is_web

_PARSER = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, collect_ids=False)


class Page:
    """Markup and its address. Extractors share `tree`, so none of them may change it."""

    def __init__(self, markup: bytes | str, url: str = "", content_type: str | None = None) -> None:
        self.url = url
        self.markup = markup if isinstance(markup, str) else html_to_unicode(content_type, markup)[1]
        tree = etree.fromstring(self.markup.encode(errors="replace") or b" ", _PARSER)
        self.tree: HtmlElement = html.Element("html") if tree is None else tree

    @cached_property
    def base_url(self) -> str:
        base = self.tree.find("head/base[@href]")
        return (base is not None and _joined(self.url, base.get("href", ""))) or self.url

    def absolute(self, href: str | None) -> str | None:
        """The web address that a link leads to, if it leads to one."""
        return _joined(self.base_url, href) if href else None

    def select(self, selector: str) -> list[HtmlElement | str]:
        """The matches of a CSS selector, or of an XPath expression if it starts like one."""
        found = _compiled(selector)(self.tree)
        return found if isinstance(found, list) else [str(found)]


def text_of(node: HtmlElement | str) -> str:
    """A node's text on one line."""
    return " ".join((node if isinstance(node, str) else node.text_content()).split())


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
