from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from themecrawl import Article, Library, Paragraph, Resource, Selection, ThemecrawlError
from themecrawl.ingest.library.xml import XSD
from themecrawl.ingest.records import Collection, Kind, RawPage, Split

SCHEMA = etree.XMLSchema(etree.fromstring(XSD.read_bytes()))
WIND = Article(
    url="https://news.example/wind-1",
    title="Wind & weather",
    published=datetime(2026, 3, 1, 23, 30, tzinfo=timezone(timedelta(hours=-5))),
    summary="It blows.",
    authors=("Test Author",),
    topics=("Climate", "Storms"),
    language="en",
    content=(Paragraph("First."), Paragraph("Later", Kind.HEADING, 2)),
    paywalled=True,
    sources={"title": "json-ld"},
)


def story(number, *labels, **fields):
    return Resource(Article(**{"url": f"https://news.example/{number}", "title": f"Story {number}"} | fields), labels)


def files(library):
    parsed = [etree.parse(path) for path in sorted(library.path.glob("xml/*/*"))]
    for file in parsed:
        SCHEMA.assertValid(file)
    return parsed


def test_a_resource_comes_back_as_it_went_in(any_library):
    page = RawPage(WIND.url, b"<p>First.</p>", datetime(2026, 3, 2, tzinfo=UTC))
    given = Resource(WIND, ("Politics > Energy",), ("b", "a"), "corpus", "7", Split.TEST)
    [number] = any_library.add([replace(given, pages=(page,))]).numbers
    assert list(any_library.resources()) == [replace(given, number=number)]
    assert any_library.pages(number) == [page]
    [file] = files(any_library)
    assert file.findtext("published") == "2026-03-01T23:30:00-05:00"
    assert file.xpath("//label/text()") == ["Politics > Energy"]
    assert file.xpath("//paragraph[@kind='heading'][@page=2]/text()") == ["Later"]


def test_spellings_of_an_address_and_of_a_theme_are_one(any_library):
    any_library.add([story(1, "Straße")])
    stored = any_library.add(
        [story(1, "STRASSE", "Rail", url="http://www.news.example/1/?utm_source=x")], replace=False
    )
    assert (stored.new, stored.changed) == (set(), set(stored.numbers))
    assert any_library.get("https://news.example/1#top").labels == ("Rail", "Straße")
    assert files(any_library)[0].xpath("//label/text()") == ["Rail", "Straße"]


def test_a_repeat_changes_nothing_and_a_new_text_replaces_the_old(any_library):
    any_library.add([replace(story(1, "A"), split=Split.TEST)])
    assert not any_library.add([story(1, "A")]).changed
    assert any_library.add([story(1, title="Revised")]).changed
    [found] = any_library.resources()
    assert (found.article.title, found.labels, found.split) == ("Revised", ("A",), Split.TEST)


def test_a_failure_midway_stores_nothing(any_library):
    def broken():
        yield from (story(n, "A") for n in range(2100))
        raise ThemecrawlError("line 2101 is broken")

    with pytest.raises(ThemecrawlError):
        any_library.add(broken())
    assert (any_library.count(), len(any_library.tree()), files(any_library)) == (0, 0, [])


def test_selection(any_library):
    any_library.add(
        [
            story(1, "Politics > Energy", published=date(2026, 1, 1), language="de"),
            story(2, "Politics", published=date(2026, 2, 1), url="https://www.other.example/2"),
            story(3, "Sport"),
        ]
    )

    def titles(**conditions):
        return [resource.article.title[-1] for resource in any_library.resources(Selection(**conditions))]

    assert titles(labels=["politics"]) == ["1", "2"]
    assert titles(labels=["Energy"]) == titles(languages=["DE"]) == titles(until=date(2026, 1, 31)) == ["1"]
    assert titles(sites=["www.other.example"]) == titles(since=date(2026, 2, 1)) == ["2"]
    with pytest.raises(ThemecrawlError, match="no label 'Art'"):
        titles(labels=["Art"])


def test_bookmarks_are_the_default_only_while_they_are_alone(any_library):
    any_library.add([story(1, "go", "Go")], Collection.BOOKMARKS)
    assert [resource.labels for resource in any_library.resources()] == [("Go", "go")]
    any_library.add([story(2)])
    assert [resource.article.title for resource in any_library.resources()] == ["Story 2"]
    assert len(files(any_library)) == 1


def test_a_correction_outlasts_later_imports(any_library):
    [number] = any_library.add([story(1, "A", "B")]).numbers
    any_library.correct(number, add=["C"], remove=["A"])
    any_library.add([story(1, "A", "B")])
    assert files(any_library)[0].xpath("//label/text()") == ["B", "C"]
    any_library.correct(number, add=["A"])
    assert any_library.get("https://news.example/1").labels == ("A", "B", "C")


def test_deleting_takes_the_file_along(any_library):
    first, _ = any_library.add([story(1, "A"), story(2, "A")]).numbers
    any_library.delete([first])
    assert [file.findtext("title") for file in files(any_library)] == ["Story 2"]


def test_files_left_unwritten_are_made_up_by_the_next_writer(any_library):
    with Library(any_library.path, any_library.database_url, files=False) as worker:
        worker.add([story(1)])
    assert not files(any_library)
    any_library.add([])
    assert len(files(any_library)) == 1


def test_workers_write_the_files_of_a_large_import(any_library, monkeypatch):
    monkeypatch.setattr("themecrawl.ingest.library.xml._WORTH_WORKERS", 5)
    monkeypatch.setattr("themecrawl.ingest.library.xml.BATCH", 2)
    any_library.add(story(n, "A") for n in range(20))
    assert {file.findtext("title") for file in files(any_library)} == {f"Story {n}" for n in range(20)}


def test_concurrent_writers_share_one_folder(any_library):
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda n: any_library.add([story(n % 6, "Politics > Energy")]), range(12)))
    assert (any_library.count(), len(any_library.tree())) == (6, 2)


def test_any_text_makes_a_valid_file(any_library):
    @given(st.text(st.characters(exclude_categories=())))
    def holds(text):
        article = replace(WIND, title=text, authors=(text,), content=(Paragraph(text),))
        any_library.add([Resource(article, labels=(text,), tags=(text,), id=text)])
        [file] = files(any_library)
        assert file.findtext("title") == any_library.get(WIND.url).article.title

    holds()


def test_a_selection_takes_one_name_for_a_list_of_one(library):
    library.add([Resource(Article("https://a.example/1", "Wind", language="de"), ("Energy",))])
    assert library.count(Selection(labels="Energy", sites="a.example", languages="de")) == 1


def test_a_folder_serves_one_database(any_library, postgres):
    any_library.add([story(1, "Energy")])
    before = sorted(any_library.path.rglob("*"))
    other, cause = (None, "--database") if any_library.database_url else (postgres, "a database of its own")
    with pytest.raises(ThemecrawlError, match=cause):
        Library(any_library.path, other)
    assert sorted(any_library.path.rglob("*")) == before


def test_the_database_file_is_not_taken_for_the_library(library):
    with pytest.raises(ThemecrawlError, match="a library is a folder"):
        Library(library.path / "library.db")
