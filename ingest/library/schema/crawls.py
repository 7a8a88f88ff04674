"""What was crawled, and what is still to do."""

from sqlalchemy import JSON, Boolean, Column, Date, ForeignKey, Integer, Table, Text

from themecrawl.ingest.library.schema.base import Moment, metadata, part_of

# A theme on one site.
listings = Table(
    "listings",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("url", Text, nullable=False),
    Column("site", Text, nullable=False),
    Column("folder_id", ForeignKey("folders.id", ondelete="SET NULL"), index=True),
    Column("covered_from", Date),
    Column("covered_until", Date),
    Column("exhausted", Boolean, nullable=False, default=False),  # paged to its end, so all earlier days are covered
    Column("stopped", Text),  # why paging stopped
)

addresses = Table(
    "addresses",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("url", Text, nullable=False),
    Column("site", Text, nullable=False),
    Column("state", Text, nullable=False),  # pending, stored, refused or failed
    Column("reason", Text),
    Column("resource_id", ForeignKey("resources.id", ondelete="SET NULL"), index=True),
)

memberships = Table(
    "memberships",
    metadata,
    part_of("listings", "listing_id", primary_key=True),
    part_of("addresses", "address_id", primary_key=True, index=True),
    Column("first_seen", Moment, nullable=False),
    Column("last_seen", Moment, nullable=False),
)

runs = Table(
    "runs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("started", Moment, nullable=False),
    Column("finished", Moment),
    Column("version", Text, nullable=False),
    Column("purpose", Text),
    Column("summary", JSON),
)
