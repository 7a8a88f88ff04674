from datetime import date, timedelta

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from themecrawl.classify.evaluation.splits import Fold, by_site, by_time, held_out, stratified_folds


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
