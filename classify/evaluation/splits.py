"""Which documents to learn from, and which to test on. `groups` is equal for near-duplicates, which stay together."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Self

import numpy as np
from scipy.sparse import coo_array

from themecrawl.classify.arrays import Array, Sparse
from themecrawl.ingest.errors import ThemecrawlError

SPLITS = ("given", "stratified", "k-fold", "time", "site")
MOST_SITES = 20


@dataclass(frozen=True, slots=True, eq=False)
class Fold:
    """Rows of the examples."""

    train: Array
    test: Array

    @classmethod
    def testing(cls, is_test: Array) -> Self:
        return cls(np.flatnonzero(~is_test), np.flatnonzero(is_test))


def held_out(truth: Sparse, groups: Array, seed: int = 0) -> Array:
    """Whether each document is in the stratified fifth. The only group that has a label stays in training."""
    places, strata = _dealing_order(truth, groups, seed)
    first_groups = np.unique(groups, return_index=True)[1]
    return np.asarray((places % 5 == 2) & (np.bincount(strata[first_groups])[strata] > 1))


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
