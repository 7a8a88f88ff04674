"""Reads bookmarks back: as the tree that a browser shows, and as what each user did."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time
from math import inf

from sqlalchemy import select

from themecrawl.ingest.library import Library
from themecrawl.ingest.library.database import batches
from themecrawl.ingest.library.rows import load_resources
from themecrawl.ingest.library.schema.bookmarks import bookmark_entries, bookmark_folders
from themecrawl.ingest.library.schema.resources import assignments
from themecrawl.ingest.library.selection import Selection
from themecrawl.ingest.library.storing import Origin
from themecrawl.ingest.library.tree import Tree
from themecrawl.ingest.records import Bookmark, Collection, Resource

BOOKMARKS = Selection(Collection.BOOKMARKS)

_Entry = tuple[float, Bookmark]
"""With its position."""


@dataclass(frozen=True, slots=True)
class Saved:
    """All that one user did with one address."""

    number: int
    user: str
    url: str
    title: str = ""
    note: str = ""
    text: str = ""
    added: datetime | None = None
    folders: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()


def _with_entries(library: Library, numbers: Iterable[int], tree: Tree) -> Iterator[tuple[Resource, list[_Entry]]]:
    """A resource that came from a corpus file has no entries, and stands in for its own."""
    for batch in batches(numbers):
        entries: dict[int, list[_Entry]] = defaultdict(list)
        with library.reading() as connection:
            query = select(bookmark_entries).where(bookmark_entries.c.resource_id.in_(batch)).order_by("position")
            for _, number, folder_id, user, url, title, note, tagged, added, position in connection.execute(query):
                path = folder.path if (folder := tree.get(folder_id)) else ()
                entries[number].append((position, Bookmark(url, title, path, tuple(tagged), note, added, user)))
            loaded = load_resources(connection, batch, tree)
        for resource in loaded:
            article = resource.article
            stand_in = Bookmark(article.url, article.title, note=article.summary, added=_moment(article.published))
            own = entries.get(resource.number, [(inf, stand_in)])
            if len({entry.user for _, entry in own}) == 1:
                own = [(at, replace(e, tags=tuple(dict.fromkeys(e.tags + resource.tags)))) for at, e in own]
            yield resource, own


def _moment(published: datetime | date | None) -> datetime | None:
    if isinstance(published, datetime):
        return published.replace(tzinfo=published.tzinfo or UTC)
    return datetime.combine(published, time(), UTC) if published else None


def saved_bookmarks(library: Library, tree: Tree, numbers: Iterable[int] | None = None) -> Iterator[Saved]:
    """Those of some resources, or all."""
    for resource, entries in _with_entries(library, library.numbers(BOOKMARKS) if numbers is None else numbers, tree):
        by_user = defaultdict(list)
        for _, entry in entries:
            by_user[entry.user].append(entry)
        for user, own in by_user.items():
            filed = {folder.label for entry in own if (folder := tree.find(entry.folder))}
            yield Saved(
                resource.number,
                user,
                resource.article.url,
                next((entry.title for entry in reversed(own) if entry.title), resource.article.title),
                next((entry.note for entry in reversed(own) if entry.note), ""),
                resource.article.text,
                max((entry.added for entry in own if entry.added), default=None),
                tuple(label for label in resource.labels if label in filed or len(by_user) == 1),
                tuple(dict.fromkeys(tag for entry in own for tag in entry.tags)),
            )


def in_tree_order(library: Library, selection: Selection) -> Iterator[Bookmark]:
    """Each folder directly before its contents. A narrowed selection leaves out the folders that hold none of it."""
    selection, tree = replace(selection, collection=Collection.BOOKMARKS), library.tree(Collection.BOOKMARKS)
    with library.reading() as connection:
        described = {row.folder_id: row for row in connection.execute(select(bookmark_folders))}
        refiled = set(connection.scalars(select(assignments.c.resource_id).filter_by(origin=Origin.USER)))
    paths = {folder.label: folder.path for folder in tree}
    wanted = {folder.path for label in selection.labels for folder in tree.below(tree.lookup(label))}
    contents: dict[tuple[str, ...], list[_Entry]] = defaultdict(list)
    for resource, entries in _with_entries(library, library.numbers(selection), tree):
        filed = [paths[label] for label in resource.labels]
        for position, entry in _placed(entries, filed, was_refiled=resource.number in refiled):
            if entry.url and (not wanted or entry.folder in wanted):
                contents[entry.folder].append((position, entry))
    needed = {path[:depth] for path in contents for depth in range(len(path) + 1)} | wanted
    for folder in tree:
        if selection == BOOKMARKS or folder.path in needed:
            row = described.get(folder.id)
            entry = Bookmark(note=row.note, added=row.added, role=row.role) if row else Bookmark()
            contents[folder.path[:-1]].append((row.position if row else inf, replace(entry, folder=folder.path)))
    return _descend(contents, ())


def _placed(entries: list[_Entry], filed: list[tuple[str, ...]], was_refiled: bool) -> list[_Entry]:
    """The entries whose folders still hold the resource, and one more for each folder that it has gained."""
    placed = [(at, e) for at, e in entries if e.folder in filed or not (e.folder or was_refiled or at == inf)]
    gained = [path for path in filed if all(entry.folder != path for _, entry in placed)]
    position, first = entries[0]
    return placed + [(inf, replace(first, folder=path)) for path in gained] or [(position, replace(first, folder=()))]


def _descend(contents: dict[tuple[str, ...], list[_Entry]], path: tuple[str, ...]) -> Iterator[Bookmark]:
    for _, entry in sorted(contents[path], key=lambda placed: placed[0]):
        yield entry
        if not entry.url:
            yield from _descend(contents, entry.folder)
