"""Texts as counts of stems."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from themecrawl.classify.arrays import Array, Sparse
from themecrawl.classify.indexing.embeddings import embedder
from themecrawl.classify.indexing.languages import detect_language, language_code
from themecrawl.classify.indexing.stemming import STEMMED, stemmer
from themecrawl.classify.indexing.texts import Readable, Text
from themecrawl.classify.indexing.words import words

_TITLE_WEIGHT = 3
_LEAD_WORDS = 40
"""The first word of the body counts twice, and the bonus fades over about this many."""
_MOST = 60_000
"""Of one stem in one text. It fits the index's 16 bits."""


@dataclass(frozen=True, slots=True, eq=False)
class Documents:
    """A row for each document, and a column for each stem."""

    stems: Sequence[str]
    spellings: Sequence[str]
    counts: Sparse
    prominence: Sparse
    """The counts, with more weight on the title and the lead."""
    vectors: Array | None = None
    """Sentence embeddings."""

    def __len__(self) -> int:
        return int(self.counts.shape[0])

    def are_empty(self) -> Array:
        """For each document, whether it has no stem."""
        return np.asarray(np.diff(self.counts.indptr) == 0)

    def take(self, rows: Array | slice) -> Self:
        """These documents, with only the stems that they hold."""
        counts = self.counts[rows]
        prominence = self.prominence[rows]
        is_used = np.bincount(counts.indices, minlength=len(self.stems)) > 0
        used = np.flatnonzero(is_used).tolist()
        columns = (np.cumsum(is_used, dtype=np.int32) - 1)[counts.indices]
        shape = (counts.shape[0], len(used))
        return replace(
            self,
            stems=[self.stems[column] for column in used],
            spellings=[self.spellings[column] for column in used],
            counts=csr_array((counts.data, columns, counts.indptr), shape),
            prominence=csr_array((prominence.data, columns, counts.indptr), shape),
            vectors=None if self.vectors is None else self.vectors[rows],
        )


class _Columns(dict[str, int]):
    """One language's words, each stemmed when it is first met. A word that is not indexed has column -1."""

    def __init__(self, stem: Callable[[str], str], stems: dict[str, int]) -> None:
        self._stem = stem
        self._stems = stems

    def __missing__(self, word: str) -> int:
        stem = self._stem(word)
        column = self[word] = self._stems.setdefault(stem, len(self._stems)) if stem else -1
        return column


def usual_language(texts: Iterable[Readable]) -> str:
    found = Counter(language_code(text.language) or detect_language(words(text.body or text.title)) for text in texts)
    return next((language for language, _ in found.most_common() if language), "en")


def read_documents(texts: Sequence[Text], language: str, embeddings: str | None) -> Documents:
    """What a classifier judges. `embeddings` names a sentence embedding model."""
    documents, _ = count_stems(texts, language)
    if not embeddings or not texts:
        return documents
    return replace(documents, vectors=embedder(embeddings)(texts))


def count_stems(texts: Iterable[Readable], usual: str) -> tuple[Documents, list[str]]:
    """The documents and their languages. `usual` is for those whose language is neither declared nor evident."""
    stems: dict[str, int] = {}
    by_language: dict[str, _Columns] = {}
    columns: list[int] = []
    languages = []
    title_lengths = []
    lengths = []
    for text in texts:
        title = words(text.title)
        whole = title + words(text.body)
        language = STEMMED if text.stemmed else language_code(text.language) or detect_language(whole) or usual
        if language not in by_language:
            by_language[language] = _Columns(stemmer(language), stems)
        columns += map(by_language[language].__getitem__, whole)
        languages.append(language)
        title_lengths.append(len(title))
        lengths.append(len(whole))
    matrices = _tally(np.array(columns, np.int64), np.array(lengths, int), np.array(title_lengths, int), len(stems))
    return Documents([*stems], _spellings(by_language.values(), len(stems)), *matrices), languages


def _tally(columns: Array, lengths: Array, title_lengths: Array, width: int) -> tuple[Sparse, Sparse]:
    rows = np.repeat(np.arange(len(lengths)), lengths)
    place = np.arange(len(rows)) - (np.cumsum(lengths) - lengths + title_lengths)[rows]
    weights = np.where(place < 0, _TITLE_WEIGHT, 1 + np.exp(-np.abs(place, dtype=np.float32) / _LEAD_WORDS))
    kept = columns >= 0
    pairs, pair_of, counts = np.unique(rows[kept] << 32 | columns[kept], return_inverse=True, return_counts=True)
    # Rounded as the index stores it, so that a text scores the same from either.
    prominence = np.bincount(pair_of, weights[kept]).clip(max=_MOST).astype(np.float16)
    layout = (pairs & 0xFFFFFFFF).astype(np.int32), np.searchsorted(pairs >> 32, np.arange(len(lengths) + 1))
    return sparse_pair(counts.clip(max=_MOST), prominence, *layout, width)


def sparse_pair(counts: Array, prominence: Array, columns: Array, starts: Array, width: int) -> tuple[Sparse, Sparse]:
    layout = (columns, starts.astype(np.int32))
    shape = (len(starts) - 1, width)
    return csr_array((counts.astype("f4"), *layout), shape), csr_array((prominence.astype("f4"), *layout), shape)


def _spellings(lexicons: Iterable[_Columns], width: int) -> list[str]:
    """The shortest word for each stem."""
    found = [""] * width
    for lexicon in lexicons:
        for word, column in lexicon.items():
            if column >= 0 and (not found[column] or len(word) < len(found[column])):
                found[column] = word
    return found
