"""Kinds of article, background articles and lasting splits."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("resources", sa.Column("kind", sa.Text, nullable=False, server_default="article"))
    op.add_column("resources", sa.Column("background", sa.Text))
    op.add_column("rejections", sa.Column("origin", sa.Text))
    op.add_column("rejections", sa.Column("assigned", sa.DateTime))
    op.create_table(
        "parts",
        sa.Column("resource_id", sa.Integer, nullable=False),
        sa.Column("part", sa.Text),
        sa.PrimaryKeyConstraint("resource_id", name="pk_parts"),
        sa.ForeignKeyConstraint(["resource_id"], ["resources.id"], name="fk_parts_resource_id", ondelete="CASCADE"),
    )
    op.execute("INSERT INTO parts (resource_id) SELECT id FROM resources")
