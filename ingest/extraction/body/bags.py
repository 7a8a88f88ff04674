"""Class names and words as bags of hashes, which a linear model scores without storing any of them."""

from dataclasses import dataclass
from itertools import count
from typing import Self

import numpy as np

from themecrawl.ingest.extraction.body.outline import Floats, Indices, Outline, Table
from themecrawl.ingest.extraction.body.words import Keys, Words

BUCKET_BITS = 18

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_OPENING, _ENDING = 120, 50


@dataclass(frozen=True, slots=True)
class Bags:
    """A sparse matrix, with an entry for each key."""

    keys: Keys
    rows: Indices
    count: int

    @property
    def scale(self) -> Floats:
        """Keeps a long list of style classes from outweighing one telling name."""
        return 1 / np.sqrt(np.maximum(np.bincount(self.rows, minlength=self.count), 1))

    def scores(self, weights: Table) -> Floats:
        """The weights have a row for each bucket, and the scores one for each bag."""
        found = weights.take(buckets_of(self.keys), axis=0)
        sums = np.array([np.bincount(self.rows, column, self.count) for column in found.T])
        return (sums * self.scale).T


@dataclass(frozen=True, slots=True)
class Vocabulary:
    """A page's words and names."""

    outline: Outline
    words: Words
    """Of each block's beginning and end, where boilerplate gives itself away."""
    names: Words
    """Of each distinct tag, class, id and role."""
    box_names: Indices
    """Which of those each box has."""

    @classmethod
    def of(cls, outline: Outline) -> Self:
        names = [
            f"{tag} {classes} {box.attr('id', '')} {box.attr('itemprop') or box.attr('role', '')}"
            for box, tag, classes in zip(outline.layout.boxes, outline.tags, outline.classes, strict=True)
        ]
        numbers = dict(zip(dict.fromkeys(names), count()))
        distinct = Words.of([name[:200].encode() for name in numbers])
        edges = [
            text if len(text) < _OPENING + _ENDING else text[:_OPENING] + b" " + text[-_ENDING:]
            for text in outline.encoded
        ]
        return cls(outline, Words.of(edges), distinct, np.fromiter(map(numbers.get, names), np.intp))

    def name_bags(self) -> Bags:
        return Bags(*self.names.pieces(5), len(self.names.counts))

    def word_bags(self) -> Bags:
        """Each word, and each pair of words. A block's first word pairs with nothing."""
        stems, rows = self.words.stems, self.words.rows
        before = np.ones(len(stems), np.uint64)
        before[1:] += stems[:-1] * (rows[1:] == rows[:-1])
        keys = np.concatenate([stems, before * _MIXER + stems])
        return Bags(keys, np.concatenate([rows, rows]), len(self.words.counts))


def buckets_of(keys: Keys, bits: int = BUCKET_BITS) -> Indices:
    return (keys * _MIXER >> np.uint64(64 - bits)).view(np.int64)
