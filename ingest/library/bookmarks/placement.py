"""Where a bookmark is now. Its entries say where it was put, and moves and corrections may have changed that."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from sqlalchemy import Connection, select

from themecrawl.ingest.library.bookmarks.entries import BookmarkEntry, combined, load_entries, stand_in, updated
from themecrawl.ingest.library.rows import load_resources
from themecrawl.ingest.library.schema.resources import assignments
from themecrawl.ingest.library.storing import Origin
from themecrawl.ingest.library.tree import Tree
from themecrawl.ingest.records import Bookmark, Resource

LAST = 2**31
"""The position of what no file has placed."""

_Places = Mapping[int | None, tuple[str, ...]]
"""The paths of folders, by their ids. None is the top of the tree."""


def load_current(
    connection: Connection, numbers: Sequence[int], tree: Tree
) -> list[tuple[Resource, list[BookmarkEntry]]]:
    """One batch of resources, each with an entry for every place that it is in."""
    stored = load_entries(connection, numbers, tree)
    places: dict[int, dict[int | None, tuple[str, ...]]] = defaultdict(dict)
    refiled = set()
    query = select(*assignments.c["resource_id", "folder_id", "origin"]).where(assignments.c.resource_id.in_(numbers))
    for number, folder_id, origin in connection.execute(query.order_by("folder_id")):
        folder = tree.get(folder_id)
        if folder:
            places[number][folder_id] = folder.path
        if origin == Origin.USER:
            refiled.add(number)
    loaded = []
    for resource in load_resources(connection, numbers, tree):
        number = resource.number
        # A file can list an address at the top and in a folder too. What a user has filed leaves the top.
        if number not in refiled and any(entry.folder_id is None for entry in stored[number]):
            places[number][None] = ()
        entries = stored[number] or [BookmarkEntry(number, None, LAST, stand_in(resource))]
        loaded.append((resource, _current(entries, places[number], resource.tags)))
    return loaded


def _current(entries: Sequence[BookmarkEntry], places: _Places, tags: tuple[str, ...]) -> list[BookmarkEntry]:
    by_user = defaultdict(list)
    for entry in entries:
        by_user[entry.bookmark.user].append(entry)
    # A folder that no entry names was given to the resource as a whole, and falls to its first user.
    named = {entry.folder_id for entry in entries}
    gained = [folder_id for folder_id in places if folder_id not in named]
    current = []
    for own in by_user.values():
        current += _placed(own, places, gained)
        gained = []
    return [_with_tags(entry, tags) for entry in current] if len(by_user) == 1 else current


def _placed(own: Sequence[BookmarkEntry], places: _Places, gained: Sequence[int | None]) -> list[BookmarkEntry]:
    """An entry whose folder no longer holds the bookmark passes on its date, note, tags and marks."""
    placed = [entry for entry in own if entry.folder_id in places]
    displaced = [entry for entry in own if entry.folder_id not in places]
    if not (displaced or gained):
        return placed
    former = combined([entry.bookmark for entry in displaced or placed])
    if displaced:
        placed = [replace(entry, bookmark=_completed(entry.bookmark, former)) for entry in placed]
    first = own[0]
    placed += [
        BookmarkEntry(first.number, folder_id, LAST, replace(former, folder=places[folder_id])) for folder_id in gained
    ]
    return placed or [BookmarkEntry(first.number, None, first.position, replace(former, folder=()))]


def _completed(bookmark: Bookmark, former: Bookmark) -> Bookmark:
    return replace(updated(former, bookmark), url=bookmark.url, folder=bookmark.folder)


def _with_tags(entry: BookmarkEntry, tags: tuple[str, ...]) -> BookmarkEntry:
    if entry.bookmark.tags == tags:
        return entry
    return replace(entry, bookmark=replace(entry.bookmark, tags=tuple(dict.fromkeys(entry.bookmark.tags + tags))))
