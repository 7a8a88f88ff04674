"""A library's labelled and background resources as examples, and the ways to split them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from themecrawl.classify.arrays import Array
from themecrawl.classify.evaluation.parts import lasting_parts, split_parts
from themecrawl.classify.evaluation.splits import SPLITS, Fold, by_site, by_time, held_out, stratified_folds
from themecrawl.classify.indexing.counts import indexed_documents
from themecrawl.classify.indexing.update import library_language, update_tokens
from themecrawl.classify.indexing.vectors import library_vectors
from themecrawl.classify.learning.examples import Examples
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.crawls.coverage import unknown_pairs
from themecrawl.ingest.library.datasets.dataset import Dataset, Facts
from themecrawl.ingest.library.datasets.duplicates import duplicate_groups
from themecrawl.ingest.library.selection import Selection
from themecrawl.ingest.records import Collection, Split
from themecrawl.ingest.workers.progress import OnProgress, unwatched


@dataclass(frozen=True, eq=False)
class LibrarySample:
    dataset: Dataset
    """The whole collection."""
    rows: Array
    """Those of its rows that are examples. The others are not labelled yet."""
    examples: Examples

    @classmethod
    def of(
        cls,
        library: Library,
        collection: Collection | None = None,
        on_progress: OnProgress = unwatched,
        *,
        labels: Sequence[str] = (),
        min_count: int = 0,
    ) -> Self:
        """With only the labels in and below `labels`, and only those that at least `min_count` resources have."""
        collection = library.collection(collection)
        dataset = Dataset.of(library, collection, library.numbers(Selection(collection)), mask=False)
        if not dataset.folders:
            raise ThemecrawlError(
                f"Nothing in {library.path} has a label. Crawl a theme, or import a file with labels."
            )
        dataset = dataset.restricted(labels, min_count)
        truth = dataset.truth()
        is_example = np.diff(truth.indptr) > 0
        if not is_example.all():
            is_example |= dataset.background()
        rows = np.flatnonzero(is_example)
        numbers = [dataset.numbers[row] for row in rows.tolist()]
        update_tokens(library, collection, on_progress=on_progress)
        examples = Examples(
            documents=indexed_documents(library, numbers),
            labels=dataset.labels,
            truth=truth[rows].astype(np.float32),
            unknown=unknown_pairs(library, numbers, dataset.labels) if collection is Collection.ARTICLES else None,
            language=library_language(library) or "en",
            titles={folder.label: folder.title for folder in dataset.folders if folder.title},
        )
        return cls(dataset, rows, examples)

    def embedded(self, model: str | None, on_progress: OnProgress = unwatched) -> Self:
        if not model:
            return self
        vectors = library_vectors(self.dataset.library, model, self.numbers.tolist(), on_progress)
        documents = replace(self.examples.documents, vectors=vectors)
        return replace(self, examples=replace(self.examples, documents=documents))

    @cached_property
    def numbers(self) -> Array:
        """Each example's resource."""
        return np.array(self.dataset.numbers)[self.rows]

    @property
    def unlabelled(self) -> int:
        """The resources that are left out: they have no label, and are not known to be background."""
        return len(self.dataset.numbers) - len(self.rows)

    @cached_property
    def facts(self) -> list[Facts]:
        return self.dataset.take(self.rows.tolist()).facts()

    @property
    def is_test(self) -> Array:
        """Whether each example came as part of a test set."""
        return np.array([facts.split == Split.TEST for facts in self.facts], bool)

    @property
    def usual_split(self) -> str:
        return "given" if self.is_test.any() else "stratified"

    @cached_property
    def groups(self) -> Array:
        """Equal for near-duplicates."""
        return duplicate_groups(self.dataset.library, self.numbers.tolist())

    def folds(self, split: str, count: int = 5, seed: int = 0) -> list[Fold]:
        """Those that have labelled documents to learn from and to test on."""
        is_labelled = self.examples.are_labelled()
        folds = self._all_folds(split, count, seed)
        return [fold for fold in folds if is_labelled[fold.train].any() and is_labelled[fold.test].any()]

    def _all_folds(self, split: str, count: int, seed: int) -> list[Fold]:
        match split:
            case "given":
                return [Fold.testing(self.is_test)]
            case "stratified" if seed == 0:
                parts = lasting_parts(self.dataset.library, self.numbers.tolist(), self.dataset.collection)
                return [Fold.testing(parts == Split.TEST)]
            case "stratified":
                return [Fold.testing(held_out(self.examples.truth, self.groups, seed))]
            case "validation":
                parts = split_parts(self.dataset, validation=True)[self.rows]
                return [Fold(np.flatnonzero(parts == Split.TRAIN), np.flatnonzero(parts == Split.VALIDATION))]
            case "k-fold":
                return stratified_folds(self.examples.truth, self.groups, count, seed)
            case "time":
                return [by_time([facts.day for facts in self.facts], self.groups)]
            case "site":
                return by_site([facts.site for facts in self.facts], self.groups)
            case _:
                names = ", ".join(dict.fromkeys((*SPLITS, "validation")))
                raise ThemecrawlError(f"There is no split {split!r}. Choose from {names}.")
