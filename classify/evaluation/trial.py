"""Tests models on held-out examples, and sums up what they got right and wrong."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np

from themecrawl.classify.arrays import Array
from themecrawl.classify.evaluation.measures import RANKS, Outcome, f1, joined, mean, measure, ratio
from themecrawl.classify.evaluation.results import Confusion, Evaluation, LabelScores, Mistake
from themecrawl.classify.evaluation.splits import Fold
from themecrawl.classify.learning.examples import Examples, Verdicts
from themecrawl.classify.learning.model import Model
from themecrawl.ingest.labels import split_label
from themecrawl.ingest.workers import cores, ordered_map
from themecrawl.ingest.workers.progress import OnProgress, unwatched

_MISTAKES, _CONFUSIONS = 20, 50
_MOST_ROWS, _MOST_PAIRS = 10_000, 4_000_000
"""In a batch. Much of its cost is for its distinct stems, so a large one is cheaper."""

Describe = Callable[[list[int]], Sequence[tuple[int, str]]]
"""Gives the resource number and the title for rows of the examples."""


@dataclass(frozen=True, slots=True, eq=False)
class _Batch:
    rows: Array
    outcomes: dict[int | str, Outcome]
    """For each level, the baseline and, where pairs are unknown, without the mask."""
    errors: Array
    unknown_pairs: int


class Trial:
    """The documents of all folds are pooled. Only one batch of scores for each core is in memory at a time."""

    def __init__(self, examples: Examples) -> None:
        self._examples = examples
        depths = np.array([len(split_label(label)) + 1 for label in examples.labels])
        self._levels = {int(depth): np.flatnonzero(depths == depth) for depth in np.unique(depths)}
        self._batches: list[_Batch] = []
        self._unlearned: set[str] = set()
        self._trained_on: list[int] = []

    def test(self, model: Model, fold: Fold, on_progress: OnProgress = unwatched) -> None:
        labels, learned = self._examples.labels, {label: column for column, label in enumerate(model.labels)}
        columns = np.array([learned.get(label, -1) for label in labels])
        tested = self._examples.truth[fold.test].sum(axis=0) > 0
        self._unlearned.update(labels[column] for column in np.flatnonzero(tested & (columns < 0)).tolist())
        self._trained_on.append(len(fold.train))
        frequency = self._examples.truth[fold.train].sum(axis=0)
        usual_size = max(1, round(frequency.sum() / max(len(fold.train), 1)))
        usual = np.isin(np.arange(len(labels)), np.argsort(-frequency, kind="stable")[:usual_size])
        score = partial(self._score, model, columns, Verdicts(frequency, usual))
        size, done = min(_MOST_ROWS, _MOST_PAIRS // len(labels) + 1), 0
        with ThreadPoolExecutor(max(cores(), 1)) as pool:
            for batch in ordered_map(pool, score, np.split(fold.test, range(size, len(fold.test), size)), cores() + 1):
                self._batches.append(batch)
                on_progress(done := done + len(batch.rows), len(fold.test))

    def _score(self, model: Model, columns: Array, baseline: Verdicts, rows: Array) -> _Batch:
        """`columns` are the model's for each of our labels, or -1. `baseline` is one answer for all documents."""
        examples = self._examples.take(rows)
        verdicts = model.classifier.judge(examples.documents)
        scores = np.where(columns < 0, -1, verdicts.scores[:, columns])
        chosen = verdicts.chosen[:, columns] & (columns >= 0)
        truth, unknown = examples.truth.toarray() > 0, examples.unknown.toarray() if examples.unknown else None
        whole = measure(truth, chosen, scores, unknown)
        usual, frequency = (np.broadcast_to(guess, truth.shape) for guess in (baseline.chosen, baseline.scores))
        outcomes: dict[int | str, Outcome] = {0: whole, "baseline": measure(truth, usual, frequency, unknown)}
        for depth, level in self._levels.items():
            hidden = None if unknown is None else unknown[:, level]
            outcomes[depth] = measure(truth[:, level], chosen[:, level], scores[:, level], hidden)
        if unknown is not None:
            outcomes["unmasked"] = measure(truth, chosen, scores)
        # The worst mistakes are confident ones, in documents of which little was right.
        errors = (whole.wrong * scores).sum(axis=1) + (whole.missed * (1 - scores.clip(0))).sum(axis=1)
        unknown_pairs = examples.unknown.count if examples.unknown else 0
        return _Batch(rows, outcomes, errors / (1 + whole.right.sum(axis=1)), unknown_pairs)

    def result(self, approach: str, split: str, overlap: int, describe: Describe) -> Evaluation:
        outcomes = {key: joined([batch.outcomes[key] for batch in self._batches]) for key in self._batches[0].outcomes}
        unknown_pairs = sum(batch.unknown_pairs for batch in self._batches)
        whole, rows = outcomes[0], np.concatenate([batch.rows for batch in self._batches])
        summary, (intervals, label_intervals) = whole.summary(), whole.intervals()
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
            levels=tuple(outcomes[depth].level(depth) for depth in (0, *self._levels)),
            labels=_label_scores(self._examples.labels, whole, label_intervals),
            mistakes=self._mistakes(whole, rows, describe),
            confusions=_confusions(self._examples.labels, whole),
            baseline=outcomes["baseline"].summary(),
            unmasked=outcomes["unmasked"].summary() if unknown_pairs else None,
            unknown_pairs=unknown_pairs,
            overlap=overlap,
            unlearned=tuple(sorted(self._unlearned)),
        )

    def _mistakes(self, outcome: Outcome, rows: Array, describe: Describe) -> tuple[Mistake, ...]:
        errors = np.concatenate([batch.errors for batch in self._batches])
        labels = np.array(self._examples.labels, object)
        worst = [place for place in np.argsort(-errors, kind="stable")[:_MISTAKES] if errors[place] > 0]
        return tuple(
            Mistake(*about, *(tuple(labels[pairs[[place]].indices]) for pairs in (outcome.missed, outcome.wrong)))
            for place, about in zip(worst, describe(rows[worst].tolist()), strict=True)
        )


def _label_scores(labels: Sequence[str], outcome: Outcome, intervals: Array) -> tuple[LabelScores, ...]:
    right, wrong, missed = (pairs.sum(axis=0) for pairs in (outcome.right, outcome.wrong, outcome.missed))
    figures = np.column_stack((ratio(right, right + wrong), ratio(right, right + missed), f1(right, wrong + missed)))
    rows = zip(labels, right + missed, np.hstack((figures, intervals)).tolist(), strict=True)
    return tuple(LabelScores(label, int(support), *row) for label, support, row in rows)


def _confusions(labels: Sequence[str], outcome: Outcome) -> tuple[Confusion, ...]:
    pairs = (outcome.missed.T @ outcome.wrong).tocoo()
    commonest = np.lexsort((pairs.col, pairs.row, -pairs.data))[:_CONFUSIONS]
    return tuple(Confusion(labels[pairs.row[n]], labels[pairs.col[n]], int(pairs.data[n])) for n in commonest)
