"""A resource with where each of its labels came from."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, select

from themecrawl.ingest.library import Library
from themecrawl.ingest.library.rows import load_resources
from themecrawl.ingest.library.schema.crawls import addresses, listings, memberships
from themecrawl.ingest.library.schema.resources import assignments, rejections, resources
from themecrawl.ingest.library.storing import Origin
from themecrawl.ingest.library.tree import Tree
from themecrawl.ingest.records import Collection, Resource


@dataclass(frozen=True, slots=True)
class ThemeSighting:
    """A theme page to which a crawl found that the article belongs."""

    url: str
    first_seen: datetime
    last_seen: datetime


@dataclass(frozen=True, slots=True)
class LabelOrigin:
    label: str
    origin: Origin
    assigned: datetime
    themes: Sequence[ThemeSighting]


@dataclass(frozen=True, slots=True)
class LabelledResource:
    resource: Resource
    tree: Tree
    labels: Sequence[LabelOrigin]
    rejected: Sequence[str]
    """The labels that a person took off."""


def labelled_resource(library: Library, number: int) -> LabelledResource | None:
    with library.reading() as connection:
        collection = connection.scalar(select(resources.c.collection).filter_by(id=number))
        if not collection:
            return None
        tree = Tree(connection, Collection(collection))
        sightings = _sightings(connection, number)
        assigned = connection.execute(select(assignments).filter_by(resource_id=number)).all()
        rejected = connection.scalars(select(rejections.c.folder_id).filter_by(resource_id=number)).all()
        loaded = load_resources(connection, [number], tree)
    labels = [
        LabelOrigin(tree[row.folder_id].label, Origin(row.origin), row.assigned, sightings[row.folder_id])
        for row in assigned
        if tree.get(row.folder_id)
    ]
    labels.sort(key=lambda one: one.label)
    rejected_labels = sorted(folder.label for folder in map(tree.get, rejected) if folder)
    return LabelledResource(loaded[0], tree, labels, rejected_labels) if loaded else None


def _sightings(connection: Connection, number: int) -> dict[int, list[ThemeSighting]]:
    seen = select(listings.c.folder_id, listings.c.url, *memberships.c["first_seen", "last_seen"])
    seen = seen.select_from(addresses.join(memberships).join(listings)).where(addresses.c.resource_id == number)
    sightings = defaultdict(list)
    for row in connection.execute(seen):
        sightings[row.folder_id].append(ThemeSighting(row.url, row.first_seen, row.last_seen))
    return sightings
