"""A library's labelled resources as examples, and the experiments that can be run on them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Self

import numpy as np
from sqlalchemy import select

from themecrawl.classify.arrays import Array
from themecrawl.classify.evaluation.results import Evaluation
from themecrawl.classify.evaluation.splits import SPLITS, Fold, by_site, by_time, held_out, stratified_folds
from themecrawl.classify.evaluation.trial import Trial
from themecrawl.classify.indexing.counts import indexed_documents
from themecrawl.classify.indexing.embeddings import library_vectors
from themecrawl.classify.indexing.update import library_language, update_index
from themecrawl.classify.learning.examples import Examples
from themecrawl.classify.learning.fitting import fit_model
from themecrawl.classify.learning.model import Model
from themecrawl.classify.learning.settings import Settings
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.crawls.coverage import unknown_pairs
from themecrawl.ingest.library.datasets.dataset import Dataset
from themecrawl.ingest.library.schema.resources import resources
from themecrawl.ingest.records import Collection, Split
from themecrawl.ingest.workers.progress import OnProgress, unwatched


@dataclass(frozen=True, eq=False)
class Sample:
    library: Library
    collection: Collection
    examples: Examples
    numbers: Array
    given: Array
    """The part that each came with: "train", "test" or None."""
    sites: Sequence[str]
    days: Sequence[date | None]
    unlabelled: int
    """The resources that were left out for having no label."""

    @classmethod
    def of(cls, library: Library, collection: Collection | None = None, on_progress: OnProgress = unwatched) -> Self:
        collection = library.collection(collection)
        with library.reading() as connection:
            query = select(*resources.c["id", "split", "site", "day"]).filter_by(collection=collection).order_by("id")
            rows = connection.execute(query).all()
        dataset = Dataset.of(library, collection, [row[0] for row in rows], mask=False)
        truth, labels = dataset.truth(), dataset.labels
        if not len(labelled := np.flatnonzero(np.diff(truth.indptr))):
            raise ThemecrawlError(
                f"Nothing in {library.path} has a label. Crawl a theme, or import a file with labels."
            )
        update_index(library, collection, on_progress=on_progress)
        numbers, given, sites, days = zip(*(rows[row] for row in labelled.tolist()), strict=True)
        examples = Examples(
            indexed_documents(library, numbers),
            labels,
            truth[labelled].astype(np.float32),
            unknown_pairs(library, numbers, labels) if collection is Collection.ARTICLES else None,
            library_language(library) or "en",
            {folder.label: folder.title for folder in dataset.folders if folder.title},
        )
        left_out = len(rows) - len(numbers)
        return cls(library, collection, examples, np.array(numbers), np.array(given, object), sites, days, left_out)

    def embedded(self, model: str | None, on_progress: OnProgress = unwatched) -> Self:
        vectors = library_vectors(self.library, model, self.numbers.tolist(), on_progress) if model else None
        return replace(
            self, examples=replace(self.examples, documents=replace(self.examples.documents, vectors=vectors))
        )

    @property
    def is_test(self) -> Array:
        return np.asarray(self.given == Split.TEST.value)

    @cached_property
    def groups(self) -> Array:
        from themecrawl.ingest.library.datasets.duplicates import duplicate_groups

        return duplicate_groups(self.library, self.numbers.tolist())

    def folds(self, split: str, count: int = 5, seed: int = 0) -> list[Fold]:
        """Those that have something to learn from and something to test on."""
        match split:
            case "given":
                folds = [Fold.testing(self.is_test)]
            case "stratified":
                folds = [Fold.testing(held_out(self.examples.truth, self.groups, seed))]
            case "k-fold":
                folds = stratified_folds(self.examples.truth, self.groups, count, seed)
            case "time":
                folds = [by_time(self.days, self.groups)]
            case "site":
                folds = by_site(self.sites, self.groups)
            case _:
                raise ThemecrawlError(f"There is no split {split!r}. Choose from {', '.join(SPLITS)}.")
        return [fold for fold in folds if len(fold.train) and len(fold.test)]

    def fit(self, rows: Array, settings: Settings, mask: bool, cluster: str | None, on_progress: OnProgress) -> Model:
        examples = self.examples if mask else replace(self.examples, unknown=None)
        return fit_model(examples.take(rows), settings, cluster, on_progress)

    def experiment(
        self,
        split: str,
        folds: Sequence[Fold],
        settings: Settings,
        mask: bool = True,
        cluster: str | None = None,
        on_progress: OnProgress = unwatched,
    ) -> Evaluation:
        """Train a model for each fold, and test it on what it has not seen."""
        trial = Trial(self.examples)
        for fold in folds:
            trial.test(self.fit(fold.train, settings, mask, cluster, on_progress), fold, on_progress)
        return self.conclude(trial, settings, split, folds[0])

    def conclude(self, trial: Trial, settings: Settings, split: str, fold: Fold) -> Evaluation:
        shared = np.isin(self.groups[fold.test], self.groups[fold.train]).sum() if split == "given" else 0
        return trial.result(settings.approach, split, int(shared), self._describe)

    def _describe(self, rows: list[int]) -> list[tuple[int, str]]:
        numbers = self.numbers[rows].tolist()
        titles = {
            one.number: one.article.title or one.article.text[:80]
            for one in self.library.load(numbers, self.collection)
        }
        return [(number, titles.get(number, "")) for number in numbers]
