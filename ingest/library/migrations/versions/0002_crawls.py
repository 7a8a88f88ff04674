"""Evidence for what a crawl believes."""

import sqlalchemy as sa
from alembic import op

from themecrawl.ingest.addresses import site_of
from themecrawl.ingest.library.packing import address_identity

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    for name in ("link_key", "name", "plugin", "last_url", "ordering", "script_hint"):
        op.add_column("listings", sa.Column(name, sa.Text))
    for name in ("end_confirmed", "named_by_articles", "unverified"):
        op.add_column("listings", sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("listings", sa.Column("synced", sa.DateTime))
    op.create_index("ix_listings_link_key", "listings", ["link_key"])
    op.execute(sa.table("listings", sa.column("unverified", sa.Boolean)).update().values(unverified=True))

    for name in ("title", "body_digest", "etag", "last_modified"):
        op.add_column("addresses", sa.Column(name, sa.Text))
    op.add_column("addresses", sa.Column("failed_on", sa.Date))
    op.create_index("ix_addresses_body_digest", "addresses", ["body_digest"])
    op.execute("UPDATE addresses SET attempts = 1 WHERE attempts > 1")  # They counted runs, perhaps all on one day.

    op.add_column("memberships", sa.Column("evidence", sa.Text, nullable=False, server_default="listing"))
    op.create_table(
        "theme_links",
        sa.Column("address_id", sa.Integer, nullable=False),
        sa.Column("link_key", sa.Text, nullable=False),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("label", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("address_id", "link_key", name="pk_theme_links"),
        sa.ForeignKeyConstraint(["address_id"], ["addresses.id"], name="fk_theme_links_address_id", ondelete="CASCADE"),
    )
    op.create_index("ix_theme_links_link_key", "theme_links", ["link_key"])

    _identify_anew("resources", "collection = 'articles' AND url <> ''", is_unique=True)
    _identify_anew("addresses", "identity IS NOT NULL", is_unique=True)
    _identify_anew("listings", "identity <> ''", is_unique=False)
    _respell_removed_sites()


def _identify_anew(table: str, condition: str, is_unique: bool) -> None:
    """A session id or a Unicode host no longer makes another address. Twins stay, for the next crawl to merge."""
    connection = op.get_bind()
    rows = connection.execute(sa.text(f"SELECT id, url, identity FROM {table} WHERE {condition} ORDER BY id")).all()
    taken = {row.identity for row in rows} if is_unique else set()
    update = sa.text(f"UPDATE {table} SET identity = :identity, site = :site WHERE id = :id")
    for row in rows:
        identity = address_identity(row.url)
        if identity != row.identity and identity not in taken:
            connection.execute(update, {"identity": identity, "site": site_of(row.url), "id": row.id})
            if is_unique:
                taken.add(identity)


def _respell_removed_sites() -> None:
    connection = op.get_bind()
    sites = set(connection.scalars(sa.text("SELECT site FROM removed_sites")))
    for site in {site_of(f"https://{site}/") for site in sites if not site.isascii()} - sites:
        connection.execute(sa.text("INSERT INTO removed_sites (site) VALUES (:site)"), {"site": site})
