"""Reads and writes the token index."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy import Connection, func, select

from themecrawl.ingest.library.database import batches, upsert
from themecrawl.ingest.library.schema.resources import contents, resources
from themecrawl.ingest.library.schema.tokens import embeddings, token_counts, tokens
from themecrawl.ingest.records import Collection

COUNT = np.dtype([("token", "<i4"), ("count", "<u2"), ("prominence", "<f2")])
"""One stem of one resource."""


@dataclass(frozen=True, slots=True)
class StoredText:
    number: int
    record_digest: str
    title: str
    body: str
    language: str | None
    stemmed: bool


def unindexed(connection: Connection, collection: Collection) -> list[int]:
    """The resources that are new, or have changed since they were indexed."""
    stored = select(*resources.c["id", "record_digest"]).filter_by(collection=collection)
    waiting = stored.except_(select(*token_counts.c["resource_id", "record_digest"]))
    # Ordered by both columns, this is one merge of two indexes. Every search runs it.
    return list(connection.scalars(waiting.order_by("id", "record_digest")))


def stored_texts(connection: Connection, numbers: Sequence[int]) -> list[StoredText]:
    columns = resources.c["id", "record_digest", "title", "summary", "language", "stemmed"]
    query = select(*columns, contents.c.paragraphs).join(contents).where(resources.c.id.in_(numbers)).order_by("id")
    return [
        StoredText(row.id, row.record_digest, row.title, _body(row.summary, row.paragraphs), row.language, row.stemmed)
        for row in connection.execute(query).all()
    ]


def _body(summary: str, paragraphs: list[list[Any]]) -> str:
    return "\n".join((summary, *(paragraph[0] for paragraph in paragraphs)))


def register(connection: Connection, spellings: Mapping[str, str], known: dict[str, int]) -> None:
    """Bring `known`, the ids of stems, up to date, and give an id to each of these stems that has none."""
    highest = connection.scalar(select(func.max(tokens.c.id)))
    if highest is not None and highest >= len(known):
        missing = select(tokens.c.stem, tokens.c.id).where(tokens.c.id >= len(known))
        known.update((stem, token) for stem, token in connection.execute(missing))
    new = [
        {"id": known.setdefault(stem, len(known)), "stem": stem, "spelling": spelling}
        for stem, spelling in spellings.items()
        if stem not in known
    ]
    if new:
        connection.execute(tokens.insert(), new)


def store_counts(connection: Connection, counted: Iterable[tuple[StoredText, str, bytes]]) -> None:
    """Store each text's language and counts, unless its resource was deleted meanwhile."""
    rows = {
        text.number: {"resource_id": text.number, "record_digest": text.record_digest, "language": code, "counts": data}
        for text, code, data in counted
    }
    connection.execute(token_counts.delete().where(token_counts.c.resource_id.in_(rows)))
    alive = sorted(connection.scalars(select(resources.c.id).where(resources.c.id.in_(rows))))
    if alive:
        connection.execute(token_counts.insert(), [rows[number] for number in alive])


def load_counts(connection: Connection, numbers: Sequence[int]) -> list[bytes]:
    """Each resource's counts, in order; empty for one that is gone."""
    found: dict[int, bytes] = {}
    for batch in batches(numbers):
        query = select(*token_counts.c["resource_id", "counts"]).where(token_counts.c.resource_id.in_(batch))
        found.update((number, counts) for number, counts in connection.execute(query))
    return [found.get(number, b"") for number in numbers]


def load_tokens(connection: Connection) -> tuple[list[str], list[str]]:
    """All stems and their spellings, by id."""
    rows = connection.execute(select(*tokens.c["stem", "spelling"]).order_by(tokens.c.id)).all()
    return [row[0] for row in rows], [row[1] for row in rows]


def token_count(connection: Connection) -> int:
    return connection.execute(select(func.count()).select_from(tokens)).scalar_one()


def languages(connection: Connection) -> list[str]:
    """Those of the indexed resources, the commonest first."""
    language = token_counts.c.language
    return list(connection.scalars(select(language).group_by(language).order_by(func.count().desc(), language)))


def load_vectors(connection: Connection, model: str, numbers: Sequence[int]) -> dict[int, bytes]:
    """The stored embeddings of those resources whose text has not changed since."""
    current = select(*embeddings.c["resource_id", "vector"]).filter_by(model=model).join(resources)
    query = current.where(embeddings.c.text_digest == resources.c.text_digest, resources.c.id.in_(numbers))
    return {row.resource_id: row.vector for row in connection.execute(query)}


def store_vectors(connection: Connection, model: str, vectors: Mapping[int, bytes]) -> None:
    alive = connection.execute(select(*resources.c["id", "text_digest"]).where(resources.c.id.in_(vectors)))
    rows = [{"resource_id": n, "model": model, "text_digest": digest, "vector": vectors[n]} for n, digest in alive]
    insertion = upsert(connection, embeddings)
    fresh = {"text_digest": insertion.excluded.text_digest, "vector": insertion.excluded.vector}
    if rows:
        connection.execute(insertion.on_conflict_do_update(index_elements=["resource_id", "model"], set_=fresh), rows)
