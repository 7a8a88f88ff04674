"""How much a document resembles each label's name. For a rare label the name says more than its few documents."""

from dataclasses import dataclass
from typing import Self

from scipy.sparse import csr_array

from themecrawl.classify.arrays import Array, Sparse
from themecrawl.classify.learning.auto.features import Design, normalised


@dataclass(frozen=True, slots=True, eq=False)
class NameSimilarity:
    """Documents by labels."""

    words: Array
    """The share of the name's weight that lies on stems that the document holds."""
    spelling: Array
    """The similarity of stems and character n-grams."""
    meaning: Array
    """The similarity of embeddings; zero without them."""

    def take(self, rows: slice) -> Self:
        return type(self)(self.words[rows], self.spelling[rows], self.meaning[rows])


@dataclass(frozen=True, slots=True, eq=False)
class LabelNames:
    """The names as rows of features: the parts of a sparse matrix, and the embeddings."""

    data: Array
    indices: Array
    indptr: Array
    vectors: Array

    @classmethod
    def of(cls, design: Design) -> Self:
        rows = normalised(design.weights @ design.expansion)
        return cls(rows.data, rows.indices, rows.indptr, design.dense[:, 1:])

    def similarity(self, design: Design, stems: Sparse) -> NameSimilarity:
        """`stems` is `design.stems()`."""
        names = csr_array((self.data, self.indices, self.indptr), (len(self.vectors), design.expansion.shape[1]))
        words = stems.sign() @ normalised(names[:, : design.whole_stems]).power(2).T
        spelling = design.weights @ (design.expansion @ names.T)
        meaning = design.dense[:, 1:] @ self.vectors.T * 2.5
        return NameSimilarity(words.toarray(), spelling.toarray(), meaning)
