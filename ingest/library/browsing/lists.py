"""Counts and pages of resources."""

from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import func, select

from themecrawl.ingest.library import Library
from themecrawl.ingest.library.schema.resources import assignments, folders, resources
from themecrawl.ingest.library.selection import Selection
from themecrawl.ingest.records import Resource


@dataclass(frozen=True, slots=True)
class ResourceCounts:
    by_folder: Mapping[int, int]
    """Those in or below each folder, by its id."""
    by_collection: Mapping[str, int]
    unfiled: Mapping[str, int]
    """Each collection's resources without a label."""


def count_resources(library: Library) -> ResourceCounts:
    within = select(folders.c.id.label("top"), folders.c.id).cte(recursive=True)
    within = within.union_all(select(within.c.top, folders.c.id).where(folders.c.parent_id == within.c.id))
    filed = select(within.c.top, func.count(assignments.c.resource_id.distinct()))
    filed = filed.where(assignments.c.folder_id == within.c.id).group_by(within.c.top)
    totals = select(resources.c.collection, func.count()).group_by(resources.c.collection)
    unfiled = totals.where(~select(assignments).where(assignments.c.resource_id == resources.c.id).exists())
    with library.reading() as connection:
        return ResourceCounts(
            by_folder=dict(connection.execute(filed).all()),
            by_collection=dict(connection.execute(totals).all()),
            unfiled=dict(connection.execute(unfiled).all()),
        )


def newest(library: Library, selection: Selection, limit: int, offset: int) -> list[Resource]:
    query = select(resources.c.id).order_by(resources.c.day.desc().nulls_last(), resources.c.id.desc())
    with library.reading() as connection:
        numbers = connection.scalars(query.where(*selection.conditions(connection)).limit(limit).offset(offset)).all()
    return list(library.load(numbers, selection.collection))
