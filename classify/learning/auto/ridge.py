"""Ridge regression for many labels at once, with each document's score from a fit without it.

Leaving a document out divides its residual by its slack: one minus the weight of its own target in its own score.
A small corpus gets the fit and the slack exactly, from the inverse of kernel + penalty. A large one gets the fit by
conjugate gradients, and the slack by probing.
"""

from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.linalg import blas, lapack

from themecrawl.classify.arrays import Array, Sparse
from themecrawl.classify.blas import one_core
from themecrawl.classify.learning.auto.features import Design
from themecrawl.classify.learning.auto.normal_equations import NormalEquations, dots
from themecrawl.ingest.workers import cores, ordered_map
from themecrawl.ingest.workers.progress import OnProgress

EXACT_UP_TO = 10_000
"""Documents. The exact solver needs four bytes for each pair of them."""
PENALTY = 0.5

_BLOCK = 32
"""Targets solved together. More would not fit the processor's cache."""
_KERNEL_ROWS = 64
_PROBE_BLOCKS, _LEAST_SLACK, _ROUGHLY = 4, 0.1, 0.1


@dataclass(frozen=True, slots=True, eq=False)
class Ridge:
    coefficients: Array
    """Features by targets."""
    held_out: Array
    """The sampled documents by targets."""


def fit_ridge(
    design: Design,
    targets: Sparse,
    unknown: Callable[[int], Array] | None,
    sample: Array,
    pool: Executor,
    on_progress: OnProgress,
) -> Ridge:
    """`unknown` gives the documents that a target must not learn from. Each batch of targets is a task for `pool`."""
    targets, width = targets.tocsc(), targets.shape[1]
    masked = np.array([bool(unknown and unknown(target).any()) for target in range(width)])
    coefficients = np.empty((design.expansion.shape[1] + design.dense.shape[1], width), np.float16)
    held_out = np.empty((len(sample), width), np.float32)
    waiting, slack = np.arange(width), None
    if len(design) <= EXACT_UP_TO:
        plain, waiting = np.flatnonzero(~masked), np.flatnonzero(masked)
        exact, slack = pool.submit(_solve_exactly, design, targets[:, plain], sample).result()
        coefficients[:, plain], held_out[:, plain] = exact.coefficients, exact.held_out
    if len(waiting):
        blocks = np.array_split(waiting, -(-len(waiting) // _BLOCK))
        tasks = (
            (targets[:, block], ~np.stack([*map(unknown, block)], axis=1) if unknown and masked[block].any() else None)
            for block in blocks
        )
        with one_core():
            system = NormalEquations.of(design, PENALTY)
            if slack is None:
                probes = pool.map(partial(_probe, system, sample), range(_PROBE_BLOCKS))
                slack = np.mean([*probes], axis=0).clip(_LEAST_SLACK, 1)
            solved = ordered_map(
                pool, partial(_solve_block, system, sample, slack), tasks, getattr(pool, "width", cores()) + 1
            )
            for done, (block, ridge) in enumerate(zip(blocks, solved, strict=True), 1):
                coefficients[:, block], held_out[:, block] = ridge.coefficients, ridge.held_out
                on_progress(done, len(blocks))
    return Ridge(coefficients, held_out)


def _solve_exactly(design: Design, targets: Sparse, sample: Array) -> tuple[Ridge, Array]:
    factor, _ = lapack.spotrf(_lower_system(design), lower=True, overwrite_a=True, clean=False)
    inverse, _ = lapack.strtri(factor, lower=True, overwrite_c=True)
    diagonal = np.einsum("ij,ij->j", inverse, inverse)
    wanted = targets.toarray()
    dual = blas.strmm(1, inverse, blas.strmm(1, inverse, wanted, lower=True), lower=True, trans_a=True)
    held_out = (wanted - dual / diagonal[:, None])[sample]
    return Ridge(design.transposed_times(np.ascontiguousarray(dual)), held_out), PENALTY * diagonal[sample]


def _lower_system(design: Design) -> Array:
    """The lower triangle of kernel + penalty, with zeros above it."""
    system = blas.ssyrk(1, design.dense, lower=True)
    by_feature = design.expansion.T.tocsr()

    def fill(start: int) -> None:
        block = slice(start, start + _KERNEL_ROWS)
        related = (design.weights[block] @ design.expansion @ by_feature).toarray(order="F").T
        columns = design.weights[start:] @ related
        columns[:_KERNEL_ROWS] = np.tril(columns[:_KERNEL_ROWS])
        system[start:, block] += columns

    with ThreadPoolExecutor(max(cores(), 1)) as threads:
        list(threads.map(fill, range(0, len(design), _KERNEL_ROWS)))
    system[np.diag_indices_from(system)] += PENALTY
    return np.asarray(system)


def _probe(system: NormalEquations, sample: Array, seed: int) -> Array:
    """An unbiased estimate of each sampled document's slack."""
    signs = _signs(seed, len(system.design), sample, _BLOCK)
    return np.asarray(1 - (signs[sample] * system.design.take(sample).times(system.solve(signs))).mean(axis=1))


def _solve_block(system: NormalEquations, sample: Array, slack: Array, task: tuple[Sparse, Array | None]) -> Ridge:
    wanted, known, sampled = task[0].toarray(order="C"), task[1], system.design.take(sample)
    coefficients = system.solve(wanted, known)
    fitted, slack = sampled.times(coefficients), slack[:, None]
    if known is not None:
        # Among fewer documents each has less slack. A rough probe for each target tells by how much.
        signs = _signs(0, len(wanted), sample, wanted.shape[1]) * known
        left = signs[sample] - sampled.times(system.solve(signs, known, _ROUGHLY))
        ratio = dots(signs[sample], left) / dots(signs[sample], slack * signs[sample])
        slack = np.where(known[sample], slack * ratio.clip(0.3, 1), 1)
    return Ridge(coefficients.astype(np.float16), wanted[sample] - (wanted[sample] - fitted) / slack)


def _signs(seed: int, documents: int, sample: Array, width: int) -> Array:
    """Random in the sampled rows. Elsewhere they would only add noise."""
    signs = np.zeros((documents, width), np.float32)
    signs[sample] = np.random.default_rng(seed).integers(0, 2, (len(sample), width), np.int8) * 2 - 1
    return signs
