"""Writes resources and their labels, a batch at a time."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum

from sqlalchemy import Connection, Select, Table, bindparam, select

from themecrawl.ingest.labels import split_label
from themecrawl.ingest.library.database import batches, upsert
from themecrawl.ingest.library.rows import Packed, Values
from themecrawl.ingest.library.schema.resources import assignments, contents, pages, rejections, resources, tags
from themecrawl.ingest.library.tree import Tree
from themecrawl.ingest.library.xml import mark_stale, xml_path
from themecrawl.ingest.records import Collection, storable


class Origin(StrEnum):
    """Who put a label on a resource."""

    LISTING = "listing"
    IMPORT = "import"
    USER = "user"


@dataclass(frozen=True, slots=True)
class Stored:
    """The number of each resource given, in order, and which of them were new or changed."""

    numbers: list[int] = field(default_factory=list)
    new: set[int] = field(default_factory=set)
    changed: set[int] = field(default_factory=set)


def store(connection: Connection, tree: Tree, packed: Iterable[Packed], origin: Origin, replace: bool) -> Stored:
    stored = Stored()
    folder_ids: dict[str, int | None] = {}
    for batch in batches(packed):
        numbers = _store_records(connection, tree.collection, batch, replace, stored)
        for label in dict.fromkeys(label for item in batch for label in item.labels if label not in folder_ids):
            folder = tree.ensure(connection, split_label(label))
            folder_ids[label] = folder.id if folder else None
        numbered = list(zip(numbers, batch, strict=True))
        pairs = ((n, folder_id) for n, item in numbered for label in item.labels if (folder_id := folder_ids[label]))
        stored.changed.update(assign(connection, pairs, origin), _tag(connection, numbered))
        stored.numbers.extend(numbers)
    stored.changed.difference_update(stored.new)
    return stored


def assign(connection: Connection, pairs: Iterable[tuple[int, int]], origin: Origin) -> set[int]:
    """File (resource, folder) pairs, but none that a person rejected. Returns the resources that gained a label."""
    gained: set[int] = set()
    now = datetime.now(UTC)
    for batch in batches(pairs):
        numbers = {number for number, _ in batch}
        settled = {(n, f) for table in (assignments, rejections) for n, f in connection.execute(_pairs(table, numbers))}
        if new := sorted(set(batch) - settled):
            rows = [{"resource_id": n, "folder_id": f, "origin": origin, "assigned": now} for n, f in new]
            connection.execute(assignments.insert(), rows)
            gained.update(number for number, _ in new)
    mark_stale(connection, gained)
    return gained


def correct(connection: Connection, number: int, folder_id: int, belongs: bool) -> None:
    """Record a person's verdict on one label, which no later crawl or import undoes."""
    pair = {"resource_id": number, "folder_id": folder_id}
    if belongs:
        connection.execute(rejections.delete().filter_by(**pair))
        assign(connection, [(number, folder_id)], Origin.USER)
    else:
        connection.execute(assignments.delete().filter_by(**pair))
        connection.execute(upsert(connection, rejections).on_conflict_do_nothing(), pair)
        mark_stale(connection, [number])


def _pairs(table: Table, numbers: set[int]) -> Select[int, int]:
    return select(table.c.resource_id, table.c.folder_id).where(table.c.resource_id.in_(numbers))


def _store_records(
    connection: Connection, collection: Collection, batch: list[Packed], replace: bool, stored: Stored
) -> list[int]:
    first = {item.descriptor["identity"]: item for item in reversed(batch)}
    query = select(*resources.c["identity", "id", "record_digest", "split"]).filter_by(collection=collection)
    known = connection.execute(query.where(resources.c.identity.in_(first))).all()
    numbers = {row.identity: row.id for row in known}
    changed = {}
    for row in known if replace else ():
        descriptor = first[row.identity].descriptor
        descriptor["split"] = descriptor["split"] or row.split
        if (descriptor["record_digest"], descriptor["split"]) != (row.record_digest, row.split):
            changed[row.id] = first[row.identity]
    _update(connection, changed)
    identities = [item.descriptor["identity"] for item in batch]
    new = _insert(connection, collection, [first[key] for key in dict.fromkeys(identities) if key not in numbers])
    numbers |= {item.descriptor["identity"]: number for number, item in new.items()}
    _write_contents(connection, new | changed)
    stored.new.update(new)
    stored.changed.update(changed)
    return [numbers[key] for key in identities]


def _insert(connection: Connection, collection: Collection, new: list[Packed]) -> dict[int, Packed]:
    if not new:
        return {}
    shared = {"collection": collection, "stored": datetime.now(UTC)}
    has_file = collection is Collection.ARTICLES
    rows = [
        item.descriptor | shared | {"xml_path": xml_path(item.descriptor["identity"]) if has_file else None}
        for item in new
    ]
    connection.execute(resources.insert(), rows)
    by_identity = {item.descriptor["identity"]: item for item in new}
    made = select(*resources.c["identity", "id"]).filter_by(collection=collection)
    return {
        row.id: by_identity[row.identity]
        for row in connection.execute(made.where(resources.c.identity.in_(by_identity)))
    }


def _update(connection: Connection, changed: dict[int, Packed]) -> None:
    if not changed:
        return
    rows = [item.descriptor | {"number": number} for number, item in changed.items()]
    connection.execute(resources.update().where(resources.c.id == bindparam("number")), rows)
    connection.execute(contents.delete().where(contents.c.resource_id.in_(changed)))
    refetched = [number for number, item in changed.items() if item.pages]
    connection.execute(pages.delete().where(pages.c.resource_id.in_(refetched)))


def _write_contents(connection: Connection, written: dict[int, Packed]) -> None:
    if written:
        connection.execute(contents.insert(), [item.content | {"resource_id": n} for n, item in written.items()])
    if raw := [page | {"resource_id": n} for n, item in written.items() for page in item.pages]:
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
