"""What teasers tell of their stories: the headline, the day, and the box that they stand in."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from itertools import chain, islice

from turbohtml import Element

from themecrawl.ingest.dates import day_of, parse_date
from themecrawl.ingest.extraction.blocks import HEADINGS, legible
from themecrawl.ingest.extraction.dom import ancestors, attributes, enclosing, leading_text, subtree, text_after
from themecrawl.ingest.extraction.listings.places import path_to, rank, signature
from themecrawl.ingest.extraction.listings.teasers import (
    NAMED_HEADLINE,
    Strength,
    Teaser,
    distinct,
    short_text,
    story_counts,
    teaser_box,
)
from themecrawl.ingest.extraction.metadata.ranking import naming

_DATE_ATTRIBUTE = re.compile(r"data-\w*-?(?:date|time|timestamp|published)$")


def teaser_titles(teasers: Sequence[Teaser]) -> dict[str, str]:
    """The headline of each teaser that marks one as such."""
    titles: dict[str, str] = {}
    for teaser in teasers:
        if teaser.strength is Strength.HEADLINE and teaser.url not in titles:
            titles[teaser.url] = legible(short_text(_headline(teaser.link)))
    return {url: title for url, title in titles.items() if title}


def teaser_boxes(teasers: Sequence[Teaser], members: Sequence[Teaser]) -> dict[str, tuple[str, ...]]:
    """All stories by their place, members or not. Lists with the same markup are told apart by their order."""
    spellings = {teaser.key: teaser.url for teaser in members}
    counts = story_counts(teasers)
    steps = {
        box: f"{signature(box)}{rank(box) or ''}" if count > 1 else signature(box) for box, count in counts.items()
    }
    boxes: dict[str, dict[str, None]] = defaultdict(dict)
    for teaser in teasers:
        place = " ".join(steps[box] for box in path_to(teaser.link)[1:])
        boxes[place][spellings.get(teaser.key, teaser.url)] = None
    return {place: tuple(urls) for place, urls in boxes.items()}


def teaser_days(teasers: Sequence[Teaser], language: str | None) -> dict[str, date]:
    """The day that each teaser states, if it does."""
    shared = story_counts(teasers)
    days = ((teaser.url, _stated_day(teaser_box(teaser, shared), language)) for teaser in distinct(teasers))
    return {url: day for url, day in days if day}


def _headline(link: Element) -> Element:
    """A link around a whole card also holds a date and a summary."""
    if enclosing(link, ", ".join(HEADINGS)):
        return link
    if not short_text(link):
        # It is stretched over its card.
        return next(chain.from_iterable(subtree(card, *HEADINGS) for card in ancestors(link, 1)), link)
    named = (inner for inner in islice(link.iter_elements(), 12) if NAMED_HEADLINE.search(naming(inner)))
    return next(chain(subtree(link, *HEADINGS), named), link)


def _stated_day(box: Element, language: str | None) -> date | None:
    """From an attribute or a short text: a date in a headline or a summary tells of an event."""
    elements = list(islice(subtree(box), 80))
    values = (
        value
        for element in elements
        for name, value in attributes(element).items()
        if name == "datetime" or _DATE_ATTRIBUTE.match(name) or (name == "content" and "datePub" in naming(element))
    )
    headline = {inner for element in elements if element.tag in HEADINGS for inner in islice(subtree(element), 20)}
    others = (element for element in elements if element not in headline and element.tag != "script")
    pieces = (text for element in others for text in (leading_text(element), text_after(element)))
    short = (text for text in map(str.strip, pieces) if 5 < len(text) < 50 and not text.isdigit())
    stated = (parse_date(text[:60], language) for source in (values, short) for text in source)
    return next((day_of(moment) for moment in stated if moment and moment.year > 1970), None)
