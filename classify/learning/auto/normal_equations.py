"""Solves a large ridge regression's (XᵀX + penalty)β = Xᵀy by conjugate gradients, in about ten steps.

With many documents, XᵀX is close to what it would be if no two stems ever met. The preconditioner is exact for that
case, up to the n-grams' overlap, and flattens the few large eigenvalues that the commonest topics add.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import block_array, block_diag, diags_array, eye_array

from themecrawl.classify.arrays import Array, Sparse
from themecrawl.classify.learning.auto.features import Design

_RANK = 32
_REFINEMENTS = 2
_TOLERANCE = 0.01
_MOST_STEPS = 200


@dataclass(frozen=True, slots=True, eq=False)
class NormalEquations:
    design: Design
    penalty: float
    basis: Sparse
    """Features by combinations of them, in which the system is nearly the identity."""
    directions: Array
    shrinkage: Array

    @classmethod
    def of(cls, design: Design, penalty: float) -> Self:
        # With the commonest stems side by side, most of a product stays in the processor's cache.
        order = np.argsort(-np.bincount(design.weights.indices, minlength=design.weights.shape[1]), kind="stable")
        weights = design.weights[:, order]
        weights.sort_indices()
        design = Design(weights, design.expansion[order], design.dense, design.whole_stems)
        basis = _basis(design, penalty)

        def times(columns: Array) -> Array:
            return np.asarray(basis.T @ _image(design, penalty, basis @ columns))

        start = np.random.default_rng(0).standard_normal((len(design), _RANK), np.float32)
        span = _orthonormal(basis.T @ design.transposed_times(start))
        for _ in range(_REFINEMENTS):
            span = _orthonormal(times(span))
        values, rotation = np.linalg.eigh(span.T @ times(span))
        return cls(design, penalty, basis, span @ rotation, 1 - values[0] / values)

    def solve(self, wanted: Array, known: Array | None = None, tolerance: float = _TOLERANCE) -> Array:
        """The coefficients for each column of `wanted`, from its `known` rows alone. It is zero in the others.

        `tolerance` is about how far the fitted scores may be from the exact ones, as a share of the column's length.
        """
        residual = self.design.transposed_times(wanted)
        solution = np.zeros_like(residual)
        direction = np.zeros_like(residual)
        enough = tolerance**2 * dots(wanted, wanted)
        previous = np.ones(wanted.shape[1], np.float32)
        for _ in range(_MOST_STEPS):
            preconditioned = self._precondition(residual)
            alignment = dots(residual, preconditioned)
            if (alignment <= enough.clip(1e-12)).all():
                break
            direction *= alignment / previous
            direction += preconditioned
            image = _image(self.design, self.penalty, direction, known)
            step = alignment / dots(direction, image)
            previous = alignment
            solution += step * direction
            residual -= step * image
        return solution

    def _precondition(self, residual: Array) -> Array:
        turned = self.basis.T @ residual
        turned -= self.directions @ (self.shrinkage[:, None] * (self.directions.T @ turned))
        return np.asarray(self.basis @ turned)


def dots(left: Array, right: Array) -> Array:
    """Of the columns. Never zero, so that a column that has converged can be divided by."""
    return np.asarray(np.einsum("ij,ij->j", left, right).clip(1e-20))


def _image(design: Design, penalty: float, coefficients: Array, known: Array | None = None) -> Array:
    scores = design.times(coefficients)
    if known is not None:
        scores *= known
    image = design.transposed_times(scores)
    image += penalty * coefficients
    return image


def _basis(design: Design, penalty: float) -> Sparse:
    """Takes from each n-gram what its stems can say by themselves, then scales everything to length one."""
    mass = np.bincount(design.weights.indices, design.weights.data**2, design.weights.shape[1])
    stems = design.expansion[:, : design.whole_stems]
    grams = design.expansion[:, design.whole_stems :]
    shared = diags_array(1 / (mass @ stems.power(2) + penalty)) @ stems.T @ diags_array(mass) @ grams
    basis = block_array([[eye_array(stems.shape[1]), -shared], [None, eye_array(grams.shape[1])]], format="csr")
    squares = mass @ (design.expansion @ basis).power(2) + penalty * basis.power(2).sum(axis=0)
    dense = design.dense.astype(np.float64)
    values, rotation = np.linalg.eigh(dense.T @ dense)
    return block_diag((basis @ diags_array(squares**-0.5), rotation / np.sqrt(values + penalty)), "csr", np.float32)


def _orthonormal(columns: Array) -> Array:
    """Through the Gram matrix, which for a tall matrix is many times quicker than QR."""
    precise = columns.astype(np.float64)
    values, rotation = np.linalg.eigh(precise.T @ precise)
    kept = values > 1e-11 * values[-1]
    return np.asarray(precise @ (rotation[:, kept] / np.sqrt(values[kept])), np.float32)
