"""What to train: `auto`, or the thesis's decomposition with one of its presets."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from themecrawl.ingest.errors import ThemecrawlError


@dataclass(frozen=True, slots=True)
class Level:
    """How a folder decides between its branches."""

    cost: float = 1.0
    negative_weight: float | str = 1.0
    """A number, or "ratio" for r + (1 - r) / 2, where r is positives over negatives."""
    threshold: float = 0.5
    """A branch is explored if its probability is higher."""
    order_relevant: str = "path"
    order_rest: str = "path"
    vocabulary: int = 5000

    def __post_init__(self) -> None:
        rules = {
            "cost must be a number above 0": _is_positive(self.cost),
            'negative weight must be "ratio" or above 0': self.negative_weight == "ratio"
            or _is_positive(self.negative_weight),
            "threshold must be from 0 to 1": self.threshold == 0
            or (_is_positive(self.threshold) and self.threshold <= 1),
            'order must be "path" or "prior"': {self.order_relevant, self.order_rest} <= {"path", "prior"},
            "vocabulary must be a whole number above 0": isinstance(self.vocabulary, int) and self.vocabulary > 0,
        }
        for rule, holds in rules.items():
            if not holds:
                raise ThemecrawlError(f"The {rule}.")


def _is_positive(value: object) -> bool:
    return isinstance(value, int | float) and 0 < value < float("inf")


PRESETS = {
    "1": Level(),
    "2.1": Level(order_relevant="prior", order_rest="prior"),
    "2.2": Level(order_rest="prior"),
    "3": Level(cost=15, negative_weight="ratio", threshold=0),
}
APPROACHES = ("auto", *PRESETS)


@dataclass(frozen=True, slots=True)
class Settings:
    approach: str = "auto"
    options: Mapping[str, Any] = field(default_factory=dict)
    """Fields of `Level` that differ from the preset. Each is a value, or a mapping from levels to values in which
    the root is level 1 and level 0 stands for all others."""
    decide_by_path: bool = False
    """A folder is relevant if its path probability, rather than the last decision, is over 0.5."""
    embeddings: str | None = None
    """For `auto`: the name or folder of a sentence embedding model."""

    def __post_init__(self) -> None:
        if self.approach not in APPROACHES:
            raise ThemecrawlError(f"There is no approach {self.approach!r}. Choose from {', '.join(APPROACHES)}.")
        if self.approach == "auto" and (self.options or self.decide_by_path):
            raise ThemecrawlError("The approach auto has nothing to set. These options are for 1, 2.1, 2.2 and 3.")
        if self.approach != "auto" and self.embeddings:
            raise ThemecrawlError("Only the approach auto uses embeddings.")
        strange = set(self.options) - {option.name for option in fields(Level)}
        if strange:
            raise ThemecrawlError(f"There is no option {min(strange)!r}. `themecrawl train --help` lists them.")
        for value in self.options.values():
            for depth in value if isinstance(value, Mapping) else [0]:
                self.level(int(depth))

    @classmethod
    def of(cls, approach: "str | float | Self") -> "Self":
        return approach if isinstance(approach, cls) else cls(str(approach))

    def level(self, depth: int) -> Level:
        """The settings of the folders that decide at this depth."""
        level = PRESETS[self.approach]
        for name, value in self.options.items():
            by_depth = {int(key): value[key] for key in value} if isinstance(value, Mapping) else {0: value}
            chosen = by_depth.get(depth, by_depth.get(0))
            if chosen is not None:
                level = replace(level, **{name: chosen})
        return level
