"""An article's paragraphs, where no plugin supplies them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import dropwhile

import numpy as np

from themecrawl.ingest.dates import find_dates
from themecrawl.ingest.extraction.blocks import length_of
from themecrawl.ingest.extraction.body import second_opinion
from themecrawl.ingest.extraction.body.notices import notices
from themecrawl.ingest.extraction.body.outline import Flags, Outline
from themecrawl.ingest.extraction.body.scripted import article_body, embedded_markup
from themecrawl.ingest.extraction.body.theme_boxes import theme_boxes, without_theme_boxes, without_trailing_box
from themecrawl.ingest.extraction.body.verdict import Verdict
from themecrawl.ingest.extraction.metadata.reading import Metadata
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.extraction.visible import visible_text
from themecrawl.ingest.records import Kind, Paragraph

UNSURE = 0.77
_APPEAL = re.compile(
    r"newsletter|subscribe\b|abonnier|abonnez|suscr[ií]b|únete|follow (?:us|me|@|\w+ on)|folge[nt]? (?:sie )?uns"
    r"|suivez-nous|s[ií]g[au]\w*nos|click here|klicken sie hier|hier klicken|sign up|all rights reserved|©|whatsapp"
    r"|telegram|facebook.{1,30}(?:twitter|instagram)|affiliate link|patreon|donate\b|download (?:the|our)|our app\b"
    r"|nuestro canal|photo(?: credit)?s?:|fotos?:|image(?: credit)?s?:|bild:|reporting by|editing by"
    r"|contributed to this|originally (?:appeared|published)|first (?:appeared|published)|erschien zuerst|kontakt:"
    r"|contacts?:|tel(?:efon)?\.?:? ?\+?[\d(]{2}|e-?mail:|weitere info\w*:$"
)
_NEXT_TO_NOTHING = 100
_MOST_BLOCKS_TO_ASK_ABOUT = 300  # On larger pages, trafilatura takes far longer and mends no more than it spoils.


@dataclass(frozen=True, slots=True)
class Body:
    content: tuple[Paragraph, ...] = ()
    source: str = ""

    @property
    def length(self) -> int:
        return length_of(self.content)


def read_body(page: Page, metadata: Metadata, verdict: Verdict) -> Body:
    """The chosen blocks, without the headline, the lead and theme boxes."""
    outline = verdict.outline
    source = "block model"
    if verdict.confidence < UNSURE and len(outline.texts) < _MOST_BLOCKS_TO_ASK_ABOUT:
        verdict = verdict.joined_by(second_opinion.votes_on(verdict))
        source = "block model and trafilatura"
    chosen = _completed(outline, verdict.chosen.copy())
    if verdict.hidden is not None:
        chosen &= ~verdict.hidden
    for element in (metadata.headline, *metadata.lead):
        chosen[outline.blocks_of(element)] = False
    numbers = chosen.nonzero()[0].tolist()
    unwanted = theme_boxes(outline.layout, numbers) | _copies(outline, numbers)
    unwanted |= _appeals(verdict, numbers) | notices(outline, numbers, page.url)
    blocks = (outline.layout.blocks[number] for number in numbers if number not in unwanted)
    return Body(_tidied(map(without_trailing_box, map(outline.layout.paragraph, blocks)), metadata), source)


def scripted_body(page: Page, metadata: Metadata, shown: Body) -> Body | None:
    """The text that scripts would show, if it is far longer. What a publisher marks as paid is not taken from them."""
    if metadata.paywalled:
        return None
    if len(metadata.article_body) > 3 * shown.length:
        markup = article_body(metadata)
        source = "JSON-LD articleBody"
    else:
        markup = embedded_markup(page, metadata) if shown.length < _NEXT_TO_NOTHING else ""
        source = "script data"
    if not markup:
        return None
    paragraphs = without_theme_boxes(visible_text(Page(markup, page.url)), page.layout)
    body = Body(_tidied(paragraphs, metadata), source)
    return body if body.length > 3 * shown.length else None


def _completed(outline: Outline, chosen: Flags) -> Flags:
    """With every plain paragraph that stands in one row with the bulk of the text, however odd its words."""
    family = outline.families
    row = ((family == np.bincount(family, chosen * outline.size).argmax()) & ~chosen).nonzero()[0]
    for number in row.tolist():
        block = outline.layout.blocks[number]
        chosen[number] = outline.tags[block.box] == "p" and not (block.linked or block.bold or block.italic)
    return chosen


def _copies(outline: Outline, numbers: Sequence[int]) -> set[int]:
    """Layouts for several screen sizes hold the text twice. A repeat within one box is the author's."""
    homes: dict[str, int] = {}
    parents = outline.parent[outline.box].tolist()
    long = (number for number in numbers if len(outline.texts[number]) > 60)
    return {number for number in long if homes.setdefault(outline.texts[number], parents[number]) != parents[number]}


def _appeals(verdict: Verdict, numbers: Sequence[int]) -> set[int]:
    """Calls to subscribe, credits and bare links, if the model has its doubts too."""
    outline = verdict.outline
    doubted = set(((verdict.probabilities < 0.9) & (outline.length < 400)).nonzero()[0].tolist()).intersection(numbers)
    found = {
        number
        for number in doubted
        if (outline.linked[number] > 0.6 and verdict.probabilities[number] < 0.7)
        or _APPEAL.search(outline.texts[number].lower())
    }
    return found if 3 * len(found) < len(numbers) else set()


def _tidied(paragraphs: Iterable[Paragraph], metadata: Metadata) -> tuple[Paragraph, ...]:
    """Without the title and the lead, a dateline at the top, and a last heading, which heads something else."""
    repeats = {"", metadata.title, metadata.summary if metadata.lead else ""}
    fresh = (paragraph for paragraph in paragraphs if paragraph.text.replace("\n", " ") not in repeats)
    kept = list(dropwhile(_is_dateline, fresh))
    if len(kept) > 1 and kept[-1].kind is Kind.HEADING and kept[-2].kind is not Kind.HEADING:
        kept.pop()
    return tuple(kept)


def _is_dateline(paragraph: Paragraph) -> bool:
    text = paragraph.text
    dates = find_dates(text, day_first=True) if len(text) < 60 and paragraph.kind is not Kind.HEADING else []
    return sum(date.end - date.start for date in dates) > 0.45 * len(text)
