"""Tells whether bookmarks have changed: the newest entry at once, the fingerprint surely, and the versions which."""

from dataclasses import dataclass

from sqlalchemy import BigInteger, bindparam, cast, func, select

from themecrawl.ingest.library import Library
from themecrawl.ingest.library.bookmarks.entries import identity_of
from themecrawl.ingest.library.schema.bookmarks import bookmark_entries, bookmark_folders
from themecrawl.ingest.library.schema.resources import assignments, folders, resources, tags
from themecrawl.ingest.library.tree import Tree
from themecrawl.ingest.records import Collection

_NEWEST_ENTRY = select(func.max(bookmark_entries.c.id))
_IS_BOOKMARK = resources.c.collection == Collection.BOOKMARKS
_FOLDER_HASH = cast(assignments.c.folder_id, BigInteger) * assignments.c.folder_id % 1_000_003 + 1
_NUMBER = select(resources.c.id).where(_IS_BOOKMARK, resources.c.identity == bindparam("identity"))
_LOOKUP = select(_NUMBER.scalar_subquery(), _NEWEST_ENTRY.scalar_subquery())


@dataclass(frozen=True, slots=True)
class Lookup:
    number: int
    """Of the bookmark at the address, or 0."""
    newest_entry: int
    """Rises whenever any bookmark is added or edited."""


def look_up(library: Library, url: str) -> Lookup:
    """All that a suggestion must ask the database, in one query."""
    with library.reading() as connection:
        number, newest_entry = connection.execute(_LOOKUP, {"identity": identity_of(url)}).one()
    return Lookup(number or 0, newest_entry or 0)


def folder_roles(library: Library, tree: Tree) -> dict[str, str]:
    """Every folder's label, with its role if it is one of a browser's own."""
    with library.reading() as connection:
        roles: dict[int, str] = dict(connection.execute(select(*bookmark_folders.c["folder_id", "role"])).all())
    return {folder.label: roles.get(folder.id, "") for folder in tree}


def first_stored(library: Library) -> str:
    """When the first bookmark was stored. It tells this collection from another with the same numbers."""
    first = select(func.min(resources.c.id)).where(_IS_BOOKMARK).scalar_subquery()
    with library.reading() as connection:
        return str(connection.scalar(select(resources.c.stored).where(resources.c.id == first)))


def fingerprint(library: Library) -> list[int]:
    """Changes with any bookmark."""
    own_folders = select(folders.c.id).filter_by(collection=Collection.BOOKMARKS)
    parts = (
        _NEWEST_ENTRY,
        select(func.count()).where(_IS_BOOKMARK),
        select(func.sum(resources.c.id)).where(_IS_BOOKMARK),
        select(func.sum(_FOLDER_HASH * (assignments.c.resource_id % 9973 + 1))).where(
            assignments.c.folder_id.in_(own_folders)
        ),
        select(func.count()).select_from(tags),
    )
    with library.reading() as connection:
        values = connection.execute(select(*(part.scalar_subquery() for part in parts))).one()
    return [int(value or 0) for value in values]


def versions(library: Library, only: int | None = None) -> dict[int, int]:
    """For each bookmark, or only one, a number that changes with it."""
    parts = (
        _NEWEST_ENTRY.where(bookmark_entries.c.resource_id == resources.c.id),
        select(func.sum(_FOLDER_HASH)).where(assignments.c.resource_id == resources.c.id),
        select(func.count()).where(tags.c.resource_id == resources.c.id),
    )
    query = select(resources.c.id, *(part.scalar_subquery() for part in parts))
    with library.reading() as connection:
        rows = connection.execute(query.where(_IS_BOOKMARK if only is None else resources.c.id == only)).all()
    return {number: ((entry or 0) << 32) + (int(filed or 0) << 8) + tagged for number, entry, filed, tagged in rows}
