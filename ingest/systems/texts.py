"""Reads the markup that an API or a feed gives for a post. Worker processes run this."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from lxml.html import HtmlElement

from themecrawl.ingest.errors import NotAnArticle
from themecrawl.ingest.extraction.blocks import legible
from themecrawl.ingest.extraction.page import Page, text_of
from themecrawl.ingest.records import Paragraph
from themecrawl.ingest.systems.base import SitePost
from themecrawl.ingest.wrappers.paragraphs import paragraphs_of

_WITHIN_TEXT = frozenset({"a", "b", "br", "em", "i", "span", "strong", "sub", "sup", "u"})


@dataclass(frozen=True, slots=True)
class PostText:
    post: SitePost
    """Without its markup."""
    content: tuple[Paragraph, ...]
    traits: frozenset[str]
    """The post's own, and those of its markup."""


def plain_text(markup: str) -> str:
    """A title or an excerpt that came as HTML, as one line of text."""
    is_plain = "<" not in markup and "&" not in markup
    return legible(text_of(markup if is_plain else _fragment(markup)))


def read_texts(posts: Sequence[SitePost]) -> list[PostText]:
    return [_read_text(post) for post in posts]


def _read_text(post: SitePost) -> PostText:
    try:
        pages = [_fragment(markup) for markup in post.content]
    except NotAnArticle:
        pages = []
    filled = filter(None, (paragraphs_of([page]) for page in pages))
    content = [replace(paragraph, page=number) for number, page in enumerate(filled, 1) for paragraph in page]
    traits = {trait for page in pages for trait in _traits(page)}
    if len(pages) > 1:
        traits.add("several pages")
    return PostText(replace(post, content=()), tuple(content), post.traits | traits)


def _fragment(markup: str) -> HtmlElement:
    tree = Page(f"<html><body>{markup}").tree
    body = tree.find("body")
    return tree if body is None else body


def _traits(page: HtmlElement) -> Iterator[str]:
    """The elements and classes that it uses. A paywall's box, a gallery and a table each have their own."""
    for element in page.iterdescendants():
        if element.tag not in _WITHIN_TEXT:
            yield f"<{element.tag!s}>"
        # A class with a digit names one picture or one block, and not a kind.
        yield from (f".{name}" for name in element.get("class", "").split() if not any(map(str.isdigit, name)))
    if page.xpath("p[1][not(text()[normalize-space()])]"):
        yield "an emphasised first paragraph"
