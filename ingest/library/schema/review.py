"""Decisions on doubted labels."""

from sqlalchemy import JSON, Column, Integer, Table, Text

from themecrawl.ingest.library.schema.base import Moment, metadata, part_of

# An article with a row here has left the review queue.
reviews = Table(
    "reviews",
    metadata,
    Column("id", Integer, primary_key=True),  # The highest is the decision that can be undone.
    part_of("resources", "resource_id", unique=True),
    Column("decided", Moment, nullable=False),
    Column("added", JSON, nullable=False),  # labels, as they were called then
    Column("removed", JSON, nullable=False),
    Column("background", Text),  # the origin of the article's mark, if a new label took that away
    sqlite_autoincrement=True,
)
