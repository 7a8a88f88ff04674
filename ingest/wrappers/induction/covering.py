"""Chooses the few selectors whose matches together come closest to what is wanted on every sample."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from themecrawl.ingest.wrappers.induction.candidates import cost

Found = Sequence[frozenset[str]]
"""The texts or addresses of each sample."""

# The example is the fallback's and has its errors, so a small gain is not worth a longer selector.
PRICE_OF_COST = 0.004
_MOST_SELECTORS = 3


@dataclass(frozen=True, slots=True)
class Cover:
    wanted: Found
    weight: Callable[[str], int]

    def agreement(self, found: Found) -> float:
        """The mean F1 over the samples."""
        return fmean(
            2 * self._weigh(has & wanted) / (self._weigh(has) + self._weigh(wanted) or 1)
            for has, wanted in zip(found, self.wanted, strict=True)
        )

    def merit(self, selector: str, found: Found) -> float:
        return self.agreement(found) - PRICE_OF_COST * cost(selector)[0]

    def choose(
        self,
        candidates: Mapping[str, Found],
        start: Found | None = None,
        combine: Callable[[frozenset[str], frozenset[str]], frozenset[str]] = frozenset.union,
        least_gain: float = 0.01,
    ) -> tuple[list[str], Found]:
        """Greedily, with what they find. `combine` applies a candidate's matches to those so far."""
        chosen: list[str] = []
        found = start or [frozenset[str]()] * len(self.wanted)
        while candidates and len(chosen) < _MOST_SELECTORS:
            trials = {selector: list(map(combine, found, matches)) for selector, matches in candidates.items()}
            best = max(trials, key=lambda selector: self.merit(selector, trials[selector]))
            if self.agreement(trials[best]) < self.agreement(found) + least_gain:
                break
            chosen.append(best)
            found = trials[best]
        return chosen, found

    def _weigh(self, items: Iterable[str]) -> int:
        return sum(map(self.weight, items))
