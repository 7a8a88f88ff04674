"""Ridge regression for many labels at once, with each document's score from a fit without it.

Leaving a document out divides its residual by one minus its leverage, the weight of its own target in its own score.
A small corpus gets the fit and the leverage exactly, from the inverse of kernel + penalty. A large one gets the fit by
conjugate gradients, and the leverage from random probes.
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
from themecrawl.classify.learning.auto.pruning import Pruning
from themecrawl.ingest.workers import cores, ordered_map
from themecrawl.ingest.workers.progress import OnProgress

EXACT_UP_TO = 10_000
"""Documents. The exact solver needs four bytes for each pair of them."""
PENALTY = 0.5

_BLOCK = 32
"""Targets solved together. More would not fit the processor's cache."""
_KERNEL_ROWS = 64
_PROBE_BLOCKS = 4
_HIGHEST_LEVERAGE = 0.9
_PROBE_TOLERANCE = 0.1


@dataclass(frozen=True, slots=True, eq=False)
class Ridge:
    coefficients: Array | Sparse
    """Features by targets."""
    held_out: Array
    """The sampled documents by targets."""


@dataclass(frozen=True, slots=True, eq=False)
class _ExactSolution:
    coefficients: list[Array | Sparse]
    """In blocks of targets."""
    held_out: Array
    leverage: Array


def fit_ridge(
    design: Design,
    targets: Sparse,
    unknown: Callable[[int], Array] | None,
    sample: Array,
    pool: Executor,
    on_progress: OnProgress,
) -> Ridge:
    """`unknown` gives the documents that a target must not learn from. Each block of targets is a task for `pool`."""
    targets = targets.tocsc()
    width = targets.shape[1]
    pruning = Pruning.of(design, width)
    is_masked = np.array([bool(unknown and unknown(target).any()) for target in range(width)])
    is_exact = ~is_masked & (len(design) <= EXACT_UP_TO)
    held_out = np.empty((len(sample), width), np.float32)
    coefficients = []
    leverage = None
    if len(design) <= EXACT_UP_TO:
        exact = pool.submit(_solve_exactly, design, targets[:, is_exact], sample, pruning).result()
        coefficients = exact.coefficients
        held_out[:, is_exact] = exact.held_out
        leverage = exact.leverage

    def task(block: Array) -> tuple[Sparse, Array | None]:
        if not unknown or not is_masked[block].any():
            return targets[:, block], None
        return targets[:, block], ~np.stack([unknown(target) for target in block], axis=1)

    blocks = _blocks(np.flatnonzero(~is_exact))
    if blocks:
        with one_core():
            system = NormalEquations.of(design, PENALTY)
            if leverage is None:
                probes = pool.map(partial(_probe_leverage, system, sample), range(_PROBE_BLOCKS))
                leverage = np.mean(list(probes), axis=0).clip(0, _HIGHEST_LEVERAGE)
            solve = partial(_solve_block, system, sample, leverage, pruning)
            solved = ordered_map(pool, solve, map(task, blocks), getattr(pool, "width", cores()) + 1)
            for done, (block, ridge) in enumerate(zip(blocks, solved, strict=True), 1):
                coefficients.append(ridge.coefficients)
                held_out[:, block] = ridge.held_out
                on_progress(done, len(blocks))
    order = np.concatenate([np.flatnonzero(is_exact), *blocks])
    return Ridge(pruning.joined(coefficients, order), held_out)


def _blocks(targets: Array) -> list[Array]:
    return np.array_split(targets, -(-len(targets) // _BLOCK)) if len(targets) else []


def _solve_exactly(design: Design, targets: Sparse, sample: Array, pruning: Pruning) -> _ExactSolution:
    factor, _ = lapack.spotrf(_lower_system(design), lower=True, overwrite_a=True, clean=False)
    inverse, _ = lapack.strtri(factor, lower=True, overwrite_c=True)
    diagonal = np.einsum("ij,ij->j", inverse, inverse)
    wanted = targets.toarray()
    dual = blas.strmm(1, inverse, wanted, lower=True)
    dual = blas.strmm(1, inverse, dual, lower=True, trans_a=True, overwrite_b=True)
    wanted -= dual / diagonal[:, None]

    def coefficients(block: Array) -> Array | Sparse:
        return pruning.compact(design.transposed_times(dual.take(block, axis=1)))

    with ThreadPoolExecutor(max(cores(), 1)) as threads:
        blocks = list(threads.map(coefficients, _blocks(np.arange(targets.shape[1]))))
    return _ExactSolution(blocks, wanted[sample], 1 - PENALTY * diagonal[sample])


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


def _probe_leverage(system: NormalEquations, sample: Array, seed: int) -> Array:
    """Hutchinson's unbiased estimate, for each sampled document."""
    probes = _probes(seed, len(system.design), sample, _BLOCK)
    fitted = system.design.take(sample).times(system.solve(probes))
    return np.asarray((probes[sample] * fitted).mean(axis=1))


def _solve_block(
    system: NormalEquations, sample: Array, leverage: Array, pruning: Pruning, task: tuple[Sparse, Array | None]
) -> Ridge:
    targets, known = task
    wanted = targets.toarray(order="C")
    sampled = system.design.take(sample)
    coefficients = system.solve(wanted, known)
    divisor = 1 - leverage[:, None]
    if known is not None:
        # Among fewer documents each has more leverage. A rough probe for each target tells by how much.
        probes = _probes(0, len(wanted), sample, wanted.shape[1]) * known
        residuals = probes[sample] - sampled.times(system.solve(probes, known, _PROBE_TOLERANCE))
        ratio = dots(probes[sample], residuals) / dots(probes[sample], divisor * probes[sample])
        divisor = np.where(known[sample], divisor * ratio.clip(0.3, 1), 1)
    held_out = wanted[sample] - (wanted[sample] - sampled.times(coefficients)) / divisor
    return Ridge(pruning.compact(coefficients), held_out)


def _probes(seed: int, documents: int, sample: Array, width: int) -> Array:
    """Randomly 1 or -1 in the sampled rows. Elsewhere they would only add noise."""
    probes = np.zeros((documents, width), np.float32)
    probes[sample] = np.random.default_rng(seed).integers(0, 2, (len(sample), width), np.int8) * 2 - 1
    return probes
