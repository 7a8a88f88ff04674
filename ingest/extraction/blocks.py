"""Cuts a page's text into blocks, the runs of text between line-breaking elements, in one walk of its tree."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from turbohtml import DocumentFragment, Element, Node, Text

from themecrawl.ingest.extraction.dom import (
    ancestors,
    attribute,
    children,
    leading_text,
    next_element,
    parent_of,
    subtree,
    text_after,
)
from themecrawl.ingest.extraction.hiding import is_hidden
from themecrawl.ingest.extraction.initials import boxed_initial
from themecrawl.ingest.records import Kind, Paragraph, storable

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
ELLIPSES = ("…", "...", "…]", "...]")
"""How a text ends that was cut off."""

# An element's role. Those before _INLINE have an effect when they end; those after _UNSEEN depend on their place.
_BOX, _LINK, _BOLD, _ITALIC, _INLINE, _UNSEEN = range(6)
_BREAK, _CELL, _IMAGE, _FURNITURE, _BUTTON, _LIST, _PREFORMATTED, _DIVISION = range(6, 14)
_ROLES: dict[str, int] = {
    tag: role
    for role, tags in {
        _BOX: "address article blockquote body caption center dd details dialog dir dl dt fieldset "
        "figcaption figure form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li main menu noscript ol p "
        "summary table tbody tfoot thead tr",
        _LINK: "a",
        _BOLD: "b strong",
        _ITALIC: "em i small",
        _BREAK: "br",
        _CELL: "td th",
        _IMAGE: "img",
        _UNSEEN: "annotation audio canvas datalist head iframe input link meta noembed noframes object rp rt script "
        "select source style svg textarea title video",
        _FURNITURE: "footer nav template",
        _BUTTON: "button",
        _PREFORMATTED: "pre",
        _LIST: "ul",
        _DIVISION: "aside div section",
    }.items()
    for tag in tags.split()
}
_KINDS = dict.fromkeys(HEADINGS, Kind.HEADING) | {"blockquote": Kind.QUOTE, "li": Kind.ITEM, "dd": Kind.ITEM}
_FURNITURE_IDS = frozenset({"colophon", "comments", "footer", "menu", "nav", "navigation", "respond", "sidebar"})
_TEXT_BOXES = HEADINGS | {"p", "blockquote"}
_PLAIN = Kind.PARAGRAPH
_INVISIBLE = "\xad\u200b\u2060\ufeff"
_LINE_BREAK = "\v"
_FEWEST_ENTRIES = 4
_LONGEST_ENTRY = 25
_LONGEST_HINT = 300
_SHORTEST_STYLED = 200


class Block(NamedTuple):
    """A run of text. The counts are of characters."""

    text: str
    """On one line."""
    box: int
    """The innermost box around it."""
    linked: int
    bold: int
    italic: int
    images: int
    """How many pictures came since the block before."""
    links: tuple[Element, ...]
    opener: Element | None
    """The inline element that the text starts in."""
    lines: tuple[str, ...]
    """The text's lines, if the page breaks it into several."""


@dataclass(frozen=True)
class PageLayout:
    """A page's blocks in reading order, and the boxes around them: the line-breaking elements that hold text."""

    blocks: list[Block]
    boxes: list[Element]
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
        if not block.lines:
            return Paragraph(legible(block.text), kind)
        lines = (_indentation(line) + legible(line.strip()) for line in block.lines)
        return Paragraph("\n".join(line for line in lines if line.strip()).strip(), kind)


def length_of(content: Iterable[Paragraph]) -> int:
    return sum([len(paragraph.text) for paragraph in content])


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


def _indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def cut_into_blocks(root: Element) -> PageLayout:
    """Scripts, controls, hidden words, menus, footers, and boxes whose id is "comments" or the like, are left out."""
    around_article = {box for landmark in root.select("h1, main") for box in ancestors(landmark)}
    return _Cutter(around_article).cut(root)


def _is_menu(items: Element) -> bool:
    """Whether a list outside the article holds short links. They would make up a fifth of all blocks."""
    if items.closest("article, main"):
        return False
    entries = children(items)
    if len(entries) < _FEWEST_ENTRIES:
        return False
    return all(_is_entry(entries[place]) for place in (0, len(entries) // 2, -1)) and not items.select_one("p")


def _is_entry(item: Element) -> bool:
    link = next(subtree(item, "a"), None)
    if link is None or leading_text(item).strip() or text_after(link).strip():
        return False
    return len(link.text.strip().encode()) <= _LONGEST_ENTRY


def _is_hint(element: Element) -> bool:
    """Whether an inline element is hidden, and is a tooltip or a word for screen readers.

    A wrapper or a folded text is not, nor is the colon that parts a kicker from its headline.
    """
    if not is_hidden(element):
        return False
    text = one_line(element.text)
    return text not in ("", ":") and len(text) < _LONGEST_HINT and not element.select_one("h1, p")


def _is_in_sentence(button: Element) -> bool:
    """Whether the words of a paragraph go on after a button, or end in it."""
    if button.closest("p") and button.text.endswith((".", "。")):
        return not button.text.endswith("..")
    element: Element | None = button
    while element and _ROLES.get(element.tag) not in (_BOX, _DIVISION):
        if text_after(element).strip(" \n\r\t\xa0|·•/"):
            return not button.select_one("div, p")
        element = None if next_element(element) else parent_of(element)
    return False


def _keeps_lines(box: Element) -> bool:
    """Whether a style shows the source's line breaks."""
    styling = attribute(box, "style") + attribute(box, "class")
    return "pre-line" in styling or "pre-wrap" in styling


class _Cutter:
    """The state of the walk, which is not recursive: pages nest more deeply than Python's stack."""

    def __init__(self, around_article: set[Element]) -> None:
        self.around_article = around_article
        self.layout = PageLayout([], [], [])
        self.open_boxes: list[Element] = []
        self.numbers: list[int] = []  # Of the open boxes that are known to hold text.
        self.pieces: list[str] = []
        self.links: list[Element] = []
        self.opener: Element | None = None
        self.initial = ""  # A drop cap that waits for its paragraph.
        self.preformatted: Element | None = None  # The latest <pre>.
        self.depths = [0] * (_INLINE + 1)  # How many elements of each inline role are open.
        self.linked = self.bold = self.italic = self.images = 0

    def cut(self, root: Element) -> PageLayout:  # noqa: C901
        """One loop over all nodes, since a call for each would cost more."""
        pieces, open_boxes, numbers, depths = self.pieces, self.open_boxes, self.numbers, self.depths
        stack: list[tuple[Element, int, Iterator[Node]]] = []
        nodes: Iterator[Node] = iter([root])
        while True:
            for node in nodes:
                if isinstance(node, Text):
                    text = node.data
                    if text and (pieces or not text.isspace()):
                        self._add(text, stack[-1][0])
                elif isinstance(node, Element):
                    role = _ROLES.get(node.tag, _INLINE)
                    if role == _DIVISION:
                        role = _FURNITURE if node.attr("id") in _FURNITURE_IDS else _BOX
                    elif _BOX < role < _UNSEEN and (pieces or open_boxes[-1].tag in _TEXT_BOXES) and _is_hint(node):
                        continue
                    if role > _UNSEEN:
                        role = self._special(node, role)
                    if role == _UNSEEN:
                        continue
                    if role == _BOX:
                        if pieces:
                            self._end_block()
                        open_boxes.append(node)
                    else:
                        depths[role] += 1
                    stack.append((node, role, nodes))
                    nodes = iter(node)
                    break
                elif isinstance(node, DocumentFragment):  # The content of a <template>.
                    nodes = iter(node)
                    break
            else:
                if not stack:
                    return self.layout
                element, role, nodes = stack.pop()
                if role == _BOX:
                    if pieces:
                        self._end_block()
                    open_boxes.pop()
                    if len(numbers) > len(open_boxes):
                        numbers.pop()
                else:
                    depths[role] -= 1
                    if role == _LINK and pieces:
                        self.links.append(element)

    def _special(self, element: Element, role: int) -> int:
        """Deal with an element whose role depends on its place, and return the role that it has here."""
        if role == _IMAGE:
            self.images += 1
        elif role == _BREAK and self.pieces:
            self._break_line()
        elif role == _FURNITURE and element in self.around_article:
            return _BOX  # An unclosed menu swallows the article, and some pages keep theirs in a template.
        elif role == _BUTTON:
            return self._button(element)
        elif role == _PREFORMATTED:
            self._end_any_block()
            self.preformatted = element
            return _BOX
        elif role == _LIST:
            if not _is_menu(element) or element in self.around_article:
                return _BOX
            self._end_any_block()
        elif role == _CELL:
            return self._cell(element)
        return _UNSEEN

    def _end_any_block(self) -> None:
        if self.pieces:
            self._end_block()

    def _button(self, button: Element) -> int:
        """A button is text where it is an accordion's heading or a word of a sentence."""
        if button in self.around_article:
            return _BOX
        is_heading = not self.pieces and self.open_boxes[-1].tag in HEADINGS
        return _INLINE if is_heading or (_is_in_sentence(button) and not is_hidden(button)) else _UNSEEN

    def _cell(self, cell: Element) -> int:
        """A row of plain cells is one block; a cell with structure of its own lays out the page."""
        if cell.select_one("br, div, p, table"):
            return _BOX
        if self.pieces:
            self.pieces.append(" ")
        return _INLINE

    def _break_line(self) -> None:
        """Two breaks in a row end a paragraph."""
        pieces = self.pieces
        if pieces[-1] == _LINE_BREAK or (pieces[-1].isspace() and pieces[-2] == _LINE_BREAK):
            self._end_block()
        else:
            pieces.append(_LINE_BREAK)

    def _add(self, text: str, holder: Element) -> None:
        if not self.pieces:
            self.opener = None if holder is self.open_boxes[-1] else holder
        self.pieces.append(text)
        _, linked, bold, italic, _ = self.depths
        if linked or bold or italic:
            size = len(text.strip())
            self.linked += linked and size
            self.bold += bold and size
            self.italic += italic and size

    def _end_block(self) -> None:
        layout, numbers, open_boxes = self.layout, self.numbers, self.open_boxes
        written = "".join(self.pieces)
        self.pieces.clear()
        if self.initial:
            written = self.initial + written.lstrip()
        text = one_line(written)
        self.initial = ""
        if len(text) < 3 and not self.linked:
            self.initial = boxed_initial(text, open_boxes[-1] if self.opener is None else self.opener)
        if not self.initial:
            for box in open_boxes[len(numbers) :]:
                layout.parents.append(numbers[-1] if numbers else 0)
                numbers.append(len(layout.boxes))
                layout.boxes.append(box)
            if len(text) > _SHORTEST_STYLED and "\n" in written.strip() and _keeps_lines(open_boxes[-1]):
                written = written.replace("\n", _LINE_BREAK)
            lines = self._lines(written) if _LINE_BREAK in written or self.preformatted is not None else ()
            counts = self.linked, self.bold, self.italic, self.images
            fields = text, numbers[-1], *counts, tuple(self.links), self.opener, lines
            layout.blocks.append(tuple.__new__(Block, fields))  # A third of the cost of calling Block.
        self.links.clear()
        self.linked = self.bold = self.italic = self.images = 0

    def _lines(self, written: str) -> tuple[str, ...]:
        if self.preformatted in self.open_boxes:
            return tuple(written.splitlines())
        self.preformatted = None
        if self.open_boxes[-1].tag in HEADINGS:
            return ()
        lines = tuple(filter(None, map(one_line, written.split(_LINE_BREAK))))
        return lines if len(lines) > 1 else ()
