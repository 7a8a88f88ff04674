"""Lists and edits a library's labels. Later crawls and imports follow every edit."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.labels import fold, join_label, split_label
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.datasets import label_edits
from themecrawl.ingest.library.datasets.filing import FolderPath, check_names
from themecrawl.ingest.library.datasets.members import folder_sizes, shared_members
from themecrawl.ingest.library.tree import Folder, Tree
from themecrawl.ingest.records import Collection

HEAVY_OVERLAP = 0.8
"""The share of the smaller label's resources that the other must hold too."""
OFTEN_CONFUSED = 0.1
"""The share of a label's test documents that must have been taken for the other."""
_FEWEST_SHARED = 5
_FEWEST_CONFUSED = 3


@dataclass(frozen=True, slots=True)
class LabelCount:
    label: str
    title: str | None
    resources: int
    """Those filed in the folder itself."""


@dataclass(frozen=True, slots=True)
class Overlap:
    label: str
    within: str
    shared: int
    share: float
    """How much of `label` is also in `within`."""
    resemblance: float
    """How much of the two together is in both."""


@dataclass(frozen=True, slots=True)
class ConfusedLabel:
    label: str
    mistaken_for: str
    count: int
    share: float


@dataclass(frozen=True, slots=True)
class LabelList:
    labels: tuple[LabelCount, ...]
    overlaps: tuple[Overlap, ...]
    confusions: tuple[ConfusedLabel, ...]
    """From the last evaluation, if there was one."""
    redirects: dict[str, str | None]
    """Each former label with its successor, or None if it was removed."""


@dataclass(frozen=True, slots=True)
class LabelEdit:
    old: str
    new: str | None
    resources: int
    """How many resources' labels changed."""


def list_labels(library: Library, collection: Collection | None = None) -> LabelList:
    """The tree with its counts, and the pairs of labels that may be worth merging."""
    with library.reading() as connection:
        tree = Tree(connection, library.collection(collection))
        counts = folder_sizes(connection)
        overlaps = _overlaps(tree, counts, shared_members(connection, _FEWEST_SHARED))
        former = label_edits.former_labels(connection, tree)
    return LabelList(
        labels=tuple(LabelCount(folder.label, folder.title, counts[folder.id]) for folder in tree.by_name()),
        overlaps=overlaps,
        confusions=_confusions(library, tree) if tree.collection is Collection.ARTICLES else (),
        redirects={old: new.label if new else None for old, new in former.items() if not tree.find(split_label(old))},
    )


def rename_label(library: Library, label: str, name: str, collection: Collection | None = None) -> LabelEdit:
    """Give a folder another name. A whole path as the new name also moves it."""
    with library.writing():
        tree = library.tree(collection)
        folder = tree.lookup(label)
        path = label_path(name)
        if len(path) == 1:
            parent = tree[folder.parent_id] if folder.parent_id else None
        else:
            parent = _destination(library, tree, path[:-1])
        return _relocate(library, tree, folder, parent, path[-1])


def move_label(library: Library, label: str, parent: str | None, collection: Collection | None = None) -> LabelEdit:
    """Put a folder, with all in it, under another, which is made if need be. None is the top of the tree."""
    with library.writing():
        tree = library.tree(collection)
        folder = tree.lookup(label)
        destination = _named_or_made(library, tree, parent) if parent else None
        return _relocate(library, tree, folder, destination, folder.name)


def merge_labels(library: Library, label: str, into: str, collection: Collection | None = None) -> LabelEdit:
    """File everything of one folder in another. Subfolders move along, and join those of the same name."""
    with library.writing():
        tree = library.tree(collection)
        return dissolve_label(library, tree, tree.lookup(label), tree.lookup(into))


def remove_label(
    library: Library, label: str, collection: Collection | None = None, *, subfolders: bool = False
) -> LabelEdit:
    """Take a label off all resources, which stay. No crawl or import brings it back until `restore_label`."""
    with library.writing():
        tree = library.tree(collection)
        return dissolve_label(library, tree, tree.lookup(label), None, subfolders)


def dissolve_label(
    library: Library, tree: Tree, folder: Folder, into: Folder | None, subfolders: bool = False
) -> LabelEdit:
    """Merge a folder into another or, without one, remove it. `tree` takes note, unless it has subfolders."""
    children = tree.children(folder)
    if children and not (into or subfolders):
        raise ThemecrawlError(
            f"{folder.label} has subfolders, such as {children[0].name}. "
            "Move them out first, or remove them too with --subfolders."
        )
    with library.writing() as connection:
        if into:
            touched = label_edits.merge(connection, tree, folder, into)
        else:
            touched = label_edits.remove(connection, tree, folder)
    if not children:
        tree.drop(folder, into)
    return LabelEdit(folder.label, into.label if into else None, len(touched))


def place_label(library: Library, tree: Tree, folder: Folder, path: FolderPath) -> LabelEdit:
    """Give a folder a whole new path, which may be at the top. `tree` takes note, unless the folder has subfolders."""
    with library.writing():
        parent = _destination(library, tree, path[:-1]) if len(path) > 1 else None
        edit = _relocate(library, tree, folder, parent, path[-1])
    if not tree.children(folder):
        tree.move(folder, parent, path[-1])
    return edit


def restore_label(library: Library, label: str, collection: Collection | None = None) -> LabelEdit:
    """Let crawls and imports use a former label again. What was filed under it is not brought back."""
    with library.writing() as connection:
        tree = Tree(connection, library.collection(collection))
        former = [old for old in label_edits.former_labels(connection, tree) if fold(old) == fold(label)]
        if not former:
            raise ThemecrawlError(f"{label!r} is no former label. `themecrawl labels list` shows those at its end.")
        for old in former:
            label_edits.forget(connection, tree, old)
        return LabelEdit(former[0], former[0], 0)


def label_path(label: str) -> tuple[str, ...]:
    path = split_label(label)
    if not path:
        raise ThemecrawlError("A label cannot be empty. Give it a name.")
    check_names(path)
    return path


def _named_or_made(library: Library, tree: Tree, label: str) -> Folder:
    return tree.lookup(label) if tree.named(label) else _destination(library, tree, label_path(label))


def _destination(library: Library, tree: Tree, path: tuple[str, ...]) -> Folder:
    with library.writing() as connection:
        folder = tree.ensure(connection, path)
    if not folder:
        raise ThemecrawlError(f"{join_label(path)} was removed. Bring it back with `themecrawl labels restore` first.")
    return folder


def _relocate(library: Library, tree: Tree, folder: Folder, parent: Folder | None, name: str) -> LabelEdit:
    with library.writing() as connection:
        touched = label_edits.relocate(connection, tree, folder, parent, name)
    return LabelEdit(folder.label, join_label((*(parent.path if parent else ()), name)), len(touched))


def _overlaps(tree: Tree, counts: Counter[int], pairs: Mapping[tuple[int, int], int]) -> tuple[Overlap, ...]:
    found = []
    for ids, shared in pairs.items():
        if tree.get(ids[0]) and shared >= HEAVY_OVERLAP * min(counts[ids[0]], counts[ids[1]]):
            small, large = (tree[folder_id] for folder_id in sorted(ids, key=counts.__getitem__))
            if not _on_one_branch(small, large):
                either = counts[small.id] + counts[large.id] - shared
                found.append(Overlap(small.label, large.label, shared, shared / counts[small.id], shared / either))
    return tuple(sorted(found, key=lambda overlap: (-overlap.resemblance, overlap.label)))


def _on_one_branch(one: Folder, other: Folder) -> bool:
    """A folder is meant to overlap with those above it."""
    return all(a == b for a, b in zip(one.path, other.path, strict=False))


def _confusions(library: Library, tree: Tree) -> tuple[ConfusedLabel, ...]:
    if not library.models.is_dir():
        return ()
    from themecrawl.api.models.evaluation import stored_evaluation

    evaluation = stored_evaluation(library)
    if not evaluation:
        return ()
    support = {scores.label: scores.support for scores in evaluation.labels}
    return tuple(
        ConfusedLabel(pair.label, pair.mistaken_for, pair.count, pair.count / support[pair.label])
        for pair in evaluation.confusions
        if pair.count >= max(_FEWEST_CONFUSED, OFTEN_CONFUSED * support[pair.label])
        and all(tree.find(split_label(label)) for label in (pair.label, pair.mistaken_for))
    )
