import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from themecrawl.classify.evaluation.measures import joined, measure


@st.composite
def answers(draw):
    """Scores with many ties, and at least one true label for each document."""
    random, shape = np.random.default_rng(draw(st.integers(0, 999))), (draw(st.integers(2, 9)), draw(st.integers(2, 7)))
    truth = random.random(shape) < 0.3
    truth[np.arange(shape[0]), random.integers(shape[1], size=shape[0])] = True
    return truth, random.random(shape) < 0.4, random.integers(0, 5, shape) / 4


@given(answers())
def test_the_measures_are_scikit_learns(answer):
    truth, chosen, scores = answer
    ours = joined([measure(*(part[rows] for part in answer)) for rows in (slice(1), slice(1, None))]).level(0)
    micro = metrics.precision_recall_fscore_support(truth, chosen, average="micro", zero_division=0)[:3]
    assert (ours.precision, ours.recall, ours.micro_f1) == pytest.approx(micro)
    supported = np.flatnonzero(truth.any(axis=0))
    assert ours.macro_f1 == pytest.approx(metrics.f1_score(truth, chosen, average="macro", labels=supported))
    assert ours.hamming_loss.mean == pytest.approx(metrics.hamming_loss(truth, chosen))
    assert ours.ranking_loss.mean == pytest.approx(metrics.label_ranking_loss(truth, scores))
    assert ours.average_precision == pytest.approx(metrics.label_ranking_average_precision_score(truth, scores))


@given(answers())
def test_precision_at_k_breaks_ties_against_the_truth(answer):
    truth, _, scores = answer
    ranked = np.take_along_axis(truth, np.lexsort((truth, -scores)), axis=1)
    assert measure(*answer).precision_at == pytest.approx(np.stack([ranked[:, :k].sum(1) / k for k in (1, 3, 5)], 1))


@given(answers())
def test_an_unknown_label_counts_as_if_it_did_not_exist(answer):
    truth, chosen, scores = (
        np.pad(part, ((0, 0), (1, 0)), constant_values=fill) for part, fill in zip(answer, (0, 1, 1), strict=True)
    )
    unknown = np.zeros_like(truth)
    unknown[:, 0] = True
    masked, without = measure(truth, chosen, scores, unknown), measure(*answer)
    assert masked.summary() == without.summary()
    assert masked.level(0).hamming_loss == without.level(0).hamming_loss
    assert masked.level(0).ranking_loss == without.level(0).ranking_loss


def test_a_document_without_a_relevant_label_counts_for_neither_ranking_nor_cardinality():
    truth, scores = np.array([[0, 1], [0, 0]]), np.array([[0.9, 0.1], [0.9, 0.1]])
    level = measure(truth, scores > 0.5, scores).level(2)
    assert (level.average_precision, level.ranking_loss.minimum, level.cardinality, level.density) == (0.5, 1, 1, 0.5)
    assert (level.hamming_loss.minimum, level.hamming_loss.maximum) == (0.5, 1)


def test_intervals_hold_the_estimate_and_narrow_with_more_documents():
    widths = []
    for count in (50, 2000):
        truth, flipped = np.random.default_rng(0).random((2, count, 3)) < 0.3
        outcome = measure(truth, truth ^ flipped, truth * 1.0)
        low, high = outcome.intervals()[0]["micro_f1"]
        assert low < outcome.summary().micro_f1 < high
        widths.append(high - low)
    assert widths[1] < widths[0] / 4


def test_macro_f1_lies_in_its_interval_where_most_labels_are_rare_and_missed():
    truth = np.hstack((np.ones((60, 1)), np.eye(60))) > 0
    chosen = truth & (np.arange(61) == 0)
    outcome = measure(truth, chosen, chosen * 1.0)
    low, high = outcome.intervals()[0]["macro_f1"]
    assert low < outcome.summary().macro_f1 < high
