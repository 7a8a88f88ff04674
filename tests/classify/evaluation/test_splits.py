from datetime import date, timedelta

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from themecrawl.classify.evaluation.splits import Fold, by_site, by_time, deal, held_out, stratified_folds
from themecrawl.ingest.records import Split


def test_a_fifth_of_each_label_is_held_out_but_never_its_only_document():
    truth = csr_array(np.repeat(np.eye(6), [1, 1, 1, 2, 10, 85], axis=0))
    is_test = held_out(truth, np.arange(100))
    assert truth[is_test].sum(axis=0).tolist() == [0, 0, 0, 0, 2, 17]
    assert (is_test == held_out(truth, np.arange(100))).all()
    assert (is_test != held_out(truth, np.arange(100), seed=1)).any()


@given(st.integers(0, 999))
def test_no_split_parts_a_group(seed):
    random = np.random.default_rng(seed)
    truth, groups = csr_array(random.random((60, 4)) < 0.4), random.integers(40, size=60)
    days = [date(2026, 1, 1) + timedelta(int(day)) for day in random.integers(30, size=60)]
    folds, late = stratified_folds(truth, groups, 3), by_time(days, groups)
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(60))
    assert max(days[row] for row in late.train) < min(days[row] for row in late.test)
    for fold in (*folds, late, Fold.testing(held_out(truth, groups)), *by_site(list("abc" * 20), groups)):
        assert len(fold.test)
        assert not set(groups[fold.train]) & set(groups[fold.test])


@given(st.integers(0, 999), st.sampled_from([1, 5, 10, 37]))
def test_a_growing_corpus_keeps_its_parts_and_each_label_its_shares(seed, step):
    labels = np.arange(200) % 5 if seed % 2 else np.random.default_rng(seed).integers(5, size=200)
    truth, parts = csr_array(np.eye(5)[labels]), []
    for size in (*range(step, 200, step), 200):
        dealt = deal(truth[:size], np.arange(size), parts + [None] * (size - len(parts)))
        assert dealt[: len(parts)] == parts
        parts = dealt
    for part, share in ((Split.TEST, 0.2), (Split.VALIDATION, 0.1)):
        assert abs(truth[np.array(parts) == part].sum(axis=0) - share * truth.sum(axis=0)).max() <= 1.5


def test_a_new_near_duplicate_joins_its_group():
    earlier = [Split.TEST, None, Split.TEST, Split.TRAIN, None]
    dealt = deal(csr_array(np.ones((5, 1))), np.array([0, 0, 1, 1, 1]), earlier)
    assert dealt == [Split.TEST, Split.TEST, Split.TEST, Split.TRAIN, Split.TRAIN]
