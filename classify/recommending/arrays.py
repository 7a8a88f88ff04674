"""Arrays that grow a post at a time, and that are stored as they are."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from themecrawl.classify.arrays import Array as Array

State = dict[str, Any]
"""What a recommender has learned, by name: arrays and JSON values, for `write_arrays`."""
Features = dict[str, Any]
"""By name: an array with a value for each candidate, or one number for all of them."""


def within(prefix: str, state: Mapping[str, Any]) -> State:
    return {f"{prefix}.{name}": array for name, array in state.items()}


def part(prefix: str, state: Mapping[str, Any]) -> State:
    """The opposite of `within`."""
    return {name.removeprefix(f"{prefix}."): state[name] for name in state if name.startswith(f"{prefix}.")}


def best(scores: Array, count: int) -> Array:
    """The positions of the highest scores, in no order."""
    return (-scores).argpartition(count)[:count] if len(scores) > count else np.arange(len(scores))


def of_rows(features: Features, rows: Array) -> Features:
    return {name: values[rows] for name, values in features.items()}


def below_best(features: Features) -> Features:
    """How far each candidate lies behind the best one, in each of these features."""
    table = np.array(list(features.values()))
    gaps = table - table.max(axis=1, keepdims=True, initial=0)
    return {f"{name}, below the best": gap for name, gap in zip(features, gaps, strict=True)}


def as_table(features: Features, candidates: int) -> Array:
    """A row for each candidate, and a column for each feature."""
    table = np.empty((len(features), candidates), np.float32)
    for row, values in enumerate(features.values()):
        table[row] = values
    return table.T


def maxima(groups: Array, values: Array, size: int) -> Array:
    """The highest value of each group, or 0."""
    found = np.zeros(size)
    np.maximum.at(found, groups, values.astype(float, copy=False))
    return found


class Column:
    def __init__(self, values: Sequence[float] | Array = (), dtype: DTypeLike | None = None) -> None:
        self.values: Array = np.asarray(values, dtype)
        self._room = self.values

    def __len__(self) -> int:
        return len(self.values)

    def extend(self, values: Sequence[float] | Array) -> None:
        start = len(self.values)
        end = start + len(values)
        if end > len(self._room):
            self._room = np.empty(2 * end, self.values.dtype)
            self._room[:start] = self.values
        self._room[start:end] = values
        self.values = self._room[:end]


class RaggedArray:
    """A list of numbers for each post."""

    def __init__(self, state: State | None = None) -> None:
        self.items = Column(state["items"] if state else (), np.int32)
        self.starts = Column(state["starts"] if state else [0], np.int64)
        self._are_single = bool((np.diff(self.starts.values) == 1).all())

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, row: int) -> Array:
        return self.items.values[self.starts.values[row] : self.starts.values[row + 1]]

    def append(self, items: Sequence[int] | Array) -> None:
        self.items.extend(items)
        self.starts.extend([len(self.items)])
        self._are_single &= len(items) == 1

    def lengths(self, rows: Array) -> Array:
        lengths: Array = self.starts.values[rows + 1] - self.starts.values[rows]
        return lengths

    def spread(self, values: Array) -> Array:
        """A value for each row, as one for each item."""
        return values if self._are_single else values.repeat(np.diff(self.starts.values))

    def gather(self, rows: Array) -> tuple[Array, Array]:
        """The items of these rows, and for each the position of its row among them."""
        if self._are_single:  # As most bookmarks' folders are.
            return self.items.values[rows].astype(np.intp), np.arange(len(rows))
        ends = self.starts.values[1:][rows]
        lengths = ends - self.starts.values[rows]
        positions = np.arange(len(rows)).repeat(lengths)
        places = (ends - lengths.cumsum())[positions]
        places += np.arange(len(positions))
        return self.items.values[places].astype(np.intp), positions

    def state(self) -> State:
        return {"items": self.items.values, "starts": self.starts.values}
