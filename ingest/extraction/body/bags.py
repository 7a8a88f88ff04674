"""Class names and words as bags of hashes, which a linear model scores without storing any of them."""

import re
from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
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
        f"{tag} {classes} {box.get(b'id', '')} {box.get(b'itemprop') or box.get(b'role', '')}"[:200]
        for box, tag, classes in zip(outline.layout.boxes, outline.tags, outline.classes, strict=True)
    ]
    openers = [
        "" if block.opener is None else f"{block.opener.tag!s} {block.opener.get(b'class', '')}"[:200]
        for block in outline.layout.blocks
    ]
    return _bags(map(_names, boxes + openers))


def word_bags(outline: Outline) -> Bags:
    """The words at the beginning and end of each block, where boilerplate gives itself away."""
    edges = (text if len(text) < 130 else text[:90] + b" " + text[-40:] for text in outline.encoded)
    return _bags(_hashes(text.translate(_PLAIN).split()) for text in edges)


def _bags(rows: Iterable[bytes]) -> Bags:
    """Each row is a run of 32-bit hashes, so that joining them makes the array."""
    packed = list(rows)
    hashes = np.frombuffer(b"".join(packed), np.uint32)
    return Bags((hashes % BUCKETS).astype(np.intp), np.fromiter(map(len, packed), np.intp) // hashes.itemsize)


def _hashes(words: Iterable[bytes]) -> bytes:
    return array("I", map(crc32, words)).tobytes()


@lru_cache(maxsize=8192)
def _names(attributes: str) -> bytes:
    return _hashes(set(map(bytes.lower, _NAME.findall(attributes.encode()))))
