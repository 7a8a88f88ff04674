"""Makes bookmark folders."""

from collections.abc import Sequence

from sqlalchemy import Connection

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.labels import join_label, split_label
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.bookmarks.entries import next_position
from themecrawl.ingest.library.database import upsert
from themecrawl.ingest.library.schema.bookmarks import bookmark_folders
from themecrawl.ingest.library.schema.resources import redirects
from themecrawl.ingest.library.tree import Folder, Tree
from themecrawl.ingest.records import Bookmark, Collection, storable


def describe_folder(connection: Connection, folder: Folder, heading: Bookmark, position: int) -> None:
    """Give a folder its note, role, date and place among its siblings, unless it has them."""
    row = {"note": storable(heading.note), "role": heading.role, "added": heading.added, "position": position}
    connection.execute(upsert(connection, bookmark_folders).on_conflict_do_nothing(), row | {"folder_id": folder.id})


def make_folder(library: Library, path: Sequence[str]) -> Folder:
    """The folder of this path. It and those above it are made, after their siblings, where they are missing."""
    with library.writing() as connection:
        tree = Tree(connection, Collection.BOOKMARKS)
        folder = tree.ensure(connection, path)
        if not folder:
            raise ThemecrawlError("A folder needs a name. Write it as Food > Bread.")
        above: Folder | None = folder
        while above:
            describe_folder(connection, above, Bookmark(), next_position(connection))
            above = tree.get(above.parent_id) if above.parent_id else None
    return folder


def revive_folder(library: Library, label: str) -> None:
    """Make a deleted folder anew."""
    with library.writing() as connection:
        path = split_label(label)
        deleted = redirects.delete().filter_by(collection=Collection.BOOKMARKS, folder_id=None)
        labels = [join_label(path[:depth]) for depth in range(1, len(path) + 1)]
        connection.execute(deleted.where(redirects.c.label.in_([label, *labels])))
        make_folder(library, path)
