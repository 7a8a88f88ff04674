"""What was crawled, and what is still to do."""

from sqlalchemy import JSON, Boolean, Column, Date, ForeignKey, Integer, LargeBinary, Table, Text

from themecrawl.ingest.library.schema.base import Moment, metadata, part_of

# A theme on one site.
listings = Table(
    "listings",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("identity", Text, nullable=False, default="", index=True),  # a digest of the address
    Column("url", Text, nullable=False),
    Column("site", Text, nullable=False),
    Column("label", Text, nullable=False, default=""),  # as the study or the page gave it, before any edit
    Column("folder_id", ForeignKey("folders.id", ondelete="SET NULL"), index=True),
    Column("covered_from", Date),
    Column("covered_until", Date),
    Column("exhausted", Boolean, nullable=False, default=False),  # paged to its end, so all earlier days are covered
    Column("stopped", Text),  # why paging stopped
    Column("pages", Integer, nullable=False, default=0),  # how deep the backfill has come
    Column("next_url", Text),  # where it goes on
    Column("tail", JSON, nullable=False, default=list),  # the members of its deepest page
    Column("gap_since", Moment),  # a refresh began then, and has not yet reached the members known before it
)

# The newest copy of each page of a listing, for replaying the crawl.
listing_pages = Table(
    "listing_pages",
    metadata,
    part_of("listings", "listing_id", primary_key=True),
    Column("identity", Text, primary_key=True),
    Column("requested_url", Text, nullable=False),
    Column("url", Text, nullable=False),
    Column("content_type", Text, nullable=False),
    Column("fetched", Moment, nullable=False),
    Column("body", LargeBinary, nullable=False),  # Zstandard
)

addresses = Table(
    "addresses",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("identity", Text, unique=True),  # a digest, as a resource's is
    Column("url", Text, nullable=False),
    Column("site", Text, nullable=False),
    Column("state", Text, nullable=False),  # pending, stored, refused, failed or removed
    Column("reason", Text),
    Column("resource_id", ForeignKey("resources.id", ondelete="SET NULL"), index=True),
    Column("attempts", Integer, nullable=False, default=0),  # the runs in which it failed
    Column("day", Date),
    Column("removed_with", Text),  # the identity of the removed article that it led to
    Column("local", Boolean, nullable=False, default=False),  # it may be a private address
)

memberships = Table(
    "memberships",
    metadata,
    part_of("listings", "listing_id", primary_key=True),
    part_of("addresses", "address_id", primary_key=True, index=True),
    Column("first_seen", Moment, nullable=False),
    Column("last_seen", Moment, nullable=False),
)

removed_sites = Table("removed_sites", metadata, Column("site", Text, primary_key=True))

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
