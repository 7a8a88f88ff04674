"""Reads bookmarks back: as the tree that a browser shows, and as what each user did."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import select

from themecrawl.ingest.library import Library
from themecrawl.ingest.library.bookmarks.entries import BookmarkEntry, combined, numbers_at
from themecrawl.ingest.library.bookmarks.placement import LAST, load_current
from themecrawl.ingest.library.database import batches
from themecrawl.ingest.library.schema.bookmarks import bookmark_folders
from themecrawl.ingest.library.selection import Selection
from themecrawl.ingest.library.tree import Tree
from themecrawl.ingest.records import Bookmark, Collection, Resource

BOOKMARKS = Selection(Collection.BOOKMARKS)

_Contents = dict[tuple[str, ...], list[tuple[int, Bookmark]]]
"""For each folder's path, what it holds, with the positions."""


@dataclass(frozen=True, slots=True)
class SavedBookmark:
    """All that one user did with one address."""

    number: int
    user: str
    url: str
    title: str = ""
    note: str = ""
    added: datetime | None = None
    folders: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    keyword: str = ""
    private: bool = False
    to_read: bool = False
    text: str = ""
    """The page's own, if it was fetched."""


def find_numbers(library: Library, urls: Iterable[str]) -> dict[str, int]:
    """The number of the bookmark at each address that has one."""
    with library.reading() as connection:
        return numbers_at(connection, urls)


def saved_bookmarks(library: Library, tree: Tree, numbers: Iterable[int] | None = None) -> Iterator[SavedBookmark]:
    """Those of some resources, or all."""
    for resource, entries in _with_entries(library, library.numbers(BOOKMARKS) if numbers is None else numbers, tree):
        by_user = defaultdict(list)
        for entry in entries:
            by_user[entry.bookmark.user].append(entry)
        for user, own in by_user.items():
            whole = combined([entry.bookmark for entry in own])
            filed = {tree[entry.folder_id].label for entry in own if entry.folder_id}
            yield SavedBookmark(
                resource.number,
                user,
                resource.article.url,
                whole.title or resource.article.title,
                whole.note,
                whole.added,
                tuple(label for label in resource.labels if label in filed),
                whole.tags,
                whole.keyword,
                bool(whole.private),
                bool(whole.to_read),
                resource.article.text,
            )


def _with_entries(
    library: Library, numbers: Iterable[int], tree: Tree
) -> Iterator[tuple[Resource, list[BookmarkEntry]]]:
    for batch in batches(numbers):
        with library.reading() as connection:
            loaded = load_current(connection, batch, tree)
        yield from loaded


def in_tree_order(library: Library, selection: Selection) -> Iterator[Bookmark]:
    """Each folder directly before its contents. A narrowed selection leaves out the folders that hold none of it."""
    selection = replace(selection, collection=Collection.BOOKMARKS)
    tree = library.tree(Collection.BOOKMARKS)
    wanted = {folder.path for label in selection.labels for folder in tree.below(tree.lookup(label))}
    contents: _Contents = defaultdict(list)
    for _, entries in _with_entries(library, library.numbers(selection), tree):
        for entry in entries:
            if entry.bookmark.url and (not wanted or entry.bookmark.folder in wanted):
                contents[entry.bookmark.folder].append((entry.position, entry.bookmark))

    with library.reading() as connection:
        described = {row.folder_id: row for row in connection.execute(select(bookmark_folders))}
    needed = {path[:depth] for path in contents for depth in range(len(path) + 1)} | wanted
    for folder in tree:
        if selection == BOOKMARKS or folder.path in needed:
            row = described.get(folder.id)
            heading = Bookmark(note=row.note, added=row.added, role=row.role) if row else Bookmark()
            contents[folder.path[:-1]].append((row.position if row else LAST, replace(heading, folder=folder.path)))
    return _descend(contents, ())


def _descend(contents: _Contents, path: tuple[str, ...]) -> Iterator[Bookmark]:
    for _, entry in sorted(contents[path], key=lambda placed: placed[0]):
        yield entry
        if not entry.url:
            yield from _descend(contents, entry.folder)
