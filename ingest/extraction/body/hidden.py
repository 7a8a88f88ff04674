"""Hidden boxes: forms' replies and pop-ups are no body, but a story that a script will show or unfold is."""

import re

import numpy as np
from lxml.html import HtmlElement

from themecrawl.ingest.extraction.body.outline import Flags, Outline
from themecrawl.ingest.extraction.hiding import is_hidden
from themecrawl.ingest.extraction.metadata.ranking import naming
from themecrawl.ingest.extraction.metadata.reading import Metadata

_FOLDING = re.compile(r"accordion|collaps|read-?more|spoiler")
_OVERLAY = re.compile(r"modal|pop-?up|popover|overlay|dialog|lightbox|tooltip|terms|legal|consent|cookie|paywall")
_LONG_WORD = re.compile(r"\w{5,}")
_SHORTEST_STORY = 100
_LONGEST_OPENING = 1000
_SMALLEST_REMAINDER = 0.35
"""A folded rest of the story is at least this share of the part that shows."""


def hidden_extras(outline: Outline, chosen: Flags, headline: int, metadata: Metadata) -> Flags:
    """The blocks of those hidden boxes that hold chosen text and are no part of the story."""
    extras = np.zeros(len(chosen), bool)
    boxes = _hidden_boxes(outline, chosen, headline)
    if not boxes:
        return extras
    shown = chosen & (outline.order > headline) & ~outline.is_heading & ~outline.within(boxes)
    for element in metadata.lead:
        shown[outline.blocks_of(element)] = False
    shown_size = outline.size[shown].sum()
    if shown_size < _SHORTEST_STORY:
        return extras
    story = _story_box(outline, shown, headline)
    # Further slides or sections may stand beside the box of the first, and are built like it.
    in_story = outline.within([story]) | np.isin(outline.routes, outline.routes[shown])
    overlays = outline.within(box for box in boxes if _is_overlay(outline.layout.boxes[box]))
    hidden = outline.within(boxes)
    rest = hidden & ~overlays
    if shown_size > _LONGEST_OPENING or not _is_on_topic(outline, rest & chosen & ~in_story, metadata.title):
        rest &= in_story
    is_long = outline.size[rest & chosen].sum() >= _SMALLEST_REMAINDER * shown_size
    return hidden & ~rest if is_long else hidden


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
    return outline.tags[box] == "dialog" and outline.layout.boxes[box].get("open") is None


def _is_folding(box: HtmlElement) -> bool:
    return box.get("role") == "region" or _FOLDING.search(" ".join(box.values()).lower()) is not None


def _is_overlay(box: HtmlElement) -> bool:
    return _OVERLAY.search(f"{box.tag!s} {box.get('role')} {naming(box)}".lower()) is not None


def _is_on_topic(outline: Outline, blocks: Flags, title: str) -> bool:
    """Whether the blocks use half of the title's longer words."""
    text = " ".join(outline.texts[block] for block in np.flatnonzero(blocks)).lower()
    used = [word in text for word in _LONG_WORD.findall(title.lower())]
    return 2 * sum(used) >= max(len(used), 1)
