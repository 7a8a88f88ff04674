"""The queries behind the pages."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, func, select

from themecrawl.ingest.library import Library
from themecrawl.ingest.library.rows import load_resources
from themecrawl.ingest.library.schema.crawls import addresses, listings, memberships
from themecrawl.ingest.library.schema.resources import assignments, folders, rejections, resources
from themecrawl.ingest.library.selection import filed_below
from themecrawl.ingest.library.storing import Origin
from themecrawl.ingest.library.tree import Folder, Tree
from themecrawl.ingest.records import Collection, Resource

PAGE_SIZE = 25
MOST_BRANCHES = 40
"""Folders shown on one level of the side tree."""


@dataclass(frozen=True, slots=True)
class Branch:
    """A folder in the side tree. Only those on the way to the chosen one show their own."""

    folder: Folder
    twigs: "Level | None"
    has_twigs: bool


@dataclass(frozen=True, slots=True)
class Level:
    branches: list[Branch]
    hidden: int


@dataclass(frozen=True, slots=True)
class Sighting:
    """A theme page that listed an article."""

    url: str
    first_seen: datetime
    last_seen: datetime


@dataclass(frozen=True, slots=True)
class Filing:
    """One of an article's labels, and where it came from."""

    folder: Folder
    origin: Origin
    assigned: datetime
    sightings: Sequence[Sighting]


@dataclass(frozen=True, slots=True)
class Dossier:
    """A resource with all that is known about its labels."""

    resource: Resource
    tree: Tree
    filings: list[Filing]
    rejected: list[Folder]


def count_articles(library: Library) -> dict[int | str, int]:
    """How many resources are in each collection, and in or below each folder."""
    within = select(folders.c.id.label("top"), folders.c.id).cte(recursive=True)
    within = within.union_all(select(within.c.top, folders.c.id).where(folders.c.parent_id == within.c.id))
    filed = select(within.c.top, func.count(assignments.c.resource_id.distinct())).group_by(within.c.top)
    with library.reading() as connection:
        totals = connection.execute(select(resources.c.collection, func.count()).group_by(resources.c.collection))
        return dict([*totals, *connection.execute(filed.where(assignments.c.folder_id == within.c.id))])


def side_tree(tree: Tree, counts: Mapping[int | str, int], chosen: Folder | None, top: Folder | None = None) -> Level:
    """The folders in `top`, opened down to the chosen one. A crowded level shows its largest."""

    def is_open(folder: Folder) -> bool:
        return chosen is not None and chosen.path[: len(folder.path)] == folder.path

    children = sorted(tree.children(top), key=lambda folder: (not is_open(folder), -counts.get(folder.id, 0)))
    branches = [
        Branch(
            folder, side_tree(tree, counts, chosen, folder) if is_open(folder) else None, bool(tree.children(folder))
        )
        for folder in sorted(children[:MOST_BRANCHES], key=lambda folder: folder.name.casefold())
    ]
    return Level(branches, len(children) - len(branches))


def newest(library: Library, tree: Tree, folder: Folder | None, page: int) -> list[Resource]:
    """One page of a folder's resources and, if another follows, the first of that."""
    query = select(resources.c.id).filter_by(collection=tree.collection)
    if folder:
        filed = select(assignments.c.resource_id).where(filed_below(tree, [folder]))
        query = query.where(resources.c.id.in_(filed))
    query = query.order_by(resources.c.day.desc().nulls_last(), resources.c.id.desc())
    with library.reading() as connection:
        numbers = connection.scalars(query.limit(PAGE_SIZE + 1).offset((page - 1) * PAGE_SIZE)).all()
        return load_resources(connection, numbers, tree)


def dossier(library: Library, number: int) -> Dossier | None:
    with library.reading() as connection:
        if not (collection := connection.scalar(select(resources.c.collection).filter_by(id=number))):
            return None
        tree, sightings = Tree(connection, Collection(collection)), _sightings(connection, number)
        filings = [
            Filing(folder, Origin(row.origin), row.assigned, sightings[folder.id])
            for row in connection.execute(select(assignments).filter_by(resource_id=number))
            if (folder := tree.get(row.folder_id))
        ]
        filings.sort(key=lambda filing: filing.folder.label)
        rejected = map(tree.get, connection.scalars(select(rejections.c.folder_id).filter_by(resource_id=number)))
        found = load_resources(connection, [number], tree)
        return Dossier(found[0], tree, filings, [*filter(None, rejected)]) if found else None


def _sightings(connection: Connection, number: int) -> dict[int, list[Sighting]]:
    seen = select(listings.c.folder_id, listings.c.url, *memberships.c["first_seen", "last_seen"])
    seen = seen.select_from(addresses.join(memberships).join(listings)).where(addresses.c.resource_id == number)
    sightings = defaultdict(list)
    for folder_id, *sighting in connection.execute(seen):
        sightings[folder_id].append(Sighting(*sighting))
    return sightings
