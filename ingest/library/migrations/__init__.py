"""Brings a database to the current format."""

from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Column, Connection, MetaData, String, Table, inspect, select

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.library.database import Database
from themecrawl.ingest.library.location import REVISION
from themecrawl.ingest.library.schema import metadata

if TYPE_CHECKING:
    from alembic.config import Config

_version = Table("alembic_version", MetaData(), Column("version_num", String(32), primary_key=True))


def migrate(database: Database) -> None:
    """Create or upgrade the tables. A newer release's database, or another program's, is refused untouched."""
    with database.reading() as connection:
        revision = _revision(connection, database.name)
        if revision == REVISION:
            return
        if revision is None and database.is_sqlite:
            connection.exec_driver_sql("PRAGMA page_size = 16384")  # Most of the bytes are stored pages.
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
    with database.writing() as connection:
        if _revision(connection, database.name) is None:
            metadata.create_all(connection)
            _version.create(connection)
            connection.execute(_version.insert().values(version_num=REVISION))
        else:
            from alembic.command import upgrade

            upgrade(configuration(connection), REVISION)


def configuration(connection: Connection) -> "Config":
    """Alembic's settings for working on this connection."""
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config


def _revision(connection: Connection, name: str) -> str | None:
    tables = set(inspect(connection).get_table_names())
    if not tables:
        return None
    if not tables >= {_version.name, "resources"}:
        raise ThemecrawlError(f"{name} holds another program's tables. Give themecrawl a database of its own.")
    revision: str = connection.execute(select(_version)).scalar_one()
    if revision > REVISION:
        raise ThemecrawlError(f"{name} was written by a newer themecrawl (format {revision}). Upgrade to open it.")
    return revision
