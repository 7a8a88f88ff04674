"""An article's summary: the lead that the page sets apart, else its declared description."""

import re
from collections.abc import Sequence
from itertools import islice

from themecrawl.ingest.extraction.blocks import Block, legible
from themecrawl.ingest.extraction.declared import Declared
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.extraction.ranking import Candidate, letters, naming

_LEAD = re.compile(
    r"(?<![a-z])(?:lead|lede|dek|deck|intro|sub|perex|chapo|chapeau|sapo|spot)(?![a-z])|lead-?(?:in|text)|intro(?:duct|text)"
    r"|stand-?first|summary|sub[-_]?(?:title|head|line|titulo)|excerpt|abstract|description|teaser|strapline|synopsis"
    r"|vorspann|vortext|anreisser|einleitung|unterzeile|untertitel|ingress|preamble|entradilla|bajada|sommario|resumo",
)
_NO_LEAD = re.compile(
    r"caption|credit|author|byline|breadcrumb|newsletter|share|social|copyright|image|photo|video|media|promo|disclaimer"
    r"|disclosure|cookie|related|advert|gallery|audio|player|(?<![a-z])(?:date|tags?|bio|meta)(?![a-z])"
)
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


def find_summary(page: Page, declared: Declared, title: Candidate[str] | None) -> Candidate[str] | None:
    """Its `place` is set only for a lead, which is no part of the body."""
    title_key = letters(title.value) if title else ""
    stated = [*declared.stated("description", "abstract"), *declared.tagged(*_TAGS)]
    descriptions = [Candidate(text, source) for text, source in dict(reversed(stated)).items()][::-1]
    descriptions = [found for found in descriptions if letters(found.value) not in ("", title_key)]
    keys = [letters(description.value) for description in descriptions]
    if title and title.place is not None and (lead := _lead(page, title.place, title_key, keys)):
        return lead
    whole = (found for found in descriptions if not found.value.endswith(("...", "…", "…]", "...]")))
    return next(whole, None) or next(iter(descriptions), None)


def _lead(page: Page, headline: int, title_key: str, descriptions: Sequence[str]) -> Candidate[str] | None:
    """The best-marked block between the headline and the first plain paragraph."""
    blocks = page.layout.blocks
    scores: dict[int, float] = {}
    opening, plain = None, 0
    for place in range(headline + 1, min(headline + _REACH, len(blocks))):
        block = blocks[place]
        if len(block.text) > _LONGEST or plain > 1:
            break
        if block.linked > 0.7 * len(block.text) or len(block.text) < 12 or (key := letters(block.text)) == title_key:
            continue
        echo = max((_echo(key, description) for description in descriptions), default=0)
        if (len(block.text.encode()) < _SHORTEST and echo < 2) or (marks := _marks(page, place, headline)) is None:
            continue
        if marks:
            scores[place] = marks + echo - 2 * plain - (place - headline) / 100
        elif echo and not plain:
            opening = opening or place
        plain += not marks and len(block.text) > _PROSE
    if scores and scores[place := max(scores, key=scores.__getitem__)] > 1.5:
        return Candidate(legible(blocks[place].text), "lead", place=place)
    # A description that was cut from the first paragraph is told whole, but the paragraph stays in the body.
    if opening and len(blocks[opening].text) < 500 and letters(blocks[opening].text) not in descriptions[:1]:
        return Candidate(legible(blocks[opening].text), "first paragraph")
    return None


def _echo(key: str, description: str) -> int:
    """2 if the block is the description, 1 if one of them holds the other's beginning."""
    if key == description:
        return 2
    return int(min(len(key), len(description)) > 25 and (description[:50] in key or description.startswith(key)))


def _marks(page: Page, place: int, headline: int) -> float | None:
    """How clearly a block is set apart from the body; None if it is something else, such as a caption."""
    layout = page.layout
    block, heading = layout.blocks[place], layout.boxes[layout.blocks[headline].box]
    box = layout.boxes[block.box]
    above_headline = set(heading.iterancestors())
    own = [element for element in (box, *islice(box.iterancestors(), 3)) if element not in above_headline]
    if block.opener is not None and len(block.opener.text or "") > 0.8 * len(block.text):
        own.insert(0, block.opener)
    names = [_CAMEL.sub("-", naming(element)).lower() for element in own]
    named = next((number for number, name in enumerate(names) if _LEAD.search(name)), None)
    if any(element.tag in ("figcaption", "figure", "aside", "li") for element in own[:3]):
        return None
    if any(_NO_LEAD.search(name) for name in names[: 2 if named is None else named + 1]):
        return None
    marks = 0.0
    if named is not None and len(own[named].text_content().split()) < 2 * len(block.text.split()) + 15:
        marks += 3
    if block.bold > 0.85 * len(block.text.replace(" ", "")):
        marks += 2 if _is_sentence(block) else 1
    if box.tag in ("h2", "h3", "h4"):
        marks += 2 if place == headline + 1 and len(block.text) > 60 else 1
    if not marks and _stands_apart(page, place, headline):
        marks += 1.6 if place == headline + 1 and _is_sentence(block) and len(block.text) < 400 else 1
    return marks


def _is_sentence(block: Block) -> bool:
    return len(block.text.encode()) > 70


def _stands_apart(page: Page, place: int, headline: int) -> bool:
    """Whether the text that follows lies in another container."""
    layout = page.layout
    box = layout.blocks[place].box
    prose = [later for later in layout.blocks[place + 1 : place + _REACH] if len(later.text) - later.linked > _PROSE]
    mine = layout.boxes[box]
    alike = (layout.boxes[later.box] for later in prose[:3])
    return bool(prose) and not any(
        (other.tag, other.get("class")) == (mine.tag, mine.get("class"))
        and (other.getparent() is mine.getparent() or _kin(page, box, other))
        for other in alike
    )


def _kin(page: Page, box: int, other: object) -> bool:
    """Whether two boxes lie in containers of one kind, as the paragraphs of many page builders do."""
    mine, theirs = page.layout.boxes[box].getparent(), other.getparent()
    return (
        mine is not None and theirs is not None and (mine.tag, mine.get("class")) == (theirs.tag, theirs.get("class"))
    )
