"""Trains models on parts of a library, and tests them on the others."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from themecrawl.classify.arrays import Array
from themecrawl.classify.evaluation.results import Evaluation
from themecrawl.classify.evaluation.sample import LibrarySample
from themecrawl.classify.evaluation.splits import Fold
from themecrawl.classify.evaluation.trial import Trial
from themecrawl.classify.learning.fitting import fit_model
from themecrawl.classify.learning.model import Model
from themecrawl.classify.learning.settings import Settings
from themecrawl.ingest.workers.progress import OnProgress, unwatched


@dataclass(frozen=True, slots=True, eq=False)
class Experiment:
    sample: LibrarySample
    settings: Settings
    mask: bool = True
    """Without it, the models learn unknown pairs as negative."""
    cluster: str | None = None
    on_progress: OnProgress = unwatched

    def fit(self, rows: Array) -> Model:
        examples = self.sample.examples if self.mask else replace(self.sample.examples, unknown=None)
        return fit_model(examples.take(rows), self.settings, self.cluster, self.on_progress)

    def run(self, split: str, folds: Sequence[Fold]) -> Evaluation:
        """Train a model for each fold, and test it on what it has not seen."""
        trial = Trial(self.sample.examples)
        for fold in folds:
            trial.test(self.fit(fold.train), fold, self.on_progress)
        return conclude(trial, self.sample, self.settings.approach, split, folds[0])

    def test(self, model: Model, split: str, fold: Fold) -> Evaluation:
        """Test a model that has learned from `fold.train`."""
        trial = Trial(self.sample.examples)
        trial.test(model, fold, self.on_progress)
        return conclude(trial, self.sample, self.settings.approach, split, fold)


def conclude(trial: Trial, sample: LibrarySample, approach: str, split: str, fold: Fold) -> Evaluation:
    """Only a given split can have near-duplicates on both sides."""
    overlap = np.isin(sample.groups[fold.test], sample.groups[fold.train]).sum() if split == "given" else 0
    return trial.result(approach, split, int(overlap), sample.numbers)
