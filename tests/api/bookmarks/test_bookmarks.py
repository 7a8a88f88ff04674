import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

import themecrawl
from tests import manual
from tests.api.bookmarks.browser_file import exported
from tests.classify.recommending.habits import SUBJECTS, history, labels
from themecrawl import Article, Bookmark, Library, Paragraph, Resource, Selection, Suggester, ThemecrawlError
from themecrawl.api.bookmarks.collection import export_bookmarks, import_bookmarks, update_suggestions
from themecrawl.classify.recommending.reranking import Reranker
from themecrawl.ingest.formats.bookmarks.reading import read_bookmarks
from themecrawl.ingest.labels import split_label
from themecrawl.ingest.library.bookmarks.storing import store_bookmarks, store_page_texts
from themecrawl.ingest.records import Collection

TREE = """<!DOCTYPE NETSCAPE-Bookmark-file-1><DL><p>
<DT><H3 ADD_DATE="1700000000" PERSONAL_TOOLBAR_FOLDER="true">Leiste</H3><DL><p>
    <DT><A HREF="https://z.example/" ADD_DATE="1700000001" TAGS="z,a">Zebra</A><DD>Two\nlines
    <DT><H3>A &gt; B</H3><DD>A note on a folder<DL><p>
        <DT><H3>Deep</H3><DL><p><DT><A HREF="https://deep.example/page">Deep page</A></DL><p>
        <DT><H3>Empty</H3><DL><p></DL><p>
        <DT><A HREF="https://deep.example/page/">The same page</A>
    </DL><p>
    <DT><A HREF="javascript:alert(&quot;a>b&quot;)">Bookmarklet</A>
</DL><p>
<DT><A HREF="https://docs.example/#one">One</A><DT><A HREF="https://docs.example/#two">Two</A>
<DT><A HREF="https://docs.example/#two">Two again</A></DL>
"""


@pytest.fixture
def tree(tmp_path):
    (path := tmp_path / "bookmarks.html").write_text(TREE)
    return path


def fill(library, count=50):
    entries = (
        Bookmark(one.url, one.title, split_label(one.labels[0]), (SUBJECTS[one.labels[0]][0],), added=one.time)
        for one in history(count)
    )
    store_bookmarks(library, entries)
    update_suggestions(library)


def best_folder(library, title):
    return themecrawl.suggest(library, "https://new.example/", title).folders[0].label


@pytest.fixture
def remembered(monkeypatch):
    """The posts that any recommender is given from now on."""
    posts, learn_all = [], Reranker.learn_all
    monkeypatch.setattr(Reranker, "learn_all", lambda self, new: posts.extend(new := list(new)) or learn_all(self, new))
    return posts


def test_an_export_has_all_that_the_import_had_in_its_order(any_library, tree):
    report = import_bookmarks(any_library, tree)
    assert (report.format, report.read, report.new, report.folders) == ("Netscape HTML", 7, 5, 4)
    assert exported(any_library) == list(read_bookmarks(tree))


def test_importing_twice_changes_nothing(any_library, tree):
    import_bookmarks(any_library, tree)
    before = exported(any_library), list(any_library.resources())
    again = import_bookmarks(any_library, tree)
    assert (again.read, again.new, again.changed, again.folders) == (7, 0, 0, 0)
    assert (exported(any_library), list(any_library.resources())) == before
    assert tree.read_text() == TREE


def test_a_trailing_slash_makes_no_second_resource_and_paths_are_whole(library, tree):
    import_bookmarks(library, tree)
    paths = [*map(split_label, library.get("https://deep.example/page/").labels)]
    assert paths == [("Leiste", "A > B"), ("Leiste", "A > B", "Deep")]


def test_typed_tags_are_tidied(cli):
    assert json.loads(cli("add", "a.example", "--tag", "a ,b, ,c", "--json").stdout)["tags"] == ["a", "b", "c"]


def test_a_damaged_file_leaves_the_library_as_it_was(library, tmp_path):
    rows = "".join(f"https://a.example/{n},Folder,2024-01-01\n" for n in range(2100))
    (path := tmp_path / "links.csv").write_text(f"url,folder,created\n{rows}https://b.example/,Folder,soon\n")
    with pytest.raises(ThemecrawlError, match="line 2102"):
        import_bookmarks(library, path)
    assert (library.count(Selection(Collection.BOOKMARKS)), len(library.tree(Collection.BOOKMARKS))) == (0, 0)


def test_an_export_follows_edits_and_filters(library, cli, tree):
    import_bookmarks(library, tree)
    cli("labels", "merge", "Deep", "Empty")
    themecrawl.add_bookmark(library, "https://docs.example/#one", folders=["Docs"])
    places = [(entry.title, entry.folder[-1:]) for entry in exported(library) if entry.url]
    assert ("Deep page", ("Empty",)) in places
    assert [title for title, folder in places if not folder] == ["Two", "Two again"]
    assert import_bookmarks(library, tree).changed == 0
    assert [entry.title or entry.folder[-1] for entry in exported(library, Selection(labels=["Empty"]))] == [
        "Leiste",
        "A > B",
        "Empty",
        "Deep page",
    ]


def test_fetched_text_improves_suggestions_and_survives_an_import(library, tree):
    import_bookmarks(library, tree)
    fill(library)
    store_bookmarks(library, [Bookmark("https://opaque.example/1", "Home", ("Misc 7",), note="Mine")])
    store_bookmarks(library, [Bookmark(f"https://a.example/{n}", "Home", (f"Other {n}",)) for n in range(3)])
    assert best_folder(library, "Cello bows and rosin") != "Misc 7"
    page = Article(title="Theirs", content=(Paragraph("The cello needs rosin on its bows, and a cello teacher."),))
    store_page_texts(library, [("https://opaque.example/1", page, ())])
    assert best_folder(library, "Cello bows and rosin") == "Misc 7"
    store_bookmarks(library, [Bookmark("https://opaque.example/1", "Renamed", ("Misc 7",))])
    article = library.get("https://opaque.example/1").article
    assert (article.title, article.summary, article.text) == ("Renamed", "Mine", page.text)


def test_the_next_suggestion_knows_what_was_added(any_library):
    fill(any_library)
    added = themecrawl.add_bookmark(any_library, "strings.example/a", "Cello bows", folders=["Music"], tags=["Cello"])
    assert (added.url, added.folders, added.new) == ("https://strings.example/a", ("Music",), True)
    advice = themecrawl.suggest(any_library, "https://strings.example/b", "Cello rosin")
    assert (advice.folders[0].label, advice.tags[0].label) == ("Music", "Cello")


def test_a_folder_may_be_named_without_its_path(library):
    fill(library)
    assert themecrawl.add_bookmark(library, "a.example", folders=["Bread"]).folders == ("Food > Bread",)


@pytest.mark.parametrize("typed", ["", "just words", "https://", "http://[x"])
def test_what_is_no_address_is_refused(library, typed):
    with pytest.raises(ThemecrawlError, match="is not an address"):
        themecrawl.add_bookmark(library, typed)


def test_a_browsers_own_folder_is_not_suggested_in_any_language(library, tree):
    import_bookmarks(library, tree)
    advice = themecrawl.suggest(library, "https://z.example/")
    assert (advice.title, advice.filed_in, advice.unsure) == ("Zebra", ("Leiste",), True)
    assert "Leiste" not in labels(advice.folders)


def test_a_review_finds_the_unfiled_and_the_misfiled_until_they_are_moved(library):
    fill(library)
    stray = Bookmark("https://stray.example/", "sourdough rye loaf", ("Garden",))
    store_bookmarks(library, [stray, Bookmark("https://loose.example/", "lentil broth", ("Other Bookmarks",))])
    review = themecrawl.review_bookmarks(library)
    assert [(one.url, one.folders[0].label) for one in review.unfiled] == [("https://loose.example/", "Food > Soup")]
    assert [(one.url, one.folders[0].label) for one in review.misfiled] == [(stray.url, "Food > Bread")]
    assert themecrawl.add_bookmark(library, "loose.example", folders=["Soup"]).folders == ("Food > Soup",)
    assert themecrawl.add_bookmark(library, stray.url, folders=["Bread"], move=True).folders == ("Food > Bread",)
    store_bookmarks(library, [stray])
    assert themecrawl.review_bookmarks(library) == replace(review, unfiled=(), misfiled=())


def test_after_a_kill_only_the_new_bookmark_is_learned(library, remembered):
    fill(library)
    script = (
        "import os, sys, themecrawl; suggester = themecrawl.Suggester(themecrawl.Library(sys.argv[1]));"
        "suggester.add('strings.example', 'Cello bows', folders=['Music']); os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", script, library.path]).returncode == -signal.SIGKILL
    remembered.clear()
    assert best_folder(library, "Cello bows") == "Music"
    assert {post.url for post in remembered} == {"https://strings.example"}


@pytest.mark.parametrize("damage", [lambda data: data[:-500], lambda data: b"", lambda data: data[:900] + data[999:]])
def test_a_damaged_file_of_suggestions_is_made_again(library, damage):
    fill(library)
    path = library.models / "suggestions.npz"
    path.write_bytes(damage(path.read_bytes()))
    assert best_folder(library, "rye loaf") == "Food > Bread"
    with np.load(path, allow_pickle=False) as stored:
        assert all(array.dtype.kind in "biuf" for array in stored.values())


def test_another_librarys_file_of_suggestions_is_not_trusted(library, tmp_path):
    with Library(tmp_path / "other") as other:
        store_bookmarks(other, [Bookmark("https://a.example/", "cello", ("A",), ("theirs",))])
        update_suggestions(other)
    store_bookmarks(library, [Bookmark("https://b.example/", "cello", ("A",), ("mine",))])
    other.models.rename(library.models)
    assert "theirs" not in labels(themecrawl.suggest(library, "https://a.example/", "cello").tags)


def test_what_is_removed_or_renamed_is_unlearned(library, cli):
    fill(library)
    added = themecrawl.add_bookmark(library, "private.example", "Xylophone", folders=["Garden"], tags=["hush"])
    update_suggestions(library)
    assert b"hush" in (library.models / "suggestions.npz").read_bytes()
    library.delete([added.number])
    update_suggestions(library)
    assert b"hush" not in (library.models / "suggestions.npz").read_bytes()
    cli("labels", "rename", "Bread", "Loaves")
    assert best_folder(library, "rye loaf") == "Food > Loaves"


def test_bookmarks_from_a_corpus_file_count_too(library):
    library.add([Resource(Article("https://a.example/", "Cello"), ("Music",), ("cello",))], Collection.BOOKMARKS)
    assert best_folder(library, "Cello") == "Music"
    assert exported(library)[1:] == [Bookmark("https://a.example/", "Cello", ("Music",), ("cello",))]


def test_a_running_suggester_serves_threads_and_notices_other_writers(any_library):
    fill(any_library)
    with Suggester(any_library) as suggester, ThreadPoolExecutor(4) as pool:

        def work(number):
            suggester.add(f"https://t.example/{number}", "compost mulch", folders=["Garden"])
            return suggester.suggest("https://new.example/", "rye loaf crust").folders[0].label

        assert set(pool.map(work, range(8))) == {"Food > Bread"}
        with Library(any_library.path, any_library.database_url) as other:
            store_bookmarks(other, [Bookmark("https://strings.example/", "Cello bows", ("Music",))])
        assert suggester.suggest("https://strings.example/2", "Cello bows").folders[0].label == "Music"


def test_each_user_keeps_their_own_tags(library):
    for user in ("one", "other"):
        assert themecrawl.add_bookmark(library, "a.example", tags=[user], user=user).tags == (user,)
    assert themecrawl.suggest(library, "a.example", user="one").tagged == ("one",)


@pytest.mark.parametrize(("task", "measure"), [("folders", "top_1"), ("tags", "f1_at_5")])
def test_a_replay_sets_the_default_beside_baselines_and_the_papers_modes(library, cli, task, measure):
    fill(library, 100)
    replay = json.loads(cli("evaluate", "--task", task, "--json").stdout)
    totals = {one["method"]: one["total"][measure] for one in replay["methods"]}
    assert totals.pop("themecrawl") > 0.9 > max(totals.values())
    assert set(totals) > {
        "most used",
        "most recent",
        "ensemble, static",
        "ensemble, insert-only",
        "ensemble, incremental",
    }
    assert [period["posts"] for period in replay["periods"]] == [4] * 5
    assert all(len(one["over_time"]) == 5 for one in replay["methods"])


def test_a_replay_needs_a_history(library):
    with pytest.raises(ThemecrawlError, match="needs 10 bookmarks with tags, and the library has 0"):
        themecrawl.evaluate_suggestions(library, "tags")


def test_suggesting_imports_no_heavy_package(library):
    script = (
        "import sys, themecrawl; themecrawl.suggest(themecrawl.Library(sys.argv[1]), 'a.example'); print(*sys.modules)"
    )
    modules = subprocess.run([sys.executable, "-c", script, library.path], capture_output=True, text=True, check=True)
    assert not {"sklearn", "scipy", "nltk", "lightgbm", "pandas", "scrapy"} & set(modules.stdout.split())


def test_the_manuals_examples_work(library, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Library(tmp_path / "browser") as browser:
        fill(browser)
        export_bookmarks(browser, "bookmarks.html")
    for arguments in manual.commands("docs/bookmarks.md"):
        cli(*arguments)
    for block in manual.blocks("docs/bookmarks.md", "python"):
        exec(block, {})
    assert library.get("https://bakery.example/rye").labels == ("Food > Bread",)


def test_a_suggestion_that_may_not_wait_is_never_out_of_date(library):
    with Suggester(library) as suggester, Suggester(library) as other:
        other.add("https://bakery.example/rye", "A rye loaf", folders=["Baking"])
        with pytest.raises(BlockingIOError):
            suggester.suggest("https://bakery.example/oat", "An oat loaf", wait=False)
        assert suggester.suggest("https://bakery.example/oat", "An oat loaf").folders[0].label == "Baking"
