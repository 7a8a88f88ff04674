"""Chooses among the candidates for a field, by weights that were learned for their features."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.resources import files
from itertools import repeat
from string import punctuation
from typing import Generic, TypeVar

import orjson
from turbohtml import Element

Value = TypeVar("Value")

WEIGHTS = "ranking.json"
_NAME_PART = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{3,}")
_PLAIN_MARKS = f" {punctuation}".encode()
_NOT_A_LETTER = re.compile(r"[\W_]+")


@dataclass(slots=True)
class Candidate(Generic[Value]):
    """A possible value, and what speaks for and against it."""

    value: Value
    source: str
    features: set[str] = field(default_factory=set)
    place: int | None = None
    """The number of the block that shows it."""


def best(name: str, candidates: Iterable[Candidate[Value]]) -> Candidate[Value] | None:
    """The field's likeliest candidate; among equals, the first."""
    return max(candidates, key=lambda candidate: score(name, candidate), default=None)


def score(name: str, candidate: Candidate[Value]) -> int:
    weights = _weights()[name]
    return sum(map(weights.get, candidate.features, repeat(0)))


def band(name: str, value: float, *limits: float) -> str:
    """A number as a feature: the first limit that it stays under."""
    for limit in limits:
        if value < limit:
            return f"{name}<{limit}"
    return f"{name}:more"


def naming(element: Element) -> str:
    """What an element's author called it."""
    get = element.attr
    return f"{get('class', '')} {get('id', '')} {get('itemprop', '')} {get('data-testid', '')}"[:300]


def hints(prefix: str, element: Element) -> tuple[str, ...]:
    """The words in an element's names, as features."""
    return _words(prefix, naming(element))


@lru_cache(maxsize=4096)
def _words(prefix: str, names: str) -> tuple[str, ...]:
    return tuple(f"{prefix}.{word.lower()}" for word in _NAME_PART.findall(names))


def letters(text: str) -> str:
    """The form in which texts compare equal whatever their case, spacing and punctuation."""
    # Each match of the expression is dear, so the common characters go first.
    text = text.encode(errors="ignore").translate(None, _PLAIN_MARKS).decode()
    return (text if text.isalnum() else _NOT_A_LETTER.sub("", text)).casefold()


@cache
def _weights() -> Mapping[str, Mapping[str, int]]:
    weights: dict[str, dict[str, int]] = orjson.loads(files(__package__).joinpath(WEIGHTS).read_bytes())
    return weights
