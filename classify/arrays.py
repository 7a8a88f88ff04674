"""The types of dense and sparse matrices."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Sparse = Any
"""A scipy.sparse.csr_array."""


def dense(matrix: Array | Sparse) -> Array:
    return matrix if isinstance(matrix, np.ndarray) else np.asarray(matrix.toarray())
