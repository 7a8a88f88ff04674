"""The shape of a page as arrays, so that a measure of all its blocks is one numpy call."""

from collections.abc import Hashable, Iterable
from functools import cached_property
from itertools import count
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from turbohtml import Element

from themecrawl.ingest.extraction.blocks import HEADINGS, PageLayout
from themecrawl.ingest.extraction.dom import ancestors, subtree
from themecrawl.ingest.extraction.page import text_of

Indices = NDArray[np.intp]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Table = NDArray[np.float32]
Scalar = TypeVar("Scalar", bound=np.generic)

_MIXER = 1_000_003  # Combines numbers into one hash, which may overflow.


class Outline:
    """Which blocks each box holds: those from its `starts` up to its `ends`. There is at least one block."""

    def __init__(self, layout: PageLayout) -> None:
        self.layout = layout
        self.texts = [block.text for block in layout.blocks]
        boxes = [block.box for block in layout.blocks]
        self.encoded = list(map(str.encode, self.texts))
        self.tags = layout.tags
        self.classes = [box.attr("class") or "" for box in layout.boxes]
        self.box: Indices = np.fromiter(boxes, np.intp)
        self.parent: Indices = np.fromiter(layout.parents, np.intp)
        self.order = np.arange(len(self.texts))
        # In bytes, since a Chinese character says about as much as three letters.
        self.size: Floats = np.fromiter(map(len, self.encoded), float)
        self.length: Floats = np.fromiter(map(len, self.texts), float)
        self.linked: Floats = np.minimum([block.linked for block in layout.blocks] / self.length, 1)
        self.is_heading: Flags = np.fromiter(map(HEADINGS.__contains__, self.tags), bool)[self.box]
        self.starts, self.ends = self._spans()
        self._running = np.zeros(len(self.texts) + 1)  # Room for `total` to work in.
        self.held: Indices = self.ends - self.starts
        self.box_size = self.total(self.size)
        # Numbers that blocks share if they have the same tag and class, and a parent of one class or the same parent.
        tags, classes, parents = self.tags, self.classes, layout.parents
        self.families = first_places((tags[box], classes[box], parents[box]) for box in boxes)
        self.styles = first_places((tags[box], classes[box], classes[parents[box]]) for box in boxes)

    @cached_property
    def groups(self) -> Indices:
        """For each block, the smallest box that holds another block too."""
        # A box has a higher number than those around it.
        return self.inherited(np.arange(len(self.tags)) * (self.held > 1))[self.box]

    @cached_property
    def routes(self) -> Indices:
        """A number that blocks share if they have the same tags from the root."""
        routes = first_places(self.tags) + 1
        for ancestor in self._ancestors:
            routes = routes + _MIXER * (routes ^ routes[ancestor] * 31)
        return first_places(routes[self.box].tolist())

    def total(self, values: Floats | Flags | Indices) -> Floats:
        """For each box, the sum over its blocks."""
        running = self._running
        running[1:] = values
        np.add.accumulate(running, out=running)
        return running[self.ends] - running[self.starts]

    def inherited(self, values: NDArray[Scalar]) -> NDArray[Scalar]:
        """For each box, the maximum over itself and the boxes around it."""
        for ancestor in self._ancestors:
            values = np.maximum(values, values.take(ancestor, axis=0))
        return values

    def around(self, block: int) -> Flags:
        """For each box, whether it holds the block."""
        return (self.starts <= block) & (block < self.ends)

    def within(self, boxes: Iterable[int]) -> Flags:
        """For each block, whether one of the boxes holds it."""
        held = np.zeros(len(self.texts), bool)
        for box in boxes:
            held[self.starts[box] : self.ends[box]] = True
        return held

    def blocks_of(self, element: Element | None) -> range:
        """The blocks that show an element's text."""
        if element is None:
            return range(0)
        box = self._numbers.get(element)
        if box is not None:
            return range(self.starts[box], self.ends[box])
        if inner := [self._numbers[child] for child in subtree(element) if child in self._numbers]:
            return range(self.starts[inner[0]], self.ends[inner].max())
        text = text_of(element)
        holder = next((self._numbers[box] for box in ancestors(element) if box in self._numbers), 0)
        found = (n for n in range(self.starts[holder], self.ends[holder]) if self.texts[n] == text)
        return next((range(n, n + 1) for n in found), range(0))

    @cached_property
    def _numbers(self) -> dict[Element, int]:
        return dict(zip(self.layout.boxes, count()))

    @cached_property
    def _ancestors(self) -> list[Indices]:
        """Each box's parent, its grandparent, its fourth ancestor and so on."""
        steps = [self.parent]
        while np.count_nonzero(steps[-1]):
            steps.append(steps[-1][steps[-1]])
        return steps

    def _spans(self) -> tuple[Indices, Indices]:
        # Boxes are numbered as their first text is met.
        starts = np.maximum.accumulate(self.box).searchsorted(np.arange(len(self.tags)))
        ends = [0] * len(self.tags)
        for number, block in enumerate(self.layout.blocks, 1):
            ends[block.box] = number
        parents = self.layout.parents
        for box in range(len(ends) - 1, 0, -1):
            if ends[box] > ends[parents[box]]:
                ends[parents[box]] = ends[box]
        return starts, np.fromiter(ends, np.intp)


def first_places(values: Iterable[Hashable]) -> Indices:
    """Where each value first occurs, so that equal values get the same small number."""
    known: dict[Hashable, int] = {}
    return np.fromiter(map(known.setdefault, values, count()), np.intp)
