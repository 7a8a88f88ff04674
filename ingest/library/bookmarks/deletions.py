"""Deletes bookmarks, and remembers that, so that no import brings them back."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from sqlalchemy import Connection, select

from themecrawl.ingest.addresses import site_of
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.bookmarks.entries import (
    BookmarkEntry,
    combined,
    delete_entries,
    identity_of,
    load_entries,
    reword_resources,
    write_entries,
)
from themecrawl.ingest.library.database import batches, upsert
from themecrawl.ingest.library.packing import digest
from themecrawl.ingest.library.schema.bookmarks import bookmark_edits, deleted_bookmarks
from themecrawl.ingest.library.schema.resources import assignments, resources, tags
from themecrawl.ingest.library.tree import Tree
from themecrawl.ingest.records import Bookmark, Collection


class Deletions:
    """The deletions so far."""

    def __init__(self, connection: Connection) -> None:
        rows = connection.execute(select(deleted_bookmarks))
        self._moments: dict[tuple[str, str], datetime] = {(row.identity, row.owner): row.deleted for row in rows}

    def covers(self, bookmark: Bookmark) -> bool:
        """A page that was bookmarked anew after its deletion is wanted again."""
        if not self._moments:
            return False
        deleted = self._moments.get((identity_of(bookmark.url), bookmark.user))
        return deleted is not None and not (bookmark.added and deleted < bookmark.added <= datetime.now(UTC))


def delete_bookmarks(library: Library, numbers: Iterable[int], user: str | None = None) -> None:
    """Delete one user's bookmarks or, with None, everybody's. A resource stays while another user has it."""
    with library.writing() as connection:
        if library.database.is_sqlite:
            connection.exec_driver_sql("PRAGMA secure_delete = ON")  # Else the text lingers in the file's free pages.
        tree = Tree(connection, Collection.BOOKMARKS)
        for batch in batches(numbers):
            entries = load_entries(connection, batch, tree)
            unwanted = []
            for row in connection.execute(select(*resources.c["id", "url"]).where(resources.c.id.in_(batch))).all():
                owners = {entry.bookmark.user for entry in entries[row.id]} or {""}
                _remember(connection, row.url, owners if user is None else {user})
                if user is None or owners == {user}:
                    unwanted.append(row.id)
                else:
                    _withdraw(connection, tree, entries[row.id], user)
            library.delete(unwanted)


def _remember(connection: Connection, url: str, owners: Iterable[str]) -> None:
    now = datetime.now(UTC)
    insertion = upsert(connection, deleted_bookmarks).values(
        identity=identity_of(url), site_digest=digest(site_of(url)), deleted=now
    )
    renewing = insertion.on_conflict_do_update(index_elements=["identity", "owner"], set_={"deleted": now})
    connection.execute(renewing, [{"owner": owner} for owner in owners])


def _withdraw(connection: Connection, tree: Tree, entries: Sequence[BookmarkEntry], user: str) -> None:
    """Take one user's part out of a resource that others have too."""
    number = entries[0].number
    kept = [entry for entry in entries if entry.bookmark.user != user]
    delete_entries(connection, entries)
    write_entries(connection, kept)
    connection.execute(bookmark_edits.delete().filter_by(resource_id=number, owner=user))
    kept_tags = {tag for entry in kept for tag in entry.bookmark.tags}
    connection.execute(tags.delete().filter_by(resource_id=number).where(tags.c.tag.not_in(kept_tags)))
    left = {entry.folder_id for entry in entries} - {entry.folder_id for entry in kept}
    connection.execute(assignments.delete().filter_by(resource_id=number).where(assignments.c.folder_id.in_(left)))
    next_user = kept[0].bookmark.user
    theirs = combined([entry.bookmark for entry in kept if entry.bookmark.user == next_user])
    reword_resources(connection, tree, {number: theirs})


def forget_deletions(library: Library, urls: Iterable[str], sites: Iterable[str] = (), user: str | None = None) -> None:
    """Let the next import bring back the bookmarks at these addresses and on these sites: one user's, or all."""
    forgetting = deleted_bookmarks.delete()
    if user is not None:
        forgetting = forgetting.filter_by(owner=user)
    with library.writing() as connection:
        for batch in batches(map(identity_of, urls)):
            connection.execute(forgetting.where(deleted_bookmarks.c.identity.in_(batch)))
        for site in sites:
            connection.execute(forgetting.filter_by(site_digest=digest(site)))
