"""The pages in a real Chromium."""

from urllib.parse import unquote

from playwright.sync_api import expect

import themecrawl
from themecrawl import Selection
from themecrawl.ingest.records import Collection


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
    expect(page.locator(".heading")).to_contain_text("in Land › Energy")
    page.wait_for_load_state()
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    expect(page.get_by_role("article")).to_contain_text("turbines")
    expect(page.locator("#labels")).to_contain_text("/themes/energy/")


def test_correcting_a_label(page, demo):
    story = next(resource for resource in demo.resources() if resource.labels == ("Land > Water",))
    page.goto(f"/resources/{story.number}")
    page.get_by_role("button", name="Remove Land > Water").click()
    expect(page.locator("#labels")).to_contain_text("Removed by hand")
    page.get_by_label("Add a label").fill("music")
    page.keyboard.press("Enter")
    expect(page.locator("#labels")).to_contain_text("Added by hand")
    assert demo.get(story.article.url).labels == ("Leisure > Music",)

    page.get_by_role("button", name="Restore Land > Water").click()
    expect(page.get_by_role("button", name="Remove Land > Water")).to_be_visible()
    assert demo.get(story.article.url).labels == ("Land > Water", "Leisure > Music")


def test_the_bookmarklet_opens_a_dialog_that_saves_and_teaches(page, demo):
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
        dialog = dialog_for(first, "Baking sourdough bread & rye")
        expect(dialog.get_by_label("Title")).to_have_value("Baking sourdough bread & rye")
        expect(dialog.locator(".choice").first).to_contain_text("Cooking › Baking")
        expect(dialog.locator(".choice input").first).to_be_checked()
        expect(dialog.get_by_label("bread", exact=True)).to_be_checked()
        assert demo.get(first, Collection.BOOKMARKS) is None

        dialog.get_by_label("Another folder").fill("Local news")
        dialog.get_by_label("More tags").fill("valley, weekend")
        with dialog.expect_event("close"):
            dialog.keyboard.press("Enter")
        saved = demo.get(first, Collection.BOOKMARKS)
        assert saved.labels == ("Cooking > Baking", "Local news")
        assert {"bread", "valley", "weekend"} <= set(saved.tags)

        expect(dialog_for(second, "More from the valley").get_by_role("group", name="Folders")).to_contain_text(
            "Local news"
        )


def test_classifying_and_every_page_on_a_phone_in_the_dark(page):
    page.set_viewport_size({"width": 360, "height": 720})
    page.emulate_media(color_scheme="dark")
    page.goto("/classify")
    page.get_by_label("Text").fill("The choir and the orchestra gave a concert, and the audience sang the chorus.")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#result .chip").last).to_have_text("Leisure › Music")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(21, 25, 27)"

    for path in ("/", "/?q=river", "/labels", "/resources/1", "/api", "/bookmarks/new?url=a.example", "/report"):
        page.goto(path)
        if path == "/report":
            expect(page.get_by_role("img", name="Articles by theme and month")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
