"""Pages that go on with the next story. The longer one would win any contest, so the others are never entered."""

from dataclasses import replace

import numpy as np

from themecrawl.ingest.extraction.blocks import HEADINGS
from themecrawl.ingest.extraction.body.features import headline_of
from themecrawl.ingest.extraction.body.outline import Outline
from themecrawl.ingest.extraction.metadata import Metadata


def first_story(outline: Outline, metadata: Metadata) -> Outline:
    """The page up to the next story, if one follows the headline's own."""
    headline = headline_of(outline, metadata)
    end = _next_story(outline, headline) if headline >= 0 else None
    if end is None:
        return outline
    layout, boxes = outline.layout, int(outline.box[:end].max()) + 1
    return Outline(
        replace(layout, blocks=layout.blocks[:end], boxes=layout.boxes[:boxes], parents=layout.parents[:boxes])
    )


def _next_story(outline: Outline, headline: int) -> int | None:
    """Its first block. It lies in a box like the first story's, under a heading like its headline."""
    tags, classes, parents = outline.tags, outline.classes, outline.layout.parents
    heading = int(outline.box[headline])
    for story in np.flatnonzero((outline.starts <= headline) & (headline < outline.ends))[::-1].tolist():
        end = int(outline.ends[story])
        if story == heading or not _has_text(outline, headline + 1, end):
            continue
        twins = (box for box in range(story + 1, len(tags)) if tags[box] == tags[story] and outline.starts[box] >= end)
        for twin in twins:
            start, stop = int(outline.starts[twin]), int(outline.ends[twin])
            heads = [box for box in outline.box[start : min(start + 4, stop)].tolist() if tags[box] in HEADINGS]
            alike = any((tags[box], classes[box]) == (tags[heading], classes[heading]) for box in heads)
            if tags[story] == "article":
                rival = alike or (bool(heads) and (parents[twin], classes[twin]) == (parents[story], classes[story]))
            else:
                rival = alike and tags[heading] == "h1" and tags[story] != "section" and classes[twin] == classes[story]
            if rival and _has_text(outline, start, stop):
                return start
        if tags[story] == "article":
            break
    return None


def _has_text(outline: Outline, start: int, end: int) -> bool:
    """Whether these blocks hold a paragraph, and not only a heading or a byline."""
    return any(
        outline.size[block] * (1 - outline.linked[block]) > 40 and outline.tags[outline.box[block]] not in HEADINGS
        for block in range(start, min(end, start + 50))
    )
