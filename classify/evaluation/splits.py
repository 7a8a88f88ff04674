"""Which documents to learn from, and which to test on. `groups` is equal for near-duplicates, which stay together."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Self

import numpy as np
from scipy.sparse import coo_array

from themecrawl.classify.arrays import Array, Sparse
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.records import Split

SPLITS = ("given", "stratified", "k-fold", "time", "site")
MOST_SITES = 20

# The parts in the order in which groups are dealt to them.
_ROUND = [{2: Split.TEST, 5: Split.VALIDATION, 7: Split.TEST}.get(turn, Split.TRAIN) for turn in range(10)]


@dataclass(frozen=True, slots=True, eq=False)
class Fold:
    """Rows of the examples."""

    train: Array
    test: Array

    @classmethod
    def testing(cls, is_test: Array) -> Self:
        return cls(np.flatnonzero(~is_test), np.flatnonzero(is_test))


def held_out(truth: Sparse, groups: Array, seed: int = 0) -> Array:
    """Whether each document is in a stratified fifth."""
    return np.array([part is Split.TEST for part in deal(truth, groups, [None] * len(groups), seed)], bool)


def deal(truth: Sparse, groups: Array, earlier: Sequence[Split | None], seed: int = 0) -> list[Split]:
    """A stratified part for each document that has no `earlier` one: a fifth for testing, a tenth for validation.

    A new member of a group joins the others. The only group that has a label stays in training.
    """
    places, strata = _dealing_order(truth, groups, seed)
    stratum_at = dict(zip(places.tolist(), strata.tolist(), strict=True))
    sizes = Counter(stratum_at.values())
    part_at: dict[int, Split] = {}
    for place, part in zip(places.tolist(), earlier, strict=True):
        if part:
            # A later article may link groups that were dealt apart. What joins them is not tested on.
            part_at[place] = part if part_at.get(place, part) is part else Split.TRAIN
    dealt: dict[int, Counter[Split]] = defaultdict(Counter)
    for place, part in part_at.items():
        dealt[stratum_at[place]][part] += 1
    for turn, place in enumerate(sorted(stratum_at.keys() - part_at.keys()), len(part_at)):
        stratum = stratum_at[place]
        part = _ROUND[turn % len(_ROUND)]
        if stratum in dealt:
            part = _shortest_part(dealt[stratum])
            dealt[stratum][part] += 1
        part_at[place] = part if sizes[stratum] > 1 else Split.TRAIN
    return [part or part_at[place] for place, part in zip(places.tolist(), earlier, strict=True)]


def _shortest_part(dealt: Counter[Split]) -> Split:
    """The part that would fall furthest below its share if it did not get the next group."""
    total = dealt.total() + 1
    return max(Split, key=lambda part: total * _ROUND.count(part) - len(_ROUND) * dealt[part])


def stratified_folds(truth: Sparse, groups: Array, count: int, seed: int = 0) -> list[Fold]:
    places, _ = _dealing_order(truth, groups, seed)
    if not 2 <= count <= places.max() + 1:
        raise ThemecrawlError(f"--folds must be from 2 to the number of distinct documents, {places.max() + 1:,}.")
    return [Fold.testing(places % count == fold) for fold in range(count)]


def by_time(days: Sequence[date | None], groups: Array) -> Fold:
    """Tests on the latest fifth. A group counts from its first day; undated documents are in neither part."""
    ordinals = np.array([day.toordinal() if day else np.inf for day in days])
    first = np.full(groups.max() + 1, np.inf)
    np.minimum.at(first, groups, ordinals)
    dated = np.isfinite(ordinals)
    known = np.sort(first[groups[dated]])
    if not len(known) or known[0] == known[-1]:
        raise ThemecrawlError("A split by time needs documents from at least two days. Try --split stratified.")
    cut = max(known[len(known) * 4 // 5], known[0] + 1)
    return Fold(np.flatnonzero(ordinals < cut), np.flatnonzero(dated & (first[groups] >= cut)))


def by_site(sites: Sequence[str], groups: Array) -> list[Fold]:
    """Tests on each of the largest sites in turn, without learning from it or from copies of its stories."""
    sizes = Counter(filter(None, sites))
    if len(sizes) < 2:
        raise ThemecrawlError("Leaving a site out needs documents from at least two sites. Try --split stratified.")
    names = np.array(sites, object)
    tests = (np.flatnonzero(names == site) for site, _ in sizes.most_common(MOST_SITES))
    return [Fold(np.flatnonzero(~np.isin(groups, groups[test])), test) for test in tests]


def _dealing_order(truth: Sparse, groups: Array, seed: int) -> tuple[Array, Array]:
    """Each document's place and stratum, once the groups are shuffled and then sorted by their rarest label."""
    distinct, group_of = np.unique(groups, return_inverse=True)
    pairs = coo_array(truth)
    rarity = np.argsort(np.argsort(np.bincount(pairs.col, minlength=truth.shape[1]), kind="stable"))
    strata = np.full(len(distinct), truth.shape[1])
    np.minimum.at(strata, group_of[pairs.row], rarity[pairs.col])
    order = np.lexsort((np.random.default_rng(seed).random(len(distinct)), strata))
    return np.argsort(order)[group_of], strata[group_of]
