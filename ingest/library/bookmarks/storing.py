"""Stores bookmarks. Storing only ever adds: what a file no longer has stays, and so do a user's edits and deletions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count

from sqlalchemy import Connection

from themecrawl.ingest.labels import join_label
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.bookmarks.deletions import Deletions
from themecrawl.ingest.library.bookmarks.edits import Edits
from themecrawl.ingest.library.bookmarks.entries import (
    BookmarkEntry,
    load_entries,
    next_position,
    numbers_at,
    reword_resources,
    stand_in,
    updated,
    write_entries,
)
from themecrawl.ingest.library.bookmarks.folders import describe_folder
from themecrawl.ingest.library.database import batches
from themecrawl.ingest.library.packing import pack
from themecrawl.ingest.library.storing import Origin, Stored, store
from themecrawl.ingest.library.tree import Tree
from themecrawl.ingest.records import Article, Bookmark, Collection, RawPage, Resource
from themecrawl.ingest.workers.progress import OnProgress, unwatched

_Place = tuple[int, int | None, str]
"""A resource, a folder and a user."""


@dataclass(frozen=True, slots=True)
class StoredBookmarks:
    read: int
    """The entries with an address, repeats included."""
    new: int
    changed: int
    folders: int
    """How many were made."""
    deleted: int
    """The entries that were left out, as the user had deleted them."""


def store_bookmarks(
    library: Library,
    bookmarks: Iterable[Bookmark],
    origin: Origin = Origin.IMPORT,
    on_progress: OnProgress = unwatched,
) -> StoredBookmarks:
    """Store all of them, or none. A known one gains tags, and takes the title, note and marks that are given."""
    with library.writing() as connection:
        writer = _BookmarkWriter(connection, origin)
        folders_before = len(writer.tree)
        for batch in batches(bookmarks):
            writer.take(batch)
            on_progress(writer.read, None)
    changed = writer.changed - writer.new
    folders = len(writer.tree) - folders_before
    return StoredBookmarks(writer.read, len(writer.new), len(changed), folders, writer.deleted)


class _BookmarkWriter:
    def __init__(self, connection: Connection, origin: Origin) -> None:
        self.tree = Tree(connection, Collection.BOOKMARKS)
        self.read = 0
        self.deleted = 0
        self.new: set[int] = set()
        self.changed: set[int] = set()
        self._connection = connection
        self._origin = origin
        self._deletions = Deletions(connection)
        self._edits = Edits(connection)
        self._positions = count(next_position(connection))
        self._folder_ids: dict[tuple[str, ...], int | None] = {(): None}
        self._seen: Counter[_Place] = Counter()

    def take(self, batch: list[Bookmark]) -> None:
        self.read += sum(bool(bookmark.url) for bookmark in batch)
        entries = []
        for bookmark in batch:
            if not bookmark.url:
                self._folder_id(bookmark.folder, bookmark)
            elif self._deletions.covers(bookmark):
                self.deleted += 1
            else:
                folder_id = self._folder_id(bookmark.folder, Bookmark())
                entries.append(BookmarkEntry(0, folder_id, next(self._positions), self._edits.applied_to(bookmark)))
        packed = (pack(_resource(entry.bookmark), Collection.BOOKMARKS) for entry in entries)
        stored = store(self._connection, self.tree, packed, self._origin, replace=False)
        self._write([replace(entry, number=number) for number, entry in zip(stored.numbers, entries, strict=True)])
        self.new |= stored.new
        self.changed |= stored.changed

    def _folder_id(self, path: tuple[str, ...], heading: Bookmark) -> int | None:
        if path not in self._folder_ids:
            self._folder_id(path[:-1], Bookmark())
            folder = self.tree.ensure(self._connection, path)
            self._folder_ids[path] = folder.id if folder else None
            if folder:
                describe_folder(self._connection, folder, heading, next(self._positions))
        return self._folder_ids[path]

    def _write(self, entries: list[BookmarkEntry]) -> None:
        stored = load_entries(self._connection, {entry.number for entry in entries}, self.tree)
        known = defaultdict(list)
        for entry in chain.from_iterable(stored.values()):
            known[_place(entry)].append(entry)
        written = []
        reworded = {}
        for entry in entries:
            # A folder may hold an address twice. The second in the file is then the second in the library.
            place = _place(entry)
            turn = self._seen[place]
            self._seen[place] += 1
            if turn >= len(known[place]):
                written.append(entry)
                continue
            old = known[place][turn]
            bookmark = updated(old.bookmark, entry.bookmark)
            if bookmark != old.bookmark:
                written.append(replace(old, bookmark=bookmark))
                reworded[entry.number] = bookmark
        write_entries(self._connection, written)
        reword_resources(self._connection, self.tree, reworded)
        self.changed.update(entry.number for entry in written)


def _resource(bookmark: Bookmark) -> Resource:
    article = Article(bookmark.url, bookmark.title, bookmark.added, bookmark.note)
    return Resource(article, (join_label(bookmark.folder),) if bookmark.folder else (), bookmark.tags)


def _place(entry: BookmarkEntry) -> _Place:
    return entry.number, entry.folder_id, entry.bookmark.user


def store_bookmark_records(library: Library, records: Iterable[Resource]) -> Stored:
    """Store bookmarks that were exported as a corpus, without those and without the tags that the user has deleted."""
    with library.writing() as connection:
        deletions = Deletions(connection)
        edits = Edits(connection)
        wanted = (
            replace(record, tags=edits.applied_to(stand_in(record)).tags)
            for record in records
            if not deletions.covers(stand_in(record))
        )
        return library.add(wanted, Collection.BOOKMARKS, replace=False)


def store_page_texts(library: Library, fetched: Iterable[tuple[str, Article, Sequence[RawPage]]]) -> int:
    """Give bookmarks the text of their pages. The user's address, title, note and date stay. Returns their count."""
    total = 0
    for batch in batches(fetched):
        with library.writing() as connection:
            numbers = numbers_at(connection, (url for url, _, _ in batch))
            pages = {numbers[url]: (article, tuple(raw)) for url, article, raw in batch if url in numbers}
            known = list(library.load(pages, Collection.BOOKMARKS))
            filled = (_with_page(own.article, *pages[own.number]) for own in known)
            changed = library.add(filled, Collection.BOOKMARKS).changed
            entries = load_entries(connection, changed, Tree(connection, Collection.BOOKMARKS))
            write_entries(connection, list(chain.from_iterable(entries.values())))
        total += len(known)
    return total


def _with_page(own: Article, page: Article, raw: tuple[RawPage, ...]) -> Resource:
    kept = replace(page, url=own.url, title=own.title or page.title, published=own.published, summary=own.summary)
    return Resource(kept, pages=raw)
