"""A trained model, and its file."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from themecrawl.classify.arrays import Array, Sparse
from themecrawl.classify.indexing.documents import Documents, read_documents
from themecrawl.classify.indexing.texts import Text
from themecrawl.classify.learning.auto.classifier import AutoClassifier
from themecrawl.classify.learning.examples import Classifier, Verdicts
from themecrawl.classify.learning.model_file import read_state, write_state
from themecrawl.classify.learning.settings import Settings
from themecrawl.classify.learning.thesis.classifier import ThesisClassifier
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.records import Article, Resource

CHUNK = 2000
"""Documents judged at a time."""
_EXPLAINED_LABELS = 10
_EXPLAINING_WORDS = 6


@dataclass(frozen=True, slots=True)
class Ranked:
    label: str
    score: float
    words: tuple[str, ...] = ()
    """If asked for: the text's words that speak most for the label."""


@dataclass(frozen=True, slots=True)
class Prediction:
    id: str
    labels: tuple[str, ...]
    """The chosen ones, the best first. Empty for a text that is about none of the labels."""
    ranking: tuple[Ranked, ...]
    problem: str | None = None
    """For one of several pages, or a file in a folder: why it had no text to label."""


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Model:
    """Threads may share one."""

    settings: Settings
    labels: tuple[str, ...]
    titles: Mapping[str, str]
    language: str
    """Assumed for a text that does not show its own."""
    words: Sequence[Sequence[str]]
    classifier: Classifier
    history: Mapping[str, Any] = field(default_factory=dict)
    """How it was trained, as JSON and arrays. It is saved with the model."""

    def __repr__(self) -> str:
        return f"Model({self.settings.approach!r}, {len(self.labels)} labels)"

    def top_words(self, count: int = 10) -> dict[str, tuple[str, ...]]:
        """The words that speak most for each label in its training documents; up to 30."""
        return {label: tuple(words[:count]) for label, words in zip(self.labels, self.words, strict=True)}

    def read(self, items: Sequence[str | Article | Resource]) -> Documents:
        return read_documents([*map(Text.of, items)], self.language, self.settings.embeddings)

    def judge(self, items: Sequence[str | Article | Resource], force_label: bool = False) -> Verdicts:
        chunks = (items[start : start + CHUNK] for start in range(0, max(len(items), 1), CHUNK))
        parts = [self.classifier.judge(self.read(chunk), force_label) for chunk in chunks]
        scores = np.concatenate([part.scores for part in parts])
        return Verdicts(scores, np.concatenate([part.chosen for part in parts]))

    def classify(
        self,
        items: Sequence[str | Article | Resource],
        top: int = 5,
        explain: bool = False,
        first: int = 1,
        *,
        force_label: bool = False,
    ) -> list[Prediction]:
        """Each item's labels, and its `top` best (all, for 0). Without an id or address it is numbered from `first`.

        With `force_label`, even a text that is about none of the labels gets the closest.
        """
        if not items:
            return []
        documents = self.read(items)
        verdicts = self.classifier.judge(documents, force_label)
        return self.present(items, verdicts, top, documents if explain else None, first)

    def present(
        self,
        items: Sequence[str | Article | Resource],
        verdicts: Verdicts,
        top: int,
        explained: Documents | None,
        first: int,
    ) -> list[Prediction]:
        order = np.argsort(-verdicts.scores, axis=1, kind="stable")
        shown = order[:, : top or None]
        names = np.array(self.labels, object)
        scores = np.take_along_axis(verdicts.scores, shown, axis=1).round(6).tolist()
        words = self._explain(explained, shown) if explained else [[()] * shown.shape[1]] * len(items)
        chosen = np.take_along_axis(verdicts.chosen, order, axis=1)
        return [
            Prediction(
                _name(item) or str(first + row),
                tuple(names[order[row, chosen[row]]]),
                tuple(map(Ranked, names[shown[row]], scores[row], words[row])),
            )
            for row, item in enumerate(items)
        ]

    def _explain(self, documents: Documents, shown: Array) -> list[list[tuple[str, ...]]]:
        width = min(shown.shape[1], _EXPLAINED_LABELS)
        rows = np.repeat(np.arange(len(documents)), width)
        groups = csr_array((np.ones(len(rows)), rows, np.arange(len(rows) + 1)), (len(rows), len(documents)))
        evidence = self.classifier.evidence(documents, groups, shown[:, :width].ravel())
        words = strongest_words(evidence, documents.spellings, _EXPLAINING_WORDS)
        return [
            [*words[start : start + width], *[()] * (shown.shape[1] - width)] for start in range(0, len(rows), width)
        ]

    def save(self, path: Path) -> None:
        """The file is replaced only once the new one is whole."""
        about = {
            "settings": asdict(self.settings),
            "labels": self.labels,
            "titles": self.titles,
            "language": self.language,
            "words": self.words,
        }
        history = {f"history.{name}": value for name, value in self.history.items()}
        write_state(path, about | history | self.classifier.state())

    @classmethod
    def load(cls, path: Path) -> Self:
        """The file is read whole and closed, so another process can replace it while this model is in use."""
        try:
            return cls._from_state(read_state(path))
        except (ValueError, KeyError, TypeError):
            raise ThemecrawlError(f"{path} is damaged. Run `themecrawl train` to replace it.") from None

    @classmethod
    def _from_state(cls, state: Mapping[str, Any]) -> Self:
        settings = Settings(**state["settings"])
        labels = tuple(state["labels"])
        classifier: Classifier
        if settings.approach == "auto":
            classifier = AutoClassifier.from_state(state)
        else:
            classifier = ThesisClassifier.from_state(state, labels, settings)
        history = {name.removeprefix("history."): state[name] for name in state if name.startswith("history.")}
        return cls(settings, labels, state["titles"], state["language"], state["words"], classifier, history)


def strongest_words(evidence: Sparse, spellings: Sequence[str], count: int) -> list[tuple[str, ...]]:
    found = []
    for start, end in pairwise(evidence.indptr):
        best = start + np.argsort(-evidence.data[start:end], kind="stable")[:count]
        found.append(tuple(spellings[column] for column in evidence.indices[best[evidence.data[best] > 0]]))
    return found


def _name(item: str | Article | Resource) -> str:
    if isinstance(item, Resource):
        return item.id or item.article.url
    return item.url if isinstance(item, Article) else ""
