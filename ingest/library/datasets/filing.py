"""Finds the folders that an imported file's labels mean."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from sqlalchemy import Connection

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats.hierarchy import DEEPEST
from themecrawl.ingest.labels import fold, join_label, split_label
from themecrawl.ingest.library.datasets import label_edits
from themecrawl.ingest.library.schema.resources import folders
from themecrawl.ingest.library.tree import Folder, Tree
from themecrawl.ingest.records import Collection, storable

LONGEST_NAME = 500

FolderPath = tuple[str, ...]


class FolderFinder:
    """A path means itself. A bare name means the folder of that name in the hierarchy, or else in the library."""

    def __init__(self, connection: Connection, hierarchy: Sequence[FolderPath] = ()) -> None:
        self._connection = connection
        self.tree = Tree(connection, Collection.ARTICLES)
        self._folders: dict[FolderPath, Folder | None] = {}
        self._meanings: dict[str, list[FolderPath]] = {}
        # Folders made from here on do not count, so that the order of a file's rows decides nothing.
        former = label_edits.former_labels(connection, self.tree)
        self._places = _by_name(map(split_label, former)) | _by_name(folder.path for folder in self.tree)
        self._places |= {name: [(name,)] for name in self._places if self.tree.find([name])}
        self._places |= _by_name(hierarchy)
        self._plant(hierarchy)

    def folders(self, labels: Sequence[str]) -> list[Folder]:
        """The folders for one resource's labels, made if need be. Removed labels give none."""
        paths = (self._path(label, labels) for label in labels)
        return list(filter(None, map(self._folder, paths)))

    def name_codes(self, titles: Mapping[str, str]) -> int:
        """Give folders the names that their codes stand for. Returns how many of the codes have a folder."""
        found = 0
        for code, title in titles.items():
            at_path = self.tree.find(split_label(code))
            named = [at_path] if at_path else self.tree.named(code)
            found += bool(named)
            for folder in named:
                self._connection.execute(folders.update().filter_by(id=folder.id).values(title=storable(title)))
        return found

    def _plant(self, hierarchy: Sequence[FolderPath]) -> None:
        for path in hierarchy:
            flat = self.tree.find(path[-1:]) if len(self._places[fold(path[-1])]) == 1 else None
            folder = self._folder(path)
            # A label that was imported before its hierarchy moves to its place.
            if flat and folder and folder not in self.tree.below(flat):
                label_edits.merge(self._connection, self.tree, flat, folder)
                self.tree = Tree(self._connection, Collection.ARTICLES)
                self._folders.clear()

    def _path(self, label: str, companions: Sequence[str]) -> FolderPath:
        if label not in self._meanings:
            path = split_label(label)
            places = self._places.get(fold(path[0]), [path]) if len(path) == 1 else [path]
            self._meanings[label] = [place for place in places if len(place) == 1] or places
        places = self._meanings[label]
        if len(places) == 1:
            return places[0]
        names = {fold(name) for companion in companions for name in split_label(companion)}
        fitting = [place for place in places if fold(place[-2]) in names] or places
        if len({self._folder(place) for place in fitting}) > 1:
            choices = " or ".join(map(join_label, fitting[:5]))
            raise ThemecrawlError(f"The label {label!r} could be {choices}. Write it as its whole path.")
        return fitting[0]

    def _folder(self, path: FolderPath) -> Folder | None:
        if path not in self._folders:
            if len(path) > DEEPEST:
                raise ThemecrawlError(f"The label {path[0][:40]!r}… has over {DEEPEST:,} levels. Shorten it.")
            check_names(path)
            self._folders[path] = self.tree.ensure(self._connection, path)
        return self._folders[path]


def check_names(names: Iterable[str]) -> None:
    for name in names:
        if len(name) > LONGEST_NAME:
            raise ThemecrawlError(
                f"{name[:40]!r}… is too long for a label or a tag, which has {LONGEST_NAME} characters at most. "
                "Shorten it, or check that the right column is read."
            )


def _by_name(paths: Iterable[FolderPath]) -> dict[str, list[FolderPath]]:
    places = defaultdict(list)
    for path in paths:
        places[fold(path[-1])].append(path)
    return dict(places)
