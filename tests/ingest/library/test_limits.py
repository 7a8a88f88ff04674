"""What SQLite and PostgreSQL cannot hold, and what waits for their locks."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import event

import themecrawl
from themecrawl import Article, Library, Paragraph, Resource, Selection, Suggester, ThemecrawlError
from themecrawl.ingest.library.schema.resources import folders

STORY = Article("https://a.example/1", "Wind", content=(Paragraph("Wind turns turbines."),))


def test_a_label_may_hold_more_folders_than_a_statement_has_parameters(any_library):
    any_library.add([Resource(STORY, ("Top > Wind",))])
    top = any_library.tree().lookup("Top").id
    with any_library.writing() as connection:
        rows = [{"collection": "articles", "parent_id": top, "name": str(n)} for n in range(66_000)]
        connection.execute(folders.insert().returning(folders.c.id), rows)
    assert any_library.count(Selection(labels=["Top"])) == 1


def test_a_nul_is_stored_as_a_space_and_may_be_asked_for(any_library):
    article = Article("https://a.example/\0", "a\0b", summary="c\0", authors=("d\0",), content=(Paragraph("e\0f"),))
    any_library.add([Resource(article, ("g\0h",), ("i\0j",), source="k\0", id="l\0")])
    [stored] = any_library.resources(Selection(labels=["g\0h"]))
    assert (stored.article.title, stored.labels, stored.tags) == ("a b", ("g h",), ("i j",))
    assert any_library.count(Selection(sites=["a\0"])) == any_library.count(Selection(languages=["e\0"])) == 0
    assert themecrawl.search(any_library, "\0").total == 0
    added = themecrawl.add_bookmark(any_library, "https://b.example/", "m\0n", folders=["o\0p"], tags=["q\0r"])
    assert (added.title, added.folders, added.tags) == ("m n", ("o p",), ("q r",))


def test_a_tag_too_long_for_an_index_is_refused_whole(postgres, tmp_path):
    with Library(tmp_path, postgres) as library:
        with pytest.raises(ThemecrawlError, match="index row"):
            library.add([Resource(STORY, tags=(random.Random(0).randbytes(2000).hex(),))])
        assert library.count() == 0


def test_suggestions_go_on_while_a_save_waits_for_another_writer(any_library):
    waiting = threading.Event()

    def note_the_wait(connection, cursor, statement, *_):
        if "IMMEDIATE" in statement or "advisory" in statement:
            waiting.set()

    with Suggester(any_library) as suggester, ThreadPoolExecutor(2) as threads:
        suggester.add("https://a.example/rye", "Rye", folders=["Bread"])
        with any_library.writing():
            event.listen(any_library.database.engine, "before_cursor_execute", note_the_wait)
            save = threads.submit(suggester.add, "https://a.example/oat", "Oat", folders=["Bread"])
            assert waiting.wait(30)
            advice = threads.submit(suggester.suggest, "https://a.example/spelt").result(30)
        assert advice.folders[0].label == "Bread"
        assert save.result().new


def test_a_name_of_control_characters_makes_no_folder(library):
    library.add([Resource(STORY, ("\0", "Energy\0 > \x01 > Wind"))])
    assert [folder.path for folder in library.tree()] == [("Energy",), ("Energy", "Wind")]
