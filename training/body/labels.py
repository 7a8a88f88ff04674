"""Carries a page's gold text, or its marked snippets, over to its blocks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from benchmarks.corpus import Gold
from themecrawl.ingest.extraction.body.outline import Flags, Floats, Outline
from themecrawl.ingest.extraction.metadata.ranking import letters

_PIECE = 24


@dataclass(frozen=True)
class Labels:
    is_body: Flags
    trust: Floats
    """Zero where the gold says nothing."""


def from_text(outline: Outline, gold: Gold) -> Labels | None:
    """None if the page does not show the gold text."""
    keys = [letters(text) for text in outline.texts]
    lines = gold["paragraphs"] if "optional_paragraphs" in gold else gold["text"].splitlines()
    wanted = "".join(map(letters, lines))
    free = np.ones(len(wanted), bool)
    is_body, trust = np.zeros(len(keys), bool), np.ones(len(keys))
    found = np.array([len(key) * (len(key) >= _PIECE and key[:_PIECE] in wanted) for key in keys])
    support = np.bincount(outline.routes, found)[outline.routes]
    # Each stretch of gold goes to one block, so a pull quote or a teaser does not share its original's label.
    for block in np.lexsort((-outline.size, -support)):
        if len(keys[block]) >= _PIECE:
            share = _claim(keys[block], wanted, free)
            is_body[block], trust[block] = share > 0.5, abs(2 * share - 1)
    if not is_body.any():
        return None
    _label_short_blocks(keys, wanted, free, is_body)
    optional = {letters(gold["paragraphs"][n]) for n in gold.get("optional_paragraphs", ())}
    summary = letters(gold.get("summary", ""))
    trust[[key in optional or (len(key) >= _PIECE and key in summary) for key in keys] & ~is_body] = 0
    # Some gold texts stop early. Paragraphs just like the last ones, and many of them, are left undecided.
    rest = (outline.order > np.flatnonzero(is_body)[-1]) & np.isin(outline.styles, outline.styles[is_body])
    if outline.size[rest].sum() > 2000:
        trust[np.flatnonzero(is_body)[-1] + 1 : np.flatnonzero(rest)[-1] + 1] = 0
    return Labels(is_body, trust) if free.mean() < 0.3 else None


def from_snippets(outline: Outline, gold: Gold, peer: Flags) -> Labels | None:
    """The snippets' own blocks are certain. Others count where their place and trafilatura's choice agree."""
    wanted, unwanted = (_holding(outline, gold[side]) for side in ("must_have", "must_not_have"))
    unwanted &= ~wanted
    if not wanted.any():
        return None
    first, last = np.flatnonzero(wanted)[[0, -1]]
    between = (first <= outline.order) & (outline.order <= last)
    style = outline.styles
    akin = np.isin(style, style[wanted]) | np.isin(outline.routes, outline.routes[wanted]) & peer
    stop = next((block for block in np.flatnonzero(unwanted) if block > last), len(wanted))
    akin &= outline.order < stop
    is_body = (wanted | (peer & (akin | between)) | (akin & between)) & ~unwanted
    trust = np.where(is_body, np.where(between & peer, 0.7, 0.3), np.where(peer | akin | between, 0, 0.6))
    trust[(outline.order > stop) & peer & ~is_body] = 0.2
    trust[between & ~peer & ~akin] = 0.2
    trust[wanted | unwanted] = 4
    return Labels(is_body, trust)


def _holding(outline: Outline, snippets: list[str]) -> Flags:
    flags = np.zeros(len(outline.texts), bool)
    for snippet in (re.sub(r"\s+", " ", snippet).strip() for snippet in snippets):
        if holders := [block for block, text in enumerate(outline.texts) if snippet in text]:
            flags[max(holders, key=lambda block: outline.size[block] * (1.1 - outline.linked[block]))] = True
    return flags


def _claim(key: str, wanted: str, free: Flags) -> float:
    """Take the block's pieces out of the gold, and return the share of them that was there."""
    starts = [*range(0, len(key) - _PIECE, _PIECE), len(key) - _PIECE]
    pieces = (key[start : start + _PIECE] for start in starts)
    places = [place for piece in pieces if (place := next(_free_places(piece, wanted, free), None)) is not None]
    if len(places) > len(starts) / 2:
        for place in places:
            free[place : place + _PIECE] = False
    return len(places) / len(starts)


def _free_places(piece: str, wanted: str, free: Flags) -> Iterator[int]:
    place = wanted.find(piece)
    while place >= 0:
        if free[place : place + len(piece)].mean() > 0.7:
            yield place
        place = wanted.find(piece, place + 1)


def _label_short_blocks(keys: list[str], wanted: str, free: Flags, is_body: Flags) -> None:
    """A few letters are found anywhere, so they must continue the body block before or after them."""
    for step in (1, -1):
        edge = ""
        for block in range(len(keys))[::step]:
            key = keys[block]
            if edge and 0 < len(key) < _PIECE and not is_body[block]:
                place = wanted.find(edge + key if step > 0 else key + edge)
                start = place + len(edge) * (step > 0)
                if place >= 0 and free[start : start + len(key)].all():
                    is_body[block], free[start : start + len(key)] = True, False
            if is_body[block]:
                edge = (edge + key)[-12:] if step > 0 else (key + edge)[:12]
