"""Reads X and y in the forms that scikit-learn's users hand in."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse

from themecrawl.classify.arrays import Sparse
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.records import Article, Resource

Texts = Iterable[str | Article | Resource]


class InputError(ThemecrawlError, ValueError):
    """scikit-learn's users and tools expect a ValueError."""


def listed(X: Texts) -> Sequence[str | Article | Resource]:
    """A table is taken by its one column, where iterating over it would give its header or its rows."""
    given: Any = X
    if getattr(given, "ndim", 1) == 2:
        given = np.asarray(given)[:, 0] if given.shape[1] == 1 and not issparse(given) else None
    items: list[Any] = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [None]
    if not all(isinstance(item, str | Article | Resource) for item in items):
        raise InputError("Give a list or one column of texts, each a string or an Article.")
    return items


def targets(y: Any) -> tuple[str, Any]:
    """Its form, and itself as a sparse 0/1 "matrix", or else as a list of labels for each text."""
    if y is None:
        raise InputError("TextClassifier requires y to be passed, but the target y is None.")
    if issparse(y):
        return "matrix", _binary(y)
    is_table = getattr(y, "ndim", 1) == 2
    if is_table and y.shape[1] > 1 and np.asarray(y).dtype.kind in "biuf":
        return "matrix", _binary(np.asarray(y))
    rows = np.asarray(y).tolist() if is_table else [plain(row) for row in y]
    if all(map(np.isscalar, rows)):
        return "single", [[_label(label)] for label in rows]
    if not all(isinstance(row, Iterable) and not isinstance(row, str) for row in rows):
        raise InputError("Give every text a list of labels, which may be empty, or give every text one label.")
    lists = [[*map(_label, row)] for row in rows]
    widths = {*map(len, lists)}
    values = {*chain.from_iterable(lists)}
    if is_table and widths == {1}:
        return "single", lists
    if len(widths) == 1 and min(widths) > 1 and values <= {0, 1}:
        return "matrix", _binary(np.array(lists))
    return "lists", lists


def _binary(matrix: Any) -> Sparse:
    rows = csr_array(matrix, dtype=np.float32, copy=True)
    rows.eliminate_zeros()
    if (rows.data != 1).any():
        raise InputError("A matrix of labels must hold only 0 and 1.")
    return rows


def _label(value: Any) -> Any:
    value = plain(value)
    if isinstance(value, str | int) or (isinstance(value, float) and value.is_integer()):
        return value
    raise InputError(f"Unknown label type: {value!r} is neither a name nor a whole number.")


def plain(value: Any) -> Any:
    """A grid search may hand in NumPy's numbers."""
    return value.item() if isinstance(value, np.generic) else value
