"""Tests models on held-out examples, and sums up what they got right and wrong."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from themecrawl.classify.arrays import Array
from themecrawl.classify.evaluation.measures import RANKS, Outcome, f1, joined, mean, measure, ratio
from themecrawl.classify.evaluation.results import Confusion, Evaluation, LabelScores, Mistake
from themecrawl.classify.evaluation.splits import Fold
from themecrawl.classify.learning.examples import Examples
from themecrawl.classify.learning.model import CHUNK, Model
from themecrawl.ingest.labels import split_label
from themecrawl.ingest.progress import OnProgress, unwatched

_MISTAKES, _CONFUSIONS = 20, 50

Describe = Callable[[list[int]], Sequence[tuple[int, str]]]
"""Gives the resource number and the title for rows of the examples."""


class Trial:
    """The documents of all folds are pooled. Only one batch of scores is in memory at a time."""

    def __init__(self, examples: Examples) -> None:
        self._examples = examples
        depths = np.array([len(split_label(label)) + 1 for label in examples.labels])
        self._levels = {int(depth): np.flatnonzero(depths == depth) for depth in np.unique(depths)}
        self._outcomes: dict[int | str, list[Outcome]] = defaultdict(list)
        self._rows: list[Array] = []
        self._errors: list[Array] = []
        self._unlearned: set[str] = set()
        self._trained_on: list[int] = []
        self._unknown_pairs = 0

    def test(self, model: Model, fold: Fold, on_progress: OnProgress = unwatched) -> None:
        labels, learned = self._examples.labels, {label: column for column, label in enumerate(model.labels)}
        columns = np.array([learned.get(label, -1) for label in labels])
        tested = self._examples.truth[fold.test].sum(axis=0) > 0
        self._unlearned.update(labels[column] for column in np.flatnonzero(tested & (columns < 0)).tolist())
        self._trained_on.append(len(fold.train))
        frequency = self._examples.truth[fold.train].sum(axis=0)
        usual_size = max(1, round(frequency.sum() / max(len(fold.train), 1)))
        usual = np.isin(np.arange(len(labels)), np.argsort(-frequency, kind="stable")[:usual_size])
        for start in range(0, len(fold.test), CHUNK):
            batch = self._examples.take(rows := fold.test[start : start + CHUNK])
            verdicts = model.classifier.judge(batch.documents)
            scores = np.where(columns < 0, -1, verdicts.scores[:, columns])
            truth, unknown = batch.truth.toarray() > 0, batch.unknown.toarray() if batch.unknown else None
            self._note(truth, verdicts.chosen[:, columns] & (columns >= 0), scores, unknown)
            guesses = (np.broadcast_to(guess, truth.shape) for guess in (usual, frequency))
            self._outcomes["baseline"].append(measure(truth, next(guesses), next(guesses), unknown))
            self._rows.append(rows)
            on_progress(start + len(rows), len(fold.test))

    def _note(self, truth: Array, chosen: Array, scores: Array, unknown: Array | None) -> None:
        self._outcomes[0].append(outcome := measure(truth, chosen, scores, unknown))
        for depth, level in self._levels.items():
            hidden = None if unknown is None else unknown[:, level]
            self._outcomes[depth].append(measure(truth[:, level], chosen[:, level], scores[:, level], hidden))
        if unknown is not None:
            self._outcomes["unmasked"].append(measure(truth, chosen, scores))
            self._unknown_pairs += int(unknown.sum())
        # The worst mistakes are confident ones, in documents of which little was right.
        errors = (outcome.wrong * scores).sum(axis=1) + (outcome.missed * (1 - scores.clip(0))).sum(axis=1)
        self._errors.append(errors / (1 + outcome.right.sum(axis=1)))

    def result(self, approach: str, split: str, overlap: int, describe: Describe) -> Evaluation:
        outcomes = {key: joined(parts) for key, parts in self._outcomes.items()}
        whole, rows = outcomes[0], np.concatenate(self._rows)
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
            unmasked=outcomes["unmasked"].summary() if self._unknown_pairs else None,
            unknown_pairs=self._unknown_pairs,
            overlap=overlap,
            unlearned=tuple(sorted(self._unlearned)),
        )

    def _mistakes(self, outcome: Outcome, rows: Array, describe: Describe) -> tuple[Mistake, ...]:
        errors, labels = np.concatenate(self._errors), np.array(self._examples.labels, object)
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
