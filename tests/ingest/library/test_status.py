import sqlite3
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


def test_a_theme_may_be_filed_at_the_deepest_level(library):
    label = " > ".join(["a"] * DEEPEST)
    library.add([Resource(Article("https://a.example/1", "One"), (label,))])
    with library.writing() as connection:
        folder = library.tree().lookup(label).id
        connection.execute(listings.insert().values(url="https://a.example/e", site="a.example", folder_id=folder))
    assert status(library.path).coverage[0].label == label


def test_of_many_themes_the_command_lists_the_incomplete_ones(cli, library):
    library.add(Resource(Article(f"https://a.example/{n}", "One"), (f"Theme {n}",)) for n in range(60))
    scripted = "loads more by script: install the browser extra"
    with library.writing() as connection:
        for n in range(60):
            row = {"url": f"u{n}", "site": "a.example", "folder_id": n + 1, "exhausted": n != 7}
            connection.execute(listings.insert().values(**row, stopped=scripted if n == 7 else None))
        connection.execute(listings.insert().values(url="u", site="a.example", covered_from=JUNE, covered_until=MAY))
        connection.execute(addresses.insert().values(url="u", site="a.example", state="given up", reason="HTTP 500"))
    shown = cli("status")
    lines = [" ".join(line.split()) for line in shown.stdout.splitlines()]
    assert "61 listings: 59 read to the end, 2 incomplete" in lines
    assert [line for line in lines if line.startswith("Theme")] == [f"Theme 7 a.example – – {scripted}"]
    assert {"whole site a.example no day – –", "given up HTTP 500 1"} <= set(lines)
    assert "--retry" in shown.stderr
    assert cli("status", "--all").stdout.count("Theme ") == 60
