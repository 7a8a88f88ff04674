"""Hidden boxes: forms' replies and pop-ups are no body, but a story that a script will show or unfold is."""

import re

import numpy as np
from turbohtml import Element

from themecrawl.ingest.extraction.body.outline import Flags, Outline
from themecrawl.ingest.extraction.dom import attributes
from themecrawl.ingest.extraction.hiding import is_hidden
from themecrawl.ingest.extraction.metadata.ranking import naming
from themecrawl.ingest.extraction.metadata.reading import Metadata

_FOLDING = re.compile(r"accordion|collaps|read-?more|spoiler")
_OVERLAY = re.compile(r"modal|pop-?up|popover|overlay|dialog|lightbox|tooltip|terms|legal|consent|cookie|paywall")
# Beginnings of longer words, or pairs of characters where a script has no spaces.
_TERM = re.compile(r"[\u3040-\u9fff]{2}|\b\w{5,6}")
_SHORTEST_STORY = 100
_LONGEST_OPENING = 1000
_ON_TOPIC = 0.3
_SMALLEST_REMAINDER = 0.35
"""A folded rest of the story is at least this share of the part that shows."""


def hidden_extras(outline: Outline, chosen: Flags, headline: int, metadata: Metadata) -> Flags:
    """The blocks of those hidden boxes that hold chosen text and are no part of the story."""
    extras = np.zeros(len(chosen), bool)
    boxes = _hidden_boxes(outline, chosen, headline)
    if not boxes:
        return extras
    hidden = outline.within(boxes)
    shown = chosen & (outline.order > headline) & ~outline.is_heading
    for element in metadata.lead:
        shown[outline.blocks_of(element)] = True
    shown &= ~hidden
    shown_size = outline.size[shown].sum()
    if shown_size < _SHORTEST_STORY:
        return extras
    overlays = outline.within(box for box in boxes if _is_overlay(outline.layout.boxes[box]))
    rest = _continuing(outline, hidden & ~overlays, chosen, shown, headline, metadata.title)
    is_long = outline.size[rest & chosen].sum() >= _SMALLEST_REMAINDER * shown_size
    return hidden & ~rest if is_long else hidden


def _continuing(outline: Outline, hidden: Flags, chosen: Flags, shown: Flags, headline: int, title: str) -> Flags:
    """The hidden blocks that may go on with the story. The farther from it, the more of the title they must echo."""
    among_paragraphs = outline.within([outline.parent[outline.box[shown][-1]]])
    # Further slides or sections may stand beside the box of the first, and are built like it.
    in_story = outline.within([_story_box(outline, shown, headline)]) | np.isin(outline.routes, outline.routes[shown])
    continuing = among_paragraphs & in_story
    if _title_share(outline, hidden & chosen & in_story, title) > 0:
        continuing |= in_story
    is_opening = outline.size[shown].sum() < _LONGEST_OPENING
    if is_opening and _title_share(outline, hidden & chosen & ~in_story, title) >= _ON_TOPIC:
        continuing |= ~in_story
    return hidden & continuing


def _story_box(outline: Outline, shown: Flags, headline: int) -> int:
    """The <article> around the headline and the text that shows, or else the smallest box that holds them."""
    numbers = np.flatnonzero(shown)
    around = np.flatnonzero(outline.around(headline if headline >= 0 else numbers[0]) & outline.around(numbers[-1]))
    return int(next((box for box in around[::-1] if outline.tags[box] == "article"), around[-1]))


def _hidden_boxes(outline: Outline, chosen: Flags, headline: int) -> list[int]:
    """A wrapper around the headline hides the whole page until a script has run, and a reader can open an accordion."""
    holding = np.flatnonzero((outline.total(chosen) > 0) & ~outline.around(headline)).tolist()
    elements = outline.layout.boxes
    hidden = [box for box in holding if is_hidden(elements[box]) or _is_closed_dialog(outline, box)]
    return [box for box in hidden if not _is_folding(elements[box])]


def _is_closed_dialog(outline: Outline, box: int) -> bool:
    return outline.tags[box] == "dialog" and outline.layout.boxes[box].attr("open") is None


def _is_folding(box: Element) -> bool:
    return box.attr("role") == "region" or _FOLDING.search(" ".join(attributes(box).values()).lower()) is not None


def _is_overlay(box: Element) -> bool:
    return _OVERLAY.search(f"{box.tag} {box.attr('role')} {naming(box)}".lower()) is not None


def _title_share(outline: Outline, blocks: Flags, title: str) -> float:
    """How many of the title's terms the blocks use, or 1 if it has none."""
    text = " ".join(outline.texts[block] for block in np.flatnonzero(blocks)).lower()
    used = [term in text for term in _TERM.findall(title.lower())]
    return sum(used) / len(used) if used else 1
