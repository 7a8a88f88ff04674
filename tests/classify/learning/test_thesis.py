"""A tree worked out by hand.

root ─┬─ A (2 documents) ─┬─ x (2)
      │                   └─ y (1)
      └─ B ── z (3)
"""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from themecrawl import Settings, ThemecrawlError
from themecrawl.classify.indexing.documents import count_stems
from themecrawl.classify.indexing.texts import Text
from themecrawl.classify.learning.examples import Examples
from themecrawl.classify.learning.fitting import fit_model
from themecrawl.classify.learning.hierarchy import Hierarchy
from themecrawl.classify.learning.thesis.decomposition import decompose
from themecrawl.ingest.masks import UnknownPairs

LABELS = ["A", "A > x", "A > y", "B > z"]
TEXTS = ["ant ant elk", "ant owl", "ant fox fox", "fox elk", "ant yak", "bee zebu", "bee elk", "zebu zebu owl"]
TRUTH = csr_array(np.repeat(np.eye(4, dtype="f4"), [2, 2, 1, 3], axis=0))
EXAMPLES = Examples(count_stems([Text(body=text, stemmed=True) for text in TEXTS], "en")[0], LABELS, TRUTH)


def tasks(examples, settings):
    hierarchy = Hierarchy.of(examples.labels)
    names = ["/".join(path) for path in hierarchy.paths]
    return {
        (names[decision.folder], names[branch.folder]): branch.positive[branch.known].astype(int).tolist()
        for decision in decompose(examples, hierarchy, settings)
        for branch in decision.branches
    }


def test_a_folder_with_two_branches_gets_a_task_for_each_and_a_lone_branch_none():
    assert tasks(EXAMPLES, Settings("2.2")) == {
        ("", "A"): [1, 1, 1, 1, 1, 0, 0, 0],
        ("", "B"): [0, 0, 0, 0, 0, 1, 1, 1],
        ("A", "A"): [1, 1, 0, 0, 0],
        ("A", "A/x"): [0, 0, 1, 1, 0],
        ("A", "A/y"): [0, 0, 0, 0, 1],
    }


def test_with_ancestors_stored_the_leaf_set_has_no_negatives():
    truth = TRUTH.toarray()
    truth[:5, 0] = 1
    assert ("A", "A") not in tasks(replace(EXAMPLES, truth=csr_array(truth)), Settings("2.2"))


def test_an_unknown_pair_is_no_negative():
    unknown = np.zeros((8, 4), bool)
    unknown[[0, 7], 2] = True
    found = tasks(replace(EXAMPLES, unknown=UnknownPairs.of(unknown)), Settings("2.2"))
    assert (found["A", "A/y"], found["", "A"]) == ([0, 0, 0, 1], [1, 1, 1, 1, 1, 0, 0])


# The branches' probabilities: A .6, B .4; within A: its leaf set .2, x .7, y .3. So the paths are .12, .42, .18 and .4,
# and the priors 2/8, 2/8, 1/8 and 3/8. In the second document A has .3 and B .9.
@pytest.mark.parametrize(
    ("settings", "first", "second"),
    [
        (Settings("2.1"), [0.125, 0.625, 0.0625, 0.1875], [0.125, 0.125, 0.0625, 0.6875]),
        (Settings("2.2"), [0.125, 0.71, 0.0625, 0.1875], [0.125, 0.125, 0.0625, 0.95]),
        (Settings("3"), [0.06, 0.71, 0.09, 0.2], [0.03, 0.605, 0.045, 0.95]),
        (Settings("3", decide_by_path=True), [0.06, 0.21, 0.09, 0.2], [0.03, 0.105, 0.045, 0.95]),
        (Settings("3", {"threshold": {1: 0.5}}), [0.06, 0.71, 0.09, 0.2], [0.03, 0.105, 0.045, 0.95]),
    ],
)
def test_the_walk(settings, first, second):
    verdicts = fit_model(EXAMPLES, settings).classifier.walk(
        np.array([[0.6, 0.4, 0.2, 0.7, 0.3], [0.3, 0.9, 0.2, 0.7, 0.3]])
    )
    assert verdicts.scores == pytest.approx(np.array([first, second]))
    assert (verdicts.chosen == (verdicts.scores > 0.5)).all()


def test_a_branch_is_liblinear_on_its_folders_own_tf_idf():
    def probability(texts, positive, ratio):
        features = TfidfVectorizer().fit(texts)
        model = LogisticRegression(C=15, solver="liblinear", tol=0.01, class_weight={0: ratio + (1 - ratio) / 2})
        return model.fit(features.transform(texts), positive).predict_proba(features.transform(TEXTS))[:, 1]

    path = probability(TEXTS, [1] * 5 + [0] * 3, 5 / 3) * probability(TEXTS[:5], [0, 0, 1, 1, 0], 2 / 3)
    verdicts = fit_model(EXAMPLES, Settings("3")).classifier.judge(EXAMPLES.documents)
    assert verdicts.scores[:, 1] == pytest.approx(path / 2 + verdicts.chosen[:, 1] / 2, abs=1e-4)


def test_each_level_keeps_its_commonest_stems():
    decisions = decompose(EXAMPLES, Hierarchy.of(LABELS), Settings("2.2", {"vocabulary": {0: 3, 2: 1}}))
    kept = [[EXAMPLES.documents.stems[column] for column in decision.columns] for decision in decisions]
    assert kept == [["ant", "elk", "bee"], ["ant"]]


def test_depth_is_no_limit():
    deep = replace(EXAMPLES, labels=["A", "A > x", "A > y", " > ".join(["B"] * 1500)])
    assert fit_model(deep, Settings("3")).classifier.judge(deep.documents).chosen[5:, 3].all()


@pytest.mark.parametrize(
    "options", [{"cost": 0}, {"cost": "high"}, {"threshold": {2: 7}}, {"order_rest": "x"}, {"c": 1}]
)
def test_a_wrong_option_is_refused_before_training(options):
    with pytest.raises(ThemecrawlError):
        Settings("3", options)
