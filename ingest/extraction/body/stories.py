"""Pages that go on with the next story. The longer one would win any contest, so the others are never entered."""

from dataclasses import replace

import numpy as np

from themecrawl.ingest.extraction.body.outline import Outline
from themecrawl.ingest.extraction.body.surroundings import headline_of
from themecrawl.ingest.extraction.metadata.reading import Metadata
from themecrawl.ingest.records import ArticleKind

_MOST_HEADINGS = 100
_MOST_BOXES = 10
_HEADER_BLOCKS = 4
_PARAGRAPH = 80
_FEWEST_PARAGRAPHS = 2


def first_story(outline: Outline, metadata: Metadata) -> Outline:
    """The page up to the next story, if one follows the headline's own."""
    if outline.tags.count("article") < 2 and outline.tags.count("h1") < 2:
        return outline
    headline = headline_of(outline, metadata)
    if headline < 0 or metadata.kind is ArticleKind.LIVE_BLOG:
        return outline
    end = _next_story(outline, headline) or _next_article(outline, headline)
    if end is None:
        return outline
    layout, boxes = outline.layout, int(outline.box[:end].max()) + 1
    return Outline(
        replace(layout, blocks=layout.blocks[:end], boxes=layout.boxes[:boxes], parents=layout.parents[:boxes])
    )


def _next_story(outline: Outline, headline: int) -> int | None:
    """Its first block. It lies in a box like the first story's, under a heading like its headline."""
    headings = np.flatnonzero(outline.is_heading[headline + 1 :])[:_MOST_HEADINGS] + headline + 1
    around = np.flatnonzero(outline.around(headline))[::-1][:_MOST_BOXES].tolist()
    stories = [box for box in around if _has_text(outline, headline + 1, outline.ends[box])]
    for story in stories[:4]:
        for heading in headings[headings >= outline.ends[story]].tolist():
            twin = _twin(outline, story, headline, heading)
            if twin is not None and _has_text(outline, heading, outline.ends[twin]):
                return int(outline.starts[twin])
        if outline.tags[story] == "article":
            break
    return None


def _next_article(outline: Outline, headline: int) -> int | None:
    """The first block of an <article> with a heading and a text of its own, after the headline's has had its text.

    Several of them within the headline's are its parts, such as a live blog's posts.
    """
    articles = [box for box, tag in enumerate(outline.tags) if tag == "article"]
    around = outline.around(headline)
    own = max((box for box in articles if around[box]), default=None)
    if own is None:
        return None
    is_prose = (outline.size * (1 - outline.linked) > _PARAGRAPH) & ~outline.is_heading
    paragraphs = outline.total(is_prose)
    later = [box for box in articles if outline.starts[box] > headline and paragraphs[box] >= _FEWEST_PARAGRAPHS]
    headed = [box for box in later if outline.is_heading[outline.starts[box] :][:_HEADER_BLOCKS].any()]
    inner = [box for box in headed if outline.starts[box] < outline.ends[own]]
    for box in headed[:_MOST_HEADINGS]:
        start = int(outline.starts[box])
        has_had_text = is_prose[headline : min(start, outline.ends[own])].sum() >= _FEWEST_PARAGRAPHS
        is_last_part = len(inner) == 1 and not is_prose[outline.ends[box] : outline.ends[own]].any()
        if has_had_text and (box not in inner or is_last_part):
            return start
    return None


def _twin(outline: Outline, story: int, headline: int, heading: int) -> int | None:
    """The box that a later heading opens, if it is to that heading what `story` is to the headline."""
    tags, classes, parents = outline.tags, outline.classes, outline.layout.parents
    first, box = outline.layout.blocks[headline].box, outline.layout.blocks[heading].box
    alike = (tags[box], classes[box]) == (tags[first], classes[first])
    is_article = tags[story] == "article"
    # Manuals give each section an h1, so outside an <article> only other boxes count.
    if not is_article and not (alike and tags[first] == "h1" and tags[story] != "section"):
        return None
    while box and outline.starts[box] >= max(outline.ends[story], heading - 3):
        same_class = classes[box] == classes[story]
        fits = (alike or (same_class and parents[box] == parents[story])) if is_article else same_class
        if fits and tags[box] == tags[story]:
            return box
        box = parents[box]
    return None


def _has_text(outline: Outline, start: int, end: int) -> bool:
    """Whether these blocks hold a paragraph, and not only a heading or a byline."""
    return any(
        outline.size[block] * (1 - outline.linked[block]) > 40 and not outline.is_heading[block]
        for block in range(start, min(end, start + 50))
    )
