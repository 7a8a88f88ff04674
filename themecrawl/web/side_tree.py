"""The part of a tree that stands beside a list."""

from collections.abc import Mapping
from dataclasses import dataclass

from themecrawl.ingest.library.tree import Folder, Tree

MOST_SIBLINGS = 40
"""Folders shown on one level."""


@dataclass(frozen=True, slots=True)
class TreeNode:
    folder: Folder
    has_children: bool
    children: "TreeLevel | None"
    """Only the folders on the way to the chosen one are open."""


@dataclass(frozen=True, slots=True)
class TreeLevel:
    nodes: list[TreeNode]
    hidden: int


def side_tree(tree: Tree, counts: Mapping[int, int], chosen: Folder | None, top: Folder | None = None) -> TreeLevel:
    """The folders in `top`, opened down to the chosen one. A crowded level shows its largest."""

    def is_open(folder: Folder) -> bool:
        return chosen is not None and chosen.path[: len(folder.path)] == folder.path

    children = sorted(tree.children(top), key=lambda folder: (not is_open(folder), -counts.get(folder.id, 0)))
    nodes = []
    for folder in sorted(children[:MOST_SIBLINGS], key=lambda folder: (folder.title or folder.name).casefold()):
        inside = side_tree(tree, counts, chosen, folder) if is_open(folder) else None
        nodes.append(TreeNode(folder, bool(tree.children(folder)), inside))
    return TreeLevel(nodes, len(children) - len(nodes))
