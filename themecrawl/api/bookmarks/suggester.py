"""A suggester that lives as long as a server or a notebook."""

import threading
import time
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Self

from themecrawl.api.bookmarks.editing import Changes, change_bookmark, erase_traces
from themecrawl.api.bookmarks.typed import listed, typed_folders, typed_tags, valid_address
from themecrawl.classify.blas import one_core
from themecrawl.classify.recommending.learned import Learned
from themecrawl.classify.recommending.posts import Post, Suggestion
from themecrawl.ingest.formats.bookmarks import fields
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.bookmarks.changes import look_up
from themecrawl.ingest.library.bookmarks.deletions import delete_bookmarks, forget_deletions
from themecrawl.ingest.library.bookmarks.storing import store_bookmarks
from themecrawl.ingest.library.bookmarks.views import SavedBookmark, saved_bookmarks
from themecrawl.ingest.library.storing import Origin
from themecrawl.ingest.records import Bookmark

_LOOK_AGAIN_SECONDS = 1
"""New and edited bookmarks are noticed at once; deletions and changes to folders, within this time."""
_MOST_UNSAVED = 5
"""Learning this many again at each start is quicker than saving them."""


@dataclass(frozen=True, slots=True)
class Advice:
    url: str
    title: str
    folders: tuple[Suggestion, ...]
    tags: tuple[Suggestion, ...]
    unsure: bool
    """No folder is likely enough to be preselected."""
    filed_in: tuple[str, ...] = ()
    """Where the address is filed already."""
    tagged: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Added:
    """A bookmark as it is now, with all of its folders and tags."""

    number: int
    url: str
    title: str
    folders: tuple[str, ...]
    tags: tuple[str, ...]
    new: bool


class Suggester:
    """Suggests folders and tags, and learns from each bookmark, whoever adds it. Threads may share one."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._learned = Learned(library)
        self._lock = threading.Lock()
        self._newest_entry: int | None = None
        self._look_again = 0.0
        self._look_up("", "")
        if self._learned.unsaved > _MOST_UNSAVED:
            self._learned.save()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Spares the next start some work. Without it nothing is lost."""
        with self._lock:
            if self._learned.unsaved:
                self._learned.catch_up()
                self._learned.save()

    def suggest(self, url: str, title: str = "", description: str = "", user: str = "", *, wait: bool = True) -> Advice:
        """A known address is judged with its stored title, note and text, unless others are given.

        With `wait=False` it raises BlockingIOError rather than wait for another thread or catch up with the library.
        """
        url = valid_address(url)
        user = fields.text(user)
        if not self._lock.acquire(blocking=wait):
            raise BlockingIOError
        try:
            known = self._look_up(url, user, wait)
            title = fields.text(title) or known.title
            post = Post(user, url, title, description or known.note, datetime.now(UTC), text=known.text)
            with one_core():
                folders = self._learned.folders.recommend(post)
                tags = self._learned.tags.recommend(post)
        finally:
            self._lock.release()
        unsure = not any(folder.preselected for folder in folders)
        return Advice(url, title, tuple(folders), tuple(tags), unsure, known.folders, known.tags)

    def add(
        self,
        url: str,
        title: str = "",
        note: str = "",
        folders: Iterable[str] = (),
        tags: Iterable[str] = (),
        user: str = "",
        *,
        move: bool = False,
        keyword: str | None = None,
        private: bool | None = None,
        to_read: bool | None = None,
    ) -> Added:
        """File a bookmark and learn from it. A known one leaves the catch-alls or, with `move`, all its other folders.

        A folder is a path, made if need be, or the name of the only folder that has it.
        """
        url = valid_address(url)
        user = fields.text(user)
        title = fields.text(title)
        note = fields.note(note)
        labels = listed(folders)
        with ExitStack() as held:
            with self._library.database.writing():
                # Only now, so that suggestions go on while this waits for another writer, such as a long import.
                held.enter_context(self._lock)
                known = self._look_up(url, user)
                if known.number:
                    kept = [] if move else self._learned.proper_folders(known)
                    places = [*kept, *labels] if labels else None
                    all_tags = [*known.tags, *listed(tags)]
                    changes = Changes(title or None, note or None, places, all_tags, keyword, private, to_read)
                    change_bookmark(self._library, known, changes)
                else:
                    new = Bookmark(url, title, (), typed_tags(tags), note, datetime.now(UTC), user)
                    self._store(replace(new, keyword=fields.text(keyword), private=private, to_read=to_read), labels)
                found = look_up(self._library, url)
            self._learned.take(found.number)
            self._newest_entry = found.newest_entry
            saved = self._look_up(url, user)
        return Added(saved.number, saved.url, saved.title, saved.folders, saved.tags, new=not known.number)

    def _store(self, bookmark: Bookmark, labels: list[str]) -> None:
        forget_deletions(self._library, [bookmark.url], user=bookmark.user)
        folders = typed_folders(self._library, labels)
        entries = [replace(bookmark, folder=folder.path) for folder in folders] or [bookmark]
        if not store_bookmarks(self._library, entries, Origin.USER).new:
            # Another user may have taken the address out of one of these folders.
            number = look_up(self._library, bookmark.url).number
            self._library.correct(number, add=[folder.label for folder in folders])

    def delete(self, saved: SavedBookmark) -> None:
        """Delete a bookmark, and unlearn it without reading all others again."""
        with ExitStack() as held:
            with self._library.database.writing():
                held.enter_context(self._lock)
                self._learned.catch_up()
                delete_bookmarks(self._library, [saved.number], saved.user)
            self._learned.drop(saved)
        erase_traces(self._library)

    def _look_up(self, url: str, user: str, wait: bool = True) -> SavedBookmark:
        """The user's bookmark of this address, or a blank one, once the recommenders are up to date."""
        found = look_up(self._library, url)
        if found.newest_entry != self._newest_entry or time.monotonic() > self._look_again:
            if not wait:
                raise BlockingIOError
            self._learned.catch_up()
            self._newest_entry = found.newest_entry
            self._look_again = time.monotonic() + _LOOK_AGAIN_SECONDS
        bookmarks = saved_bookmarks(self._library, self._learned.tree, [found.number]) if found.number else ()
        return next((saved for saved in bookmarks if saved.user == user), SavedBookmark(0, user, url))
