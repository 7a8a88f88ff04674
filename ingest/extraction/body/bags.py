"""Class names and words as bags of hashes, which a linear model scores without storing any of them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from string import ascii_uppercase, digits, punctuation
from zlib import crc32

import numpy as np

from themecrawl.ingest.extraction.body.outline import Floats, Indices, Outline

BUCKETS = 1 << 16

# Six letters make "comment", "comments" and "commentlist" one name.
_NAME = re.compile(rb"([A-Za-z][a-z]{1,5})[a-z]*")
_SEPARATORS = punctuation.replace("@", "").replace(":", "")
_PLAIN = bytes.maketrans(
    (ascii_uppercase + digits + _SEPARATORS).encode(),
    (ascii_uppercase.lower() + "0" * len(digits) + " " * len(_SEPARATORS)).encode(),
)


@dataclass(frozen=True, slots=True)
class Bags:
    """A sparse matrix: each row has the next `sizes[row]` of the `buckets`."""

    buckets: Indices
    sizes: Indices

    @property
    def rows(self) -> Indices:
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    @property
    def scale(self) -> Floats:
        """Keeps a long list of style classes from outweighing one telling name."""
        return 1 / np.sqrt(np.maximum(self.sizes, 1))

    def scores(self, weights: Floats) -> Floats:
        """A column for each row of weights."""
        rows, count = self.rows, len(self.sizes)
        sums = [np.bincount(rows, column, count) for column in weights.take(self.buckets, axis=1)]
        return np.transpose(sums * self.scale)


def name_bags(outline: Outline) -> Bags:
    """The tag, class, id and role of each box, followed by those of each block's opening element."""
    boxes = [
        _names(f"{tag} {classes} {box.get('id', '')} {box.get('itemprop') or box.get('role', '')}"[:200])
        for box, tag, classes in zip(outline.layout.boxes, outline.tags, outline.classes, strict=True)
    ]
    openers = [
        () if block.opener is None else _names(f"{block.opener.tag!s} {block.opener.get('class', '')}"[:200])
        for block in outline.layout.blocks
    ]
    bags = boxes + openers
    return Bags(np.fromiter(chain.from_iterable(bags), np.intp) % BUCKETS, _sizes(bags))


def word_bags(outline: Outline) -> Bags:
    """The words at the beginning and end of each block, where boilerplate gives itself away."""
    edges = (text if len(text) < 130 else text[:90] + b" " + text[-40:] for text in outline.encoded)
    bags = [text.translate(_PLAIN).split() for text in edges]
    return Bags(np.fromiter(map(crc32, chain.from_iterable(bags)), np.intp) % BUCKETS, _sizes(bags))


def _sizes(bags: Sequence[Sequence[object]]) -> Indices:
    return np.fromiter(map(len, bags), np.intp)


@lru_cache(maxsize=8192)
def _names(attributes: str) -> tuple[int, ...]:
    return tuple(set(map(crc32, map(bytes.lower, _NAME.findall(attributes.encode())))))
