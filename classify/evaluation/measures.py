"""Multilabel measures, gathered a batch of documents at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from themecrawl.classify.arrays import Array, Sparse
from themecrawl.classify.evaluation.results import LevelScores, Spread, Summary

RANKS = (1, 3, 5)
_RESAMPLES = 200
_PAIRS_AT_ONCE = 4096
_ENDS = (0.025, 0.975)


@dataclass(frozen=True, slots=True, eq=False)
class Tally:
    """How each document fared. A figure that a document does not count for is NaN."""

    right: Sparse
    wrong: Sparse
    missed: Sparse
    hamming_loss: Array
    ranking_loss: Array
    average_precision: Array
    precision_at: Array
    """A column for each of `RANKS`."""

    def summary(self) -> Summary:
        right = self.right.sum(axis=0)
        errors = (self.wrong + self.missed).sum(axis=0)
        supported = (self.right + self.missed).sum(axis=0) > 0
        macro = mean(f1(right, errors)[supported])
        return Summary(float(f1(right.sum(), errors.sum())), macro, mean(self.average_precision))

    def level(self, level: int) -> LevelScores:
        right = self.right.sum()
        width = self.right.shape[1]
        summary = self.summary()
        sizes = (self.right + self.missed).sum(axis=1)
        hits = self.right.sum(axis=1)
        errors = (self.wrong + self.missed).sum(axis=1)
        resampled = [f1((draws * hits).sum(), (draws * errors).sum()) for draws in _resamples(len(sizes))]
        low, high = np.quantile(resampled, _ENDS).tolist()
        return LevelScores(
            level=level,
            labels=width,
            precision=float(ratio(right, right + self.wrong.sum())),
            recall=float(ratio(right, sizes.sum())),
            micro_f1=summary.micro_f1,
            f1_low=low,
            f1_high=high,
            macro_f1=summary.macro_f1,
            hamming_loss=_spread(self.hamming_loss),
            ranking_loss=_spread(self.ranking_loss),
            average_precision=summary.average_precision,
            cardinality=mean(sizes[sizes > 0]),
            density=mean(sizes[sizes > 0]) / width,
        )

    def intervals(self) -> tuple[dict[str, tuple[float, float]], Array]:
        """95% intervals from resampling the documents: for the summary's measures, and for each label's F1."""
        matrices = [matrix.T.tocsr() for matrix in (self.right, self.wrong + self.missed, self.right + self.missed)]
        ranked = ~np.isnan(self.average_precision)
        precision = np.nan_to_num(self.average_precision)
        summaries = []
        by_label = []
        for draws in _resamples(len(ranked)):
            right, errors, support = (matrix @ draws for matrix in matrices)
            by_label.append(np.where(support > 0, f1(right, errors), np.nan))
            average = ratio((draws * precision).sum(), draws[ranked].sum())
            summaries.append((f1(right.sum(), errors.sum()), mean(by_label[-1]), average))
        drawn = np.array(summaries)
        # A resample lacks some of the rarest labels, which would shift macro-F1's interval off the figure itself.
        drawn[:, 1] += self.summary().macro_f1 - np.median(drawn[:, 1])
        ends = np.quantile(drawn, _ENDS, axis=0).clip(0, 1).T.tolist()
        labels = np.array(by_label)
        labels[0, np.isnan(labels).all(axis=0)] = 0
        named = zip(("micro_f1", "macro_f1", "average_precision"), ends, strict=True)
        return {name: (low, high) for name, (low, high) in named}, np.nanquantile(labels, _ENDS, axis=0).T


def measure(truth: Array, chosen: Array, scores: Array, unknown: Array | None = None) -> Tally:
    """All are documents by labels. An `unknown` pair is left out of every measure; a tie counts against the truth."""
    truth = np.asarray(truth, bool)
    chosen = np.asarray(chosen, bool)
    known = np.full(len(truth), truth.shape[1])
    if unknown is not None:
        is_known = truth | ~np.asarray(unknown, bool)
        chosen = chosen & is_known
        scores = np.where(is_known, scores, -np.inf)
        known = is_known.sum(axis=1)
    rows, columns = np.nonzero(truth)
    rank, rank_among_true = _ranks(truth, scores, rows, columns)
    sizes = np.bincount(rows, minlength=len(truth))

    def averaged(values: Array, divisors: Array) -> Array:
        return np.where(sizes > 0, ratio(np.bincount(rows, values, len(truth)), divisors), np.nan)

    # Among equal scores the true labels come last, in any order.
    order = np.lexsort((rank, rows))
    place = np.empty_like(rank)
    place[order] = (rank - rank_among_true)[order] + np.arange(len(rows)) - (np.cumsum(sizes) - sizes)[rows] + 1
    right, wrong, missed = (_sparse(pairs) for pairs in (truth & chosen, chosen & ~truth, truth & ~chosen))
    return Tally(
        right,
        wrong,
        missed,
        hamming_loss=np.where(known > 0, ratio((truth != chosen).sum(axis=1), known), np.nan),
        ranking_loss=averaged(rank - rank_among_true, sizes * (known - sizes)),
        average_precision=averaged(rank_among_true / rank, sizes),
        precision_at=np.stack([averaged(place <= k, np.full(len(truth), k)) for k in RANKS], axis=1),
    )


def joined(parts: list[Tally]) -> Tally:
    def stacked(name: str) -> Sparse:
        values = [getattr(part, name) for part in parts]
        return np.concatenate(values) if isinstance(values[0], np.ndarray) else vstack(values, format="csr")

    return Tally(*map(stacked, Tally.__slots__))


def ratio(part: Array, whole: Array) -> Array:
    """Zero where the whole is. Both are counts or sums over counts."""
    return np.asarray(np.asarray(part, np.float64) / np.maximum(whole, 1))


def f1(right: Array, errors: Array) -> Array:
    return ratio(2 * right, 2 * right + errors)


def mean(values: Array) -> float:
    """Of those that are not NaN; zero if there are none."""
    present = values[~np.isnan(values)]
    return float(present.mean(dtype=np.float64)) if len(present) else 0.0


def _resamples(total: int) -> Iterator[Array]:
    """How often each document is drawn."""
    random = np.random.default_rng(0)
    for _ in range(_RESAMPLES):
        yield np.bincount(random.integers(total, size=total), minlength=total).astype(np.float32)


def _ranks(truth: Array, scores: Array, rows: Array, columns: Array) -> tuple[Array, Array]:
    """For each true pair: the labels, and the true labels, that score at least as high."""
    among_all, among_true = np.empty((2, len(rows)), int)
    for start in range(0, len(rows), _PAIRS_AT_ONCE):
        span = slice(start, start + _PAIRS_AT_ONCE)
        ahead = scores[rows[span]] >= scores[rows[span], columns[span], None]
        among_all[span] = ahead.sum(axis=1)
        among_true[span] = (ahead & truth[rows[span]]).sum(axis=1)
    return among_all, among_true


def _sparse(pairs: Array) -> Sparse:
    places = np.flatnonzero(pairs)
    return csr_array((np.ones(len(places), np.float32), np.divmod(places, pairs.shape[1])), pairs.shape)


def _spread(values: Array) -> Spread:
    present = values[~np.isnan(values)]
    return Spread(float(present.min()), float(present.max()), mean(present)) if len(present) else Spread(0, 0, 0)
