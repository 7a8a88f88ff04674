"""An article's paragraphs, where no plugin supplies them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from themecrawl.ingest.extraction.blocks import legible
from themecrawl.ingest.extraction.body import second_opinion
from themecrawl.ingest.extraction.body.theme_boxes import theme_boxes, without_theme_boxes, without_trailing_box
from themecrawl.ingest.extraction.body.verdict import Verdict
from themecrawl.ingest.extraction.metadata import Metadata
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.extraction.visible import visible_text
from themecrawl.ingest.records import Kind, Paragraph

UNSURE = 0.6
_MOST_BLOCKS_TO_ASK_ABOUT = 3000  # trafilatura's time grows faster than the page.


@dataclass(frozen=True, slots=True)
class Body:
    content: tuple[Paragraph, ...] = ()
    source: str = ""


def read_body(page: Page, metadata: Metadata, verdict: Verdict) -> Body:
    """The chosen blocks, without the headline, the lead and theme boxes."""
    outline, source = verdict.outline, "block model"
    if verdict.confidence < UNSURE and len(outline.texts) < _MOST_BLOCKS_TO_ASK_ABOUT:
        votes = second_opinion.blocks_in(second_opinion.trafilatura_text(page), outline)
        verdict, source = verdict.joined_by(votes), "block model and trafilatura"
    chosen = verdict.chosen
    for element in (metadata.headline, *metadata.lead):
        chosen[outline.blocks_of(element)] = False
    numbers = np.flatnonzero(chosen).tolist()
    boxes = theme_boxes(outline.layout, numbers)
    blocks = (outline.layout.blocks[number] for number in numbers if number not in boxes)
    return Body(_tidied(map(without_trailing_box, map(outline.layout.paragraph, blocks)), metadata), source)


def declared_body(page: Page, metadata: Metadata) -> Body:
    """The text in JSON-LD, for pages that scripts fill. What a publisher marks as paid is not taken from there."""
    if metadata.paywalled or not (text := metadata.article_body):
        return Body()
    markup = text if re.search("</?(?:p|div|br)[ />]", text) else "<p>" + text.replace("\n", "<p>")
    paragraphs = without_theme_boxes(visible_text(Page(markup, page.url)), page.layout)
    return Body(_tidied(paragraphs, metadata), "JSON-LD articleBody")


def _tidied(paragraphs: Iterable[Paragraph], metadata: Metadata) -> tuple[Paragraph, ...]:
    """Layouts for several screen sizes hold the same text twice, and a last heading heads something else."""
    seen = {"", legible(metadata.title), legible(metadata.summary) if metadata.lead else ""}
    kept = []
    for paragraph in paragraphs:
        if paragraph.text not in seen:
            kept.append(paragraph)
            if len(paragraph.text) > 100:
                seen.add(paragraph.text)
    while len(kept) > 1 and kept[-1].kind is Kind.HEADING and kept[-2].kind is not Kind.HEADING:
        kept.pop()
    return tuple(kept)
