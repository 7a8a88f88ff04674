"""The token index."""

from sqlalchemy import Column, Index, Integer, LargeBinary, Table, Text

from themecrawl.ingest.library.schema.base import metadata, part_of

tokens = Table(
    "tokens",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),  # from 0, without gaps: a column of the counts
    Column("stem", Text, nullable=False, unique=True),
    Column("spelling", Text, nullable=False),  # a word with this stem, to show to people
)

token_counts = Table(
    "token_counts",
    metadata,
    Column("id", Integer, primary_key=True),  # new with each indexing, so the highest tells whether anything changed
    part_of("resources", "resource_id", unique=True),
    Column("record_digest", Text, nullable=False),  # of the resource when it was indexed
    Column("language", Text, nullable=False, index=True),
    Column("counts", LargeBinary, nullable=False),  # an array of ingest.library.tokens.COUNT
    Index(None, "resource_id", "record_digest"),
    sqlite_autoincrement=True,
)

embeddings = Table(
    "embeddings",
    metadata,
    part_of("resources", "resource_id", primary_key=True),
    Column("model", Text, primary_key=True),
    Column("text_digest", Text, nullable=False),
    Column("vector", LargeBinary, nullable=False),  # little-endian float16
)
