"""What two labels' names say about whether they mean the same."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Self

from themecrawl.ingest.labels import fold

# "+" and "#" belong to a word, as they tell C++ from C#.
_SEPARATORS = re.compile(r"[\s_./&,:'’‐‑–-]+")
_ACCENTS = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")
_SHORTEST_SINGULAR = 3


@dataclass(frozen=True, slots=True)
class LabelName:
    words: tuple[str, ...]
    """Without accents and English plural endings."""
    spelling: str
    """Equal for "E-Mobility" and "emobility"."""
    singular: str
    """Equal for "Oil prices" and "oil-price", but also for "Windows" and "window"."""

    @classmethod
    def of(cls, name: str) -> Self:
        plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", fold(name)))
        words = [word for word in _SEPARATORS.split(plain) if word] or [plain]
        # Only between digits does a separator matter: version 1.1 is not version 11.
        spelling = re.sub(r"(?<!\d) | (?!\d)", "", " ".join(words))
        return cls(tuple(map(_singular, words)), spelling, _singular(spelling))

    def resembles(self, other: Self) -> bool:
        """Whether one has all the words of the other, as "Crude oil" has of "Oil"."""
        mine = set(self.words)
        theirs = set(other.words)
        return mine <= theirs or theirs <= mine or self.singular == other.singular

    def differs_in_number(self, other: Self) -> bool:
        """As "Election 2020" does from "Election 2024", however alike their articles are."""
        different = set(self.words) ^ set(other.words)
        is_code = len(self.words) == len(other.words) == 1
        return bool(different) and not is_code and all(word.isdecimal() for word in different)


def _singular(word: str) -> str:
    singular = re.sub(r"(?<!s)s$", "", re.sub(r"ies$", "y", word))
    return singular if len(singular) >= _SHORTEST_SINGULAR else word
