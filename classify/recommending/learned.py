"""Both recommenders, kept in step with a library's bookmarks.

The database is the truth. The saved file only spares reading it all again: it says what it has seen of each bookmark,
so after a kill, an edit or another process's work, just the difference is learned.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from hashlib import blake2b

import numpy as np

from themecrawl.classify.recommending.arrays import State, part, within
from themecrawl.classify.recommending.catch_alls import is_catch_all
from themecrawl.classify.recommending.folders import FolderRecommender
from themecrawl.classify.recommending.posts import Post
from themecrawl.classify.recommending.tags import TagRecommender
from themecrawl.classify.recommending.wording import MAX_TEXT
from themecrawl.ingest.arrays import read_arrays, write_arrays
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.bookmarks.changes import fingerprint, first_stored, folder_roles, versions
from themecrawl.ingest.library.bookmarks.views import SavedBookmark, saved_bookmarks
from themecrawl.ingest.library.tree import Tree
from themecrawl.ingest.records import Collection
from themecrawl.ingest.workers.progress import OnProgress, unwatched

FILE = "suggestions.npz"
FORMAT = 4
"""Raise it with each training, as the file holds weights that were adapted from the shipped ones."""
_MOST_REVISED = 200
"""When more known bookmarks than this have changed, starting afresh is the cleaner way."""


def in_time_order(bookmarks: Iterable[SavedBookmark]) -> list[SavedBookmark]:
    """Undated ones come first. Ties are shuffled, as a file's order gives the folders away."""
    return sorted(
        bookmarks,
        key=lambda one: (one.added.timestamp() if one.added else 0, blake2b(one.url.encode(), digest_size=8).digest()),
    )


def as_post(saved: SavedBookmark, labels: Sequence[str]) -> Post:
    return Post(saved.user, saved.url, saved.title, saved.note, saved.added, tuple(labels), saved.text[:MAX_TEXT])


class Learned:
    """Not thread-safe."""

    tree: Tree
    """As `catch_up` last saw it."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._path = library.models / FILE
        self.unsaved = 0
        """How many bookmarks were learned since the file was written."""
        self._restore({})
        # A file that is missing, damaged or of another release is simply made again.
        with suppress(OSError, ValueError, KeyError):
            stored = read_arrays(self._path)
            if stored["format"] == FORMAT:
                self._restore(stored)

    def _restore(self, state: State) -> None:
        folders = FolderRecommender(catch_all=self.is_catch_all).restore(part("folders", state))
        tags = TagRecommender().restore(part("tags", state))
        self._versions: dict[int, int] = dict(state["versions"].tolist()) if state else {}
        self._first_stored: str | None = state.get("first_stored")
        self._roles: dict[str, str] = state.get("roles", {})
        self._fingerprint: list[int] = state.get("fingerprint", [])
        self._holds_deleted = False
        self.folders = folders
        self.tags = tags

    def is_catch_all(self, label: str) -> bool:
        return bool(self._roles.get(label)) or is_catch_all(label)

    def proper_folders(self, saved: SavedBookmark) -> list[str]:
        return [label for label in saved.folders if not self.is_catch_all(label)]

    def save(self) -> None:
        """Nothing is written while the words of a deleted bookmark are still among what was learned."""
        self.unsaved = 0
        if self._holds_deleted or self._library.read_only:
            return
        state = {
            "format": FORMAT,
            "first_stored": self._first_stored,
            "roles": self._roles,
            "fingerprint": self._fingerprint,
            "versions": np.array(list(self._versions.items()), np.int64),
            **within("folders", self.folders.state()),
            **within("tags", self.tags.state()),
        }
        # Suggesting works without the file, as it must in a folder that is read-only.
        with suppress(PermissionError):
            write_arrays(self._path, state)

    def catch_up(self, on_progress: OnProgress = unwatched) -> None:
        """Learn what has changed in the library. What was deleted leaves no trace, in the file either."""
        seen = fingerprint(self._library)
        self.tree = self._library.tree(Collection.BOOKMARKS)
        roles = folder_roles(self._library, self.tree)
        first = first_stored(self._library)
        if (first, roles, seen) == (self._first_stored, self._roles, self._fingerprint):
            return
        current = versions(self._library)
        changed = [number for number, version in current.items() if self._versions.get(number) != version]
        has_lost = not (self._versions.keys() <= current.keys() and self._roles.items() <= roles.items())
        is_foreign = bool(self._versions) and first != self._first_stored
        afresh = has_lost or is_foreign or len(self._versions.keys() & changed) > _MOST_REVISED
        if afresh:
            self._restore({})
        self._first_stored = first
        self._roles = roles
        self._learn(list(current) if afresh else changed, on_progress)
        self._versions = current
        self._fingerprint = seen
        if afresh:
            self.save()

    def take(self, number: int) -> None:
        """Learn one bookmark that has just been stored, without looking for other changes."""
        self.tree = self._library.tree(Collection.BOOKMARKS)
        self._roles = folder_roles(self._library, self.tree) | self._roles
        if not self._versions:
            self._first_stored = first_stored(self._library)
        version = versions(self._library, number)
        self._learn([number], unwatched)
        self._versions |= version

    def drop(self, deleted: SavedBookmark) -> None:
        """Unlearn one bookmark that has just been deleted. Other users' bookmarks of its address are learned anew."""
        self.folders.forget(deleted.url)
        self.tags.forget(deleted.url)
        self._versions.pop(deleted.number, None)
        self._first_stored = first_stored(self._library)
        self._holds_deleted = True
        self.take(deleted.number)

    def _learn(self, numbers: list[int], on_progress: OnProgress) -> None:
        bookmarks = in_time_order(saved_bookmarks(self._library, self.tree, numbers))
        for url in {saved.url for saved in bookmarks if saved.number in self._versions}:
            self.folders.forget(url)
            self.tags.forget(url)
        self.folders.add_folders(self._roles)
        on_progress(0, 2)
        self.folders.learn_all(as_post(saved, saved.folders) for saved in bookmarks)
        on_progress(1, 2)
        self.tags.learn_all(as_post(saved, saved.tags) for saved in bookmarks)
        self.unsaved += len(numbers)
