"""The (document, label) pairs of which nobody knows whether they hold."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True, slots=True, eq=False)
class UnknownPairs:
    """A matrix of documents by labels, at one bit a pair: 50 MB for 200,000 by 2,000."""

    bits: NDArray[np.uint8]
    width: int

    @classmethod
    def of(cls, unknown: ArrayLike) -> Self:
        dense = np.asarray(unknown, dtype=bool)
        return cls(np.packbits(dense, axis=1), dense.shape[1])

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.bits), self.width

    @property
    def count(self) -> int:
        return int(np.bitwise_count(self.bits).sum())

    def column(self, label: int) -> NDArray[np.bool_]:
        return (self.bits[:, label // 8] & (128 >> int(label) % 8)).astype(bool)

    def take(self, rows: slice | list[int] | NDArray[Any]) -> Self:
        return type(self)(self.bits[rows], self.width)

    def toarray(self) -> NDArray[np.bool_]:
        return np.unpackbits(self.bits, axis=1, count=self.width).view(bool)
