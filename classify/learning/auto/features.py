"""The features of `auto`: weighted stems, and the character n-grams within them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array, hstack

from themecrawl.classify.arrays import Array, Sparse, dense
from themecrawl.classify.indexing.documents import Documents

_GRAM_LENGTHS = (4, 5)
_GRAM_SHARE = 0.55
"""Of a document's squared length."""
_LENGTH_POWER = 0.85
"""Below 1, a long document keeps a little more weight than a short one."""
_EMBEDDING_WEIGHT = 0.6
_BIAS = 0.2
_MOST_READ = 16_000_000
"""Stored coefficients that are widened to single precision at a time."""


@dataclass(frozen=True, slots=True, eq=False)
class Design:
    """A design matrix `[weights @ expansion, dense]`, kept as factors: their product is seven times as large."""

    weights: Sparse
    """Documents by stems."""
    expansion: Sparse
    """Stems by features."""
    dense: Array
    """A constant, and any embeddings."""
    whole_stems: int
    """So many of the features come first. The n-grams follow."""

    def __len__(self) -> int:
        return len(self.dense)

    def take(self, rows: Array | slice) -> Self:
        return replace(self, weights=self.weights[rows], dense=self.dense[rows])

    def stems(self) -> Sparse:
        """Documents by the features that are whole stems."""
        return self.weights @ self.expansion[:, : self.whole_stems]

    def times(self, coefficients: Array) -> Array:
        sparse_width = self.expansion.shape[1]
        scores = self.weights @ (self.expansion @ coefficients[:sparse_width])
        scores += np.dot(self.dense, coefficients[sparse_width:])
        return np.asarray(scores)

    def times_stored(self, coefficients: Array | Sparse) -> Array:
        """The same for coefficients as a model keeps them. Only the rows that these documents need are unpacked."""
        used, columns = np.unique(self.expansion.indices, return_inverse=True)
        narrow = csr_array((self.expansion.data, columns, self.expansion.indptr), (self.expansion.shape[0], len(used)))
        design = replace(self, expansion=narrow)
        needed = coefficients[np.append(used, np.arange(self.expansion.shape[1], coefficients.shape[0]))]
        step = _MOST_READ // needed.shape[0] + 1
        blocks = (dense(needed[:, start : start + step]) for start in range(0, needed.shape[1], step))
        return np.hstack([design.times(block.astype(np.float32, copy=False)) for block in blocks])

    def transposed_times(self, columns: Array) -> Array:
        return np.concatenate((self.expansion.T @ (self.weights.T @ columns), self.dense.T @ columns))


@dataclass(frozen=True, eq=False)
class Vectoriser:
    """What the training documents say about stems and n-grams."""

    stems: Sequence[str]
    stem_idf: Array
    grams: Array
    """Sorted hashes."""
    gram_idf: Array
    unseen_idf: float
    centre: Array
    """The mean embedding; empty without embeddings."""
    stem_scale: float = 1.0
    gram_scale: float = 1.0

    @classmethod
    def learn(cls, documents: Documents, most: int) -> Self:
        """Keeps at most `most` stems and as many n-grams: those in the most documents."""
        total = len(documents)
        frequency = np.bincount(documents.counts.indices, minlength=len(documents.stems))
        frequency[_are_numbers(documents.stems)] = 0
        stems = _commonest(frequency, most)
        owners, hashes = _grams(documents.stems)
        grams, gram_of = np.unique(hashes, return_inverse=True)
        gram_frequency = np.bincount(gram_of, frequency[owners], len(grams)).clip(max=total)
        kept = _commonest(gram_frequency, most)
        centre = np.empty(0, "f4") if documents.vectors is None else documents.vectors.mean(axis=0, dtype="f4")
        vocabulary = [documents.stems[stem] for stem in stems]
        unscaled = cls(
            stems=vocabulary,
            stem_idf=idf(frequency[stems], total),
            grams=grams[kept],
            gram_idf=idf(gram_frequency[kept], total),
            unseen_idf=float(idf(np.ones(1), total)[0]),
            centre=centre,
        )
        sample = unscaled.design(documents.take(slice(None, None, total // 1000 + 1)))
        squares = (sample.weights @ sample.expansion).power(2).sum(axis=0) / len(sample)
        stem_mass = max(float(squares[: len(stems)].sum()), 1e-6)
        gram_mass = max(float(squares[len(stems) :].sum()), 1e-6)
        stem_scale = ((1 - _GRAM_SHARE) / stem_mass) ** 0.5
        gram_scale = (_GRAM_SHARE / gram_mass) ** 0.5
        return replace(unscaled, stem_scale=stem_scale, gram_scale=gram_scale)

    @cached_property
    def _columns(self) -> dict[str, int]:
        return dict(zip(self.stems, range(len(self.stems)), strict=True))

    def design(self, documents: Documents) -> Design:
        """A stem that training never saw still counts through its n-grams."""
        columns = np.array([self._columns.get(stem, -1) for stem in documents.stems], int)
        rarity = np.append(self.stem_idf, np.float32(self.unseen_idf))[columns] * ~_are_numbers(documents.stems)
        weights = documents.prominence.copy()
        weights.data = np.log1p(weights.data) * rarity[weights.indices]
        weights.eliminate_zeros()
        known = np.flatnonzero(columns >= 0)
        values = np.full(len(known), self.stem_scale, np.float32)
        own = csr_array((values, (known, columns[known])), (len(columns), len(self.stems)))
        expansion = hstack((own, self._gram_weights(documents.stems)), format="csr")
        return Design(normalised(weights, _LENGTH_POWER), expansion, self._dense(documents), len(self.stems))

    def _gram_weights(self, stems: Sequence[str]) -> Sparse:
        owners, hashes = _grams(stems)
        places = np.searchsorted(self.grams, hashes)
        seen = np.append(self.grams, np.uint64(0))[places] == hashes
        values = np.where(seen, np.append(self.gram_idf, np.float32(0))[places], self.unseen_idf)
        # Halfway to unit length, so that a long compound counts for more than a short word.
        values *= self.gram_scale / np.bincount(owners, values**2)[owners] ** 0.25
        return csr_array((values[seen].astype("f4"), (owners[seen], places[seen])), (len(stems), len(self.grams)))

    def _dense(self, documents: Documents) -> Array:
        constant = np.full((len(documents), 1), _BIAS, np.float32)
        if documents.vectors is None:
            return constant
        return np.hstack((constant, _EMBEDDING_WEIGHT * (documents.vectors - self.centre)))


def idf(frequency: Array, total: int) -> Array:
    return np.asarray(1 + np.log((1 + total) / (1 + frequency)), np.float32)


def normalised(rows: Sparse, power: float = 1) -> Sparse:
    """Each row divided by that power of its length."""
    lengths = np.sqrt(csr_array((rows.data**2, rows.indices, rows.indptr), rows.shape).sum(axis=1)).clip(1e-9)
    data = rows.data / np.repeat(lengths**power, np.diff(rows.indptr))
    return csr_array((data.astype(np.float32), rows.indices, rows.indptr), rows.shape)


def _are_numbers(stems: Sequence[str]) -> Array:
    return np.fromiter(map(str.isdigit, stems), bool, len(stems))


def _commonest(frequency: Array, most: int) -> Array:
    return np.sort(np.argsort(-frequency, kind="stable")[: min(most, np.count_nonzero(frequency))])


def _grams(stems: Sequence[str]) -> tuple[Array, Array]:
    """The stem and the 64-bit hash of each n-gram, with a space at either end of a stem."""
    codes = np.frombuffer(f" {'  '.join(stems)} ".encode("utf-32-le"), "<u4").astype(np.uint64)
    owner = np.repeat(np.arange(len(stems), dtype=np.int32), [len(stem) + 2 for stem in stems])
    owners = []
    hashes = []
    rolling = codes[: len(owner)]
    for length in range(2, max(_GRAM_LENGTHS) + 1):
        rolling = rolling[:-1] * np.uint64(0x9E3779B97F4A7C15) + codes[length - 1 : len(owner)]
        if length in _GRAM_LENGTHS:
            within = owner[: len(rolling)] == owner[length - 1 :]
            owners.append(owner[: len(rolling)][within])
            hashes.append(rolling[within])
    return np.concatenate(owners), np.concatenate(hashes)
