"""Asks trafilatura about the pages that the model is unsure of."""

import warnings
from copy import deepcopy

import numpy as np

from themecrawl.ingest.extraction.body.outline import Flags, Outline
from themecrawl.ingest.extraction.body.verdict import Verdict
from themecrawl.ingest.extraction.dom import subtree
from themecrawl.ingest.extraction.metadata.ranking import letters

_PLAUSIBLE = 0.05
_NO_TEXT = (
    "script, style, head, link, meta, noscript, nav, footer, aside, "
    "button, input, select, iframe, img, picture, svg, video"
)
_INLINE = "b, em, font, i, span, strong"
_MAY_BE_EMPTY = "a, div, figure, li, p, section, ul"


def votes_on(verdict: Verdict) -> Flags:
    """The blocks that trafilatura takes for the body. It may be generous, as it sees only the plausible ones."""
    return blocks_in(trafilatura_text(_plausible_part(verdict), favor_recall=True), verdict.outline)


def trafilatura_text(markup: str, favor_recall: bool = False) -> str:
    # Its downloader, which we do not use, complains on import if there is no SOCKS support.
    with warnings.catch_warnings(action="ignore"):
        import trafilatura

    document = trafilatura.bare_extraction(markup, include_comments=False, fast=True, favor_recall=favor_recall)
    return getattr(document, "text", None) or ""


def blocks_in(text: str, outline: Outline) -> Flags:
    """The blocks that another extractor's text is made of."""
    lines = [letters(line) for line in text.splitlines()]
    whole, exact = "".join(lines), set(lines)
    keys = map(letters, outline.texts)
    return np.array([key in exact if len(key) < 30 else key[:40] in whole or key[-40:] in whole for key in keys])


def _plausible_part(verdict: Verdict) -> str:
    """A copy of the page without styling, empty boxes and those that the model rules out, which all take time."""
    outline, boxes = verdict.outline, verdict.outline.layout.boxes
    plausible = outline.total(verdict.probabilities > _PLAUSIBLE * verdict.probabilities.max()) > 0
    ruled_out = ~plausible & plausible[outline.parent] & (outline.held > 2)
    unwanted = {boxes[box] for box in np.flatnonzero(ruled_out)}
    copy = deepcopy(boxes[0])
    for twin in [twin for box, twin in zip(subtree(boxes[0]), subtree(copy), strict=True) if box in unwanted]:
        twin.extract()
    copy.remove(_NO_TEXT).strip_tags(_INLINE)
    for box in copy.select(_MAY_BE_EMPTY):
        if not box.text.strip():
            box.extract()
    return copy.html
