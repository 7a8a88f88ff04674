"""A collection's folders."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from sqlalchemy import Connection, select

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.labels import fold, join_label, split_label
from themecrawl.ingest.library.schema.resources import folders, redirects
from themecrawl.ingest.records import Collection, storable


@dataclass(frozen=True, slots=True)
class Folder:
    id: int
    parent_id: int | None
    path: tuple[str, ...]
    label: str
    title: str | None = None
    """What the name stands for, where the name is a code."""

    @property
    def name(self) -> str:
        return self.path[-1]


# A server reads the same tree for every request.
@lru_cache(maxsize=2**14)
def _folder(folder_id: int, parent_id: int | None, path: tuple[str, ...], title: str | None) -> Folder:
    return Folder(folder_id, parent_id, path, join_label(path), title)


class Tree:
    """The folders as they were when read. Themes match in any letter case; bookmark folders match exactly."""

    def __init__(self, connection: Connection, collection: Collection) -> None:
        self.collection = collection
        self._folders: dict[int, Folder] = {}
        self._children: dict[int | None, dict[str, Folder]] = defaultdict(dict)
        self._namesakes: dict[str, list[Folder]] = defaultdict(list)
        rows = defaultdict(list)
        query = select(folders.c.id, folders.c.parent_id, folders.c.name, folders.c.title)
        for row in connection.execute(query.filter_by(collection=collection).order_by(folders.c.id)).all():
            rows[row.parent_id].append(row)
        waiting = rows[None]
        for row in waiting:  # The list grows as we go, so that a parent always comes first.
            waiting += rows.get(self._note(*row).id, ())
        moved = connection.execute(select(redirects).filter_by(collection=collection))
        self._redirects = {self._keys(split_label(row.label)): row.folder_id for row in moved}

    def __len__(self) -> int:
        return len(self._folders)

    def __iter__(self) -> Iterator[Folder]:
        return self.below(None)

    def __getitem__(self, folder_id: int) -> Folder:
        return self._folders[folder_id]

    def get(self, folder_id: int) -> Folder | None:
        return self._folders.get(folder_id)

    def children(self, parent: Folder | None) -> list[Folder]:
        return list(self._children.get(parent.id if parent else None, {}).values())

    def below(self, top: Folder | None) -> Iterator[Folder]:
        """`top` and everything in it, each folder directly before its contents."""
        waiting = [top] if top else self.children(None)[::-1]
        while waiting:
            folder = waiting.pop()
            yield folder
            waiting += self.children(folder)[::-1]

    def by_name(self) -> list[Folder]:
        """All folders as a reader would look them up, each still before its contents."""
        return sorted(self, key=lambda folder: [name.casefold() for name in folder.path])

    def find(self, path: Sequence[str]) -> Folder | None:
        folder: Folder | None = None
        for key in self._keys(path):
            folder = self._children[folder.id if folder else None].get(key)
            if not folder:
                break
        return folder

    def named(self, name: str) -> list[Folder]:
        """The folders of this name, at any depth."""
        return self._namesakes.get(self._key(name), [])

    def lookup(self, label: str) -> Folder:
        """The folder that a user means by a whole path, or by a name that only one folder has."""
        if folder := self.find(split_label(label)):
            return folder
        match self.named(label):
            case [only]:
                return only
            case []:
                raise ThemecrawlError(f"There is no label {label!r}. `themecrawl labels list` shows them all.")
            case several:
                raise ThemecrawlError(f"{label!r} could be {' or '.join(f.label for f in several)}. Give its path.")

    def ensure(self, connection: Connection, path: Sequence[str]) -> Folder | None:
        """The folder for a path, made if need be. An edited label leads to its successor, a removed one to None."""
        path = list(filter(None, (storable(name).strip() for name in path)))
        start = self._redirected(path)
        if start is None:
            return None
        folder, rest = start
        for name in rest:
            child = self._children[folder.id if folder else None].get(self._key(name))
            folder = child or self._make(connection, folder, name)
        return folder

    def follow(self, path: Sequence[str]) -> Folder | None:
        """The folder that a present or former path leads to, if there is one."""
        start = self._redirected(path)
        if start is None:
            return None
        folder, rest = start
        return self.find((*(folder.path if folder else ()), *rest))

    def successors(self, label: str) -> list[Folder | None]:
        """What became of the former labels that have this path or this name. None stands for a removed one."""
        path = split_label(label)
        if self._redirected(path) != (None, path):
            return [self.follow(path)]
        return [self.follow(keys) for keys in self._redirects if keys[-1] == self._key(label)]

    def _redirected(self, path: Sequence[str]) -> tuple[Folder | None, Sequence[str]] | None:
        """Where the edited beginning of the path leads, and the names after it. None if it was removed."""
        folder = None
        while self._redirects and path:
            above = folder.path if folder else ()
            keys = self._keys((*above, *path))
            lengths = [length for length in range(len(above) + 1, len(keys) + 1) if keys[:length] in self._redirects]
            if not lengths or self.find(keys):
                break
            successor = self._redirects[keys[: lengths[-1]]]
            if successor is None:
                return None
            folder = self[successor]
            path = path[lengths[-1] - len(above) :]
        return folder, path

    def drop(self, leaf: Folder, successor: Folder | None) -> None:
        """Take note that a folder without subfolders was merged into another or, without one, removed."""
        self._forget(leaf)
        former = [keys for keys, folder_id in self._redirects.items() if folder_id == leaf.id]
        self._redirects |= dict.fromkeys([*former, self._keys(leaf.path)], successor.id if successor else None)

    def move(self, leaf: Folder, parent: Folder | None, name: str) -> None:
        """Take note that a folder without subfolders has another parent or name. Its former path leads to it."""
        self._forget(leaf)
        self._note(leaf.id, parent.id if parent else None, storable(name), leaf.title)
        self._redirects[self._keys(leaf.path)] = leaf.id

    def _forget(self, leaf: Folder) -> None:
        key = self._key(leaf.name)
        del self._folders[leaf.id]
        del self._children[leaf.parent_id][key]
        self._namesakes[key].remove(leaf)

    def _make(self, connection: Connection, parent: Folder | None, name: str) -> Folder:
        parent_id = parent.id if parent else None
        insertion = folders.insert().values(collection=self.collection, parent_id=parent_id, name=name)
        return self._note(connection.execute(insertion.returning(folders.c.id)).scalar_one(), parent_id, name)

    def _note(self, folder_id: int, parent_id: int | None, name: str, title: str | None = None) -> Folder:
        path = (name,) if parent_id is None else (*self[parent_id].path, name)
        key = self._key(name)
        folder = _folder(folder_id, parent_id, path, title)
        self._folders[folder_id] = self._children[parent_id][key] = folder
        self._namesakes[key].append(folder)
        return folder

    def _key(self, name: str) -> str:
        return fold(storable(name)) if self.collection is Collection.ARTICLES else storable(name)

    def _keys(self, path: Sequence[str]) -> tuple[str, ...]:
        return tuple(map(self._key, path))
