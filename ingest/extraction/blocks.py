"""Cuts a page's text into blocks, the runs of text between line-breaking elements, in one walk of its tree."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from operator import attrgetter
from typing import NamedTuple

from lxml import etree
from lxml.html import HtmlElement

from themecrawl.ingest.records import Kind, Paragraph, storable

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})

# An element's role. Those before _INLINE have an effect when they end; those after _UNSEEN depend on their place.
_BOX, _LINK, _BOLD, _ITALIC, _INLINE, _UNSEEN, _BREAK, _CELL, _IMAGE, _FURNITURE, _LIST, _HEAD, _DIVISION = range(13)
_ROLES: dict[object, int] = {
    tag: role
    for role, tags in {
        _BOX: "address article blockquote body caption center dd details dialog dir dl dt fieldset "
        "figcaption figure form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li main menu noscript ol p pre "
        "summary table tbody tfoot thead tr",
        _LINK: "a",
        _BOLD: "b strong",
        _ITALIC: "em i small",
        _BREAK: "br",
        _CELL: "td th",
        _IMAGE: "img",
        _UNSEEN: "annotation audio canvas datalist iframe input link meta noembed noframes object rp rt script select "
        "source style svg textarea title video",
        _FURNITURE: "button footer nav template",
        _LIST: "ul",
        _HEAD: "head",
        _DIVISION: "aside div section",
    }.items()
    for tag in tags.split()
}
_KINDS = dict.fromkeys(HEADINGS, Kind.HEADING) | {"blockquote": Kind.QUOTE, "li": Kind.ITEM, "dd": Kind.ITEM}
_FURNITURE_IDS = frozenset({"colophon", "comments", "footer", "menu", "nav", "navigation", "respond", "sidebar"})
_PLAIN = Kind.PARAGRAPH
_INVISIBLE = "\xad\u200b\u2060\ufeff"
_FEWEST_ENTRIES, _LONGEST_ENTRY = 4, 25


class Block(NamedTuple):
    """A run of text. The counts are of characters."""

    text: str
    box: int
    """The innermost box around it."""
    linked: int
    bold: int
    italic: int
    images: int
    """How many pictures came since the block before."""
    links: tuple[HtmlElement, ...]
    opener: HtmlElement | None
    """The inline element that the text starts in."""


@dataclass(frozen=True)
class Layout:
    """A page's blocks in reading order, and the boxes around them: the line-breaking elements that hold text."""

    blocks: list[Block]
    boxes: list[HtmlElement]
    """In document order, the root first."""
    parents: list[int]
    """The box around each box; the root is its own."""

    @cached_property
    def tags(self) -> list[str]:
        """Of each box."""
        return list(map(attrgetter("tag"), self.boxes))

    def paragraph(self, block: Block) -> Paragraph:
        """A block as it is stored."""
        kind = _KINDS.get(self.tags[block.box]) or _KINDS.get(self.tags[self.parents[block.box]], _PLAIN)
        return Paragraph(legible(block.text), kind)


def length_of(content: Iterable[Paragraph]) -> int:
    return sum([len(paragraph.text) for paragraph in content])


def inner_text(element: HtmlElement) -> str:
    """As `text_content`, in a quarter of the time."""
    return etree.tostring(element, method="text", encoding=str, with_tail=False)


def one_line(text: str) -> str:
    """The text with single spaces. Most texts have them already, which is quicker to see than to bring about."""
    text = text.strip()
    return text if text.isprintable() and "  " not in text else " ".join(text.split())


def legible(text: str) -> str:
    """The text without soft hyphens and other characters that nobody sees."""
    if text.isprintable():
        return text
    for character in _INVISIBLE:
        text = text.replace(character, "")
    return one_line(storable(text))


def cut_into_blocks(tree: HtmlElement) -> Layout:
    """Scripts, controls, menus, footers, and boxes whose id is "comments" or the like, are left out."""
    return _Cutter(_around(tree.iter("h1", "main"))).cut(tree)


def _around(elements: Iterable[HtmlElement]) -> set[HtmlElement]:
    found: set[HtmlElement] = set()
    for element in elements:
        found.update(takewhile(lambda ancestor: ancestor not in found, element.iterancestors()))
    return found


def _is_menu(items: HtmlElement) -> bool:
    """Whether a list outside the article holds short links. They would make up a fifth of all blocks."""
    count = len(items)
    if count < _FEWEST_ENTRIES or next(items.iterancestors("article", "main"), None) is not None:
        return False
    return all(_is_entry(items[place]) for place in (0, count // 2, -1)) and next(items.iter("p"), None) is None


def _is_entry(item: HtmlElement) -> bool:
    link = next(item.iter("a"), None)
    if link is None or (item.text or "").strip() or (link.tail or "").strip():
        return False
    return len(inner_text(link).strip().encode()) <= _LONGEST_ENTRY


class _Cutter:
    """The state of the walk, which is not recursive: pages nest more deeply than Python's stack."""

    def __init__(self, around_article: set[HtmlElement]) -> None:
        self.around_article = around_article
        self.layout = Layout([], [], [])
        self.open_boxes: list[HtmlElement] = []
        self.numbers: list[int] = []  # Of the open boxes that are known to hold text.
        self.pieces: list[str] = []
        self.links: list[HtmlElement] = []
        self.opener: HtmlElement | None = None
        self.depths = [0] * (_INLINE + 1)  # How many elements of each inline role are open.
        self.linked = self.bold = self.italic = self.images = 0

    def cut(self, tree: HtmlElement) -> Layout:  # noqa: C901
        """Steps from element to element. An iterator over each one's children, or a call for each, would cost more."""
        stack: list[tuple[HtmlElement, int]] = []
        pieces, open_boxes, numbers, depths = self.pieces, self.open_boxes, self.numbers, self.depths
        following: HtmlElement | None = tree
        while following is not None or stack:
            if following is None:
                element, role = stack.pop()
            else:
                element = following
                if (role := _ROLES.get(element.tag, _INLINE)) == _DIVISION:
                    role = _FURNITURE if element.get(b"id") in _FURNITURE_IDS else _BOX
                if role > _UNSEEN:
                    role = self._special(element, role)
                if role != _UNSEEN:
                    if role != _BOX:
                        depths[role] += 1
                    else:
                        if pieces:
                            self._end_block()
                        open_boxes.append(element)
                    if (text := element.text) and (pieces or not text.isspace()):
                        self._add(text, None if role == _BOX else element)
                    if len(element):
                        stack.append((element, role))
                        following = element[0]
                        continue
            if role == _BOX:
                if pieces:
                    self._end_block()
                open_boxes.pop()
                if len(numbers) > len(open_boxes):
                    numbers.pop()
            elif role < _INLINE:
                depths[role] -= 1
                if role == _LINK and pieces:
                    self.links.append(element)
            if (text := element.tail) and (pieces or not text.isspace()):
                self._add(text, None)
            following = element.getnext() if stack else None
        return self.layout

    def _special(self, element: HtmlElement, role: int) -> int:
        """Deal with an element whose role depends on its place, and return the role that it has here."""
        if role == _IMAGE:
            self.images += 1
        elif role == _BREAK and self.pieces:
            self._break_line()
        elif role == _HEAD and next(element.iter("a", "body", "div", "h1", "p"), None) is not None:
            return _BOX  # After an unknown tag, the parser leaves the rest of the page in the head.
        elif role == _FURNITURE:
            # An unclosed menu swallows the article, and some pages keep theirs in a template.
            if element in self.around_article:
                return _BOX
            if element.tag == "button" and self.open_boxes[-1].tag in HEADINGS and not self.pieces:
                return _INLINE
        elif role == _LIST:
            if not _is_menu(element) or element in self.around_article:
                return _BOX
            if self.pieces:
                self._end_block()
        elif role == _CELL:
            return self._cell(element)
        return _UNSEEN

    def _cell(self, cell: HtmlElement) -> int:
        """A row of plain cells is one block; a cell with structure of its own lays out the page."""
        if next(cell.iter("br", "div", "p", "table"), None) is not None:
            return _BOX
        if self.pieces:
            self.pieces.append(" ")
        return _INLINE

    def _break_line(self) -> None:
        """Two breaks in a row end a paragraph."""
        pieces = self.pieces
        if pieces[-1] == "\r" or (pieces[-1].isspace() and pieces[-2] == "\r"):
            self._end_block()
        else:
            pieces.append("\r")

    def _add(self, text: str, inline: HtmlElement | None) -> None:
        if not self.pieces:
            self.opener = inline
        self.pieces.append(text)
        _, linked, bold, italic, _ = self.depths
        if linked or bold or italic:
            size = len(text.strip())
            self.linked += linked and size
            self.bold += bold and size
            self.italic += italic and size

    def _end_block(self) -> None:
        layout, numbers = self.layout, self.numbers
        boxes, open_boxes = layout.boxes, self.open_boxes
        while (known := len(numbers)) < len(open_boxes):
            layout.parents.append(numbers[-1] if known else 0)
            numbers.append(len(boxes))
            boxes.append(open_boxes[known])
        text = one_line("".join(self.pieces))
        fields = text, numbers[-1], self.linked, self.bold, self.italic, self.images, tuple(self.links), self.opener
        layout.blocks.append(tuple.__new__(Block, fields))  # A third of the cost of calling Block.
        self.pieces.clear()
        self.links.clear()
        self.linked = self.bold = self.italic = self.images = 0
