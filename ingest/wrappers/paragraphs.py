"""Reads the text out of the elements that a wrapper selects. It strips from copies, so the page's tree stays whole."""

from collections.abc import Callable, Container, Iterator, Sequence
from copy import deepcopy
from itertools import chain

from lxml.html import HtmlElement
from turbohtml.etree import from_lxml

from themecrawl.ingest.extraction.blocks import cut_into_blocks, legible, one_line
from themecrawl.ingest.records import Paragraph

_ASIDES = ("aside", "figcaption", "form", "noscript")


def paragraphs_of(
    matches: Sequence[HtmlElement | str | Paragraph], stripped: Container[HtmlElement] = ()
) -> tuple[Paragraph, ...]:
    """One paragraph for each block in the matches. A match inside another is read once."""
    selected = {match for match in matches if isinstance(match, HtmlElement)}

    def is_left_out(element: HtmlElement) -> bool:
        return element in stripped or (element.tag in _ASIDES and selected.isdisjoint(element.iter()))

    found: list[Paragraph] = []
    for match in dict.fromkeys(matches):
        if not isinstance(match, HtmlElement):
            found.append(match if isinstance(match, Paragraph) else Paragraph(line_of(match)))
        elif selected.isdisjoint(match.iterancestors()) and not is_stripped(match, stripped):
            found.extend(_blocks(match, is_left_out))
    return tuple(paragraph for paragraph in found if paragraph.text)


def line_of(match: HtmlElement | str, stripped: Container[HtmlElement] = ()) -> str:
    """All of a match's text, on one line."""
    if not isinstance(match, HtmlElement):
        return legible(" ".join(match.split()))
    if len(match) == 0:
        return line_of(match.text or "")
    return one_line(" ".join(paragraph.text for paragraph in _blocks(match, stripped.__contains__)))


def is_stripped(element: HtmlElement, stripped: Container[HtmlElement]) -> bool:
    return any(around in stripped for around in chain([element], element.iterancestors()))


def pruned(element: HtmlElement, is_left_out: Callable[[HtmlElement], bool]) -> HtmlElement:
    """A copy without some of its descendants."""
    copy = deepcopy(element)
    copy.tail = None
    for original, twin in list(zip(element.iterdescendants(), copy.iterdescendants(), strict=True)):
        if is_left_out(original):
            twin.drop_tree()
    return copy


def _blocks(element: HtmlElement, is_left_out: Callable[[HtmlElement], bool]) -> Iterator[Paragraph]:
    parent = element.getparent()
    # A paragraph takes its kind from the quote or list item around it.
    holder = element.makeelement(parent.tag if parent is not None and parent.tag in ("blockquote", "li") else "div")
    holder.append(pruned(element, is_left_out))
    layout = cut_into_blocks(from_lxml(holder).node)
    return map(layout.paragraph, layout.blocks)
