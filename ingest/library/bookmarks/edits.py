"""Changes bookmarks by hand, and remembers the changes, so that no import undoes them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection, Row, select

from themecrawl.ingest.library import Library
from themecrawl.ingest.library.bookmarks.entries import (
    BookmarkEntry,
    combined,
    delete_entries,
    identity_of,
    load_entries,
    next_position,
    reword_resources,
    stand_in,
    write_entries,
)
from themecrawl.ingest.library.bookmarks.placement import load_current
from themecrawl.ingest.library.database import batches
from themecrawl.ingest.library.schema.bookmarks import bookmark_edits
from themecrawl.ingest.library.schema.resources import resources, tags
from themecrawl.ingest.library.storing import correct
from themecrawl.ingest.library.tree import Folder, Tree
from themecrawl.ingest.records import Bookmark, Collection, Resource

_FIELDS = ("title", "note", "keyword", "private", "to_read")


@dataclass(frozen=True, slots=True)
class Edit:
    """What a user changes in a bookmark. None leaves a field as it is."""

    title: str | None = None
    note: str | None = None
    keyword: str | None = None
    private: bool | None = None
    to_read: bool | None = None
    removed_tags: tuple[str, ...] = ()
    added_tags: tuple[str, ...] = ()

    def applied_to(self, bookmark: Bookmark) -> Bookmark:
        changes = {name: getattr(self, name) for name in _FIELDS if getattr(self, name) is not None}
        kept_tags = [tag for tag in bookmark.tags if tag not in self.removed_tags]
        return replace(bookmark, tags=tuple(dict.fromkeys([*kept_tags, *self.added_tags])), **changes)

    def after(self, earlier: "Edit") -> "Edit":
        """Both edits as one."""
        standing = {name: getattr(earlier, name) for name in _FIELDS if getattr(self, name) is None}
        still_removed = [tag for tag in earlier.removed_tags if tag not in self.added_tags]
        return replace(self, removed_tags=tuple(dict.fromkeys([*still_removed, *self.removed_tags])), **standing)


class Edits:
    """The edits so far."""

    def __init__(self, connection: Connection) -> None:
        rows = connection.execute(select(resources.c.identity, bookmark_edits).join(bookmark_edits))
        self._edits = {(row.identity, row.owner): _edit_of(row) for row in rows}

    def applied_to(self, bookmark: Bookmark) -> Bookmark:
        """A file's entry as its user has corrected it."""
        edit = self._edits.get((identity_of(bookmark.url), bookmark.user)) if self._edits else None
        return edit.applied_to(bookmark) if edit else bookmark


def edit_bookmarks(library: Library, numbers: Iterable[int], user: str, edit: Edit) -> None:
    """Make the same change to each of a user's bookmarks."""
    with library.writing() as connection:
        tree = Tree(connection, Collection.BOOKMARKS)
        for batch in batches(numbers):
            stored = load_entries(connection, batch, tree)
            written = []
            reworded = {}
            for resource, current in load_current(connection, batch, tree):
                entries = stored[resource.number] or _positioned(connection, current)
                own = [entry for entry in entries if entry.bookmark.user == user]
                others = [entry for entry in entries if entry.bookmark.user != user]
                written += [replace(entry, bookmark=edit.applied_to(entry.bookmark)) for entry in own]
                _retag(connection, resource, edit, others)
                if edit.title is not None or edit.note is not None:
                    reworded[resource.number] = edit.applied_to(stand_in(resource))
            write_entries(connection, written)
            reword_resources(connection, tree, reworded)
            _remember(connection, batch, user, edit)


def _positioned(connection: Connection, entries: Sequence[BookmarkEntry]) -> list[BookmarkEntry]:
    position = next_position(connection)
    return [replace(entry, position=position) for entry in entries]


def _retag(connection: Connection, resource: Resource, edit: Edit, others: Sequence[BookmarkEntry]) -> None:
    """A resource has the tags of all its users."""
    theirs = {tag for entry in others for tag in entry.bookmark.tags}
    kept = [tag for tag in resource.tags if tag in theirs or tag not in edit.removed_tags]
    wanted = tuple(dict.fromkeys([*kept, *edit.added_tags]))
    if wanted == resource.tags:
        return
    connection.execute(tags.delete().filter_by(resource_id=resource.number))
    rows = [{"resource_id": resource.number, "tag": tag, "position": position} for position, tag in enumerate(wanted)]
    if rows:
        connection.execute(tags.insert(), rows)


def _remember(connection: Connection, numbers: Sequence[int], user: str, edit: Edit) -> None:
    theirs = (bookmark_edits.c.resource_id.in_(numbers), bookmark_edits.c.owner == user)
    edits = dict.fromkeys(numbers, edit)
    for row in connection.execute(select(bookmark_edits).where(*theirs)):
        edits[row.resource_id] = edit.after(_edit_of(row))
    connection.execute(bookmark_edits.delete().where(*theirs))
    rows = [
        {"resource_id": number, "owner": user} | {name: getattr(whole, name) for name in (*_FIELDS, "removed_tags")}
        for number, whole in edits.items()
    ]
    connection.execute(bookmark_edits.insert(), rows)


def _edit_of(row: Row[Any]) -> Edit:
    return Edit(row.title, row.note, row.keyword, row.private, row.to_read, tuple(row.removed_tags))


def refile_bookmark(library: Library, number: int, user: str, left: Sequence[Folder], gained: Sequence[Folder]) -> None:
    """Take a user's bookmark out of some folders, and put it into others with its date, note and marks."""
    with library.writing() as connection:
        tree = Tree(connection, Collection.BOOKMARKS)
        [(_, placed)] = load_current(connection, [number], tree)
        stored = load_entries(connection, [number], tree)[number] or _positioned(connection, placed)
        own = [entry for entry in stored if entry.bookmark.user == user]
        current = [entry.bookmark for entry in placed if entry.bookmark.user == user]
        moved = [bookmark for bookmark in current if not bookmark.folder or tree.find(bookmark.folder) in left]
        bookmark = combined(moved or current)

        # An entry outlasts its folder's rejection, so that the next import of the same file finds nothing new.
        shared = {entry.folder_id for entry in stored if entry.bookmark.user != user}
        outdated = {folder.id for folder in gained} | {folder.id for folder in left if folder.id in shared}
        written = [entry for entry in own if entry.folder_id not in outdated]
        for position, folder in enumerate(gained, next_position(connection)):
            written.append(BookmarkEntry(number, folder.id, position, bookmark))
            correct(connection, number, folder.id, belongs=True)
        for folder in left:
            if folder.id not in shared:
                correct(connection, number, folder.id, belongs=False)
        if not written:
            written.append(BookmarkEntry(number, None, own[0].position, bookmark))
        delete_entries(connection, own)
        write_entries(connection, written)
