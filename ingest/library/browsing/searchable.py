"""What the search index reads from a library."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection, Text, cast, func, select

from themecrawl.ingest.library import Library
from themecrawl.ingest.library.packing import digest
from themecrawl.ingest.library.schema.resources import assignments, contents, resources, tags
from themecrawl.ingest.library.selection import Selection, filed_below
from themecrawl.ingest.records import Collection

_DIGITS = 8
"""Of a digest: enough to tell one resource's versions apart."""


@dataclass(frozen=True, slots=True)
class SearchableText:
    number: int
    title: str
    paragraphs: Sequence[str]
    """The lead first. A bookmark's include its tags and its address."""
    language: str | None
    stemmed: bool


def versions(library: Library, collection: Collection) -> str:
    """A word `NUMBER:VERSION` for each resource. Every search asks, and one string is ten times quicker than rows."""
    version = cast(resources.c.id, Text) + ":" + func.substr(resources.c.record_digest, 1, _DIGITS, type_=Text)
    is_wanted = resources.c.collection == collection
    with library.reading() as connection:
        if collection is Collection.ARTICLES:
            return connection.scalar(select(func.aggregate_strings(version, " ")).where(is_wanted)) or ""
        tagged = select(func.aggregate_strings(tags.c.tag, ",")).where(tags.c.resource_id == resources.c.id)
        rows = connection.execute(select(version, tagged.scalar_subquery()).where(is_wanted))
        return " ".join(text + digest(joined or "")[:_DIGITS] for text, joined in rows)


def searchable_texts(library: Library, collection: Collection, numbers: Sequence[int]) -> list[SearchableText]:
    """One batch, in the order of their numbers."""
    columns = resources.c["id", "url", "title", "summary", "language", "stemmed"]
    query = select(*columns, contents.c.paragraphs).join(contents).where(resources.c.id.in_(numbers)).order_by("id")
    is_bookmark = collection is Collection.BOOKMARKS
    texts = []
    with library.reading() as connection:
        tagged = _tags(connection, numbers) if is_bookmark else {}
        for row in connection.execute(query).all():
            paragraphs = [row.summary, *(paragraph[0] for paragraph in row.paragraphs)]
            if is_bookmark:
                paragraphs = [", ".join(tagged.get(row.id, ())), *paragraphs, row.url.split("://", 1)[-1]]
            texts.append(SearchableText(row.id, row.title, [*filter(None, paragraphs)], row.language, row.stemmed))
    return texts


def selected_numbers(library: Library, selection: Selection) -> list[int]:
    """As `Library.numbers`, in any order. It is read as one string, and for labels from the assignments alone."""
    with library.reading() as connection:
        if selection.labels and replace(selection, labels=()) == Selection(selection.collection):
            tree = library.tree(selection.collection)
            column = assignments.c.resource_id
            conditions = [filed_below(tree, map(tree.lookup, selection.labels))]
        else:
            column = resources.c.id
            conditions = selection.conditions(connection)
        joined = connection.scalar(select(func.aggregate_strings(cast(column, Text), " ")).where(*conditions))
    return [*map(int, set((joined or "").split()))]


def _tags(connection: Connection, numbers: Sequence[int]) -> dict[int, list[str]]:
    tagged = defaultdict(list)
    query = select(tags.c.resource_id, tags.c.tag).where(tags.c.resource_id.in_(numbers)).order_by(tags.c.position)
    for number, tag in connection.execute(query):
        tagged[number].append(tag)
    return tagged
