"""What the model knows about each block. A change here calls for `python -m training.body`."""

from itertools import repeat

import numpy as np

from themecrawl.ingest.extraction.body.bags import Vocabulary
from themecrawl.ingest.extraction.body.name_kinds import KINDS, kinds_of
from themecrawl.ingest.extraction.body.outline import Outline, Table, first_places
from themecrawl.ingest.extraction.body.surroundings import Columns, surroundings
from themecrawl.ingest.extraction.metadata.reading import Metadata
from themecrawl.ingest.extraction.page import Page

CATEGORIES = ("tag", "parent tag", "ending")
"""The table's first columns, whose numbers are codes and not amounts."""

# Ordered from running text to furniture, so that one threshold can part them.
_TAGS = "p blockquote pre h2 h3 h4 h5 h6 li dd dt tr td article section main div body ul ol figure figcaption h1 aside"
_TAG_CODES = {tag: code for code, tag in enumerate(_TAGS.split())}
CODES = len(_TAG_CODES) + 1

_LANDMARKS = ("article", "main", "aside", "li")
_LANDMARK_CODES = np.array([_TAG_CODES[tag] for tag in _LANDMARKS])
# What the names of a block's box and of its parent say, and then the highest scores among all the boxes around it.
_NAME_FEATURES = (
    *("box: body", "box: body nearby", "parent: body", "parent: body nearby"),
    *("around: against body", "around: against body nearby"),
    *("around, small: against body", "around, small: against body nearby"),
    *(f"in {kind}" for kind in KINDS),
)
_ENDINGS = {
    mark: code for code, marks in enumerate((".。।։", "\"”“’»«」'", "!?！？؟", ":：", ")）", "…]")) for mark in marks
}


def block_table(vocabulary: Vocabulary, metadata: Metadata, name_weights: Table, word_weights: Table) -> Table:
    """A row for each block, and a column for each of `feature_names`."""
    columns = _columns(vocabulary, metadata, name_weights, word_weights)
    return np.array(list(columns.values()), np.float32).T.copy()


def feature_names(name_weights: Table, word_weights: Table) -> list[str]:
    """The names of the table's columns, which are the same for every page."""
    vocabulary = Vocabulary.of(Outline(Page("<p>Any text will do.</p>").layout))
    return list(_columns(vocabulary, Metadata(), name_weights, word_weights))


def _columns(vocabulary: Vocabulary, metadata: Metadata, name_weights: Table, word_weights: Table) -> Columns:
    columns = _look(vocabulary) | _names(vocabulary, name_weights) | _words(vocabulary, word_weights)
    # Running text: long, unlinked, punctuated, and in no box whose name speaks against it.
    prose = np.maximum(columns["unlinked"] - 30, 0) * np.where(columns["ending"] < 4, 1, 0.4) / columns["repeats"]
    prose *= np.exp(-3 * np.maximum(columns["around: against body"] + columns["around, small: against body"], 0))
    columns |= surroundings(vocabulary, metadata, prose)
    neighbourly = ("size", "linked", "tag", "ending", "near words")
    padded = np.zeros((len(neighbourly), len(prose) + 2))
    padded[:, 1:-1] = [columns[name] for name in neighbourly]
    for name, row in zip(neighbourly, padded, strict=True):
        columns[f"{name} before"] = row[:-2]
        columns[f"{name} after"] = row[2:]
    return columns


def _look(vocabulary: Vocabulary) -> Columns:
    outline = vocabulary.outline
    blocks = outline.layout.blocks
    size = outline.size
    box = outline.box
    firsts = first_places(outline.texts)
    codes = np.fromiter(map(_TAG_CODES.get, outline.tags, repeat(CODES - 1)), np.intp)
    inside = outline.inherited(codes[:, None] == _LANDMARK_CODES)[box].T
    return {
        "tag": codes[box],
        "parent tag": codes[outline.parent[box]],
        "ending": np.array([5 if text.endswith("...") else _ENDINGS.get(text[-1], 6) for text in outline.texts]),
        "size": size,
        "linked": outline.linked,
        "unlinked": size * (1 - outline.linked),
        "word count": vocabulary.words.counts,
        "repeats": np.bincount(firsts)[firsts],
        "bold": [block.bold for block in blocks] / outline.length,
        "italic": [block.italic for block in blocks] / outline.length,
        "images": np.array([block.images for block in blocks]),
        "group tag": codes[outline.groups],
        **{f"in {name}": column for name, column in zip(_LANDMARKS, inside, strict=True)},
    }


def _names(vocabulary: Vocabulary, weights: Table) -> Columns:
    """The weights say how much of a box is body, on the page and near the article."""
    outline, named = vocabulary.outline, vocabulary.box_names
    scores = vocabulary.name_bags().scores(weights).take(named, axis=0)
    kinds = kinds_of(vocabulary.names).take(named, axis=0)
    share = (outline.box_size / outline.box_size[0])[:, None]
    # A name on a box around the whole page, such as "has-sidebar", says nothing against its text.
    against = -scores * (share < 0.7)
    of_boxes = np.concatenate([against, against * (share < 0.15), kinds * (1.001 - share)], axis=1, dtype=np.float32)
    inherited = outline.inherited(of_boxes).take(outline.box, axis=0)
    own = scores.take(outline.box, axis=0)
    parents = scores.take(outline.parent[outline.box], axis=0)
    return dict(zip(_NAME_FEATURES, (*own.T, *parents.T, *inherited.T), strict=True))


def _words(vocabulary: Vocabulary, weights: Table) -> Columns:
    """The weights say whether a block is body, on the page and near the article."""
    anywhere, near = vocabulary.word_bags().scores(weights).T
    return {"words": anywhere, "near words": near}
