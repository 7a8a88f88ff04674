"""The part of a split that each resource was dealt to."""

from collections.abc import Mapping

from sqlalchemy import select

from themecrawl.ingest.library import Library
from themecrawl.ingest.library.database import batches, upsert
from themecrawl.ingest.library.schema.datasets import parts
from themecrawl.ingest.library.schema.resources import resources
from themecrawl.ingest.records import Collection, Split


def load_parts(library: Library, collection: Collection) -> dict[int, Split | None]:
    """By resource. None stands for one that is first in line to be dealt."""
    with library.reading() as connection:
        rows = connection.execute(select(parts).join(resources).where(resources.c.collection == collection))
        return {number: part and Split(part) for number, part in rows}


def keep_parts(library: Library, dealt: Mapping[int, Split]) -> None:
    """A resource that another process has dealt in the meantime keeps that part."""
    with library.caching() as connection:
        insertion = upsert(connection, parts)
        insertion = insertion.on_conflict_do_update(
            index_elements=["resource_id"], set_={"part": insertion.excluded.part}, where=parts.c.part.is_(None)
        )
        for batch in batches(dealt):
            present = connection.scalars(select(resources.c.id).where(resources.c.id.in_(batch))).all()
            if present:
                connection.execute(insertion, [{"resource_id": number, "part": dealt[number]} for number in present])
