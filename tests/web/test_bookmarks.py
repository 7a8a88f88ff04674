"""The bookmarklet's dialog, a bookmark's page and the tags in a real Chromium, and the same calls as JSON."""

from urllib.parse import unquote, urlencode

import pytest
from playwright.sync_api import expect

import themecrawl
from tests.api.bookmarks.browser_file import MAILS, MARKED, RYE, exported_at
from themecrawl import Bookmark
from themecrawl.ingest.library.bookmarks.storing import store_bookmarks
from themecrawl.ingest.records import Collection

MARKUP = '<img src=x onerror="alert(1)">'


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "bookmarks.html"
    path.write_text(MARKED)
    return path


@pytest.fixture
def server(library, file):
    themecrawl.import_files(library, file)
    with themecrawl.serve(library, port=0) as running:
        yield running


def open_dialog(page, url, **more):
    page.goto(f"/bookmarks/new?{urlencode({'url': url} | more)}")


def open_page(page, library, url):
    page.goto(f"/bookmarks/{themecrawl.get_bookmark(library, url).number}")


def save(page):
    """By the keyboard, since a second click so soon after the first would count as a double tap."""
    with page.expect_navigation():
        page.get_by_role("button", name="Save").press("Enter")


def folders(library):
    return {folder.label for folder in library.tree(Collection.BOOKMARKS)}


def test_the_bookmarklet_opens_a_dialog_that_saves_and_teaches(page, library):
    for number, title in enumerate(["Sourdough bread", "Baking bread", "Bread starter", "Flat bread"] * 3):
        themecrawl.add_bookmark(library, f"oven.example/{number}", title, folders=["Food > Baking"], tags=["bread"])
    page.goto("/bookmarklet")
    script = unquote(page.get_by_role("link", name="Save to themecrawl").get_attribute("href"))

    def dialog_for(url, title):
        page.goto(url)
        page.evaluate("title => document.title = title", title)
        with page.context.expect_page() as opened:
            page.evaluate(script.removeprefix("javascript:"))
        return opened.value

    with themecrawl.demo_site() as site:
        first, second, *_ = (url.replace("127.0.0.1", "localhost") for url in site.stories)
        dialog = dialog_for(first, "Baking sourdough bread & more")
        expect(dialog.get_by_label("Title")).to_have_value("Baking sourdough bread & more")
        expect(dialog.locator(".choice").first).to_contain_text("Food › Baking")
        expect(dialog.locator(".choice input").first).to_be_checked()
        expect(dialog.get_by_label("bread", exact=True)).to_be_checked()
        assert themecrawl.get_bookmark(library, first) is None

        dialog.get_by_label("Another folder").fill("Valley news")
        dialog.get_by_label("More tags").fill("valley, weekend")
        with dialog.expect_event("close"):
            dialog.keyboard.press("Enter")
        saved = themecrawl.get_bookmark(library, first)
        assert saved.folders == ("Food > Baking", "Valley news")
        assert {"bread", "valley", "weekend"} <= set(saved.tags)

        offered = dialog_for(second, "More from the valley").get_by_role("group", name="Folders")
        expect(offered).to_contain_text("Valley news")


def test_reopening_the_dialog_keeps_the_users_title_and_note(page, library):
    before = exported_at(library, RYE)
    open_dialog(page, RYE, title="Buy rye | The Bakery", note="Selected words")
    expect(page.get_by_label("Title")).to_have_value("Rye loaf")
    save(page)
    assert exported_at(library, RYE) == before

    open_dialog(page, RYE, note="Selected words")
    page.get_by_label("Add the selected text").check()
    save(page)
    assert themecrawl.get_bookmark(library, RYE).note == "Soak it first\n\nSelected words"


@pytest.mark.parametrize("in_dialog", [True, False])
def test_every_field_is_edited_and_the_date_stays(page, library, in_dialog):
    added = themecrawl.get_bookmark(library, RYE).added
    open_dialog(page, RYE) if in_dialog else open_page(page, library, RYE)
    page.get_by_label("Title").fill("My loaf")
    page.get_by_label("Note").fill("Two\nlines")
    page.get_by_label("braed").uncheck()
    page.get_by_label("More tags").fill("bread")
    page.locator('[name=folders][value="Food"]').uncheck()
    page.get_by_label("Another folder").fill("Baking")
    page.get_by_label("To read").uncheck()
    page.get_by_label("Keyword").fill("loaf")
    save(page)
    expect(page.get_by_role("status")).to_be_visible()
    saved = themecrawl.get_bookmark(library, RYE)
    assert (saved.title, saved.note, saved.tags, saved.added) == ("My loaf", "Two\nlines", ("rye", "bread"), added)
    assert (saved.folders, saved.keyword, saved.private, saved.to_read) == (("Baking",), "loaf", True, False)


@pytest.mark.parametrize("in_dialog", [True, False])
def test_a_deletion_is_confirmed_and_outlasts_an_import(page, library, file, in_dialog):
    open_dialog(page, MAILS[0]) if in_dialog else open_page(page, library, MAILS[0])
    page.get_by_text("Delete…").dblclick()
    assert themecrawl.get_bookmark(library, MAILS[0])
    page.get_by_text("Delete…").click()
    page.get_by_role("button", name="Delete the bookmark").click()
    expect(page.get_by_role("status")).to_have_text("The bookmark is deleted.")
    themecrawl.import_files(library, file)
    assert [bool(themecrawl.get_bookmark(library, url)) for url in MAILS] == [False, True]


def test_a_folder_typed_as_the_page_shows_it_makes_no_duplicate(page, library):
    themecrawl.rename_label(library, "Cakes", "Sweets")
    before = folders(library)
    typings = {
        "social": "Social",
        "Food>Sweets": "Food > Sweets",
        "food › sweets": "Food > Sweets",
        "Cakes": "Food > Sweets",
    }
    for number, (typed, meant) in enumerate(typings.items()):
        open_dialog(page, f"new.example/{number}")
        page.get_by_label("Another folder").fill(typed)
        save(page)
        assert meant in themecrawl.get_bookmark(library, f"new.example/{number}").folders
    assert folders(library) == before


@pytest.mark.parametrize(
    ("typed", "answer", "label"),
    [
        ("Cakes", "Social › Cakes", "Social > Cakes"),
        ("Socail", "Social", "Social"),
        ("Socials", "Create “Socials”", "Socials"),
        ("gone", "Create it again", "Gone"),
    ],
)
def test_a_doubtful_folder_is_asked_about_and_all_that_was_typed_stays(page, library, typed, answer, label):
    themecrawl.add_bookmark(library, "other.example", folders=["Social > Cakes", "Gone"])
    themecrawl.remove_label(library, "Gone")
    open_dialog(page, "new.example", title="Theirs")
    entered = {"Title": "Mine", "Another folder": typed, "More tags": "a, b", "Note": "Words", "Keyword": "k"}
    for field, value in entered.items():
        page.get_by_label(field).fill(value)
    for box in page.locator("[name=folders]").all():
        box.set_checked(box.get_attribute("value") == "Food")
    page.get_by_label("Private").check()
    save(page)
    assert themecrawl.get_bookmark(library, "new.example") is None
    for field, value in entered.items():
        expect(page.get_by_label(field)).to_have_value(value)

    page.get_by_role("radio", name=answer, exact=True).check()
    save(page)
    saved = themecrawl.get_bookmark(library, "new.example")
    assert (saved.title, saved.note, saved.folders, saved.private) == ("Mine", "Words", ("Food", label), True)
    assert {"a", "b"} <= set(saved.tags)


def test_a_refusal_keeps_what_was_typed(page, library):
    open_page(page, library, RYE)
    page.get_by_label("Note").fill("Hard-won words")
    page.get_by_label("More tags").fill("x" * 501)
    save(page)
    expect(page.get_by_role("alert")).to_contain_text("over 500 characters")
    page.get_by_label("More tags").fill("")
    themecrawl.delete_bookmark(library, RYE)
    save(page)
    expect(page.get_by_role("alert")).to_contain_text("deleted meanwhile")
    save(page)
    assert themecrawl.get_bookmark(library, RYE).note == "Hard-won words"


def test_tags_are_browsed_renamed_and_deleted(page, library):
    page.goto("/bookmarks/tags")
    page.get_by_role("link", name="Rename or delete braed").click()
    page.get_by_label("New name").fill("bread")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Rename or delete first").click()
    page.get_by_text("Delete…").click()
    page.get_by_role("button", name="Delete the tag").click()
    expect(page.locator(".tag-list [data-entry]")).to_have_text(["bread", "rye", "second"])
    page.get_by_role("link", name="bread", exact=True).click()
    expect(page.locator("[data-entry]")).to_have_text(["Rye loaf", "Loose"])


def test_a_bookmark_in_no_folder_is_found_in_the_tree_and_by_its_tag(page):
    page.goto("/?collection=bookmarks&q=braed")
    expect(page.locator("[data-entry]")).to_have_count(2)
    page.goto("/?collection=bookmarks")
    page.get_by_role("link", name="In no folder").click()
    expect(page.locator("[data-entry]")).to_have_text(["Loose"])
    page.get_by_role("link", name="Loose").click()
    expect(page.get_by_label("Title")).to_have_value("Loose")


def test_odd_bookmarks_stay_text_fit_a_phone_and_are_saved_unchanged(page, library):
    odd = Bookmark(f"?{'x' * 9000}", MARKUP + "y" * 2500, (f"A > {MARKUP}",), (MARKUP, "z" * 300), f"{MARKUP}\n" * 400)
    store_bookmarks(library, [odd])
    before = exported_at(library, odd.url)
    page.set_viewport_size({"width": 360, "height": 720})
    open_page(page, library, odd.url)
    save(page)
    expect(page.get_by_role("status")).to_have_text("Saved.")
    assert exported_at(library, odd.url) == before
    for path in (page.url, f"/bookmarks/tags?{urlencode({'tag': MARKUP})}", f"/bookmarks/new?url={RYE}"):
        page.goto(path)
        assert page.locator("main img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path


def test_the_api_reads_edits_and_deletes(client):
    changes = {"title": "Mine", "remove_tags": ["braed"], "folders": ["food>cakes"], "private": False}
    edited = client.post("/api/edit", json={"url": RYE} | changes).json()
    assert (edited["title"], edited["note"], edited["tags"]) == ("Mine", "Soak it first", ["rye"])
    assert (edited["folders"], edited["private"], edited["to_read"]) == (["Food > Cakes"], False, True)
    assert client.get("/api/bookmark", params={"url": RYE}).json() == edited
    assert client.post("/api/edit", json={"url": RYE, "titel": "Slip"}).status_code == 422

    assert client.post("/api/delete", json={"url": RYE}).json() == edited
    assert "There is no bookmark" in client.post("/api/delete", json={"url": RYE}).json()["detail"]
    assert client.get("/api/tags").json() == {"braed": 1, "first": 1, "second": 1}
    assert "rye" not in [
        tag["label"] for tag in client.post("/api/suggest", json={"url": "oat.example"}).json()["tags"]
    ]
