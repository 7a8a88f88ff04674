import json
from datetime import date

import pytest
from sqlalchemy import select

import themecrawl
from tests.ingest.library.test_library import files, story
from themecrawl import Library, Selection, ThemecrawlError
from themecrawl.ingest.library.datasets.dataset import Dataset
from themecrawl.ingest.library.schema.crawls import listings
from themecrawl.ingest.library.schema.resources import assignments
from themecrawl.ingest.library.storing import Origin, assign, mark_background, unassign
from themecrawl.ingest.records import ArticleKind, Collection


def dataset(library):
    return Dataset.of(library, Collection.ARTICLES, library.numbers())


def origins(library):
    with library.reading() as connection:
        return sorted(connection.scalars(select(assignments.c.origin)))


def test_an_article_is_background_until_it_gets_a_label(any_library, tmp_path):
    any_library.add([story(1, "Energy"), story(2)])
    rows = [{"url": f"https://news.example/{n}", "title": f"Story {n}", "labels": ["Other"]} for n in (1, 3, 4)]
    (tmp_path / "others.json").write_text(json.dumps(rows))
    assert themecrawl.import_files(any_library, tmp_path / "others.json", background=True).files[0].notes == ()
    assert [folder.label for folder in any_library.tree()] == ["Energy"]
    assert dataset(any_library).background().tolist() == [False, False, True, True]
    any_library.correct(3, add=["Energy"])
    assert [resource.background for resource in any_library.resources()] == [False, False, False, True]
    assert [file.getroot().get("background") for file in files(any_library)].count("true") == 1
    with any_library.writing() as connection:
        assert mark_background(connection, [1, 2, 3, 4]) == {2}


def test_background_and_a_label_contradict_each_other(cli, tmp_path):
    with pytest.raises(ThemecrawlError, match="either --background or --label"):
        cli("import", tmp_path / "a.csv", "--background", "--label", "Energy")


def test_an_unlabelled_article_is_background_where_every_theme_covers_its_day(library):
    days = (date(2026, 3, 5), date(2026, 3, 6), date(2026, 2, 1), None)
    library.add([story(n, *["Energy"] * (n == 0), published=day) for n, day in enumerate(days)])
    library.add([story(9, url="https://other.example/9", published=days[0])])
    listing = {"url": "u", "site": "news.example", "covered_from": date(2026, 3, 1), "folder_id": 1}
    with library.writing() as connection:
        connection.execute(listings.insert(), listing)
    assert dataset(library).background().tolist() == [False, True, False, False, False]
    library.correct(1, remove=["Energy"])
    assert dataset(library).background()[0]


def test_a_dropped_label_counts_for_its_ancestor_or_leaves_background(library):
    library.add([story(1, "A"), story(2, "A", "A > Rare"), story(3, "A > Rarer"), story(4, "B"), story(5)])
    for kept in (dataset(library).restricted(min_count=2), dataset(library).restricted(["a"], 2)):
        assert (kept.labels, kept.truth().toarray().ravel().tolist()) == (["A"], [1, 1, 1, 0, 0])
        assert kept.background().tolist() == [False, False, False, True, False]
        assert [record["labels"] for _, record in kept.records()] == [["A"], ["A"], ["A"], [], []]
    with pytest.raises(ThemecrawlError, match="has 3 articles"):
        dataset(library).restricted(min_count=3)


@pytest.mark.parametrize("name", ["all.jsonl", "all.csv", "all.parquet"])
def test_kind_and_background_come_back_from_an_export(cli, library, tmp_path, name):
    library.add([story(1, "Energy", kind=ArticleKind.LIVE_BLOG), story(2, "Energy"), story(3)])
    with library.writing() as connection:
        mark_background(connection, [3])
    assert {file.getroot().get("kind") for file in files(library)} == {"live-blog", None}
    cli("export", tmp_path / name)
    with Library(tmp_path / "other") as other:
        themecrawl.import_files(other, tmp_path / name)
        found = [(resource.article.kind, resource.background) for resource in other.resources()]
    assert found == [("live-blog", False), ("article", False), ("article", True)]
    assert "Wrote 2 " in cli("export", tmp_path / f"some-{name}", "--kind", "article").stderr


def test_selections_choose_by_kind_tag_and_having_no_label(any_library):
    video = story(1, "Energy", kind=ArticleKind.VIDEO)
    any_library.add([video, themecrawl.Resource(story(2).article, tags=("wind",))])
    chosen = (Selection(kinds="video"), Selection(tags="wind"), Selection(unfiled=True))
    assert [any_library.numbers(selection) for selection in chosen] == [[1], [2], [2]]
    assert any_library.add([story(1, "Energy")]).changed == {1}
    with pytest.raises(ThemecrawlError, match="no kind 'film'"):
        Selection(kinds="film")


def test_a_crawl_takes_off_only_the_labels_that_a_crawl_gave(any_library):
    numbers = any_library.add([story(0, "Energy"), *map(story, range(1, 5))]).numbers
    folder = any_library.tree().lookup("Energy").id
    with any_library.writing() as connection:
        for number, origin in zip(numbers[1:], (Origin.USER, Origin.LISTING, Origin.ARTICLE, Origin.API), strict=True):
            assign(connection, [(number, folder)], origin)
        assert unassign(connection, [(number, folder) for number in numbers]) == set(numbers[2:])
    assert origins(any_library) == ["import", "user"]


def test_a_label_that_is_taken_off_and_put_back_keeps_its_origin(any_library):
    [number] = any_library.add([story(1, "Energy")], origin=Origin.LISTING).numbers
    any_library.correct(number, remove=["Energy"])
    any_library.correct(number, remove=["Energy"])
    any_library.correct(number, add=["Energy", "Wind"])
    assert origins(any_library) == ["listing", "user"]
