"""Both recommenders, kept in step with a library's bookmarks.

The database is the truth. The saved file only spares reading it all again: it says what it has seen of each bookmark,
so after a kill, an edit or another process's work, just the difference is learned.
"""

import zipfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from hashlib import blake2b

import numpy as np

from themecrawl.classify.recommending.arrays import State, as_array, from_array, part, within
from themecrawl.classify.recommending.catch_alls import is_catch_all
from themecrawl.classify.recommending.folders import FolderRecommender
from themecrawl.classify.recommending.posts import Post
from themecrawl.classify.recommending.tags import TagRecommender
from themecrawl.classify.recommending.wording import MAX_TEXT
from themecrawl.ingest.formats.files import replacing
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.bookmarks.changes import birthmark, fingerprint, folder_roles, stamps
from themecrawl.ingest.library.bookmarks.views import Saved, saved_bookmarks
from themecrawl.ingest.library.tree import Tree
from themecrawl.ingest.records import Collection
from themecrawl.ingest.workers.progress import OnProgress, unwatched

FILE = "suggestions.npz"
FORMAT = 2
_MOST_REVISED = 200
"""When more known bookmarks than this have changed, starting afresh is the cleaner way."""


def in_time_order(bookmarks: Iterable[Saved]) -> list[Saved]:
    """Undated ones come first. Ties are shuffled, as a file's order gives the folders away."""
    return sorted(
        bookmarks,
        key=lambda one: (one.added.timestamp() if one.added else 0, blake2b(one.url.encode(), digest_size=8).digest()),
    )


def as_post(saved: Saved, labels: Sequence[str]) -> Post:
    return Post(saved.user, saved.url, saved.title, saved.note, saved.added, tuple(labels), saved.text[:MAX_TEXT])


class Learned:
    """Not thread-safe."""

    tree: Tree
    """As `catch_up` last saw it."""
    _birthmark: str | None
    _roles: dict[str, str]
    _fingerprint: list[int]

    def __init__(self, library: Library) -> None:
        self._library, self._path = library, library.models / FILE
        self.unsaved = 0
        """How many bookmarks were learned since the file was written."""
        self._restore({})
        # A file that is missing, damaged or of another release is simply made again.
        with suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile), np.load(self._path) as stored:
            if stored["format"] == FORMAT:
                self._restore(dict(stored))

    def _restore(self, state: State) -> None:
        folders = FolderRecommender(catch_all=self.is_catch_all).restore(part("folders", state))
        tags = TagRecommender().restore(part("tags", state))
        self._birthmark, self._roles, self._fingerprint = from_array(state["seen"]) if state else (None, {}, [])
        self._stamps = dict(zip(*state["stamps"].tolist(), strict=True)) if state else {}
        self.folders, self.tags = folders, tags

    def is_catch_all(self, label: str) -> bool:
        return bool(self._roles.get(label)) or is_catch_all(label)

    def proper_folders(self, saved: Saved) -> list[str]:
        return [label for label in saved.folders if not self.is_catch_all(label)]

    def save(self) -> None:
        state = {
            "format": np.array(FORMAT),
            "seen": as_array([self._birthmark, self._roles, self._fingerprint]),
            "stamps": np.array([list(self._stamps), list(self._stamps.values())], np.int64),
            **within("folders", self.folders.state()),
            **within("tags", self.tags.state()),
        }
        # Suggesting works without the file, as it must in a folder that is read-only.
        with suppress(PermissionError), replacing(self._path) as file:
            np.savez(file, allow_pickle=False, **state)
        self.unsaved = 0

    def catch_up(self, on_progress: OnProgress = unwatched) -> None:
        """Learn what has changed in the library. What was deleted leaves no trace, in the file either."""
        with self._library.reading() as connection:
            self.tree = Tree(connection, Collection.BOOKMARKS)
            mark, roles, seen = birthmark(connection), folder_roles(connection, self.tree), fingerprint(connection)
            if (mark, roles, seen) == (self._birthmark, self._roles, self._fingerprint):
                return
            current = stamps(connection)
        changed = [number for number, stamp in current.items() if self._stamps.get(number) != stamp]
        has_lost = not (self._stamps.keys() <= current.keys() and self._roles.items() <= roles.items())
        is_foreign = bool(self._stamps) and mark != self._birthmark
        if afresh := has_lost or is_foreign or len(self._stamps.keys() & changed) > _MOST_REVISED:
            self._restore({})
        self._birthmark, self._roles = mark, roles
        self._learn(list(current) if afresh else changed, on_progress)
        self._stamps, self._fingerprint = current, seen
        if afresh:
            self.save()

    def take(self, number: int) -> None:
        """Learn one bookmark that has just been stored, without looking for other changes."""
        with self._library.reading() as connection:
            self.tree = Tree(connection, Collection.BOOKMARKS)
            self._roles = folder_roles(connection, self.tree) | self._roles
            self._birthmark = self._birthmark if self._stamps else birthmark(connection)
            stamp = stamps(connection, number)
        self._learn([number], unwatched)
        self._stamps |= stamp

    def _learn(self, numbers: list[int], on_progress: OnProgress) -> None:
        bookmarks = in_time_order(saved_bookmarks(self._library, self.tree, numbers))
        for url in {saved.url for saved in bookmarks if saved.number in self._stamps}:
            self.folders.forget(url)
            self.tags.forget(url)
        self.folders.add_folders(self._roles)
        on_progress(0, 2)
        self.folders.learn_all(as_post(saved, saved.folders) for saved in bookmarks)
        on_progress(1, 2)
        self.tags.learn_all(as_post(saved, saved.tags) for saved in bookmarks)
        self.unsaved += len(numbers)
