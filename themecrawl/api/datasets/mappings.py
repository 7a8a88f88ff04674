"""Edits many labels at once."""

import os
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from themecrawl.api.datasets.labels import LabelEdit, dissolve_label, label_path, place_label
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats.mappings import read_mapping
from themecrawl.ingest.labels import join_label, split_label
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.datasets.filing import FolderPath
from themecrawl.ingest.library.datasets.members import folder_sizes
from themecrawl.ingest.library.selection import Selection
from themecrawl.ingest.library.tree import Folder, Tree
from themecrawl.ingest.records import Collection


def remove_rare_labels(library: Library, min_count: int, collection: Collection | None = None) -> tuple[LabelEdit, ...]:
    """Do away with the labels that have fewer resources, counting those below them. Each joins its parent, if any."""
    with library.reading() as connection:
        tree = Tree(connection, library.collection(collection))
        sizes = folder_sizes(connection)
    mapping: dict[str, str | None] = {}
    for folder in reversed(list(tree)):
        if _is_rare(library, tree, folder, sizes, min_count):
            mapping[folder.label] = tree[folder.parent_id].label if folder.parent_id else None
    return apply_labels(library, mapping, collection)


def _is_rare(library: Library, tree: Tree, folder: Folder, sizes: Counter[int], min_count: int) -> bool:
    if any(sizes[inner.id] >= min_count for inner in tree.below(folder)):
        return False
    if not tree.children(folder):
        return True
    return library.count(Selection(tree.collection, [folder.label])) < min_count


def apply_labels(
    library: Library,
    mapping: Mapping[str, str | None] | str | os.PathLike[str],
    collection: Collection | None = None,
    *,
    encoding: str | None = None,
) -> tuple[LabelEdit, ...]:
    """Make many edits, from a mapping or a mapping file: all of them or, if one fails, none.

    Each label is merged into the one beside it or, if there is none of that name, takes it as its whole path.
    None removes it. What an earlier call has done already is skipped.
    """
    if not isinstance(mapping, Mapping):
        mapping = read_mapping(Path(mapping).expanduser(), encoding)
    collection = library.collection(collection)
    edits = []
    with library.writing():
        tree = library.tree(collection)
        for source, target in _plan(tree, mapping).items():
            folder = tree.follow(source)
            if not folder or folder.path == target:
                continue
            successor = tree.follow(target) if target else None
            has_subfolders = bool(tree.children(folder))
            if target and successor in (None, folder):
                edits.append(place_label(library, tree, folder, target))
            else:
                edits.append(dissolve_label(library, tree, folder, successor))
            # The tree follows the other edits by itself. Reading it again after each of a thousand would take minutes.
            if has_subfolders:
                tree = library.tree(collection)
    return tuple(edits)


def _plan(tree: Tree, mapping: Mapping[str, str | None]) -> dict[FolderPath, FolderPath | None]:
    """Every name is looked up before the first edit, so that no edit changes what another means."""
    plan: dict[FolderPath, FolderPath | None] = {}
    for label, into in mapping.items():
        target = None if into is None else _target(tree, into)
        if not _exists(tree, label) and _is_done(tree, label, target):
            continue
        source = tree.lookup(label).path
        if plan.setdefault(source, target) != target:
            raise ThemecrawlError(f"{join_label(source)} is to go to two places. Keep one of them.")
    for source in plan:
        step = plan[source]
        for _ in plan:
            if step not in plan or step == source:
                break
            step = plan[step]
        if step == source != plan[source]:
            raise ThemecrawlError(f"{join_label(source)} is to go round in a circle. Let one of the labels stay.")
    # Removals come last, from the bottom up, so that they find their folders empty.
    removed = sorted((source for source, target in plan.items() if target is None), key=len, reverse=True)
    return {source: target for source, target in plan.items() if target} | dict.fromkeys(removed)


def _target(tree: Tree, into: str) -> FolderPath:
    path = label_path(into)
    if not _exists(tree, into):
        return path
    found = tree.lookup(into).path
    return (*found[:-1], path[-1])  # As typed, so that a label can change its letter case.


def _exists(tree: Tree, label: str) -> bool:
    return bool(tree.find(split_label(label)) or tree.named(label))


def _is_done(tree: Tree, label: str, target: FolderPath | None) -> bool:
    if target is None:
        return None in tree.successors(label)
    successor = tree.follow(target)
    return successor is not None and successor in tree.successors(label)
