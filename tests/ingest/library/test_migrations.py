import sqlite3
from contextlib import closing

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from themecrawl import Library, ThemecrawlError
from themecrawl.ingest.library.location import REVISION
from themecrawl.ingest.library.migrations import configuration
from themecrawl.ingest.library.schema import metadata


def test_the_revisions_build_the_tables_of_a_new_library(any_library):
    with any_library.database.writing() as connection:
        metadata.drop_all(connection)
        command.stamp(configuration(connection), "base")
        command.upgrade(configuration(connection), "head")
        context = MigrationContext.configure(connection)
        assert (context.get_current_revision(), compare_metadata(context, metadata)) == (REVISION, [])


def test_a_newer_release_s_library_is_refused_untouched(tmp_path):
    Library(tmp_path).close()
    with closing(sqlite3.connect(tmp_path / "library.db")) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    before = (tmp_path / "library.db").read_bytes()
    with pytest.raises(ThemecrawlError, match="newer themecrawl"):
        Library(tmp_path)
    assert (tmp_path / "library.db").read_bytes() == before


def test_another_program_s_database_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "library.db")) as connection:
        connection.execute("CREATE TABLE books (title)")
    with pytest.raises(ThemecrawlError, match="another program"):
        Library(tmp_path)


def test_a_file_that_is_no_database_is_named(tmp_path):
    (tmp_path / "library.db").write_text("my notes\n" * 50)
    with pytest.raises(ThemecrawlError, match=r"library\.db: file is not a database"):
        Library(tmp_path)


def test_reading_does_not_create_a_library(tmp_path):
    with pytest.raises(ThemecrawlError, match="no library"):
        Library(tmp_path / "typo", create=False)
    assert not (tmp_path / "typo").exists()


def test_a_database_s_password_stays_out_of_errors(tmp_path, postgres):
    with pytest.raises(ThemecrawlError, match="does not exist") as raised:
        Library(tmp_path, postgres.replace("@", ":secret@") + "_missing")
    assert "secret" not in str(raised.value)
