"""What an evaluation finds."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self


@dataclass(frozen=True, slots=True)
class Spread:
    """Over documents."""

    minimum: float
    maximum: float
    mean: float


@dataclass(frozen=True, slots=True)
class LevelScores:
    level: int
    """0 for all labels; otherwise their depth, the root being 1."""
    labels: int
    precision: float
    recall: float
    micro_f1: float
    f1_low: float
    f1_high: float
    """The 95% interval of `micro_f1`."""
    macro_f1: float
    hamming_loss: Spread
    ranking_loss: Spread
    average_precision: float
    cardinality: float
    density: float


@dataclass(frozen=True, slots=True)
class LabelScores:
    label: str
    support: int
    precision: float
    recall: float
    f1: float
    f1_low: float
    f1_high: float


@dataclass(frozen=True, slots=True)
class Summary:
    micro_f1: float
    macro_f1: float
    average_precision: float


@dataclass(frozen=True, slots=True)
class Mistake:
    number: int
    title: str
    missed: tuple[str, ...]
    wrong: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Confusion:
    """In `count` documents, `label` was missed while `mistaken_for` was wrongly chosen."""

    label: str
    mistaken_for: str
    count: int


@dataclass(frozen=True, slots=True)
class OffTopic:
    """The test documents that belong to no theme, and how many of them were wrongly given a label."""

    documents: int
    labelled: int
    rate: float


@dataclass(frozen=True, slots=True)
class Evaluation:
    """Scores on documents that the model did not learn from. Pairs that are unknown do not count."""

    approach: str
    split: str
    trained_on: int
    tested_on: int
    micro_f1: float
    macro_f1: float
    """Over the labels that some test document has."""
    average_precision: float
    precision_at: Mapping[str, float]
    intervals: Mapping[str, tuple[float, float]]
    """95% bootstrap intervals for the three main measures."""
    levels: tuple[LevelScores, ...]
    labels: tuple[LabelScores, ...]
    mistakes: tuple[Mistake, ...]
    confusions: tuple[Confusion, ...]
    baseline: Summary
    """Always answering with the most frequent labels."""
    unmasked: Summary | None
    """With unknown pairs counted as negative. None where nothing is unknown."""
    unknown_pairs: int
    overlap: int
    """Test documents with a near-duplicate in the training part, which only a given split can have."""
    unlearned: tuple[str, ...]
    """Labels that no training document had. They count as missed."""
    off_topic: OffTopic | None = None
    """None where no test document is background, so that it cannot be known."""

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        spreads = ("hamming_loss", "ranking_loss")
        nested = {
            "intervals": {name: tuple(ends) for name, ends in data["intervals"].items()},
            "levels": tuple(
                LevelScores(**one | {key: Spread(**one[key]) for key in spreads}) for one in data["levels"]
            ),
            "labels": tuple(LabelScores(**one) for one in data["labels"]),
            "mistakes": tuple(
                Mistake(one["number"], one["title"], tuple(one["missed"]), tuple(one["wrong"]))
                for one in data["mistakes"]
            ),
            "confusions": tuple(Confusion(**one) for one in data["confusions"]),
            "baseline": Summary(**data["baseline"]),
            "unmasked": data["unmasked"] and Summary(**data["unmasked"]),
            "unlearned": tuple(data["unlearned"]),
            "off_topic": OffTopic(**data["off_topic"]) if data.get("off_topic") else None,
        }
        return cls(**{**data, **nested})
