"""Reads the markup that an API or a feed gives for a post. Worker processes run this."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from turbohtml import Element

from themecrawl.ingest.addresses import without_tracking
from themecrawl.ingest.errors import NotAnArticle
from themecrawl.ingest.extraction.blocks import Block, PageLayout, cut_into_blocks, legible
from themecrawl.ingest.extraction.dom import ancestors, attribute
from themecrawl.ingest.extraction.page import Page, text_of
from themecrawl.ingest.records import Paragraph
from themecrawl.ingest.systems.base import SitePost

LINK_BACK = "link back"
"""The style of a line that links to the post itself, as feeds add."""

_WITHIN_TEXT = frozenset({"a", "b", "br", "em", "i", "span", "strong", "sub", "sup", "u"})


@dataclass(frozen=True, slots=True)
class PostText:
    post: SitePost
    """Without its markup."""
    content: tuple[Paragraph, ...]
    styles: tuple[str, ...]
    """How each paragraph is marked up. Captions, share buttons and links to other stories each have their style."""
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
    content: list[Paragraph] = []
    styles: list[str] = []
    layouts = (layout for layout in map(cut_into_blocks, pages) if layout.blocks)
    for number, layout in enumerate(layouts, 1):
        for block in layout.blocks:
            paragraph = layout.paragraph(block)
            if paragraph.text:
                content.append(replace(paragraph, page=number))
                styles.append(_style(layout, block, post.url))
    traits = {trait for page in pages for trait in _traits(page)}
    if len(pages) > 1:
        traits.add("several pages")
    return PostText(replace(post, content=()), tuple(content), tuple(styles), post.traits.union(traits, styles))


def _style(layout: PageLayout, block: Block, url: str) -> str:
    if any(
        without_tracking(attribute(link, "href")) == url and "#" not in attribute(link, "href") for link in block.links
    ):
        return LINK_BACK
    box = layout.boxes[block.box]
    names = {name for element in (box, *ancestors(box)) for name in (element.tag, *_classes(element))}
    if block.linked > len(block.text) / 2:
        names.add("a")
    return " ".join(sorted(names))


def _classes(element: Element) -> list[str]:
    """A class with a digit names one picture or one block, and not a kind."""
    return [f".{name}" for name in attribute(element, "class").split() if not any(map(str.isdigit, name))]


def _fragment(markup: str) -> Element:
    root = Page(f"<html><body>{markup}").dom
    return root.select_one("body") or root


def _traits(page: Element) -> Iterator[str]:
    """The elements and classes that it uses. A paywall's box, a gallery and a table each have their own."""
    for element in page.iter_elements():
        if element.tag not in _WITHIN_TEXT:
            yield f"<{element.tag}>"
        yield from _classes(element)
    if page.xpath("p[1][not(text()[normalize-space()])]"):
        yield "an emphasised first paragraph"
