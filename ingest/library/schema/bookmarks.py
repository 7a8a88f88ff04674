"""Bookmarks as their owners filed them. Which folders hold a bookmark is said by `assignments` alone."""

from sqlalchemy import JSON, Boolean, Column, ForeignKey, Integer, Table, Text

from themecrawl.ingest.library.schema.base import Moment, metadata, part_of

# One resource has an entry for each folder that it was filed in, and for each user who posted it.
bookmark_entries = Table(
    "bookmark_entries",
    metadata,
    Column("id", Integer, primary_key=True),
    part_of("resources", "resource_id", index=True),
    Column("folder_id", ForeignKey("folders.id", ondelete="SET NULL"), index=True),
    Column("owner", Text, nullable=False),
    Column("url", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("note", Text, nullable=False),
    Column("tags", JSON, nullable=False),
    Column("added", Moment),
    Column("position", Integer, nullable=False, index=True),  # one sequence, shared with the folders
    Column("private", Boolean),
    Column("to_read", Boolean),
    Column("keyword", Text, nullable=False, server_default=""),
    Column("attributes", JSON, nullable=False, server_default="{}"),
    sqlite_autoincrement=True,  # A changed entry gets a new id, so the ids tell what has been learned.
)

bookmark_folders = Table(
    "bookmark_folders",
    metadata,
    part_of("folders", "folder_id", primary_key=True),
    Column("note", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("added", Moment),
    Column("position", Integer, nullable=False),
)

# What a user changed by hand, and no import changes back. A field that was left alone is NULL.
bookmark_edits = Table(
    "bookmark_edits",
    metadata,
    part_of("resources", "resource_id", primary_key=True),
    Column("owner", Text, primary_key=True),
    Column("title", Text),
    Column("note", Text),
    Column("keyword", Text),
    Column("private", Boolean),
    Column("to_read", Boolean),
    Column("removed_tags", JSON, nullable=False),
)

# What a user deleted, and no import brings back. Digests alone are kept, as the address may be the reason.
deleted_bookmarks = Table(
    "deleted_bookmarks",
    metadata,
    Column("identity", Text, primary_key=True),
    Column("owner", Text, primary_key=True),
    Column("site_digest", Text, nullable=False),
    Column("deleted", Moment, nullable=False),
)
