"""Tests models on held-out examples, and sums up what they got right and wrong."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np

from themecrawl.classify.arrays import Array
from themecrawl.classify.evaluation.measures import RANKS, Tally, f1, joined, mean, measure, ratio
from themecrawl.classify.evaluation.results import Confusion, Evaluation, LabelScores, Mistake, OffTopic
from themecrawl.classify.evaluation.splits import Fold
from themecrawl.classify.learning.examples import Examples, Verdicts
from themecrawl.classify.learning.model import Model
from themecrawl.ingest.labels import split_label
from themecrawl.ingest.workers import cores, ordered_map
from themecrawl.ingest.workers.progress import OnProgress, unwatched

_MISTAKES = 20
_CONFUSIONS = 50
_MOST_ROWS = 10_000
_MOST_PAIRS = 2_000_000
"""In a batch. Much of its cost is for its distinct stems, so a large one is cheaper."""

Answers = Callable[[Array], Verdicts]
"""For rows of the examples, with a column for each of their labels."""


@dataclass(frozen=True, slots=True, eq=False)
class _Tested:
    """A batch of test documents."""

    rows: Array
    tallies: dict[int | str, Tally]
    """For each level, the baseline and, where pairs are unknown, without the mask."""
    errors: Array
    got_a_label: Array
    unknown_pairs: int


class Trial:
    """The documents of all folds are pooled. Only one batch of scores for each core is in memory at a time."""

    def __init__(self, examples: Examples) -> None:
        self._examples = examples
        depths = np.array([len(split_label(label)) + 1 for label in examples.labels])
        self._levels = {int(depth): np.flatnonzero(depths == depth) for depth in np.unique(depths)}
        self._batches: list[_Tested] = []
        self._unlearned: set[str] = set()
        self._trained_on: list[int] = []

    def test(self, model: Model, fold: Fold, on_progress: OnProgress = unwatched) -> None:
        learned = {label: column for column, label in enumerate(model.labels)}
        columns = np.array([learned.get(label, -1) for label in self._examples.labels])

        def answers(rows: Array) -> Verdicts:
            verdicts = model.classifier.judge(self._examples.documents.take(rows))
            scores = np.where(columns < 0, -1, verdicts.scores[:, columns])
            return Verdicts(scores, verdicts.chosen[:, columns] & (columns >= 0))

        self.test_answers(answers, fold, on_progress)

    def test_answers(self, answers: Answers, fold: Fold, on_progress: OnProgress = unwatched) -> None:
        labels = self._examples.labels
        frequency = self._examples.truth[fold.train].sum(axis=0)
        is_tested = self._examples.truth[fold.test].sum(axis=0) > 0
        self._unlearned.update(labels[column] for column in np.flatnonzero(is_tested & (frequency == 0)).tolist())
        self._trained_on.append(len(fold.train))
        usual_size = max(1, round(frequency.sum() / max(len(fold.train), 1)))
        is_usual = np.isin(np.arange(len(labels)), np.argsort(-frequency, kind="stable")[:usual_size])
        score = partial(self._score, answers, Verdicts(frequency, is_usual))
        size = min(_MOST_ROWS, _MOST_PAIRS // len(labels) + 1)
        done = 0
        with ThreadPoolExecutor(max(cores(), 1)) as pool:
            for batch in ordered_map(pool, score, np.split(fold.test, range(size, len(fold.test), size)), cores() + 1):
                self._batches.append(batch)
                done += len(batch.rows)
                on_progress(done, len(fold.test))

    def _score(self, answers: Answers, baseline: Verdicts, rows: Array) -> _Tested:
        """`baseline` is one answer for all documents."""
        verdicts = answers(rows)
        scores = verdicts.scores
        chosen = verdicts.chosen
        truth = self._examples.truth[rows].toarray() > 0
        unknown = self._examples.unknown.take(rows).toarray() if self._examples.unknown else None
        whole = measure(truth, chosen, scores, unknown)
        usual = np.broadcast_to(baseline.chosen, truth.shape)
        frequency = np.broadcast_to(baseline.scores, truth.shape)
        tallies: dict[int | str, Tally] = {0: whole, "baseline": measure(truth, usual, frequency, unknown)}
        for depth, level in self._levels.items():
            hidden = None if unknown is None else unknown[:, level]
            tallies[depth] = measure(truth[:, level], chosen[:, level], scores[:, level], hidden)
        if unknown is not None:
            tallies["unmasked"] = measure(truth, chosen, scores)
        # The worst mistakes are confident ones, in documents of which little was right.
        errors = (whole.wrong * scores).sum(axis=1) + (whole.missed * (1 - scores.clip(0))).sum(axis=1)
        errors /= 1 + whole.right.sum(axis=1)
        got_a_label = np.asarray((whole.right + whole.wrong).sum(axis=1) > 0)
        return _Tested(rows, tallies, errors, got_a_label, 0 if unknown is None else int(unknown.sum()))

    def result(self, approach: str, split: str, overlap: int, numbers: Array) -> Evaluation:
        """`numbers` are the examples' resources. The mistakes have no titles yet."""
        tallies = {key: joined([batch.tallies[key] for batch in self._batches]) for key in self._batches[0].tallies}
        unknown_pairs = sum(batch.unknown_pairs for batch in self._batches)
        rows = np.concatenate([batch.rows for batch in self._batches])
        whole = tallies[0]
        summary = whole.summary()
        intervals, label_intervals = whole.intervals()
        return Evaluation(
            approach=approach,
            split=split,
            trained_on=round(float(np.mean(self._trained_on))),
            tested_on=len(rows),
            micro_f1=summary.micro_f1,
            macro_f1=summary.macro_f1,
            average_precision=summary.average_precision,
            precision_at={str(k): mean(column) for k, column in zip(RANKS, whole.precision_at.T, strict=True)},
            intervals=intervals,
            levels=tuple(tallies[depth].level(depth) for depth in (0, *self._levels)),
            labels=_label_scores(self._examples.labels, whole, label_intervals),
            mistakes=self._mistakes(whole, numbers[rows]),
            confusions=_confusions(self._examples.labels, whole),
            baseline=tallies["baseline"].summary(),
            unmasked=tallies["unmasked"].summary() if unknown_pairs else None,
            unknown_pairs=unknown_pairs,
            overlap=overlap,
            unlearned=tuple(sorted(self._unlearned)),
            off_topic=self._off_topic(rows),
        )

    def _off_topic(self, rows: Array) -> OffTopic | None:
        is_background = self._examples.are_background()[rows]
        got_a_label = np.concatenate([batch.got_a_label for batch in self._batches])[is_background]
        if not len(got_a_label):
            return None
        return OffTopic(len(got_a_label), int(got_a_label.sum()), float(got_a_label.mean()))

    def _mistakes(self, tally: Tally, numbers: Array) -> tuple[Mistake, ...]:
        errors = np.concatenate([batch.errors for batch in self._batches])
        labels = np.array(self._examples.labels, object)
        return tuple(
            Mistake(
                number=int(numbers[place]),
                title="",
                missed=tuple(labels[tally.missed[[place]].indices]),
                wrong=tuple(labels[tally.wrong[[place]].indices]),
            )
            for place in np.argsort(-errors, kind="stable")[:_MISTAKES]
            if errors[place] > 0
        )


def _label_scores(labels: Sequence[str], tally: Tally, intervals: Array) -> tuple[LabelScores, ...]:
    right = tally.right.sum(axis=0)
    wrong = tally.wrong.sum(axis=0)
    missed = tally.missed.sum(axis=0)
    figures = np.column_stack((ratio(right, right + wrong), ratio(right, right + missed), f1(right, wrong + missed)))
    rows = zip(labels, right + missed, np.hstack((figures, intervals)).tolist(), strict=True)
    return tuple(LabelScores(label, int(support), *row) for label, support, row in rows)


def _confusions(labels: Sequence[str], tally: Tally) -> tuple[Confusion, ...]:
    pairs = (tally.missed.T @ tally.wrong).tocoo()
    commonest = np.lexsort((pairs.col, pairs.row, -pairs.data))[:_CONFUSIONS]
    return tuple(Confusion(labels[pairs.row[n]], labels[pairs.col[n]], int(pairs.data[n])) for n in commonest)
