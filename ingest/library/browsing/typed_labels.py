"""Finds the folder that a person means, however they typed its label."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

from themecrawl.ingest.labels import fold, join_label, split_label
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.datasets.label_edits import former_labels
from themecrawl.ingest.library.tree import Folder, Tree
from themecrawl.ingest.records import Collection, storable

MOST_SIMILAR = 5

_ARROW = re.compile(r"(?<!\\)[>›»→]")


@dataclass(frozen=True, slots=True)
class TypedLabel:
    label: str
    """The label that is meant. A new one has its existing ancestors spelled as the tree spells them."""
    folder: Folder | None = None
    """Set if exactly one folder is meant."""
    candidates: Sequence[Folder] = ()
    """Without a folder: those that may be meant, or else those with a similar name."""
    is_ambiguous: bool = False
    removed: str | None = None
    """The label, or that ancestor of it, which was deleted and must be restored before it is used again."""

    @property
    def is_removed(self) -> bool:
        return self.removed is not None


def match_label(library: Library, typed: str, collection: Collection | None = None) -> TypedLabel:
    """Takes any letter case and arrow, titles in place of codes, the end of a path, and a label's former name."""
    typed = storable(typed)
    tree = library.tree(collection)
    if folder := tree.find(split_label(typed)):
        return TypedLabel(folder.label, folder)
    with library.reading() as connection:
        former = former_labels(connection, tree)
    path = typed_path(typed)
    # An arrow can also be part of a name, as in "A->B".
    found = _meant(tree, former, [typed]) or _meant(tree, former, path)
    return found or _new_label(tree, former, path)


def typed_path(typed: str) -> list[str]:
    return [name for part in _ARROW.split(typed) for name in split_label(part)]


def _meant(tree: Tree, former: Mapping[str, Folder | None], path: Sequence[str]) -> TypedLabel | None:
    wanted = [fold(name) for name in path]
    meant: Sequence[Folder | None] = _ending_in(tree, wanted) or _successors(former, wanted)
    folders = [folder for folder in meant if folder]
    if len(folders) == 1:
        return TypedLabel(folders[0].label, folders[0])
    if folders:
        return TypedLabel(join_label(path), candidates=folders, is_ambiguous=True)
    if meant:
        removed = next(label for label in former if _ends_in(split_label(label), wanted))
        return TypedLabel(removed, candidates=_similar(tree, path[-1]), removed=removed)
    return None


def _ending_in(tree: Tree, wanted: Sequence[str]) -> list[Folder]:
    """The folders whose path ends in these names or titles. One with this whole path comes before deeper ones."""
    if not wanted:
        return []
    folders = [folder for folder in tree if wanted[0] in _names(folder)]
    for name in wanted[1:]:
        folders = [child for parent in folders for child in tree.children(parent) if name in _names(child)]
    return [folder for folder in folders if len(folder.path) == len(wanted)] or folders


def _successors(former: Mapping[str, Folder | None], wanted: Sequence[str]) -> list[Folder | None]:
    successors = (folder for label, folder in former.items() if _ends_in(split_label(label), wanted))
    return list(dict.fromkeys(successors))


def _ends_in(path: Sequence[str], wanted: Sequence[str]) -> bool:
    return [fold(name) for name in path[-len(wanted) :]] == wanted


def _new_label(tree: Tree, former: Mapping[str, Folder | None], path: Sequence[str]) -> TypedLabel:
    if not path:
        return TypedLabel("")
    similar = _similar(tree, path[-1])
    for depth in range(len(path) - 1, 0, -1):
        ancestor = _meant(tree, former, path[:depth])
        if ancestor and ancestor.is_removed:
            return replace(ancestor, label=join_label((*split_label(ancestor.label), *path[depth:])))
        if ancestor and ancestor.folder:
            return _below(tree, ancestor.folder, path[depth:], similar)
    return TypedLabel(join_label(path), candidates=similar)


def _below(tree: Tree, ancestor: Folder, names: Sequence[str], similar: Sequence[Folder]) -> TypedLabel:
    """The rest of a path may exist after all, if its beginning was a former name."""
    for depth, name in enumerate(names):
        children = [child for child in tree.children(ancestor) if fold(name) in _names(child)]
        if not children:
            return TypedLabel(join_label((*ancestor.path, *names[depth:])), candidates=similar)
        ancestor = children[0]
    return TypedLabel(ancestor.label, ancestor)


def _similar(folders: Iterable[Folder], name: str) -> list[Folder]:
    by_name: dict[str, list[Folder]] = {}
    for folder in folders:
        for known in _names(folder):
            by_name.setdefault(known, []).append(folder)
    close = get_close_matches(fold(name), by_name, MOST_SIMILAR, cutoff=0.75)
    similar = dict.fromkeys(folder for known in close for folder in by_name[known])
    return list(similar)[:MOST_SIMILAR]


def _names(folder: Folder) -> set[str]:
    return {fold(folder.name), fold(folder.title or folder.name)}
