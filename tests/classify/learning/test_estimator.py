import gzip
import json
import pickle
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.base import clone, is_classifier
from sklearn.ensemble import VotingClassifier
from sklearn.exceptions import NotFittedError
from sklearn.metrics import accuracy_score
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MultiLabelBinarizer
from sklearn.utils import estimator_checks

from tests.classify.themed import corpus
from themecrawl import ThemecrawlError
from themecrawl.classify import TextClassifier
from themecrawl.classify.learning.auto import pruning, ridge

TEXTS, LABELS = corpus(60)
UNSEEN, WANTED = corpus(40, seed=1)


@pytest.mark.parametrize("approach", ["auto", "1", "2.1", "2.2", "3"])
def test_each_approach_learns_and_reloads_with_the_same_scores(approach, tmp_path):
    options = {} if approach == "auto" else {"cost": {0: 50, 2: 30}, "decide_by_path": True}
    classifier = clone(TextClassifier(approach, **options)).fit(TEXTS, LABELS)
    assert classifier.score(UNSEEN, WANTED) > 0.9
    classifier.save(tmp_path / "model")
    assert (TextClassifier.load(tmp_path / "model").predict_proba(UNSEEN) == classifier.predict_proba(UNSEEN)).all()
    assert classifier.predict([]) == []


@pytest.mark.parametrize("form", [list, MultiLabelBinarizer().fit_transform, lambda y: [labels[0] for labels in y]])
def test_a_grid_search_over_a_pipeline_takes_every_form_of_labels(form):
    pipeline = make_pipeline(FunctionTransformer(lambda texts: [text.upper() for text in texts]), TextClassifier("1"))
    grid = {"textclassifier__vocabulary": np.array([1, 500]), "textclassifier__cost": [30]}
    found = GridSearchCV(pipeline, grid, cv=KFold(2), error_score="raise").fit(TEXTS, form(LABELS))
    assert found.best_params_["textclassifier__vocabulary"] == 500
    assert np.array_equal(found.predict(TEXTS[:4]), form(LABELS)[:4])


def test_it_is_a_classifier_so_that_sorted_labels_are_stratified():
    texts, labels = zip(
        *sorted(zip(TEXTS, [own[0] for own in LABELS], strict=True), key=lambda pair: pair[1]), strict=True
    )
    assert is_classifier(TextClassifier())
    assert cross_val_score(TextClassifier(), texts, labels, cv=3).min() > 0.8
    voting = VotingClassifier([("auto", TextClassifier()), ("flat", TextClassifier("1"))], voting="soft")
    assert voting.fit(list(texts), labels).score(list(texts), labels) > 0.9


def test_an_off_topic_text_gets_no_label_unless_it_must_have_one(tmp_path):
    bread = ["Knead the dough and bake it early in the morning."]
    assert TextClassifier().fit(TEXTS, LABELS).predict(bread) == [[]]
    TextClassifier(force_label=True).fit(TEXTS, LABELS).save(tmp_path / "model")
    assert TextClassifier.load(tmp_path / "model").predict(bread)[0]
    single = TextClassifier().fit(TEXTS, [own[0] for own in LABELS])
    assert single.predict_proba(bread).sum() == pytest.approx(1)


def test_a_pruned_model_is_sparse_and_answers_alike(monkeypatch, tmp_path):
    whole = TextClassifier().fit(TEXTS, LABELS)
    monkeypatch.setattr(pruning, "MOST_DENSE", 100)
    monkeypatch.setattr(pruning, "_FEWEST_KEPT", 300)
    TextClassifier().fit(TEXTS, LABELS).save(tmp_path / "model")
    pruned = TextClassifier.load(tmp_path / "model")
    assert pruned.model_.classifier.coefficients.nnz == 300 * whole.model_.classifier.coefficients.shape[1]
    assert pruned.predict_proba(UNSEEN) == pytest.approx(whole.predict_proba(UNSEEN), abs=0.2)
    assert set(pruned.model_.top_words(2)["Culture"]) <= set(whole.model_.top_words(5)["Culture"])


def test_on_real_texts_labels_with_one_or_two_documents_are_found(corpora):
    with gzip.open(corpora / "texts/wikivitals/train.jsonl.gz") as lines:
        rows = [json.loads(line) for line in lines][:1200]
    texts, labels = [row["text"] for row in rows], [row["labels"] for row in rows]
    counts = Counter(label for own in labels[:900] for label in own)
    found = TextClassifier().fit(texts[:900], labels[:900]).predict(texts[900:])
    hits = [
        label in got for own, got in zip(labels[900:], found, strict=True) for label in own if 0 < counts[label] <= 2
    ]
    assert np.mean(hits) > 0.25


def test_tables_nested_lists_and_generators_are_read_as_scikit_learn_reads_them():
    matrix, column = MultiLabelBinarizer().fit_transform(LABELS), pd.DataFrame({"text": TEXTS})
    wanted = TextClassifier().fit(TEXTS, matrix).predict(TEXTS)
    for X, y in [(column, pd.DataFrame(matrix)), (TEXTS, matrix.tolist()), (iter(TEXTS), csr_array(matrix))]:
        assert np.array_equal(TextClassifier().fit(X, y).predict(column), wanted)
    numbers = matrix.argmax(axis=1)
    for y in (numbers[:, None], iter(numbers), numbers.astype(float)):
        classifier = pickle.loads(pickle.dumps(TextClassifier().fit(TEXTS, y)))
        assert classifier.score(TEXTS, numbers) == accuracy_score(numbers, classifier.predict(TEXTS)) == 1


@pytest.mark.parametrize(
    ("X", "y", "cause"),
    [
        (["ox", "elk"], None, "y is None"),
        (["ox", "elk"], [0.5, 0.25], "Unknown label type"),
        (["ox", "elk"], ["a", np.nan], "Unknown label type"),
        (["ox", "elk"], ["a", ["b"]], "every text"),
        (["ox", "elk"], ["a", 1], "mix"),
        (["ox", "elk"], np.array([[1, -1], [-1, 1]]), "only 0 and 1"),
        (["ox", None], ["a", "b"], "texts"),
        (pd.DataFrame({"title": ["ox", "elk"], "text": ["ox", "elk"]}), ["a", "b"], "one column"),
    ],
)
def test_what_cannot_be_read_is_a_value_error_and_leaves_it_unfitted(X, y, cause):
    with pytest.raises(ValueError, match=cause):
        (classifier := TextClassifier()).fit(X, y)
    for method in (classifier.predict, classifier.predict_proba, classifier.decision_function):
        with pytest.raises(NotFittedError):
            method(["ox"])


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_estimator_cloneable,
        estimator_checks.check_no_attributes_set_in_init,
        estimator_checks.check_parameters_default_constructible,
        estimator_checks.check_get_params_invariance,
        estimator_checks.check_set_params,
        estimator_checks.check_do_not_raise_errors_in_init_or_set_params,
        estimator_checks.check_mixin_order,
    ],
)
def test_scikit_learns_checks_that_need_no_numeric_input(check):
    check("TextClassifier", TextClassifier())


def test_the_order_of_the_documents_does_not_matter():
    texts, labels = corpus(400)
    forward, backward = (TextClassifier().fit(texts[::step], labels[::step]) for step in (1, -1))
    assert forward.predict_proba(UNSEEN) == pytest.approx(backward.predict_proba(UNSEEN), abs=1e-3)


def test_two_documents_a_label_are_enough():
    assert TextClassifier().fit(TEXTS[:8], LABELS[:8]).score(UNSEEN, WANTED) > 0.8


def test_german_and_english_in_one_model():
    texts = ["Die Mannschaft hat das Spiel mit zwei Toren gewonnen", "The team has won the match with two goals"]
    texts += ["Die Regierung hat sich auf das Gesetz für den Haushalt geeinigt", "The government has agreed on a law"]
    classifier = TextClassifier().fit(texts, ["Sport", "Sport", "Politik", "Politik"])
    found = classifier.predict(["Fußballmannschaften", "teams", "governments", "Haushaltsgesetz"])
    assert found.tolist() == ["Sport", "Sport", "Politik", "Politik"]


@pytest.mark.parametrize("options", [{}, {"approach": "1", "cost": 30}])
def test_masked_pairs_are_not_learned_as_negative(options):
    hidden = [["Culture"] * (n >= 16) for n in range(60)]
    given = [sorted(set(labels) - set(gone)) for labels, gone in zip(LABELS, hidden, strict=True)]
    masked, naive = (TextClassifier(**options).fit(TEXTS, given, unknown) for unknown in (hidden, None))
    is_culture = ["Culture" in labels for labels in WANTED]
    assert masked.predict_proba(UNSEEN)[is_culture, 0].mean() > naive.predict_proba(UNSEEN)[is_culture, 0].mean() + 0.2


@pytest.mark.parametrize("approach", ["auto", "1", "3"])
def test_odd_input_gets_a_result_or_a_message(approach):
    classifier = TextClassifier(approach)
    assert classifier.fit(["solar grid", ""], [["Energy"]] * 2).predict(["grid"]) == [["Energy"]]
    assert np.isfinite(classifier.fit(["12", "ox", ""], [["a"], ["b"], ["c"]]).predict_proba(["", "new 12"])).all()
    for texts, labels, cause in [
        (["x y"], [[]], "label"),
        (["", "!"], [["a"], ["b"]], "no words"),
        (["ox"], [["a"]] * 2, "1 texts"),
    ]:
        with pytest.raises(ThemecrawlError, match=cause):
            classifier.fit(texts, labels)


def test_on_real_texts_scores_are_probabilities_and_the_solvers_agree(corpora, monkeypatch):
    with gzip.open(corpora / "texts/reuters21578/train.jsonl.gz") as lines:
        rows = [json.loads(line) for line in lines][:1800]
    texts, labels = [f"{row['title']} {row['text']}" for row in rows], [row["labels"] for row in rows]
    exact = TextClassifier().fit(texts[::2], labels[::2])
    monkeypatch.setattr(ridge, "EXACT_UP_TO", 0)
    iterative = TextClassifier().fit(texts[::2], labels[::2])
    assert iterative.score(texts[1::2], labels[1::2]) > exact.score(texts[1::2], labels[1::2]) - 0.01 > 0.8
    scores, truth = exact.predict_proba(texts[1::2]), np.array([np.isin(exact.classes_, own) for own in labels[1::2]])
    for low, high in [(0.02, 0.2), (0.2, 0.8), (0.8, 1)]:
        within = (low < scores) & (scores <= high)
        assert truth[within].mean() == pytest.approx(scores[within].mean(), abs=0.1)
