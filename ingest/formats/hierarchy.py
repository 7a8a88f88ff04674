"""Files that arrange labels in a tree, or give names to their codes."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats.files import fault, read_lines
from themecrawl.ingest.formats.layout import Layout, column_key
from themecrawl.ingest.formats.tables import CellGrid, grids
from themecrawl.ingest.labels import fold
from themecrawl.ingest.records import storable

DEEPEST = 1000
MOST_FOLDERS = 100_000
_ROOT = "root"
_CODE_COLUMNS = ("code", "label", "id", "key")
_NAME_COLUMNS = ("name", "title", "description", "label_name")


@dataclass(frozen=True, slots=True)
class HierarchyFile:
    paths: list[tuple[str, ...]] = field(default_factory=list)
    """Every folder, after its parent. A name with two parents has two paths."""
    titles: dict[str, str] = field(default_factory=dict)


def read_hierarchy(path: Path, encoding: str | None = None) -> HierarchyFile:
    """Rows of parent and child, or RCV1's `rcv1.topics.hier.orig`."""
    if next(filter(str.strip, read_lines(path, encoding)), "").split()[:1] == ["parent:"]:
        return _read_rcv1_hierarchy(path)
    edges = read_pairs(path, ("parent",), ("child",), encoding)
    if any(fold(child) == _ROOT and fold(parent) not in ("", "none", _ROOT) for parent, child in edges):
        raise ThemecrawlError(f"{path} has Root as a child. Put parents first, or add the header row 'child, parent'.")
    return HierarchyFile(_paths(path, edges))


def read_label_names(path: Path, encoding: str | None = None) -> dict[str, str]:
    """Rows of code and name."""
    return {code: name for code, name in read_pairs(path, _CODE_COLUMNS, _NAME_COLUMNS, encoding) if code and name}


def _read_rcv1_hierarchy(path: Path) -> HierarchyFile:
    edges = []
    titles = {}
    for number, line in enumerate(read_lines(path), 1):
        match line.split():
            case [] | ["parent:", "None", *_]:
                pass
            case ["parent:", parent, "child:", child, "child-description:", *words]:
                edges.append((parent, child))
                if words and words != ["No", "Description"]:
                    titles[child] = " ".join(words)
            case _:
                raise fault(path, number, "it must read 'parent: A child: B child-description: C'.")
    return HierarchyFile(_paths(path, edges), titles)


def read_pairs(
    path: Path, firsts: tuple[str, ...], seconds: tuple[str, ...], encoding: str | None
) -> list[tuple[str, str]]:
    """The rows of a table of two columns. A header row may put them in any order and among others."""
    grid = max(grids(path, Layout(encoding=encoding)), key=_pairing).settled()
    rows = [(line, [storable(cell).strip() for cell in cells]) for line, cells in grid if not _is_remark(cells)]
    rows = [(line, cells) for line, cells in rows if any(cells)]
    for place, (_, cells) in enumerate(rows[:30]):
        keys = list(map(column_key, cells))
        first = next((keys.index(name) for name in firsts if name in keys), None)
        second = next((keys.index(name) for name in seconds if name in keys), None)
        if first is not None and second is not None:
            padded = (row + [""] * len(keys) for _, row in rows[place + 1 :] if row != cells)
            return [(row[first], row[second]) for row in padded]
    margin = min((next(place for place, cell in enumerate(cells) if cell) for _, cells in rows), default=0)
    # A row of one cell is a title, or a label with nothing to say about it.
    pairs = [(line, cells[margin:]) for line, cells in rows if len(cells) > margin + 1]
    advice = (
        f"Give each row the cells {firsts[0]!r} and {seconds[0]!r}, parted by a tab, or name these in a header row."
    )
    if not pairs:
        raise ThemecrawlError(f"{path} has no rows of two cells. {advice}")
    for line, cells in pairs:
        if len(cells) > 2:
            raise fault(path, line, f"it has {len(cells)} cells. {advice}")
    return [(first, second) for _, (first, second) in pairs]


def _pairing(grid: CellGrid) -> int:
    return sum(len(cells) > 1 for _, cells in grid.opening() if not _is_remark(cells))


def _is_remark(cells: list[str]) -> bool:
    return bool(re.match(r"# |sep=.?$", cells[0]))


def _paths(path: Path, edges: Iterable[tuple[str, str]]) -> list[tuple[str, ...]]:
    spelling: dict[str, str] = {}
    parents: dict[str, list[str]] = defaultdict(list)
    for parent, child in edges:
        above = fold(parent) or _ROOT
        below = fold(child) or _ROOT
        spelling.setdefault(above, parent)
        spelling.setdefault(below, child)
        if below != _ROOT and above not in parents[below]:
            parents[below].append(above)
    try:
        order = [name for name in TopologicalSorter(parents).static_order() if name != _ROOT]
    except CycleError as error:
        cycle = " > ".join(spelling[name] for name in error.args[1][:20])
        raise ThemecrawlError(f"{path} has a cycle: {cycle}. Remove one of these rows.") from None
    paths: dict[str, list[tuple[str, ...]]] = {_ROOT: [()]}
    count = 0
    for name in order:
        paths[name] = [(*above, spelling[name]) for parent in parents.get(name, [_ROOT]) for above in paths[parent]]
        count += len(paths[name])
        if count > MOST_FOLDERS or max(map(len, paths[name])) > DEEPEST:
            raise ThemecrawlError(f"{path} makes over {MOST_FOLDERS:,} folders or {DEEPEST:,} levels. Prune it.")
    return [found for name in order for found in paths[name]]
