"""The command line's classifier as a scikit-learn estimator."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array, issparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from themecrawl.classify.arrays import Array, Sparse
from themecrawl.classify.evaluation.measures import measure
from themecrawl.classify.indexing.documents import read_documents, usual_language
from themecrawl.classify.indexing.embeddings import model_name
from themecrawl.classify.indexing.texts import Text
from themecrawl.classify.learning.arguments import InputError, Texts, listed, plain, targets
from themecrawl.classify.learning.examples import Examples, Verdicts
from themecrawl.classify.learning.fitting import fit_model
from themecrawl.classify.learning.model import Model
from themecrawl.classify.learning.settings import Settings
from themecrawl.ingest.masks import UnknownPairs

_OPTIONS = ("cost", "negative_weight", "threshold", "order_relevant", "order_rest", "vocabulary")


class TextClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Learns to label texts or articles.

    `y` is a list of labels for each text, with " > " between the folders of a path, or else one label for each text,
    or a 0/1 matrix; `predict` answers in the same form. `cost` to `vocabulary` change a thesis approach's preset:
    each is a value, or a mapping from levels to values. `language` is assumed where a text does not show its own.
    With lists or a matrix, a text that is about none of the labels gets none, unless `force_label` is set.
    """

    def __init__(
        self,
        approach: str = "auto",
        *,
        cost: float | Mapping[int, float] | None = None,
        negative_weight: float | str | Mapping[int, float | str] | None = None,
        threshold: float | Mapping[int, float] | None = None,
        order_relevant: str | Mapping[int, str] | None = None,
        order_rest: str | Mapping[int, str] | None = None,
        vocabulary: int | Mapping[int, int] | None = None,
        decide_by_path: bool = False,
        embeddings: str | None = None,
        language: str | None = None,
        force_label: bool = False,
    ) -> None:
        self.approach = approach
        self.cost = cost
        self.negative_weight = negative_weight
        self.threshold = threshold
        self.order_relevant = order_relevant
        self.order_rest = order_rest
        self.vocabulary = vocabulary
        self.decide_by_path = decide_by_path
        self.embeddings = embeddings
        self.language = language
        self.force_label = force_label

    def fit(self, X: Texts, y: Any, unknown: Any = None) -> Self:
        """`unknown` marks the pairs not to learn from: a list of labels for each text, or a matrix like `classes_`."""
        texts = [*map(Text.of, listed(X))]
        options = {name: plain(getattr(self, name)) for name in _OPTIONS if getattr(self, name) is not None}
        embeddings = self.embeddings and model_name(self.embeddings)
        settings = Settings(str(self.approach), options, self.decide_by_path, embeddings)
        form, given = targets(y)
        classes = np.arange(given.shape[1]) if form == "matrix" else _classes(given)
        truth = _indicators(given, classes, len(texts))
        language = self.language or usual_language(texts[:: len(texts) // 100 + 1])
        hidden = None if unknown is None else _hidden(unknown, classes, len(texts))
        mask = None if hidden is None else UnknownPairs.of(hidden > truth.toarray())
        examples = Examples(read_documents(texts, language, embeddings), [*map(str, classes)], truth, mask, language)
        self.model_ = fit_model(examples, settings)
        self.form_ = form
        self.classes_ = classes
        return self

    def predict(self, X: Texts) -> Any:
        verdicts = self._judge(X)
        if self.form_ == "single":
            return self.classes_[verdicts.scores.argmax(axis=1)]
        if self.form_ == "matrix":
            return verdicts.chosen.astype(int)
        return [self.classes_[row].tolist() for row in verdicts.chosen]

    def predict_proba(self, X: Texts) -> Array:
        """Texts by `classes_`. The thesis's approaches with a tree give their ranking scores."""
        scores = self._judge(X).scores
        return scores / scores.sum(axis=1, keepdims=True) if self.form_ == "single" else scores

    def decision_function(self, X: Texts) -> Array:
        """The same scores; for two classes and one label a text, as in scikit-learn, the second's lead."""
        scores = self.predict_proba(X)
        return scores[:, 1] - scores[:, 0] if self.form_ == "single" and len(self.classes_) == 2 else scores

    def score(self, X: Texts, y: Any, unknown: Any = None) -> float:
        """Micro-F1. A label that training never saw counts as missed."""
        verdicts = self._judge(X)
        _, given = targets(y)
        truth = _indicators(given, self.classes_, len(verdicts.scores)).toarray()
        if self.form_ == "single":
            return float(np.take_along_axis(truth, verdicts.scores.argmax(axis=1)[:, None], axis=1).mean(dtype=float))
        hidden = None if unknown is None else _hidden(unknown, self.classes_, len(truth))
        tally = measure(truth, verdicts.chosen, verdicts.scores, hidden)
        wanted = truth.sum() if issparse(given) else sum(len(set(labels)) for labels in given)
        return float(2 * tally.right.sum() / max(tally.right.sum() + tally.wrong.sum() + wanted, 1))

    def save(self, path: Path | str) -> None:
        check_is_fitted(self)
        history = {"classes": self.classes_.tolist(), "form": self.form_, "force_label": self.force_label}
        replace(self.model_, history=history).save(Path(path))

    @classmethod
    def load(cls, path: Path | str) -> Self:
        """From `save`, or from a library's models/classifier.model."""
        model = Model.load(Path(path))
        settings = model.settings
        loaded = cls(
            settings.approach,
            decide_by_path=settings.decide_by_path,
            embeddings=settings.embeddings,
            force_label=model.history.get("force_label", False),
            **settings.options,
        )
        loaded.model_ = model
        loaded.form_ = model.history.get("form", "lists")
        loaded.classes_ = np.array(model.history.get("classes", model.labels))
        return loaded

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        tags.classifier_tags.multi_label = True
        return tags

    def _judge(self, X: Texts) -> Verdicts:
        """With a column for each class, also for one that no training text had."""
        check_is_fitted(self)
        verdicts = self.model_.judge(listed(X), self.force_label)
        is_learned = np.isin(self.classes_.astype(str), self.model_.labels)
        scores = np.zeros((len(verdicts.scores), len(is_learned)))
        scores[:, is_learned] = verdicts.scores
        chosen = np.zeros(scores.shape, bool)
        chosen[:, is_learned] = verdicts.chosen
        return Verdicts(scores, chosen)


def _classes(lists: list[list[Any]]) -> Array:
    labels = {*chain.from_iterable(lists)}
    kinds = {isinstance(label, str) for label in labels}
    if len(kinds) > 1:
        raise InputError("The labels mix names and numbers. Give one kind.")
    return np.array(sorted(labels), object if True in kinds else None)


def _indicators(given: Any, classes: Array, texts: int) -> Sparse:
    """Texts by classes, from what `targets` gives. Other labels are left out."""
    if not issparse(given):
        columns = {label: column for column, label in enumerate(classes.tolist())}
        rows = [sorted({columns[label] for label in labels if label in columns}) for labels in given]
        flat = list(chain.from_iterable(rows))
        starts = np.cumsum([0, *map(len, rows)])
        given = csr_array((np.ones(len(flat), np.float32), flat, starts), (len(rows), len(columns)))
    if given.shape[0] != texts:
        raise InputError(f"There are {texts:,} texts, but labels for {given.shape[0]:,}.")
    if given.shape[1] != len(classes):
        raise InputError(f"There are {len(classes):,} classes, but the matrix has {given.shape[1]:,} columns.")
    return given


def _hidden(unknown: Any, classes: Array, texts: int) -> Array:
    return np.asarray(_indicators(targets(unknown)[1], classes, texts).toarray())
