"""The tags in use."""

from sqlalchemy import func, select

from themecrawl.ingest.library import Library
from themecrawl.ingest.library.schema.resources import resources, tags
from themecrawl.ingest.records import Collection


def count_tags(library: Library) -> dict[str, int]:
    """How many bookmarks have each tag, the most used first."""
    query = select(tags.c.tag, func.count()).join(resources).where(resources.c.collection == Collection.BOOKMARKS)
    with library.reading() as connection:
        counts = connection.execute(query.group_by(tags.c.tag)).all()
    return dict(sorted(counts, key=lambda pair: (-pair[1], pair[0].casefold())))
