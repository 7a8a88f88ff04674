"""How each block stands to the page's running text, to its headline and to its topic."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from themecrawl.ingest.extraction.body.bags import Vocabulary, buckets_of
from themecrawl.ingest.extraction.body.outline import Floats, Outline
from themecrawl.ingest.extraction.body.words import Words
from themecrawl.ingest.extraction.metadata.reading import Metadata

Columns = dict[str, NDArray[Any]]

_TOPIC_BITS = 14
_SHORTEST_TERM = 5


def surroundings(vocabulary: Vocabulary, metadata: Metadata, prose: Floats) -> Columns:
    """`prose` is how much running text each block has."""
    outline = vocabulary.outline
    headline = headline_of(outline, metadata)
    prose = np.where(outline.order < headline, 0.3 * prose, prose)
    columns = _relatives(outline, prose) | _main_run(outline, prose) | _headline(outline, headline, prose)
    return columns | _topic(vocabulary, metadata, columns["style prose"] ** 2 * (1 - outline.linked))


def headline_of(outline: Outline, metadata: Metadata) -> int:
    """The headline's block, or -1."""
    return max(outline.blocks_of(metadata.headline), default=-1)


def _relatives(outline: Outline, prose: Floats) -> Columns:
    """The blocks in the same boxes, and those that look the same."""
    size = outline.size
    group = outline.groups
    style = outline.styles
    whole = prose.sum() + 1
    group_size = outline.box_size[group]
    group_prose = outline.total(prose)[group]
    found: Columns = {
        "group prose": group_prose / whole,
        "group density": group_prose / group_size,
        "group linked": outline.total(size * outline.linked)[group] / group_size,
        "group blocks": outline.held[group],
    }
    for kind, path in (("style", style), ("family", outline.families)):
        path_prose, count = np.bincount(path, prose), np.bincount(path)[path]
        found[f"{kind} prose"] = path_prose[path] / (path_prose.max() + 1)
        found[f"{kind} blocks"] = count
        found[f"{kind} size"] = np.bincount(path, size)[path] / count
    return found | {
        "style linked": np.bincount(style, outline.linked)[style] / found["style blocks"],
        "before in group": outline.order - outline.starts[group],
        "after in group": outline.ends[group] - outline.order,
        "prose before": (prose.cumsum() - prose) / whole,
        "page prose": np.full(len(size), whole),
    }


def _main_run(outline: Outline, prose: Floats) -> Columns:
    """The siblings with the most running text, and the blocks in their style, are nearly always body."""
    style, family = outline.styles, outline.families
    densest = int(np.bincount(family, prose)[family].argmax())
    in_style = style == style[densest]
    mass = prose * in_style
    running, members = mass.cumsum(), mass.nonzero()[0]
    first, last = (members[0], members[-1]) if len(members) else (densest, densest)
    whole = running[-1] + 1
    headings = outline.is_heading.cumsum()
    return {
        "in main style": in_style,
        "main before": (running - mass) / whole,
        "main after": whole - running,
        "ahead of main": first - outline.order,
        "past main": outline.order - last,
        "headings past main": headings - headings[last],
        "after densest": outline.order - densest,
    }


def _headline(outline: Outline, headline: int, prose: Floats) -> Columns:
    """A page without one is measured from its top."""
    start = max(headline, 0)
    running = prose.cumsum()
    known = np.full(len(prose), headline >= 0)
    return {
        "has headline": known,
        "after headline": (outline.order - start) * known,
        "prose since headline": (running - prose - running[start]) * known,
    }


def _topic(vocabulary: Vocabulary, metadata: Metadata, weights: Floats) -> Columns:
    """How many of a block's longer words are in the title and the summary.

    That is measured against the weighty blocks' own share, so that it means the same in every language.
    """
    words = vocabulary.words
    announced = np.zeros(1 << _TOPIC_BITS, bool)
    announced[buckets_of(Words.of([f"{metadata.title} {metadata.summary}".encode()]).stems, _TOPIC_BITS)] = True
    long = (words.lengths >= _SHORTEST_TERM).nonzero()[0]
    rows = words.rows.take(long)
    is_announced = announced.take(buckets_of(words.stems.take(long), _TOPIC_BITS))
    counts = np.bincount(rows, minlength=len(weights))
    found = np.bincount(rows[is_announced], minlength=len(weights))
    usual = (found * weights).sum() / ((counts * weights).sum() + 1) + 0.01
    return {"on topic": (found / usual + 3) / (counts + 3)}
