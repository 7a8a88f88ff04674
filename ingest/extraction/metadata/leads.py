"""An article's summary: the lead that the page sets apart, else its declared description."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from turbohtml import Element

from themecrawl.ingest.extraction.blocks import ELLIPSES, HEADINGS, Block, legible
from themecrawl.ingest.extraction.dom import ancestors, children, leading_text, parent_of
from themecrawl.ingest.extraction.hiding import is_hidden
from themecrawl.ingest.extraction.metadata.declared import Declared
from themecrawl.ingest.extraction.metadata.ranking import letters, naming
from themecrawl.ingest.extraction.page import Page

_LEAD = re.compile(
    r"(?<![a-z])(?:lead|lede|dek|deck|intro|sub|perex|chapo|chapeau|sapo|spot)(?![a-z])|lead-?(?:in|text)|intro(?:duct|text)"
    r"|stand-?first|summary|sub[-_]?(?:title|head|line|titulo)|excerpt|abstract|description|teaser|strapline|synopsis"
    r"|vorspann|vortext|anreisser|einleitung|unterzeile|untertitel|ingress|preamble|entradilla|bajada|sommario|resumo|epigraph",
)
_NO_LEAD = re.compile(
    r"caption|credit|author|byline|breadcrumb|newsletter|share|social|copyright|image|img|photo|video|media|promo|disclaimer"
    r"|disclosure|cookie|related|advert|gallery|audio|player|(?<![a-z])(?:date|tags?|bio|meta)(?![a-z])"
)
_BOLD = re.compile(r"(?<![a-z])(?:bold|strong)(?![a-z])")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_TAGS = (
    "og:description",
    "description",
    "twitter:description",
    "dc.description",
    "dcterms.abstract",
    "dcterms.description",
)
_REACH = 25
_SHORTEST, _PROSE, _LONGEST = 30, 100, 1500


@dataclass(frozen=True, slots=True)
class FoundSummary:
    value: str
    source: str
    places: tuple[int, ...] = ()
    """The blocks that show it as a lead, which is no part of the body."""


class _Name(NamedTuple):
    """What an element's class and id call it."""

    is_lead: bool
    is_other: bool
    is_bold: bool


def find_summary(page: Page, declared: Declared, title: str, headline: int) -> FoundSummary | None:
    title_key = letters(title)
    stated = [*declared.stated("description", "abstract"), *declared.tagged(*_TAGS)]
    keys = {text: letters(text) for text in dict.fromkeys(text for text, _ in stated)}
    descriptions = [FoundSummary(text, source) for text, source in stated if keys[text] not in ("", title_key)]
    if lead := _lead(page, headline, title_key, [key for key in keys.values() if key not in ("", title_key)]):
        return lead
    whole = (found for found in descriptions if not found.value.endswith(ELLIPSES))
    return next(whole, None) or next(iter(descriptions), None)


def _lead(page: Page, headline: int, title_key: str, descriptions: Sequence[str]) -> FoundSummary | None:
    """The best-marked block between the headline and the second plain paragraph."""
    blocks = page.layout.blocks
    scores: dict[int, float] = {}
    opening, plain = None, 0
    above = set(ancestors(page.layout.boxes[blocks[headline].box])) if blocks else set()
    for place in range(headline + 1, min(headline + _REACH, len(blocks))):
        block = blocks[place]
        if len(block.text) > _LONGEST or plain > 1:
            break
        if block.linked > 0.7 * len(block.text) or len(block.text) < 12:
            continue
        key = letters(block.text)
        echo = max([_echo(key, description) for description in descriptions], default=0)
        if key == title_key or (len(block.text.encode()) < _SHORTEST and echo < 2):
            continue
        marks = _marks(page, place, headline, above)
        if marks is None:
            continue
        if marks > 1 or (marks and echo == 2):
            scores[place] = marks + echo - 2 * plain - (place - headline) / 100
        elif echo and not plain and page.layout.boxes[block.box].tag not in HEADINGS:
            opening = opening or place
        plain += place not in scores and (len(block.text) > _PROSE or place == opening)
    if max(scores.values(), default=0) > 1.5:
        places = _with_later_paragraphs(page, max(scores, key=scores.__getitem__))
        return FoundSummary(legible(" ".join(blocks[place].text for place in places)), "lead", places)
    # A description that was cut from the first paragraph is told whole, but the paragraph stays in the body.
    if opening and len(blocks[opening].text) < 500 and letters(blocks[opening].text) not in descriptions[:1]:
        return FoundSummary(legible(blocks[opening].text), "first paragraph")
    return None


def _with_later_paragraphs(page: Page, place: int) -> tuple[int, ...]:
    """A lead of several paragraphs fills a box that is named for it."""
    layout = page.layout
    outer = layout.parents[layout.blocks[place].box]
    box = layout.boxes[outer]
    parts = children(box, 5)
    if not _name(box).is_lead or not 1 < len(parts) < 5 or len(set(map(_look, parts))) > 1:
        return (place,)
    following = enumerate(layout.blocks[place : place + 4], place)
    places = tuple(number for number, block in following if layout.parents[block.box] == outer)
    return places if sum(len(layout.blocks[number].text) for number in places) < 600 else (place,)


def _name(element: Element) -> _Name:
    return _read_name(naming(element))


@lru_cache(maxsize=4096)
def _read_name(name: str) -> _Name:
    """A page's paragraphs share their boxes and classes, and so do a site's pages."""
    if not name.islower():
        name = _CAMEL.sub("-", name).lower()
    name = name.strip()
    return _Name(bool(_LEAD.search(name)), bool(_NO_LEAD.search(name)), bool(_BOLD.search(name)))


def _look(element: Element | None) -> object:
    return None if element is None else (element.tag, element.attr("class"))


def _echo(key: str, description: str) -> int:
    """2 if the block is the description, 1 if one of them holds the other's beginning."""
    if key == description:
        return 2
    return int(min(len(key), len(description)) > 25 and (description[:50] in key or description.startswith(key)))


def _marks(page: Page, place: int, headline: int, above_headline: set[Element]) -> float | None:
    """How clearly a block is set apart from the body; None if it is something else, such as a caption."""
    layout = page.layout
    block = layout.blocks[place]
    box = layout.boxes[block.box]
    own = [element for element in (box, *ancestors(box, 3)) if element not in above_headline]
    if block.opener is not None and len(leading_text(block.opener)) > 0.8 * len(block.text):
        own.insert(0, block.opener)
    if any(element.tag in ("figcaption", "figure", "aside", "li") for element in own[:3]):
        return None
    names = [_name(element) for element in own]
    named = next((number for number, name in enumerate(names) if name.is_lead), None)
    if any(name.is_other for name in names[: 2 if named is None else named + 1]):
        return None
    if named is None and any(element.tag == "blockquote" for element in own[:3]):
        return None
    marks = 0.0
    if named is not None and len(own[named].text.split()) < len(block.text.split()) + 70:
        marks += 3
    if block.bold > 0.85 * len(block.text.replace(" ", "")) or (names and names[0].is_bold):
        marks += 2 if _is_sentence(block) else 1
    if box.tag in ("h2", "h3", "h4"):
        marks += 2 if place == headline + 1 and len(block.text) > 90 else 1
    if not marks and _stands_apart(page, place):
        marks += 1.6 if place == headline + 1 and _is_sentence(block) and len(block.text) < 400 else 1
    return None if marks and any(map(is_hidden, own)) else marks


def _is_sentence(block: Block) -> bool:
    return len(block.text.encode()) > 70


def _stands_apart(page: Page, place: int) -> bool:
    """Whether the text that follows looks different, or lies in another kind of container."""
    layout = page.layout
    mine = layout.boxes[layout.blocks[place].box]
    prose = [later for later in layout.blocks[place + 1 : place + _REACH] if len(later.text) - later.linked > _PROSE]
    others = [layout.boxes[later.box] for later in prose[:3]]
    return bool(others) and not any(
        _look(other) == _look(mine) and _look(parent_of(other)) == _look(parent_of(mine)) for other in others
    )
