"""Writes resources and their labels, a batch at a time."""

import dataclasses
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum

from sqlalchemy import ColumnElement, Connection, Table, bindparam, select

from themecrawl.ingest.labels import split_label
from themecrawl.ingest.library.database import batches, upsert
from themecrawl.ingest.library.packing import Packed, Values
from themecrawl.ingest.library.schema.resources import assignments, contents, pages, rejections, resources, tags
from themecrawl.ingest.library.tree import Folder, Tree
from themecrawl.ingest.library.xml import mark_stale, xml_path
from themecrawl.ingest.records import Collection, storable


class Origin(StrEnum):
    """Who put a label on a resource."""

    LISTING = "listing"
    """A crawl found the article on the theme's pages."""
    ARTICLE = "article"
    """A crawl found a link to the theme on the article's page."""
    API = "api"
    """A crawl asked the site's publishing system."""
    IMPORT = "import"
    USER = "user"


CRAWLED = (Origin.LISTING, Origin.ARTICLE, Origin.API)


@dataclass(frozen=True, slots=True)
class Stored:
    """The number of each resource given, in order, and which of them were new or changed."""

    numbers: list[int] = field(default_factory=list)
    new: set[int] = field(default_factory=set)
    changed: set[int] = field(default_factory=set)


def store(connection: Connection, tree: Tree, packed: Iterable[Packed], origin: Origin, replace: bool) -> Stored:
    stored = Stored()
    folders: dict[str, Folder | None] = {}
    for batch in batches(packed):
        numbers = _store_records(connection, tree.collection, batch, replace, stored)
        numbered = list(zip(numbers, batch, strict=True))
        pairs = []
        for number, item in numbered:
            for label in item.labels:
                if label not in folders:
                    folders[label] = tree.ensure(connection, split_label(label))
                if folder := folders[label]:
                    pairs.append((number, folder.id))
        background = [number for number, item in numbered if item.background]
        stored.changed.update(assign(connection, pairs, origin))
        stored.changed.update(mark_background(connection, background, origin))
        stored.changed.update(_tag(connection, numbered))
        stored.numbers.extend(numbers)
    stored.changed.difference_update(stored.new)
    return stored


def assign(connection: Connection, pairs: Iterable[tuple[int, int]], origin: Origin) -> set[int]:
    """File (resource, folder) pairs, but none that a person rejected. Returns the resources that gained a label."""
    gained: set[int] = set()
    now = datetime.now(UTC)
    for batch in batches(pairs):
        numbers = {number for number, _ in batch}
        settled = _pairs(connection, assignments, numbers) | _pairs(connection, rejections, numbers)
        new = sorted(set(batch) - settled)
        if new:
            rows = [{"resource_id": n, "folder_id": f, "origin": origin, "assigned": now} for n, f in new]
            connection.execute(assignments.insert(), rows)
            gained.update(number for number, _ in new)
    for labelled in batches(gained):
        marked = resources.update().where(resources.c.id.in_(labelled), resources.c.background.is_not(None))
        connection.execute(marked.values(background=None))
    mark_stale(connection, gained)
    return gained


def unassign(connection: Connection, pairs: Iterable[tuple[int, int]], origins: Sequence[Origin] = CRAWLED) -> set[int]:
    """Take off those (resource, folder) pairs that have one of these origins. Returns the resources that lost one.

    Unlike a person's correction, this leaves no trace, and the same label may be given again.
    """
    lost: set[int] = set()
    deletion = assignments.delete().filter_by(resource_id=bindparam("number"), folder_id=bindparam("folder"))
    for batch in batches(pairs):
        numbers = {number for number, _ in batch}
        removable = _pairs(connection, assignments, numbers, assignments.c.origin.in_(origins))
        doomed = removable.intersection(batch)
        if doomed:
            connection.execute(deletion, [{"number": number, "folder": folder} for number, folder in doomed])
            lost.update(number for number, _ in doomed)
    mark_stale(connection, lost)
    return lost


def mark_background(connection: Connection, numbers: Iterable[int], origin: Origin = Origin.LISTING) -> set[int]:
    """Note that these articles belong to no theme, until they get a label. Returns those that were newly marked.

    One that has a label already is left as it is.
    """
    marked: set[int] = set()
    is_labelled = select(assignments).where(assignments.c.resource_id == resources.c.id).exists()
    for batch in batches(numbers):
        update = resources.update().where(resources.c.id.in_(batch), resources.c.background.is_(None), ~is_labelled)
        marked.update(connection.scalars(update.values(background=origin).returning(resources.c.id)))
    mark_stale(connection, marked)
    return marked


def correct(connection: Connection, number: int, folder_id: int, belongs: bool) -> None:
    """Record a person's verdict on one label, which no later crawl or import undoes.

    A label that is taken off and put back keeps its origin.
    """
    pair = {"resource_id": number, "folder_id": folder_id}
    table = rejections if belongs else assignments
    deletion = table.delete().filter_by(**pair).returning(table.c.origin, table.c.assigned)
    former = connection.execute(deletion).first()
    history = former._asdict() if former and former.origin else {}
    if belongs:
        assign(connection, [(number, folder_id)], Origin.USER)
        if history:
            connection.execute(assignments.update().filter_by(**pair).values(history))
    else:
        connection.execute(upsert(connection, rejections).on_conflict_do_nothing(), pair | history)
        mark_stale(connection, [number])


def _pairs(
    connection: Connection, table: Table, numbers: set[int], *conditions: ColumnElement[bool]
) -> set[tuple[int, int]]:
    query = select(table.c.resource_id, table.c.folder_id).where(table.c.resource_id.in_(numbers), *conditions)
    return {(number, folder_id) for number, folder_id in connection.execute(query)}


def _store_records(
    connection: Connection, collection: Collection, batch: list[Packed], replace: bool, stored: Stored
) -> list[int]:
    first: dict[str, Packed] = {}
    for item in batch:
        first.setdefault(item.identity, item)
    query = select(*resources.c["identity", "id", "record_digest", "split"]).filter_by(collection=collection)
    known = connection.execute(query.where(resources.c.identity.in_(first))).all()
    numbers = {row.identity: row.id for row in known}
    changed = {}
    for row in known if replace else ():
        item = first[row.identity]
        split = item.split or row.split
        if (item.record_digest, split) != (row.record_digest, row.split):
            changed[row.id] = dataclasses.replace(item, split=split)
    _update(connection, changed)
    new = _insert(connection, collection, [item for item in first.values() if item.identity not in numbers])
    numbers |= {item.identity: number for number, item in new.items()}
    _write_contents(connection, new | changed)
    stored.new.update(new)
    stored.changed.update(changed)
    return [numbers[item.identity] for item in batch]


def _insert(connection: Connection, collection: Collection, new: list[Packed]) -> dict[int, Packed]:
    if not new:
        return {}
    shared = {"collection": collection, "stored": datetime.now(UTC)}
    has_file = collection is Collection.ARTICLES
    rows = [
        item.descriptor | shared | {"split": item.split, "xml_path": xml_path(item.identity) if has_file else None}
        for item in new
    ]
    connection.execute(resources.insert(), rows)
    by_identity = {item.identity: item for item in new}
    made = select(*resources.c["identity", "id"]).filter_by(collection=collection)
    return {
        row.id: by_identity[row.identity]
        for row in connection.execute(made.where(resources.c.identity.in_(by_identity)))
    }


def _update(connection: Connection, changed: dict[int, Packed]) -> None:
    if not changed:
        return
    rows = [item.descriptor | {"split": item.split, "number": number} for number, item in changed.items()]
    connection.execute(resources.update().where(resources.c.id == bindparam("number")), rows)
    connection.execute(contents.delete().where(contents.c.resource_id.in_(changed)))
    refetched = [number for number, item in changed.items() if item.pages]
    connection.execute(pages.delete().where(pages.c.resource_id.in_(refetched)))


def _write_contents(connection: Connection, written: dict[int, Packed]) -> None:
    if written:
        connection.execute(contents.insert(), [item.content | {"resource_id": n} for n, item in written.items()])
    raw = [page | {"resource_id": n} for n, item in written.items() for page in item.pages]
    if raw:
        connection.execute(pages.insert(), raw)
    mark_stale(connection, written)


def _tag(connection: Connection, numbered: list[tuple[int, Packed]]) -> set[int]:
    rows: list[Values] = [
        {"resource_id": number, "tag": storable(tag), "position": position}
        for number, item in numbered
        for position, tag in enumerate(item.tags)
    ]
    if not rows:
        return set()
    insertion = upsert(connection, tags).on_conflict_do_nothing().returning(tags.c.resource_id)
    return set(connection.scalars(insertion, rows))
