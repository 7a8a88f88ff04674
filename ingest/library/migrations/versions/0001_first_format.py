"""The first format."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "folders",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("collection", sa.Text(), nullable=False),
        sa.Column("parent_id", sa.Integer(), nullable=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["parent_id"], ["folders.id"], name="fk_folders_parent_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_folders"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_folders_parent_id", "folders", ["parent_id"])
    op.create_table(
        "masks", sa.Column("id", sa.Integer(), nullable=False), sa.PrimaryKeyConstraint("id", name="pk_masks")
    )
    op.create_table(
        "removed_sites",
        sa.Column("site", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("site", name="pk_removed_sites"),
    )
    op.create_table(
        "resources",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("collection", sa.Text(), nullable=False),
        sa.Column("identity", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("site", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("source_id", sa.Text(), nullable=False),
        sa.Column("topic", sa.Text(), nullable=True),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("published", sa.Text(), nullable=True),
        sa.Column("day", sa.Date(), nullable=True),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.Column("language", sa.Text(), nullable=True),
        sa.Column("split", sa.Text(), nullable=True),
        sa.Column("stemmed", sa.Boolean(), nullable=False),
        sa.Column("paywalled", sa.Boolean(), nullable=False),
        sa.Column("cut_short", sa.Boolean(), nullable=False),
        sa.Column("mining_reserved", sa.Boolean(), nullable=False),
        sa.Column("text_digest", sa.Text(), nullable=False),
        sa.Column("record_digest", sa.Text(), nullable=False),
        sa.Column("xml_path", sa.Text(), nullable=True),
        sa.Column("stored", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_resources"),
        sa.UniqueConstraint("collection", "identity", name="uq_resources_collection_identity"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_resources_collection_day", "resources", ["collection", "day"])
    op.create_index("ix_resources_collection_id_record_digest", "resources", ["collection", "id", "record_digest"])
    op.create_index("ix_resources_collection_site", "resources", ["collection", "site"])
    op.create_table(
        "runs",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("started", sa.DateTime(), nullable=False),
        sa.Column("finished", sa.DateTime(), nullable=True),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("purpose", sa.Text(), nullable=True),
        sa.Column("summary", sa.JSON(), nullable=True),
        sa.PrimaryKeyConstraint("id", name="pk_runs"),
    )
    op.create_table(
        "stale_files",
        sa.Column("resource_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("xml_path", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("resource_id", name="pk_stale_files"),
    )
    op.create_table(
        "tokens",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("stem", sa.Text(), nullable=False),
        sa.Column("spelling", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_tokens"),
        sa.UniqueConstraint("stem", name="uq_tokens_stem"),
    )
    op.create_table(
        "addresses",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("identity", sa.Text(), nullable=True),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("site", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("resource_id", sa.Integer(), nullable=True),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("day", sa.Date(), nullable=True),
        sa.Column("removed_with", sa.Text(), nullable=True),
        sa.Column("local", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["resource_id"], ["resources.id"], name="fk_addresses_resource_id", ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_addresses"),
        sa.UniqueConstraint("identity", name="uq_addresses_identity"),
    )
    op.create_index("ix_addresses_resource_id", "addresses", ["resource_id"])
    op.create_table(
        "assignments",
        sa.Column("resource_id", sa.Integer(), nullable=False),
        sa.Column("folder_id", sa.Integer(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("assigned", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["folder_id"], ["folders.id"], name="fk_assignments_folder_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["resource_id"], ["resources.id"], name="fk_assignments_resource_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("resource_id", "folder_id", name="pk_assignments"),
    )
    op.create_index("ix_assignments_folder_id_resource_id", "assignments", ["folder_id", "resource_id"])
    op.create_table(
        "bookmark_entries",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("resource_id", sa.Integer(), nullable=False),
        sa.Column("folder_id", sa.Integer(), nullable=True),
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("tags", sa.JSON(), nullable=False),
        sa.Column("added", sa.DateTime(), nullable=True),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["folder_id"], ["folders.id"], name="fk_bookmark_entries_folder_id", ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(
            ["resource_id"], ["resources.id"], name="fk_bookmark_entries_resource_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_bookmark_entries"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_bookmark_entries_folder_id", "bookmark_entries", ["folder_id"])
    op.create_index("ix_bookmark_entries_position", "bookmark_entries", ["position"])
    op.create_index("ix_bookmark_entries_resource_id", "bookmark_entries", ["resource_id"])
    op.create_table(
        "bookmark_folders",
        sa.Column("folder_id", sa.Integer(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("added", sa.DateTime(), nullable=True),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["folder_id"], ["folders.id"], name="fk_bookmark_folders_folder_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("folder_id", name="pk_bookmark_folders"),
    )
    op.create_table(
        "contents",
        sa.Column("resource_id", sa.Integer(), nullable=False),
        sa.Column("paragraphs", sa.JSON(), nullable=False),
        sa.Column("details", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["resource_id"], ["resources.id"], name="fk_contents_resource_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("resource_id", name="pk_contents"),
    )
    op.create_table(
        "embeddings",
        sa.Column("resource_id", sa.Integer(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("text_digest", sa.Text(), nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["resource_id"], ["resources.id"], name="fk_embeddings_resource_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("resource_id", "model", name="pk_embeddings"),
    )
    op.create_table(
        "listings",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("identity", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("site", sa.Text(), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("folder_id", sa.Integer(), nullable=True),
        sa.Column("covered_from", sa.Date(), nullable=True),
        sa.Column("covered_until", sa.Date(), nullable=True),
        sa.Column("exhausted", sa.Boolean(), nullable=False),
        sa.Column("stopped", sa.Text(), nullable=True),
        sa.Column("pages", sa.Integer(), nullable=False),
        sa.Column("next_url", sa.Text(), nullable=True),
        sa.Column("tail", sa.JSON(), nullable=False),
        sa.Column("gap_since", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(["folder_id"], ["folders.id"], name="fk_listings_folder_id", ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("id", name="pk_listings"),
    )
    op.create_index("ix_listings_folder_id", "listings", ["folder_id"])
    op.create_index("ix_listings_identity", "listings", ["identity"])
    op.create_table(
        "mask_labels",
        sa.Column("mask_id", sa.Integer(), nullable=False),
        sa.Column("folder_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["folder_id"], ["folders.id"], name="fk_mask_labels_folder_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["mask_id"], ["masks.id"], name="fk_mask_labels_mask_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("mask_id", "folder_id", name="pk_mask_labels"),
    )
    op.create_index("ix_mask_labels_folder_id", "mask_labels", ["folder_id"])
    op.create_table(
        "masked",
        sa.Column("resource_id", sa.Integer(), nullable=False),
        sa.Column("mask_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["mask_id"], ["masks.id"], name="fk_masked_mask_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["resource_id"], ["resources.id"], name="fk_masked_resource_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("resource_id", name="pk_masked"),
    )
    op.create_index("ix_masked_mask_id", "masked", ["mask_id"])
    op.create_table(
        "pages",
        sa.Column("resource_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("content_type", sa.Text(), nullable=False),
        sa.Column("fetched", sa.DateTime(), nullable=False),
        sa.Column("body", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["resource_id"], ["resources.id"], name="fk_pages_resource_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("resource_id", "position", name="pk_pages"),
    )
    op.create_table(
        "redirects",
        sa.Column("collection", sa.Text(), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("folder_id", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["folder_id"], ["folders.id"], name="fk_redirects_folder_id", ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("collection", "label", name="pk_redirects"),
    )
    op.create_table(
        "rejections",
        sa.Column("resource_id", sa.Integer(), nullable=False),
        sa.Column("folder_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["folder_id"], ["folders.id"], name="fk_rejections_folder_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["resource_id"], ["resources.id"], name="fk_rejections_resource_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("resource_id", "folder_id", name="pk_rejections"),
    )
    op.create_index("ix_rejections_folder_id", "rejections", ["folder_id"])
    op.create_table(
        "signatures",
        sa.Column("resource_id", sa.Integer(), nullable=False),
        sa.Column("text_digest", sa.Text(), nullable=False),
        sa.Column("scheme", sa.Text(), nullable=False),
        sa.Column("minhash", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["resource_id"], ["resources.id"], name="fk_signatures_resource_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("resource_id", name="pk_signatures"),
    )
    op.create_table(
        "tags",
        sa.Column("resource_id", sa.Integer(), nullable=False),
        sa.Column("tag", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["resource_id"], ["resources.id"], name="fk_tags_resource_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("resource_id", "tag", name="pk_tags"),
    )
    op.create_table(
        "token_counts",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("resource_id", sa.Integer(), nullable=False),
        sa.Column("record_digest", sa.Text(), nullable=False),
        sa.Column("language", sa.Text(), nullable=False),
        sa.Column("counts", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["resource_id"], ["resources.id"], name="fk_token_counts_resource_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_token_counts"),
        sa.UniqueConstraint("resource_id", name="uq_token_counts_resource_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_token_counts_language", "token_counts", ["language"])
    op.create_index("ix_token_counts_resource_id_record_digest", "token_counts", ["resource_id", "record_digest"])
    op.create_table(
        "listing_pages",
        sa.Column("listing_id", sa.Integer(), nullable=False),
        sa.Column("identity", sa.Text(), nullable=False),
        sa.Column("requested_url", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("content_type", sa.Text(), nullable=False),
        sa.Column("fetched", sa.DateTime(), nullable=False),
        sa.Column("body", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["listing_id"], ["listings.id"], name="fk_listing_pages_listing_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("listing_id", "identity", name="pk_listing_pages"),
    )
    op.create_table(
        "memberships",
        sa.Column("listing_id", sa.Integer(), nullable=False),
        sa.Column("address_id", sa.Integer(), nullable=False),
        sa.Column("first_seen", sa.DateTime(), nullable=False),
        sa.Column("last_seen", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["address_id"], ["addresses.id"], name="fk_memberships_address_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["listing_id"], ["listings.id"], name="fk_memberships_listing_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("listing_id", "address_id", name="pk_memberships"),
    )
    op.create_index("ix_memberships_address_id", "memberships", ["address_id"])
