"""Tells whether bookmarks have changed: `NEWEST_ENTRY` at once, `fingerprint` surely, and `stamps` which."""

from sqlalchemy import BigInteger, Connection, cast, func, select

from themecrawl.ingest.library.schema.bookmarks import bookmark_entries, bookmark_folders
from themecrawl.ingest.library.schema.resources import assignments, folders, resources, tags
from themecrawl.ingest.library.tree import Tree
from themecrawl.ingest.records import Collection

NEWEST_ENTRY = select(func.max(bookmark_entries.c.id))
_IS_BOOKMARK = resources.c.collection == Collection.BOOKMARKS
_FOLDER_CODE = cast(assignments.c.folder_id, BigInteger) * assignments.c.folder_id % 1_000_003 + 1


def folder_roles(connection: Connection, tree: Tree) -> dict[str, str]:
    """Every folder's label, with its role if it is one of a browser's own."""
    roles: dict[int, str] = dict(connection.execute(select(*bookmark_folders.c["folder_id", "role"])).all())
    return {folder.label: roles.get(folder.id, "") for folder in tree}


def birthmark(connection: Connection) -> str:
    """Tells this collection from another with the same numbers. It stays until the first bookmark is deleted."""
    first = select(func.min(resources.c.id)).where(_IS_BOOKMARK).scalar_subquery()
    return str(connection.scalar(select(resources.c.stored).where(resources.c.id == first)))


def fingerprint(connection: Connection) -> list[int]:
    """Changes with any bookmark."""
    own_folders = select(folders.c.id).filter_by(collection=Collection.BOOKMARKS)
    parts = (
        NEWEST_ENTRY,
        select(func.count()).where(_IS_BOOKMARK),
        select(func.sum(resources.c.id)).where(_IS_BOOKMARK),
        select(func.sum(_FOLDER_CODE * (assignments.c.resource_id % 9973 + 1))).where(
            assignments.c.folder_id.in_(own_folders)
        ),
        select(func.count()).select_from(tags),
    )
    return [int(value or 0) for value in connection.execute(select(*(p.scalar_subquery() for p in parts))).one()]


def stamps(connection: Connection, only: int | None = None) -> dict[int, int]:
    """For each bookmark, or only one, a number that changes with it."""
    parts = (
        NEWEST_ENTRY.where(bookmark_entries.c.resource_id == resources.c.id),
        select(func.sum(_FOLDER_CODE)).where(assignments.c.resource_id == resources.c.id),
        select(func.count()).where(tags.c.resource_id == resources.c.id),
    )
    query = select(resources.c.id, *(part.scalar_subquery() for part in parts))
    rows = connection.execute(query.where(_IS_BOOKMARK if only is None else resources.c.id == only))
    return {number: ((entry or 0) << 32) + (int(filed or 0) << 8) + tagged for number, entry, filed, tagged in rows}
