"""The words of many texts as numbers, found in a few passes of numpy over all their bytes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from string import ascii_uppercase, digits, punctuation
from typing import Self

import numpy as np
from numpy.typing import NDArray

from themecrawl.ingest.extraction.body.outline import Indices

Keys = NDArray[np.uint64]

_SEPARATORS = punctuation.replace("@", "").replace(":", "")
_FOLDED = bytes.maketrans(
    (ascii_uppercase + digits + _SEPARATORS).encode(),
    (ascii_uppercase.lower() + "0" * len(digits) + " " * len(_SEPARATORS)).encode(),
)
_WIDTH, _STEM = 8, 6
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(_WIDTH + 1)], np.uint64)


@dataclass(frozen=True, slots=True)
class Words:
    """Each word's place in the joined texts. A capital after a small letter begins a word, as in "relatedPosts"."""

    windows: Keys
    """The eight bytes from each place on, in lower case, read as a number."""
    starts: Indices
    lengths: Indices
    stems: Keys
    """Each word's first bytes, so that "comment", "comments" and "commentlist" are one."""
    rows: Indices
    """The text that each word is from."""
    counts: Indices
    """How many words each text has."""

    @classmethod
    def of(cls, texts: Sequence[bytes]) -> Self:
        joined = b" ".join([b"", *texts, b" " * _WIDTH])
        folded = joined.translate(_FOLDED)
        raw, small = np.frombuffer(joined, np.uint8), np.frombuffer(folded, np.uint8)
        is_letter = small != ord(" ")
        hump = (small[1:] > raw[1:]) & (raw[1:] >= ord("A")) & (raw[:-1] >= ord("a"))
        bound = is_letter[1:] & is_letter[:-1] & ~hump
        starts, ends = (is_letter[1:] > bound).nonzero()[0] + 1, (is_letter[:-1] > bound).nonzero()[0] + 1
        firsts = starts.searchsorted([*accumulate([len(text) + 1 for text in texts], initial=1)])
        counts = firsts[1:] - firsts[:-1]
        windows = np.ndarray(len(folded) - _WIDTH + 1, "<u8", folded, strides=(1,))
        lengths = ends - starts
        stems = windows[starts] & _FIRST_BYTES.take(np.minimum(lengths, _STEM))
        return cls(windows, starts, lengths, stems, np.arange(len(texts)).repeat(counts), counts)

    def pieces(self, width: int) -> tuple[Keys, Indices]:
        """The runs of bytes within each word, which find "caption" in "imgcaption", and the text of each."""
        counts = np.maximum(self.lengths - width + 2, 1)
        word = np.arange(len(counts)).repeat(counts)
        skipped = np.arange(len(word)) - (counts.cumsum() - counts).take(word)
        left = np.minimum(self.lengths.take(word) - skipped, width)
        return self.windows[self.starts.take(word) + skipped] & _FIRST_BYTES.take(left), self.rows.take(word)
