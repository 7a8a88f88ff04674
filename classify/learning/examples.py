"""What a classifier learns from, and what it answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, Self

import numpy as np

from themecrawl.classify.arrays import Array, Sparse
from themecrawl.classify.indexing.documents import Documents
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.masks import UnknownPairs


@dataclass(frozen=True, slots=True, eq=False)
class Examples:
    documents: Documents
    labels: Sequence[str]
    truth: Sparse
    """Documents by labels. A background document, which belongs to no theme, has an empty row."""
    unknown: UnknownPairs | None = None
    language: str = "en"
    titles: Mapping[str, str] = field(default_factory=dict)
    """What a label stands for, where its name is a code."""

    def __len__(self) -> int:
        return len(self.documents)

    def are_labelled(self) -> Array:
        return np.asarray(np.diff(self.truth.indptr) > 0)

    def are_background(self) -> Array:
        """For each document, whether it has no label and is known to lack at least one."""
        if not self.unknown:
            return ~self.are_labelled()
        unknown_labels = np.bitwise_count(self.unknown.bits).sum(axis=1)
        return np.asarray(~self.are_labelled() & (unknown_labels < len(self.labels)))

    def take(self, rows: Array) -> Self:
        unknown = self.unknown and self.unknown.take(rows)
        return replace(self, documents=self.documents.take(rows), truth=self.truth[rows], unknown=unknown)

    def learnable(self) -> Self:
        """Without the labels that no document has."""
        present = np.flatnonzero(self.truth.sum(axis=0))
        if not len(present):
            raise ThemecrawlError("No training document has a label. Crawl a theme, or import a file with labels.")
        if not self.documents.counts.nnz:
            raise ThemecrawlError("The training documents hold no words. Check that their texts were imported.")
        unknown = self.unknown
        if unknown and len(present) < len(self.labels):
            unknown = UnknownPairs.of(unknown.toarray()[:, present])
        labels = [self.labels[column] for column in present.tolist()]
        return replace(self, labels=labels, truth=self.truth[:, present].astype(np.float32), unknown=unknown)

    def unknown_among(self, labels: Array) -> Array:
        """For each document, whether any of these labels is unknown."""
        found = np.zeros(len(self.documents), bool)
        if self.unknown:
            for label in labels:
                found |= self.unknown.column(label)
        return found


@dataclass(frozen=True, slots=True, eq=False)
class Verdicts:
    """Documents by labels: the scores that rank them, and the bipartition."""

    scores: Array
    chosen: Array


class Classifier(Protocol):
    def judge(self, documents: Documents, force_label: bool = False) -> Verdicts:
        """With `force_label`, a document with any word gets at least its best label."""

    def evidence(self, documents: Documents, groups: Sparse, labels: Array) -> Sparse:
        """What each stem (column) says for a label in a group of documents. A row of `groups` marks its members."""

    def state(self) -> dict[str, Any]:
        """Arrays and JSON, from which the class's constructor makes it again."""


def sigmoid(logits: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-logits.clip(-60, 60))))
