"""What was crawled, and what is still to do."""

from sqlalchemy import JSON, Boolean, Column, Date, ForeignKey, Integer, LargeBinary, Table, Text, false

from themecrawl.ingest.library.schema.base import Moment, metadata, part_of

# A theme on one site or, without a label, a whole site.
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
    Column("link_key", Text, index=True),  # what an article's own link to it has as its key
    Column("name", Text),  # what its page called it
    Column("plugin", Text),  # the wrapper that read it
    Column("last_url", Text),  # its deepest page
    Column("ordering", Text),  # newest first, oldest first or unordered
    Column("end_confirmed", Boolean, nullable=False, server_default=false()),  # two runs have met the same end
    Column("script_hint", Text),  # how it loads more by script, or that it does not
    Column("synced", Moment),  # when the last complete reading of the site's API began
    Column("named_by_articles", Boolean, nullable=False, server_default=false()),  # its members all link to it
    Column("unverified", Boolean, nullable=False, server_default=false()),  # read by a release that believed any page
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
    Column("state", Text, nullable=False),  # pending, stored, refused, failed, given up or removed
    Column("reason", Text),
    Column("resource_id", ForeignKey("resources.id", ondelete="SET NULL"), index=True),
    Column("attempts", Integer, nullable=False, default=0),  # the days on which it gave no whole article
    Column("day", Date),
    Column("removed_with", Text),  # the identity of the removed article that it led to
    Column("local", Boolean, nullable=False, default=False),  # it may be a private address
    Column("title", Text),  # its teaser's headline
    Column("failed_on", Date),  # the last of those days
    Column("body_digest", Text, index=True),  # of its paragraphs, once they were judged
    Column("etag", Text),
    Column("last_modified", Text),
)

# The themes to which an article's own page links, whether or not they are crawled.
theme_links = Table(
    "theme_links",
    metadata,
    part_of("addresses", "address_id", primary_key=True),
    Column("link_key", Text, primary_key=True, index=True),
    Column("url", Text, nullable=False),
    Column("label", Text, nullable=False),
)

memberships = Table(
    "memberships",
    metadata,
    part_of("listings", "listing_id", primary_key=True),
    part_of("addresses", "address_id", primary_key=True, index=True),
    Column("first_seen", Moment, nullable=False),
    Column("last_seen", Moment, nullable=False),
    Column("evidence", Text, nullable=False, server_default="listing"),  # or article, or api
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
