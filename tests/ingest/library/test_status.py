import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import date

import pytest

from themecrawl import Article, Resource, ThemecrawlError, status
from themecrawl.ingest.formats.hierarchy import DEEPEST
from themecrawl.ingest.library.schema.crawls import addresses, listings
from themecrawl.ingest.library.status import Coverage
from themecrawl.ingest.records import Collection

MAY, JUNE = date(2026, 5, 1), date(2026, 6, 1)


def test_a_library_and_its_folder_give_the_same_counts(any_library):
    any_library.add(
        [
            Resource(Article("https://a.example/1", "One", MAY), ("Land > Energy", "Sport")),
            Resource(Article("https://b.example/2", "Two", JUNE), ("Sport",)),
            Resource(Article("https://b.example/3", "Three")),
        ]
    )
    any_library.add([Resource(Article("https://c.example/", "Mine"), ("Reading",))], Collection.BOOKMARKS)
    with any_library.writing() as connection:
        theme = {"url": "https://a.example/e", "site": "a.example"}
        folder = any_library.tree().lookup("Energy").id
        connection.execute(listings.insert().values(**theme, folder_id=folder, covered_from=MAY, exhausted=True))
        for state, reason in (("refused", "no text"), ("refused", "no text"), ("failed", "500"), ("pending", None)):
            connection.execute(addresses.insert().values(**theme, state=state, reason=reason))
    found = status(any_library.path, any_library.database_url)
    assert found == status(any_library)
    assert (found.articles, found.labels, found.assignments, found.first_day, found.last_day) == (3, 3, 3, MAY, JUNE)
    assert list(found.sites.items()) == [("b.example", 2), ("a.example", 1)]
    assert (found.bookmarks, found.bookmark_folders) == (1, 1)
    assert (found.pending, found.refused, found.failed) == (1, {"no text": 2}, {"500": 1})
    assert found.coverage == (Coverage("Land > Energy", "a.example", "https://a.example/e", MAY, None, True, None),)


def test_a_missing_library_is_not_made_and_a_newer_one_is_refused(library, tmp_path):
    with pytest.raises(ThemecrawlError, match="no library"):
        status(tmp_path)
    assert not (tmp_path / "library.db").exists()
    with closing(sqlite3.connect(library.database.location)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(ThemecrawlError, match="newer"):
        status(library.path)


def test_it_needs_no_sqlalchemy(library):
    script = "import sys, themecrawl; themecrawl.status(sys.argv[1]); print(*sys.modules)"
    assert "sqlalchemy" not in subprocess.check_output([sys.executable, "-c", script, library.path], text=True).split()


def test_a_theme_may_be_filed_at_the_deepest_level(library):
    label = " > ".join(["a"] * DEEPEST)
    library.add([Resource(Article("https://a.example/1", "One"), (label,))])
    with library.writing() as connection:
        folder = library.tree().lookup(label).id
        connection.execute(listings.insert().values(url="https://a.example/e", site="a.example", folder_id=folder))
    assert status(library.path).coverage[0].label == label
