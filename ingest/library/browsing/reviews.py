"""Decisions on doubted labels, and what the review queue needs to know of a library."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import Connection, func, select, union_all

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.labels import split_label
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.browsing.searchable import versions
from themecrawl.ingest.library.packing import digest
from themecrawl.ingest.library.schema.resources import assignments, rejections, resources
from themecrawl.ingest.library.schema.review import reviews
from themecrawl.ingest.library.storing import Origin, correct, mark_background, unassign
from themecrawl.ingest.library.tree import Folder, Tree
from themecrawl.ingest.records import Collection


@dataclass(frozen=True, slots=True)
class ReviewDecision:
    """With nothing added and nothing removed, the labels were found right."""

    number: int
    added: tuple[str, ...]
    removed: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Settled:
    """What people have decided, and the queue therefore leaves alone."""

    reviewed: set[int]
    corrected: dict[int, set[int]]
    """By article, the folders that a person put it in or took it out of."""


def scored_state(library: Library) -> str:
    """Differs after a crawl, an import or an edit of the tree, but not after a correction of one article."""
    filed = select(assignments.c.folder_id).where(assignments.c.origin != Origin.USER)
    taken_off = select(rejections.c.folder_id).where(rejections.c.origin != Origin.USER)
    labels = [(folder.id, folder.label) for folder in library.tree(Collection.ARTICLES)]
    with library.reading() as connection:
        count = connection.scalar(select(func.count()).select_from(union_all(filed, taken_off).subquery()))
    return digest(f"{count} {labels} {sorted(versions(library, Collection.ARTICLES).split())}")


def load_settled(library: Library) -> Settled:
    by_hand = select(assignments.c.resource_id, assignments.c.folder_id).filter_by(origin=Origin.USER)
    taken_off = select(rejections.c.resource_id, rejections.c.folder_id)
    corrected = defaultdict(set)
    with library.reading() as connection:
        for number, folder_id in connection.execute(union_all(by_hand, taken_off)):
            corrected[number].add(folder_id)
        return Settled(set(connection.scalars(select(reviews.c.resource_id))), dict(corrected))


def store_decision(library: Library, number: int, add: Sequence[str], remove: Sequence[str]) -> ReviewDecision:
    """Only what really changes is noted, so that undoing it restores the article exactly."""
    with library.writing() as connection:
        if connection.scalar(select(resources.c.collection).filter_by(id=number)) != Collection.ARTICLES:
            raise ThemecrawlError(f"There is no article {number} in {library.path}. It may have been removed.")
        if connection.scalar(select(reviews.c.id).filter_by(resource_id=number)):
            raise ThemecrawlError(f"Article {number} has been reviewed already. Undo that decision first.")
        tree = Tree(connection, Collection.ARTICLES)
        filed = _folder_ids(connection, number)
        removed = [folder for folder in dict.fromkeys(map(tree.lookup, remove)) if folder.id in filed]
        added = [folder for folder in dict.fromkeys(map(tree.lookup, add)) if folder.id not in filed]
        decision = ReviewDecision(number, _labels(added), _labels(removed))
        background = connection.scalar(select(resources.c.background).filter_by(id=number))
        row = {"added": decision.added, "removed": decision.removed, "background": background}
        connection.execute(reviews.insert().values(resource_id=number, decided=datetime.now(UTC), **row))
        for folder in removed:
            correct(connection, number, folder.id, belongs=False)
        for folder in added:
            correct(connection, number, folder.id, belongs=True)
    return decision


def last_decision(library: Library) -> ReviewDecision | None:
    with library.reading() as connection:
        row = connection.execute(select(reviews).order_by(reviews.c.id.desc()).limit(1)).first()
    return ReviewDecision(row.resource_id, tuple(row.added), tuple(row.removed)) if row else None


def undo_decision(library: Library, number: int) -> ReviewDecision:
    """Labels that were renamed or merged since are followed to their successors."""
    with library.writing() as connection:
        row = connection.execute(reviews.delete().filter_by(resource_id=number).returning(reviews)).first()
        if not row:
            raise ThemecrawlError(f"There is no decision on article {number} to undo.")
        tree = Tree(connection, Collection.ARTICLES)
        added = _successors(connection, tree, row.added)
        unassign(connection, [(number, folder.id) for folder in added], [Origin.USER])
        for folder in _successors(connection, tree, row.removed):
            correct(connection, number, folder.id, belongs=True)
        if row.background:
            mark_background(connection, [number], Origin(row.background))
    return ReviewDecision(number, tuple(row.added), tuple(row.removed))


def _folder_ids(connection: Connection, number: int) -> set[int]:
    return set(connection.scalars(select(assignments.c.folder_id).filter_by(resource_id=number)))


def _labels(folders: Sequence[Folder]) -> tuple[str, ...]:
    return tuple(folder.label for folder in folders)


def _successors(connection: Connection, tree: Tree, labels: Sequence[str]) -> list[Folder]:
    folders = (tree.ensure(connection, split_label(label)) for label in labels)
    return [folder for folder in folders if folder]
