"""Ridge regression for many labels at once, with each document's score from a fit without it.

With A = kernel + penalty and dual coefficients α = A⁻¹y, leaving document i out gives the score yᵢ - αᵢ / (A⁻¹)ᵢᵢ.
A small corpus gets α and that diagonal exactly; a large one gets α by conjugate gradients, and the diagonal by probing.
"""

from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from scipy.linalg import blas, lapack
from threadpoolctl import threadpool_limits

from themecrawl.classify.arrays import Array, Sparse
from themecrawl.classify.learning.features import Design
from themecrawl.ingest.progress import OnProgress
from themecrawl.ingest.workers import cores, ordered_map

EXACT_UP_TO = 10_000
"""Documents. The exact solver needs four bytes for each pair of them."""
PENALTY = 0.5

_BLOCK = 64
_PROBE_BLOCKS = 2
_RANK = 384
_TOLERANCE, _MOST_STEPS = 0.01, 200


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
    waiting, diagonal = np.arange(width), None
    if len(design) <= EXACT_UP_TO:
        plain, waiting = np.flatnonzero(~masked), np.flatnonzero(masked)
        exact, diagonal = pool.submit(_solve_exactly, design, targets[:, plain], sample).result()
        coefficients[:, plain], held_out[:, plain] = exact.coefficients, exact.held_out
    if len(waiting):
        system = _System.of(design)
        blocks = np.array_split(waiting, -(-len(waiting) // _BLOCK))
        tasks = (
            (targets[:, block], np.stack([*map(unknown, block)], axis=1) if unknown and masked[block].any() else None)
            for block in blocks
        )
        with threadpool_limits(1):
            if diagonal is None:
                diagonal = np.mean([*pool.map(system.probe, range(_PROBE_BLOCKS))], axis=0)
            solved = ordered_map(
                pool, partial(system.fit, diagonal, sample), tasks, getattr(pool, "width", cores()) + 1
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
    return Ridge(design.transposed_times(np.ascontiguousarray(dual)), held_out), diagonal


def _lower_system(design: Design) -> Array:
    """The lower triangle of kernel + penalty, with zeros above it."""
    system = blas.ssyrk(1, design.dense, lower=True)
    by_feature = design.expansion.T.tocsr()

    def fill(start: int) -> None:
        block = slice(start, start + _BLOCK)
        related = (design.weights[block] @ design.expansion @ by_feature).toarray(order="F").T
        columns = design.weights[start:] @ related
        columns[:_BLOCK] = np.tril(columns[:_BLOCK])
        system[start:, block] += columns

    with ThreadPoolExecutor(max(cores(), 1)) as threads:
        list(threads.map(fill, range(0, len(design), _BLOCK)))
    system[np.diag_indices_from(system)] += PENALTY
    return np.asarray(system)


@dataclass(frozen=True, slots=True, eq=False)
class _System:
    """Kernel + penalty, with a preconditioner that flattens the kernel's largest eigenvalues."""

    design: Design
    directions: Array
    shrinkage: Array

    @classmethod
    def of(cls, design: Design) -> Self:
        basis = np.random.default_rng(0).standard_normal((len(design), min(_RANK, len(design))), np.float32)
        for _ in range(2):
            basis = _orthonormal(design.kernel_times(basis) + PENALTY * basis)
        values, rotation = np.linalg.eigh(basis.T @ design.kernel_times(basis))
        values = values.clip(0) + PENALTY
        return cls(design, basis @ rotation, 1 - values[0] / values)

    def probe(self, seed: int) -> Array:
        """An unbiased estimate of the inverse's diagonal."""
        signs = _signs(seed, (len(self.design), _BLOCK))
        return np.asarray((signs * self.solve(signs)).mean(axis=1))

    def fit(self, diagonal: Array, sample: Array, task: tuple[Sparse, Array | None]) -> Ridge:
        wanted, unknown = task[0].toarray(order="C"), task[1]
        dual = self.solve(wanted, None if unknown is None else ~unknown)
        held_out = wanted[sample] - dual[sample] / diagonal[sample, None]
        if unknown is not None:
            # Fewer documents make the diagonal smaller. A probe for each target tells by how much.
            signs = _signs(0, wanted.shape) * ~unknown
            ratio = _dots(signs, self.solve(signs, ~unknown)) / _dots(signs, self.solve(signs))
            held_out = wanted[sample] - (wanted[sample] - held_out) / ratio.clip(0.3, 1)
            held_out = np.where(unknown[sample], self.design.kernel_times(dual)[sample], held_out)
        return Ridge(self.design.transposed_times(dual).astype(np.float16), held_out)

    def solve(self, wanted: Array, known: Array | None = None) -> Array:
        """Conjugate gradients for all columns at once, each on its `known` rows alone."""
        solution, direction, residual = np.zeros_like(wanted), np.zeros_like(wanted), wanted.copy()
        enough, previous = _TOLERANCE**2 * _dots(wanted, wanted), np.ones(wanted.shape[1], np.float32)
        for _ in range(_MOST_STEPS):
            guided = residual - self.directions @ (self.shrinkage[:, None] * (self.directions.T @ residual))
            if known is not None:
                guided *= known
            alignment = _dots(residual, guided)
            direction *= alignment / previous
            direction += guided
            image = self.design.kernel_times(direction) + PENALTY * direction
            if known is not None:
                image *= known
            step, previous = alignment / _dots(direction, image), alignment
            solution += step * direction
            residual -= step * image
            if (_dots(residual, residual) <= enough.clip(1e-12)).all():
                break
        return solution


def _orthonormal(columns: Array) -> Array:
    """Through the Gram matrix, which for a tall matrix is many times quicker than QR."""
    precise = columns.astype(np.float64)
    values, rotation = np.linalg.eigh(precise.T @ precise)
    kept = values > 1e-11 * values[-1]
    return np.asarray(precise @ (rotation[:, kept] / np.sqrt(values[kept])), np.float32)


def _dots(left: Array, right: Array) -> Array:
    """Of the columns. Never zero, so that a column that has converged can be divided by."""
    return np.asarray(np.einsum("ij,ij->j", left, right).clip(1e-20))


def _signs(seed: int, shape: tuple[int, ...]) -> Array:
    return np.random.default_rng(seed).integers(0, 2, shape, np.int8).astype(np.float32) * 2 - 1
