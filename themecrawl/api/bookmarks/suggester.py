"""A suggester that lives as long as a server or a notebook."""

import re
import threading
import time
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Self

from sqlalchemy import bindparam, select

from themecrawl.classify.blas import one_core
from themecrawl.classify.recommending.learned import Learned
from themecrawl.classify.recommending.posts import Post, Suggestion
from themecrawl.ingest.addresses import is_web
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats.bookmarks import fields
from themecrawl.ingest.labels import join_label, split_label
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.bookmarks.changes import NEWEST_ENTRY
from themecrawl.ingest.library.bookmarks.storing import store_bookmarks
from themecrawl.ingest.library.bookmarks.views import Saved, saved_bookmarks
from themecrawl.ingest.library.rows import address_identity
from themecrawl.ingest.library.schema.resources import resources
from themecrawl.ingest.library.storing import Origin
from themecrawl.ingest.library.tree import Tree
from themecrawl.ingest.records import Bookmark, Collection, storable

_LOOK_AGAIN_SECONDS = 1
"""New bookmarks are noticed at once; edits and deletions by other processes, within this time."""
_MOST_UNSAVED = 5
"""Learning this many again at each start is quicker than saving them."""
_SCHEME = re.compile(r"[a-zA-Z][\w+.-]*:(?!\d+(?:/|$))")
_NUMBER = select(resources.c.id).filter_by(collection=Collection.BOOKMARKS, identity=bindparam("identity"))
_NEWEST_AND_NUMBER = select(NEWEST_ENTRY.scalar_subquery(), _NUMBER.scalar_subquery())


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
        self._library, self._learned, self._lock = library, Learned(library), threading.Lock()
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
        url, title, user = _address(url), fields.text(title), fields.text(user)
        if not self._lock.acquire(blocking=wait):
            raise BlockingIOError
        try:
            known = self._look_up(url, user, wait)
            post = Post(user, url, title or known.title, description or known.note, datetime.now(UTC), text=known.text)
            with one_core():
                folders, tags = self._learned.folders.recommend(post), self._learned.tags.recommend(post)
        finally:
            self._lock.release()
        unsure = not any(folder.preselected for folder in folders)
        return Advice(url, post.title, tuple(folders), tuple(tags), unsure, known.folders, known.tags)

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
    ) -> Added:
        """File a bookmark and learn from it. A known one leaves the catch-alls or, with `move`, all its other folders.

        A folder is a path, made if need be, or the name of the only folder that has it.
        """
        url, typed, user = _address(url), fields.split_tags(_listed(tags)), fields.text(user)
        with ExitStack() as held:
            with self._library.database.writing() as connection:
                # Only now, so that suggestions go on while this waits for another writer, such as a long import.
                held.enter_context(self._lock)
                known = self._look_up(url, user)
                tree = self._library.tree(Collection.BOOKMARKS)
                paths = [_path(tree, label) for label in _listed(folders) if label.strip()]
                title, note, now = fields.text(title) or known.title, fields.note(note) or known.note, datetime.now(UTC)
                places = paths or [split_label(label) for label in known.folders] or [()]
                entries = (Bookmark(url, title, path, typed, note, now, user) for path in places)
                is_new = store_bookmarks(self._library, entries, Origin.USER).new > 0
                newest, number = connection.execute(_NEWEST_AND_NUMBER, {"identity": address_identity(url)}).one()
                if paths:
                    left = [label for label in known.folders if move or self._learned.is_catch_all(label)]
                    self._library.correct(number, add=map(join_label, paths), remove=left)
            self._learned.take(number)
            self._newest_entry = newest
            saved = self._look_up(url, user)
        return Added(number, saved.url, saved.title, saved.folders, saved.tags, is_new)

    def _look_up(self, url: str, user: str, wait: bool = True) -> Saved:
        """The user's bookmark of this address, or a blank one, once the recommenders are up to date."""
        with self._library.reading() as connection:
            newest, number = connection.execute(_NEWEST_AND_NUMBER, {"identity": address_identity(url)}).one()
        if newest != self._newest_entry or time.monotonic() > self._look_again:
            if not wait:
                raise BlockingIOError
            self._learned.catch_up()
            self._newest_entry, self._look_again = newest, time.monotonic() + _LOOK_AGAIN_SECONDS
        bookmarks = saved_bookmarks(self._library, self._learned.tree, [number]) if number else ()
        return next((saved for saved in bookmarks if saved.user == user), Saved(0, user, url))


def _listed(values: Iterable[str]) -> list[str]:
    return [values] if isinstance(values, str) else list(values)


def _address(typed: str) -> str:
    """As in a browser's address bar, "https://" may be left out."""
    url = storable(typed).strip()
    if not _SCHEME.match(url) and re.match(r"(?:[\w-]+\.)+[\w-]+(?:[:/?#]|$)|localhost\b", url):
        url = f"https://{url}"
    if not _SCHEME.match(url) or (url.lower().startswith(("http:", "https:")) and not is_web(url)):
        raise ThemecrawlError(f"{typed[:200]!r} is not an address. Write it as https://example.org/page.")
    return url


def _path(tree: Tree, label: str) -> tuple[str, ...]:
    path = tuple(filter(None, map(fields.text, split_label(label))))
    if len(path) > fields.MAX_DEPTH:
        raise ThemecrawlError(f"A folder can be at most {fields.MAX_DEPTH} levels deep. Choose a shorter path.")
    return tree.lookup(path[0]).path if len(path) == 1 and not tree.find(path) and tree.named(path[0]) else path
