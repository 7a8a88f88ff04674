"""Marks, edits and deletions of bookmarks. Addresses that differ after "#" become bookmarks of their own."""

from collections import defaultdict
from collections.abc import Sequence
from hashlib import blake2b
from typing import Any
from uuid import uuid4

import sqlalchemy as sa
from alembic import op

from themecrawl.ingest.addresses import address_key

revision = "0004"
down_revision = "0003"

_Rows = Sequence[sa.Row[Any]]


def upgrade() -> None:
    op.add_column("bookmark_entries", sa.Column("private", sa.Boolean))
    op.add_column("bookmark_entries", sa.Column("to_read", sa.Boolean))
    op.add_column("bookmark_entries", sa.Column("keyword", sa.Text, nullable=False, server_default=""))
    op.add_column("bookmark_entries", sa.Column("attributes", sa.JSON, nullable=False, server_default="{}"))
    op.create_table(
        "bookmark_edits",
        sa.Column("resource_id", sa.Integer, nullable=False),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("title", sa.Text),
        sa.Column("note", sa.Text),
        sa.Column("keyword", sa.Text),
        sa.Column("private", sa.Boolean),
        sa.Column("to_read", sa.Boolean),
        sa.Column("removed_tags", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("resource_id", "owner", name="pk_bookmark_edits"),
        sa.ForeignKeyConstraint(
            ["resource_id"], ["resources.id"], name="fk_bookmark_edits_resource_id", ondelete="CASCADE"
        ),
    )
    op.create_table(
        "deleted_bookmarks",
        sa.Column("identity", sa.Text, nullable=False),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("site_digest", sa.Text, nullable=False),
        sa.Column("deleted", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("identity", "owner", name="pk_deleted_bookmarks"),
    )
    _Regrouping(op.get_bind()).run()


def _digest(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=16).hexdigest()


def _identity(url: str) -> str:
    return _digest(address_key(url, any_fragment=True))


class _Regrouping:
    """Gives each identity one resource, on the tables as they are at this revision."""

    def __init__(self, connection: sa.Connection) -> None:
        self.connection = connection
        metadata = sa.MetaData()
        self.resources = sa.Table("resources", metadata, autoload_with=connection)
        self.contents = sa.Table("contents", metadata, autoload_with=connection)
        self.assignments = sa.Table("assignments", metadata, autoload_with=connection)
        self.rejections = sa.Table("rejections", metadata, autoload_with=connection)
        self.tags = sa.Table("tags", metadata, autoload_with=connection)
        self.entries = sa.Table("bookmark_entries", metadata, autoload_with=connection)

    def run(self) -> None:
        groups: dict[int, dict[str, list[sa.Row[Any]]]] = defaultdict(lambda: defaultdict(list))
        for entry in self.connection.execute(self.entries.select().order_by("position")):
            groups[entry.resource_id][_identity(entry.url)].append(entry)
        for resource in self._bookmarks():
            if len(groups[resource.id]) > 1:
                self._split(resource, groups[resource.id])
        self._identify()

    def _bookmarks(self) -> _Rows:
        query = self.resources.select().filter_by(collection="bookmarks").where(self.resources.c.url != "")
        return self.connection.execute(query.order_by("id")).all()

    def _rows(self, table: sa.Table, number: int) -> _Rows:
        return self.connection.execute(table.select().filter_by(resource_id=number)).all()

    def _copy(self, table: sa.Table, rows: _Rows, number: int) -> None:
        for row in rows:
            self.connection.execute(table.insert(), row._asdict() | {"resource_id": number})

    def _split(self, resource: sa.Row[Any], groups: dict[str, list[sa.Row[Any]]]) -> None:
        """Each part keeps the folders of its own entries, also where moving another part took it out of them."""
        assignments = self._rows(self.assignments, resource.id)
        rejections = self._rows(self.rejections, resource.id)
        contents = self._rows(self.contents, resource.id)
        named = {entry.folder_id for entries in groups.values() for entry in entries}
        chosen = {row.folder_id for row in assignments if row.origin == "user"}
        for table in (self.assignments, self.rejections, self.tags):
            self.connection.execute(table.delete().filter_by(resource_id=resource.id))

        for position, entries in enumerate(groups.values()):
            number = resource.id if position == 0 else self._twin(resource, contents)
            self._describe(number, entries)
            own = {entry.folder_id for entry in entries}
            self._copy(self.assignments, [row for row in assignments if row.folder_id in own], number)
            self._copy(self.assignments, [row for row in assignments if row.folder_id not in named], number)
            left = [row for row in rejections if row.folder_id in own]
            only_another_moved = chosen & named and not chosen & own
            if not only_another_moved:
                self._copy(self.rejections, left, number)
                continue
            for row in left:
                filing = {"folder_id": row.folder_id, "origin": "import", "assigned": resource.stored}
                self.connection.execute(self.assignments.insert(), filing | {"resource_id": number})

    def _twin(self, resource: sa.Row[Any], contents: _Rows) -> int:
        values = resource._asdict() | {"identity": f"twin {uuid4()}"}
        del values["id"]
        number: int = self.connection.scalars(self.resources.insert().returning(self.resources.c.id), values).one()
        self._copy(self.contents, contents, number)
        return number

    def _describe(self, number: int, entries: _Rows) -> None:
        """Give a resource these entries, with their address, title, note, date and tags."""
        first = entries[0]
        title = next((entry.title for entry in reversed(entries) if entry.title), "")
        note = next((entry.note for entry in reversed(entries) if entry.note), "")
        [content] = self._rows(self.contents, number)
        text_digest = _digest("\n".join([title, note, *(paragraph[0] for paragraph in content.paragraphs)]))
        description = {
            "url": first.url,
            "title": title,
            "summary": note,
            "published": first.added and f"{first.added.isoformat()}+00:00",
            "day": first.added and first.added.date(),
            "text_digest": text_digest,
            "record_digest": _digest(first.url + text_digest),
        }
        self.connection.execute(self.resources.update().filter_by(id=number).values(description))
        own = self.entries.c.id.in_([entry.id for entry in entries])
        self.connection.execute(self.entries.update().where(own).values(resource_id=number))
        for position, tag in enumerate(dict.fromkeys(tag for entry in entries for tag in entry.tags)):
            self.connection.execute(self.tags.insert(), {"resource_id": number, "tag": tag, "position": position})

    def _identify(self) -> None:
        """Addresses that now count as one, as they differ only in a session id, say, become one resource."""
        holders: dict[str, int] = {}
        outdated = {}
        for resource in self._bookmarks():
            identity = _identity(resource.url)
            if holders.setdefault(identity, resource.id) != resource.id:
                self._merge(resource.id, holders[identity])
            elif identity != resource.identity:
                outdated[resource.id] = identity
        # In two steps, as one bookmark's new identity can be another's old one.
        for prefix in ("new ", ""):
            for number, identity in outdated.items():
                self.connection.execute(self.resources.update().filter_by(id=number).values(identity=prefix + identity))

    def _merge(self, source: int, target: int) -> None:
        for table, key in ((self.assignments, "folder_id"), (self.tags, "tag")):
            present = {getattr(row, key) for row in self._rows(table, target)}
            self._copy(table, [row for row in self._rows(table, source) if getattr(row, key) not in present], target)
        filed = sa.select(self.assignments.c.folder_id).filter_by(resource_id=target)
        lifted = self.rejections.delete().filter_by(resource_id=target).where(self.rejections.c.folder_id.in_(filed))
        self.connection.execute(lifted)
        self.connection.execute(self.entries.update().filter_by(resource_id=source).values(resource_id=target))
        self.connection.execute(self.resources.delete().filter_by(id=source))
