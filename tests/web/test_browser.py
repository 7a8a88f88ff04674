"""The pages in a real Chromium."""

import pytest
from playwright.sync_api import expect

import themecrawl
from themecrawl import Article, Resource, Selection


def test_browsing_searching_and_reading_by_keyboard(page, demo):
    page.goto("/")
    tree = page.get_by_role("navigation", name="Labels")
    tree.get_by_role("link", name="Land").click()
    tree.get_by_role("link", name="Energy").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Land › Energy")
    expect(page.locator(".heading")).to_contain_text(f"{demo.count(Selection(labels=['Energy']))} articles")

    page.wait_for_load_state()
    page.keyboard.press("/")
    page.keyboard.type("turbines\n")
    expect(page.locator(".entries mark").first).to_contain_text("turbine", ignore_case=True)
    expect(page.locator(".heading")).to_contain_text("in “Land › Energy”")
    page.wait_for_load_state()
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    expect(page.get_by_role("article")).to_contain_text("turbines")
    expect(page.locator("#labels")).to_contain_text("/themes/energy/")


def test_the_keys_are_listed_on_request(page):
    page.goto("/resources/1")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog", name="Keys")).to_contain_text("add a label")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()


@pytest.mark.parametrize("width", [360, 1100])
def test_back_returns_to_the_same_entry_after_corrections(page, width):
    page.set_viewport_size({"width": width, "height": 600})
    page.goto("/?page=2")
    for _ in range(15):
        page.keyboard.press("j")
    entry = page.locator(".entries li").nth(14)
    top = entry.bounding_box()["y"]
    page.keyboard.press("Enter")
    for label in ("Music", "Schools"):
        page.get_by_label("Add a label").fill(label)
        page.keyboard.press("Enter")
        expect(page.get_by_label("Add a label")).to_be_empty()
    page.go_back()
    expect(entry.locator("[data-entry]")).to_be_focused()
    expect(entry).to_contain_text("Town › Schools")
    assert entry.bounding_box()["y"] == pytest.approx(top, abs=2)


def test_search_marks_what_matched_and_keeps_to_a_phrase(page, demo):
    texts = ["The U.S. took in Flüchtlinge.", "Us? Fluechtlinge, in took.", "黒い猫がいる。"]
    demo.add(Resource(Article(title=f"Story {n}", summary=text)) for n, text in enumerate(texts))
    for query, marks in {"U.S.": ["U.S"], '"in fluechtlinge"': ["in Flüchtlinge"], "猫": ["猫"]}.items():
        page.goto("/")
        page.get_by_role("searchbox").fill(query)
        page.keyboard.press("Enter")
        expect(page.locator("mark")).to_have_text(marks)


def test_a_text_on_another_subject_gets_none_of_these(page):
    page.goto("/classify")
    page.get_by_label("Text").fill("Quantum chromodynamics describes gluons, quarks and hadrons in accelerators.")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#result")).to_contain_text("None of these")
    expect(page.locator("#result .chosen")).to_have_count(0)


def test_bookmarks_are_browsed_by_tag_and_without_a_folder(page, demo):
    themecrawl.add_bookmark(demo, "https://hives.example/1", "A first hive", tags=["apiary"])
    page.goto("/?collection=bookmarks&q=apiary")
    page.get_by_role("link", name="#apiary").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("#apiary")
    expect(page.locator("[data-entry]")).to_have_text(["A first hive"])
    page.get_by_role("link", name="In no folder").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("In no folder")
    expect(page.locator(".entries")).to_contain_text("A first hive")
    expect(page.locator(".entries .chip")).to_have_count(0)


def test_classifying_and_every_page_on_a_phone_in_the_dark(page):
    page.set_viewport_size({"width": 360, "height": 720})
    page.emulate_media(color_scheme="dark")
    page.goto("/classify")
    page.get_by_label("Text").fill("The choir and the orchestra gave a concert, and the audience sang the chorus.")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#result .chip").last).to_have_text("Leisure › Music")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(21, 25, 27)"

    for path in ("/", "/?q=river", "/labels", "/labels/edit?label=water", "/resources/1", "/api", "/review", "/report"):
        page.goto(path)
        expect(page.locator("meta[http-equiv=refresh]")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
