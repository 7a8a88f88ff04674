"""Reads the text out of the elements that a wrapper selects. What it strips is passed over, so the tree stays whole."""

from collections.abc import Container, Iterator, Sequence
from itertools import chain

from lxml import etree
from lxml.html import HtmlElement, defs

from themecrawl.ingest.records import Kind, Paragraph, storable

_UNREAD = frozenset({"script", "style", "noscript", "template", "svg", "button", "select", "iframe", "video", "audio"})
_ASIDES = frozenset({"aside", "nav", "figcaption", "form"})
_SECTIONS = {"article", "aside", "figure", "figcaption", "footer", "header", "main", "nav", "section", "summary"}
_BLOCKS = (defs.block_tags | _SECTIONS) - {"del", "ins", "td", "th"}
_GAPS = frozenset({"br", "td", "th"})
_KINDS = {"blockquote": Kind.QUOTE, "li": Kind.ITEM} | {f"h{level}": Kind.HEADING for level in range(1, 7)}


def paragraphs_of(
    matches: Sequence[HtmlElement | str | Paragraph], stripped: Container[HtmlElement] = ()
) -> tuple[Paragraph, ...]:
    """One paragraph for each block in the matches. A match inside another is read once."""
    selected = {match for match in matches if isinstance(match, HtmlElement)}
    found: list[Paragraph] = []
    read: set[HtmlElement] = set()
    for match in matches:
        if not isinstance(match, HtmlElement):
            found.append(match if isinstance(match, Paragraph) else Paragraph(line_of(match)))
        elif match not in read and not any(around in stripped for around in chain([match], match.iterancestors())):
            read.add(match)
            found.extend(_blocks(match, stripped, selected, read))
    return tuple(paragraph for paragraph in found if paragraph.text)


def line_of(match: HtmlElement | str, stripped: Container[HtmlElement] = ()) -> str:
    """All of a match's text, on one line."""
    if isinstance(match, HtmlElement):
        match = " ".join(block.text for block in _blocks(match, stripped, (), set()))
    return " ".join(storable(match).replace("\xad", "").split())


def _blocks(
    root: HtmlElement, stripped: Container[HtmlElement], selected: Container[HtmlElement], read: set[HtmlElement]
) -> Iterator[Paragraph]:
    pieces: list[str] = []
    kinds = [_kind_of(root)]
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        tag = element.tag
        if tag in _BLOCKS or _is_blank_line(element):
            yield Paragraph(line_of("".join(pieces)), kinds[-1])
            pieces.clear()
        if event == "end":
            kinds.pop()
            pieces.append("" if element is root else element.tail or "")
            continue
        kinds.append(_KINDS.get(tag, kinds[-1]))
        if element in selected:
            read.add(element)
        if element is not root and (element in stripped or tag in _UNREAD or tag in _ASIDES):
            walk.skip_subtree()
        else:
            pieces.append(" " * (tag in _GAPS) + (element.text or ""))
    yield Paragraph(line_of("".join(pieces)), kinds[-1])


def _is_blank_line(element: HtmlElement) -> bool:
    if element.tag != "br" or (element.tail or "").strip():
        return False
    following = element.getnext()
    return following is not None and following.tag == "br"


def _kind_of(element: HtmlElement) -> Kind:
    if element.get("role") == "heading":
        return Kind.HEADING
    # Only the nearest ancestors count: some sites set the whole article in a list item.
    near = (element, *list(element.iterancestors())[:2])
    return next((_KINDS[around.tag] for around in near if around.tag in _KINDS), Kind.PARAGRAPH)
