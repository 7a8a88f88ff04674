"""Which resources each label holds."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from sqlalchemy import Connection, func, select

from themecrawl.ingest.library import Library
from themecrawl.ingest.library.schema.resources import assignments, resources
from themecrawl.ingest.library.schema.tokens import token_counts
from themecrawl.ingest.library.tree import Folder, Tree
from themecrawl.ingest.records import Collection


@dataclass(frozen=True, slots=True)
class Member:
    number: int
    site: str
    """Its site or, if it has no address, the file that it came from."""
    language: str


def members_by_folder(library: Library) -> dict[Folder, list[Member]]:
    """The indexed articles that are filed in each folder itself, in the order they were stored."""
    indexed = select(*resources.c["id", "site", "source"], token_counts.c.language).join(token_counts)
    filed = select(*assignments.c["resource_id", "folder_id"]).order_by(assignments.c.resource_id)
    found = defaultdict(list)
    with library.reading() as connection:
        tree = Tree(connection, Collection.ARTICLES)
        members = {
            row.id: Member(row.id, row.site or row.source.partition("#")[0], row.language)
            for row in connection.execute(indexed)
        }
        for number, folder_id in connection.execute(filed):
            folder = tree.get(folder_id)
            if folder and number in members:
                found[folder].append(members[number])
    return dict(found)


def folder_sizes(connection: Connection) -> Counter[int]:
    """How many resources are filed in each folder itself, by its id."""
    query = select(assignments.c.folder_id, func.count()).group_by(assignments.c.folder_id)
    return Counter(dict(connection.execute(query).all()))


def shared_members(connection: Connection, fewest: int) -> dict[tuple[int, int], int]:
    """The pairs of folders that have at least so many resources in common, with that number."""
    one = assignments.alias()
    other = assignments.alias()
    query = (
        select(one.c.folder_id, other.c.folder_id, func.count())
        .where(one.c.resource_id == other.c.resource_id, one.c.folder_id < other.c.folder_id)
        .group_by(one.c.folder_id, other.c.folder_id)
        .having(func.count() >= fewest)
    )
    return {(first, second): shared for first, second, shared in connection.execute(query)}
