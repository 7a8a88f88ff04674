"""Resources, their pages, and the folders they are filed in."""

from sqlalchemy import JSON, Boolean, Column, Date, ForeignKey, Index, Integer, LargeBinary, Table, Text
from sqlalchemy import UniqueConstraint as Unique

from themecrawl.ingest.library.schema.base import Moment, metadata, part_of

resources = Table(
    "resources",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("collection", Text, nullable=False),
    Column("identity", Text, nullable=False),  # a digest, as PostgreSQL cannot index a long address
    Column("url", Text, nullable=False),
    Column("site", Text, nullable=False),
    Column("source", Text, nullable=False),
    Column("source_id", Text, nullable=False),
    Column("topic", Text),
    Column("title", Text, nullable=False),
    Column("published", Text),  # ISO 8601, to keep the publisher's offset
    Column("day", Date),
    Column("summary", Text, nullable=False),
    Column("language", Text),
    Column("split", Text),
    Column("stemmed", Boolean, nullable=False),
    Column("paywalled", Boolean, nullable=False),
    Column("cut_short", Boolean, nullable=False),
    Column("mining_reserved", Boolean, nullable=False),
    Column("text_digest", Text, nullable=False),  # of title, summary and paragraphs
    Column("record_digest", Text, nullable=False),  # of everything, to tell a change from a repeat
    Column("xml_path", Text),
    Column("stored", Moment, nullable=False),
    Column("kind", Text, nullable=False, server_default="article"),
    Column("background", Text),  # the origin of the statement that it belongs to no theme
    Unique("collection", "identity"),
    Index(None, "collection", "day"),
    Index(None, "collection", "site"),
    Index(None, "collection", "id", "record_digest"),  # to find what is not indexed without reading a row
    sqlite_autoincrement=True,  # A deleted resource's number is never given to another.
)

# Apart from `resources`, so that scanning that table stays quick.
contents = Table(
    "contents",
    metadata,
    part_of("resources", "resource_id", primary_key=True),
    Column("paragraphs", JSON, nullable=False),  # [[text, kind, page], …]
    Column("details", JSON, nullable=False),
)

pages = Table(
    "pages",
    metadata,
    part_of("resources", "resource_id", primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("url", Text, nullable=False),
    Column("content_type", Text, nullable=False),
    Column("fetched", Moment, nullable=False),
    Column("body", LargeBinary, nullable=False),  # Zstandard
)

folders = Table(
    "folders",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("collection", Text, nullable=False),
    Column("parent_id", ForeignKey("folders.id", ondelete="CASCADE"), index=True),
    Column("name", Text, nullable=False),
    Column("title", Text),  # what a code stands for
    sqlite_autoincrement=True,
)

# Where a renamed, moved or merged label has gone; nowhere, if it was removed.
redirects = Table(
    "redirects",
    metadata,
    Column("collection", Text, primary_key=True),
    Column("label", Text, primary_key=True),
    Column("folder_id", ForeignKey("folders.id", ondelete="SET NULL")),
)

assignments = Table(
    "assignments",
    metadata,
    part_of("resources", "resource_id", primary_key=True),
    part_of("folders", "folder_id", primary_key=True),
    Column("origin", Text, nullable=False),
    Column("assigned", Moment, nullable=False),
    Index(None, "folder_id", "resource_id"),
)

# Labels that a person took off a resource, and that no crawl or import puts back.
rejections = Table(
    "rejections",
    metadata,
    part_of("resources", "resource_id", primary_key=True),
    part_of("folders", "folder_id", primary_key=True, index=True),
    # Of the assignment that was taken off, for when the person puts it back.
    Column("origin", Text),
    Column("assigned", Moment),
)

tags = Table(
    "tags",
    metadata,
    part_of("resources", "resource_id", primary_key=True),
    Column("tag", Text, primary_key=True),
    Column("position", Integer, nullable=False),
)

# XML files that lag behind the database. A row is written with the change, so a kill cannot lose it.
stale_files = Table(
    "stale_files",
    metadata,
    Column("resource_id", Integer, primary_key=True, autoincrement=False),
    Column("xml_path", Text, nullable=False),
)
