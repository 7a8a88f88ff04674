import json
import shlex
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import themecrawl
from tests.api.bookmarks.browser_file import MAILS, MARKED, RYE, exported, exported_at
from tests.classify.recommending.habits import labels
from themecrawl import Article, Bookmark, Library, Resource, Selection, Suggester, ThemecrawlError
from themecrawl.api.bookmarks.collection import import_bookmarks
from themecrawl.ingest.formats.bookmarks.reading import read_bookmarks
from themecrawl.ingest.library.bookmarks.storing import store_bookmarks
from themecrawl.ingest.records import Collection


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "bookmarks.html"
    path.write_text(MARKED)
    return path


@pytest.fixture
def filled(library, file):
    themecrawl.import_files(library, file)
    return library


def test_marks_keywords_and_icons_survive_a_round_trip(any_library, file):
    import_bookmarks(any_library, file)
    assert exported(any_library) == list(read_bookmarks(file))
    written = (any_library.path / "exported.html").read_text()
    for attribute in ('PRIVATE="1"', 'TOREAD="1"', 'SHORTCUTURL="rye"', 'ICON="data:image/png;base64,AAAA"'):
        assert attribute in written


def test_no_import_undoes_an_edit(any_library, file):
    import_bookmarks(any_library, file)
    themecrawl.edit_bookmark(any_library, RYE, "My loaf", "", remove_tags="braed", add_tags="bread", to_read=False)
    edited = themecrawl.edit_bookmark(any_library, RYE, folders=["Cakes"], keyword="")
    assert (edited.title, edited.note, edited.tags) == ("My loaf", "", ("rye", "bread"))
    assert (edited.folders, edited.keyword, edited.private, edited.to_read) == (("Food > Cakes",), "", True, False)
    before = exported(any_library)
    assert import_bookmarks(any_library, file).changed == 0
    assert exported(any_library) == before
    listed = any_library.get(RYE)
    assert (listed.article.title, listed.article.summary, listed.tags) == ("My loaf", "", ("rye", "bread"))


def test_a_newer_file_still_updates_what_was_not_edited(filled, file):
    themecrawl.edit_bookmark(filled, RYE, "My loaf", "Soak it first")
    file.write_text(MARKED.replace("Soak it first", "Soak overnight").replace("Rye loaf", "Theirs"))
    import_bookmarks(filled, file)
    saved = themecrawl.get_bookmark(filled, "bakery.example/rye")
    assert (saved.title, saved.note) == ("My loaf", "Soak overnight")


@pytest.mark.parametrize(
    "move",
    [
        lambda library: themecrawl.add_bookmark(library, RYE, folders=["Cakes"], move=True),
        lambda library: themecrawl.edit_bookmark(library, RYE, add_folders="food>cakes", remove_folders="food"),
        lambda library: library.correct(library.get(RYE).number, add=["Food > Cakes"], remove=["Food"]),
    ],
)
def test_a_move_changes_nothing_but_the_folder(filled, move):
    [before] = exported_at(filled, RYE)
    move(filled)
    assert exported_at(filled, RYE) == [replace(before, folder=("Food", "Cakes"))]
    assert themecrawl.get_bookmark(filled, RYE).added == before.added


def test_a_moved_bookmark_gains_the_marks_of_a_later_import(library, file):
    store_bookmarks(library, [Bookmark(RYE, "Rye loaf", ("Food",))])
    themecrawl.edit_bookmark(library, RYE, folders=["Baking"])
    import_bookmarks(library, file)
    assert [(entry.folder, entry.private) for entry in exported_at(library, RYE)] == [(("Baking",), True)]


def test_moving_duplicates_together_keeps_both_notes(library):
    store_bookmarks(library, [Bookmark(RYE, "", ("A",), note="One", private=True), Bookmark(RYE, note="Two")])
    assert len(exported_at(library, RYE)) == 2
    themecrawl.edit_bookmark(library, RYE, folders=["B"])
    assert exported_at(library, RYE) == [Bookmark(RYE, "", ("B",), note="One\n\nTwo", private=True)]


def test_bookmarks_that_differ_after_the_hash_stay_apart(filled):
    themecrawl.add_bookmark(filled, MAILS[0], folders=["Bills"], move=True)
    assert [(entry.title, entry.folder, entry.tags) for url in MAILS for entry in exported_at(filled, url)] == [
        ("Invoice", ("Bills",), ("first",)),
        ("Ticket", ("Social",), ("second",)),
    ]
    assert themecrawl.remove(filled, MAILS[1]).deleted == 1
    assert [bool(themecrawl.get_bookmark(filled, url)) for url in MAILS] == [True, False]


@pytest.mark.parametrize("delete", [themecrawl.delete_bookmark, themecrawl.remove])
def test_a_deleted_bookmark_stays_away_until_it_is_wanted_again(any_library, file, delete):
    import_bookmarks(any_library, file)
    delete(any_library, RYE)
    again = import_bookmarks(any_library, file)
    assert (again.read, again.new, again.deleted, exported_at(any_library, RYE)) == (4, 0, 1, [])
    assert themecrawl.add_bookmark(any_library, RYE).new

    delete(any_library, RYE)
    themecrawl.remove(any_library, sites="bakery.example", undo=True)
    assert import_bookmarks(any_library, file).new == 1

    delete(any_library, RYE)
    assert store_bookmarks(any_library, [Bookmark(RYE, added=datetime.now(UTC))]).new == 1


def test_an_older_export_as_a_corpus_undoes_nothing(filled, tmp_path):
    themecrawl.export(filled, tmp_path / "older.jsonl")
    themecrawl.delete_bookmark(filled, MAILS[0])
    themecrawl.delete_tag(filled, "braed")
    before = exported(filled)
    themecrawl.import_files(filled, tmp_path / "older.jsonl")
    assert exported(filled) == before


def test_remove_finds_a_bookmark_in_a_library_with_articles(filled):
    filled.add([Resource(Article("https://news.example/story", "A story"))])
    assert themecrawl.remove(filled, RYE).deleted == 1
    assert (filled.count(Selection(Collection.ARTICLES)), themecrawl.get_bookmark(filled, RYE)) == (1, None)


def test_no_file_keeps_the_words_of_a_deleted_bookmark(tmp_path, file):
    with Library(tmp_path / "own") as library, Suggester(library) as suggester:
        import_bookmarks(library, file)
        suggester.add("private.example", "Xylophone", folders=["Food"], tags=["hushed"])
        suggester.close()
        suggester.delete(themecrawl.get_bookmark(library, "private.example"))
        assert "hushed" not in labels(suggester.suggest("private.example", "Xylophone").tags)
        suggester.add("public.example", "Cello", tags=["music"])
    for path in library.path.rglob("*.*"):
        assert b"hushed" not in path.read_bytes(), path


def test_a_mistyped_tag_is_no_longer_suggested_once_it_is_gone(filled):
    with Suggester(filled) as suggester:
        assert "braed" in labels(suggester.suggest("https://bakery.example/oat", "Rye loaf").tags)
        assert themecrawl.rename_tag(filled, "braed", "bread") == 2
        tags = labels(suggester.suggest("https://bakery.example/oat", "Rye loaf").tags)
    assert "bread" in tags
    assert "braed" not in tags


def test_tags_are_listed_merged_and_deleted_for_good(filled, file, cli):
    cli("tags", "first", "--rename", "second")
    assert "Changed 2 bookmarks" in cli("tags", "braed", "--delete").stdout
    import_bookmarks(filled, file)
    assert json.loads(cli("tags", "--json").stdout) == {"second": 2, "rye": 1}
    assert all(url in cli("tags", "second").stdout for url in MAILS)
    with pytest.raises(ThemecrawlError, match="No bookmark has the tag 'braed'"):
        cli("tags", "braed")


def test_the_command_edits_and_shows_a_bookmark(filled, cli):
    shown = cli("edit", RYE, "--title", "Mine", "--remove-tag", "Braed", "--remove-folder", "Food", "--public").stdout
    assert [line.split(maxsplit=1) for line in shown.splitlines()] == [
        ["Address", RYE],
        ["Title", "Mine"],
        ["Folders", "none"],
        ["Tags", "rye"],
        ["Added", "2017-07-14"],
        ["Marks", "to read"],
        ["Keyword", "rye"],
        ["Note", "Soak it first"],
    ]


@pytest.mark.parametrize(
    ("url", "changes", "cause"),
    [
        ("https://other.example/", {}, "There is no bookmark at"),
        (RYE, {"remove_tags": ["oat"]}, "no tag 'oat'. It has rye, braed"),
        (RYE, {"remove_folders": ["Social"]}, "It is in Food"),
        (RYE, {"folders": [">"]}, "needs a name"),
        (RYE, {"add_tags": ["x" * 501]}, "over 500 characters"),
    ],
)
def test_a_bad_edit_names_its_cause_and_changes_nothing(filled, url, changes, cause):
    before = exported(filled)
    with pytest.raises(ThemecrawlError, match=cause):
        themecrawl.edit_bookmark(filled, url, "New", **changes)
    assert exported(filled) == before


@pytest.mark.parametrize(
    ("typed", "label"),
    [
        ("social", "Social"),
        ("Food>Cakes", "Food > Cakes"),
        ("food › cakes", "Food > Cakes"),
        ("food>Pies", "Food > Pies"),
    ],
)
def test_a_typed_folder_makes_no_duplicate(filled, typed, label):
    assert themecrawl.add_bookmark(filled, "new.example", folders=[typed]).folders == (label,)


def test_a_deleted_folder_can_be_made_again(filled, cli):
    cli("labels", "remove", "Food", "--subfolders")
    assert themecrawl.add_bookmark(filled, "new.example", folders=["Food > Pies"]).folders == ("Food > Pies",)


def test_users_edit_and_delete_only_their_own(any_library):
    for user in ("one", "other"):
        themecrawl.add_bookmark(any_library, RYE, f"Of {user}", folders=["Food"], tags=["rye", user], user=user)
    theirs = themecrawl.get_bookmark(any_library, RYE, user="other")
    mine = themecrawl.edit_bookmark(any_library, RYE, "Mine", folders=["Baking"], tags=["one"], user="one")
    assert (mine.title, mine.folders, mine.tags) == ("Mine", ("Baking",), ("one",))
    assert themecrawl.get_bookmark(any_library, RYE, user="other") == theirs
    themecrawl.delete_bookmark(any_library, RYE, user="one")
    left = any_library.get(RYE)
    assert (left.article.title, left.labels, left.tags) == ("Of other", ("Food",), ("rye", "other"))


def test_a_bookmark_from_a_corpus_file_can_be_edited(library):
    library.add([Resource(Article(RYE, "Rye"), ("Food",), ("rye", "braed"))], Collection.BOOKMARKS)
    themecrawl.edit_bookmark(library, RYE, note="Good", remove_tags=["braed"], add_folders=["Baking"])
    expected = [Bookmark(RYE, "Rye", (folder,), ("rye",), "Good") for folder in ("Baking", "Food")]
    assert sorted(exported_at(library, RYE), key=lambda entry: entry.folder) == expected


def test_following_the_hint_after_add_leaves_the_original_alone(filled, file, cli, monkeypatch):
    monkeypatch.chdir(file.parent)
    hinted = cli("add", "new.example").stderr.partition("Next: themecrawl ")[2]
    cli(*shlex.split(hinted))
    with pytest.raises(ThemecrawlError, match=r"bookmarks\.html"):
        cli("export", file)
    assert file.read_text() == MARKED


names = st.lists(st.sampled_from(["Food", "Social", "Other"]), unique=True)


@settings(max_examples=15)
@given(st.lists(st.tuples(names, names), min_size=1, max_size=4))
def test_a_bookmark_is_what_its_last_edit_made_it(tmp_path_factory, edits):
    file = tmp_path_factory.mktemp("edits") / "bookmarks.html"
    file.write_text(MARKED)
    with Library(file.parent / "library") as library:
        import_bookmarks(library, file)
        for url in (RYE, "https://loose.example/"):
            for folders, tags in edits:
                themecrawl.edit_bookmark(library, url, folders=folders, tags=tags)
                import_bookmarks(library, file)
                entries = exported_at(library, url)
                assert sorted(entry.folder for entry in entries) == (sorted((name,) for name in folders) or [()])
                assert all(set(entry.tags) == set(tags) for entry in entries)


def test_bookmarks_of_one_page_each_get_its_text(library):
    with themecrawl.demo_site() as site:
        urls = [f"{next(iter(site.stories))}#{part}" for part in ("top", "end")]
        for url in urls:
            themecrawl.add_bookmark(library, url, "Mine")
        themecrawl.crawl_bookmarks(library, allow_private=True, delay=0)
    first, second = (themecrawl.get_bookmark(library, url) for url in urls)
    assert first.text == second.text != ""
    assert (first.url, second.url, first.title) == (*urls, "Mine")
