"""A bookmark's entries as rows, and back. It has one for each folder that it was filed in, and for each user."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time

from sqlalchemy import Connection, func, select

from themecrawl.ingest.library.database import batches
from themecrawl.ingest.library.packing import address_identity, pack
from themecrawl.ingest.library.rows import load_resources
from themecrawl.ingest.library.schema.bookmarks import bookmark_entries, bookmark_folders
from themecrawl.ingest.library.schema.resources import resources
from themecrawl.ingest.library.storing import Origin, store
from themecrawl.ingest.library.tree import Tree
from themecrawl.ingest.records import Bookmark, Collection, Resource, storable


@dataclass(frozen=True, slots=True)
class BookmarkEntry:
    number: int
    """Its resource's."""
    folder_id: int | None
    position: int
    bookmark: Bookmark
    id: int | None = None
    """None until it is stored."""


def identity_of(url: str) -> str:
    return address_identity(url, Collection.BOOKMARKS)


def numbers_at(connection: Connection, urls: Iterable[str]) -> dict[str, int]:
    """The number of the bookmark at each address that has one."""
    found: dict[str, int] = {}
    for batch in batches(urls):
        identities = {url: identity_of(url) for url in batch}
        query = select(resources.c.identity, resources.c.id).filter_by(collection=Collection.BOOKMARKS)
        numbers = dict(connection.execute(query.where(resources.c.identity.in_(identities.values()))).all())
        found |= {url: numbers[identity] for url, identity in identities.items() if identity in numbers}
    return found


def next_position(connection: Connection) -> int:
    """The place after every entry and folder."""
    tables = (bookmark_entries, bookmark_folders)
    return 1 + max(connection.scalar(select(func.max(table.c.position))) or 0 for table in tables)


def load_entries(connection: Connection, numbers: Iterable[int], tree: Tree) -> defaultdict[int, list[BookmarkEntry]]:
    """Those of one batch of resources, in their order."""
    entries = defaultdict(list)
    query = select(bookmark_entries).where(bookmark_entries.c.resource_id.in_(numbers)).order_by("position")
    for row in connection.execute(query):
        folder = tree.get(row.folder_id)
        bookmark = Bookmark(
            row.url,
            row.title,
            folder.path if folder else (),
            tuple(row.tags),
            row.note,
            row.added,
            row.owner,
            private=row.private,
            to_read=row.to_read,
            keyword=row.keyword,
            attributes=tuple(row.attributes.items()),
        )
        entries[row.resource_id].append(BookmarkEntry(row.resource_id, row.folder_id, row.position, bookmark, row.id))
    return entries


def write_entries(connection: Connection, entries: Sequence[BookmarkEntry]) -> None:
    """Store each under a new id, which tells the recommenders that it has changed."""
    delete_entries(connection, entries)
    if entries:
        connection.execute(bookmark_entries.insert(), [_row(entry) for entry in entries])


def delete_entries(connection: Connection, entries: Iterable[BookmarkEntry]) -> None:
    for batch in batches(entry.id for entry in entries if entry.id):
        connection.execute(bookmark_entries.delete().where(bookmark_entries.c.id.in_(batch)))


def _row(entry: BookmarkEntry) -> dict[str, object]:
    bookmark = entry.bookmark
    return {
        "resource_id": entry.number,
        "folder_id": entry.folder_id,
        "position": entry.position,
        "owner": storable(bookmark.user),
        "url": storable(bookmark.url),
        "title": storable(bookmark.title),
        "note": storable(bookmark.note),
        "tags": [storable(tag) for tag in bookmark.tags],
        "added": bookmark.added,
        "private": bookmark.private,
        "to_read": bookmark.to_read,
        "keyword": storable(bookmark.keyword),
        "attributes": {name: storable(value) for name, value in bookmark.attributes},
    }


def stand_in(resource: Resource) -> Bookmark:
    """A resource that came from a corpus file has no entries, and stands in for its own."""
    article = resource.article
    return Bookmark(article.url, article.title, (), resource.tags, article.summary, _moment(article.published))


def _moment(published: datetime | date | None) -> datetime | None:
    if isinstance(published, datetime):
        return published.replace(tzinfo=published.tzinfo or UTC)
    return datetime.combine(published, time(), UTC) if published else None


def updated(old: Bookmark, new: Bookmark) -> Bookmark:
    """The old entry with all that the new one states. It keeps its address, its folder, its date and its tags."""
    return replace(
        old,
        title=new.title or old.title,
        note=new.note or old.note,
        tags=tuple(dict.fromkeys(old.tags + new.tags)),
        added=old.added or new.added,
        private=old.private if new.private is None else new.private,
        to_read=old.to_read if new.to_read is None else new.to_read,
        keyword=new.keyword or old.keyword,
        attributes=tuple((dict(old.attributes) | dict(new.attributes)).items()),
    )


def combined(bookmarks: Sequence[Bookmark]) -> Bookmark:
    """One user's entries as one: the last title, every note and tag, and private if any of them is."""
    whole = bookmarks[0]
    if len(bookmarks) == 1:
        return whole
    for bookmark in bookmarks[1:]:
        whole = updated(whole, bookmark)
    notes = dict.fromkeys(bookmark.note for bookmark in bookmarks if bookmark.note)
    is_private = any(bookmark.private for bookmark in bookmarks)
    return replace(whole, note="\n\n".join(notes), private=is_private or whole.private)


def reword_resources(connection: Connection, tree: Tree, bookmarks: Mapping[int, Bookmark]) -> None:
    """Give resources these titles and notes, for lists and for the search."""
    revised = []
    for known in load_resources(connection, list(bookmarks), tree):
        bookmark = bookmarks[known.number]
        article = replace(known.article, title=bookmark.title, summary=bookmark.note)
        revised.append(pack(replace(known, article=article, labels=(), tags=()), Collection.BOOKMARKS))
    store(connection, tree, revised, Origin.USER, replace=True)
