"""Stores bookmarks. Storing only ever adds: what a file no longer has stays in the library."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count

from sqlalchemy import Connection, func, select

from themecrawl.ingest.labels import join_label
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.database import batches, upsert
from themecrawl.ingest.library.rows import Values, address_identity, pack
from themecrawl.ingest.library.schema.bookmarks import bookmark_entries, bookmark_folders
from themecrawl.ingest.library.schema.resources import resources
from themecrawl.ingest.library.storing import Origin, store
from themecrawl.ingest.records import Article, Bookmark, Collection, RawPage, Resource, storable
from themecrawl.ingest.workers.progress import OnProgress, unwatched

_Place = tuple[int, int | None, str, str]
"""A resource, a folder, a user and the address's fragment."""


@dataclass(frozen=True, slots=True)
class StoredBookmarks:
    read: int
    """The entries with an address, repeats included."""
    new: int
    changed: int
    folders: int
    """How many were made."""


def store_bookmarks(
    library: Library,
    entries: Iterable[Bookmark],
    origin: Origin = Origin.IMPORT,
    on_progress: OnProgress = unwatched,
) -> StoredBookmarks:
    """Store all of the entries, or none. A known one gains tags, and takes the title and note that are given."""
    with library.writing() as connection:
        filing = _Filing(library, connection, origin)
        folders_before = len(filing.tree)
        for batch in batches(entries):
            filing.take(batch)
            on_progress(filing.read, None)
    changed = filing.changed - filing.new
    return StoredBookmarks(filing.read, len(filing.new), len(changed), len(filing.tree) - folders_before)


class _Filing:
    def __init__(self, library: Library, connection: Connection, origin: Origin) -> None:
        self.library, self.connection, self.origin = library, connection, origin
        self.tree = library.tree(Collection.BOOKMARKS)
        self.read = 0
        self.new: set[int] = set()
        self.changed: set[int] = set()
        last = (connection.scalar(select(func.max(t.c.position))) or 0 for t in (bookmark_entries, bookmark_folders))
        self._positions = count(max(last) + 1)
        self._folder_ids: dict[tuple[str, ...], int | None] = {(): None}
        self._seen: Counter[_Place] = Counter()

    def take(self, batch: list[Bookmark]) -> None:
        placed = []
        for entry in batch:
            folder_id = self._folder_id(entry.folder, Bookmark() if entry.url else entry)
            if entry.url:
                placed.append((entry, folder_id, next(self._positions)))
        packed = (pack(_resource(entry)) for entry, _, _ in placed)
        stored = store(self.connection, self.tree, packed, self.origin, replace=False)
        self._write([_row(number, *place) for number, place in zip(stored.numbers, placed, strict=True)])
        self.read += len(placed)
        self.new |= stored.new
        self.changed |= stored.changed

    def _folder_id(self, path: tuple[str, ...], described: Bookmark) -> int | None:
        if path not in self._folder_ids:
            self._folder_id(path[:-1], Bookmark())
            folder = self.tree.ensure(self.connection, path)
            self._folder_ids[path] = folder.id if folder else None
            if folder:
                row = {"note": storable(described.note), "role": described.role, "added": described.added}
                insertion = upsert(self.connection, bookmark_folders).on_conflict_do_nothing()
                self.connection.execute(insertion, row | {"folder_id": folder.id, "position": next(self._positions)})
        return self._folder_ids[path]

    def _write(self, rows: list[Values]) -> None:
        known = defaultdict(list)
        for row in _rows_of(self.connection, {row["resource_id"] for row in rows}):
            known[_place(row)].append(row)
        written, reworded = [], {}
        for row in rows:
            # A folder may hold an address twice. The second in the file is then the second in the library.
            twins, turn = known[_place(row)], self._seen[_place(row)]
            self._seen[_place(row)] += 1
            if turn >= len(twins):
                written.append(row)
            elif (merged := _merged(twins[turn], row)) != twins[turn]:
                written.append(merged)
                reworded[row["resource_id"]] = merged
        _rewrite(self.connection, written)
        self.changed.update(row["resource_id"] for row in written)
        self._reword(reworded)

    def _reword(self, rows: dict[int, Values]) -> None:
        if rows:
            revised = (
                Resource(replace(known.article, title=rows[known.number]["title"], summary=rows[known.number]["note"]))
                for known in self.library.load(rows, Collection.BOOKMARKS)
            )
            store(self.connection, self.tree, map(pack, revised), self.origin, replace=True)


def _resource(entry: Bookmark) -> Resource:
    article = Article(entry.url, entry.title, entry.added, entry.note)
    return Resource(article, (join_label(entry.folder),) if entry.folder else (), entry.tags)


def _row(number: int, entry: Bookmark, folder_id: int | None, position: int) -> Values:
    texts = {"owner": entry.user, "url": entry.url, "title": entry.title, "note": entry.note}
    return {name: storable(text) for name, text in texts.items()} | {
        "resource_id": number,
        "folder_id": folder_id,
        "tags": [*map(storable, entry.tags)],
        "added": entry.added,
        "position": position,
    }


def _place(row: Values) -> _Place:
    return row["resource_id"], row["folder_id"], row["owner"], row["url"].partition("#")[2]


def _merged(old: Values, new: Values) -> Values:
    return old | {
        "title": new["title"] or old["title"],
        "note": new["note"] or old["note"],
        "tags": list(dict.fromkeys(old["tags"] + new["tags"])),
        "added": old["added"] or new["added"],
    }


def _rows_of(connection: Connection, numbers: Iterable[int]) -> list[Values]:
    query = select(bookmark_entries).where(bookmark_entries.c.resource_id.in_(numbers)).order_by("position")
    return [row._asdict() for row in connection.execute(query)]


def _rewrite(connection: Connection, rows: list[Values]) -> None:
    """Insert rows, each under a new id."""
    if replaced := [row.pop("id") for row in rows if "id" in row]:
        connection.execute(bookmark_entries.delete().where(bookmark_entries.c.id.in_(replaced)))
    if rows:
        connection.execute(bookmark_entries.insert(), rows)


def store_page_texts(library: Library, fetched: Iterable[tuple[str, Article, Sequence[RawPage]]]) -> int:
    """Give bookmarks the text of their pages. The user's address, title, note and date stay. Returns their count."""
    total = 0
    for batch in batches(fetched):
        pages = {address_identity(url): (article, tuple(raw)) for url, article, raw in batch}
        with library.writing() as connection:
            wanted = select(resources.c.id).filter_by(collection=Collection.BOOKMARKS)
            numbers = connection.scalars(wanted.where(resources.c.identity.in_(pages))).all()
            known = list(library.load(numbers, Collection.BOOKMARKS))
            filled = (_with_page(own.article, *pages[address_identity(own.article.url)]) for own in known)
            changed = library.add(filled, Collection.BOOKMARKS).changed
            _rewrite(connection, _rows_of(connection, changed))
        total += len(known)
    return total


def _with_page(own: Article, page: Article, raw: tuple[RawPage, ...]) -> Resource:
    kept = replace(page, url=own.url, title=own.title or page.title, published=own.published, summary=own.summary)
    return Resource(kept, pages=raw)
