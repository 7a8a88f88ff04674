"""Correcting an article's labels and editing the labels themselves, in a real Chromium."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

import themecrawl
from themecrawl import Article, Resource
from themecrawl.ingest.library.browsing.titles import set_title
from themecrawl.ingest.records import Collection, Split

FLOOD = "The river burst its banks after two days of rain, and sandbags were handed out as the flood rose."


@pytest.fixture
def story(demo):
    return next(resource for resource in demo.resources() if resource.labels == ("Land > Water",))


def labels_of(library, number):
    return next(library.load([number])).labels


def type_label(page, text):
    page.get_by_label("Add a label").fill(text)
    with page.expect_response("**/labels"):
        page.keyboard.press("Enter")
    expect(page.locator("[aria-busy]")).to_have_count(0)


def test_a_restored_label_keeps_its_origin(page, demo, story):
    page.goto(f"/resources/{story.number}")
    origin = page.locator("#labels li small").inner_text()
    assert "/themes/water/" in origin
    page.keyboard.press("1")
    expect(page.locator("#labels")).to_contain_text("Removed by hand")
    assert labels_of(demo, story.number) == ()
    page.get_by_role("button", name="Restore Land › Water").click()
    expect(page.locator("#labels li small").first).to_have_text(origin, use_inner_text=True)


@pytest.mark.parametrize("has_script", [True, False])
def test_a_double_tap_removes_one_label(browser, server, demo, has_script):
    [number] = demo.add([Resource(Article(title="Three"), labels=("A", "B", "C"))]).numbers
    phone = {"viewport": {"width": 360, "height": 720}, "has_touch": True, "java_script_enabled": has_script}
    with browser.new_context(**phone) as context:
        page = context.new_page()
        page.goto(f"{server.url}/resources/{number}#labels")
        box = page.get_by_role("button", name="Remove A").bounding_box()
        for pause in (0, 150, 600):
            page.wait_for_timeout(pause)
            page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        expect(page.get_by_role("button", name="Restore A")).to_be_visible()
        page.wait_for_load_state("networkidle")
    assert labels_of(demo, number) == ("B", "C")


def test_a_label_typed_as_it_is_shown_makes_no_duplicate(page, demo, story):
    set_title(demo, "Transport", "Buses and trains", Collection.ARTICLES)
    themecrawl.rename_label(demo, "Schools", "Education")
    size = len(demo.tree())
    page.goto(f"/resources/{story.number}")
    for text in ("Land › Energy", "leisure>food", "buses and trains", "Schools"):
        type_label(page, text)
    shown = ["Land › Energy", "Land › Water", "Leisure › Food", "Town › Education", "Town › Buses and trains"]
    expect(page.locator("#labels .chip")).to_have_text(shown)
    assert len(demo.tree()) == size


def test_an_unclear_name_keeps_what_was_typed_and_offers_a_way_on(page, demo, story):
    demo.add([Resource(Article(title="Twins"), labels=("Land > News", "Town > News"))])
    themecrawl.remove_label(demo, "Music")
    page.goto(f"/resources/{story.number}")
    for text, choice in {"news": "Add Town › News", "Enrgy": "Add Land › Energy", "music": "Create it again"}.items():
        type_label(page, text)
        expect(page.get_by_label("Add a label")).to_have_value(text)
        page.get_by_role("alert").get_by_role("button", name=choice).press("Enter")
        expect(page.get_by_role("alert")).to_have_count(0)
    assert labels_of(demo, story.number) == ("Land > Energy", "Land > Water", "Leisure > Music", "Town > News")

    page.goto("/?label=News")
    page.get_by_role("link", name="Land › News").click()
    expect(page.locator("[data-entry]")).to_have_text(["Twins"])


def test_a_list_shows_every_label_by_its_name(page, demo):
    demo.add([Resource(Article(title="Many"), labels=tuple(f"c{n:02}" for n in range(12)))])
    set_title(demo, "c11", "Shipping", Collection.ARTICLES)
    page.goto("/?label=shipping")
    expect(page.locator(".entries .chip")).to_have_text([*(f"c{n:02}" for n in range(11)), "Shipping"])


def test_a_prediction_for_an_unlabelled_article_is_accepted_with_a_key(page, demo):
    flood = Resource(Article(title="A flood", summary=FLOOD), split=Split.TEST)
    physics = Resource(Article(title="Gluons", summary="Quantum chromodynamics describes quarks and hadrons."))
    first, second = demo.add([flood, physics]).numbers
    page.goto("/?unfiled=1")
    page.get_by_role("link", name="A flood").click()
    expect(page.locator("#labels")).to_contain_text("never trained on")
    assert labels_of(demo, first) == ()
    page.wait_for_load_state()
    page.keyboard.press("y")
    expect(page.locator("#labels")).to_contain_text("Added by hand")
    assert "Land > Water" in labels_of(demo, first)

    page.goto(f"/resources/{second}")
    page.keyboard.press("y")
    expect(page.locator("#labels")).to_contain_text("it belongs to no theme")
    assert next(demo.load([second])).background


def test_labels_are_renamed_merged_and_deleted(page, demo, story):
    def edit(name):
        page.goto("/labels")
        page.get_by_role("link", name=f"Edit {name}", exact=True).click()

    edit("Land › Water")
    page.get_by_label("New name").fill("Energy")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("exists already")
    expect(page.get_by_label("New name")).to_have_value("Energy")
    page.get_by_label("New name").fill("town › Rivers")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("saved")
    assert labels_of(demo, story.number) == ("Town > Rivers",)

    edit("Town › Rivers")
    page.get_by_label("Merge into").fill("energy")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("under “Land › Energy”")
    assert labels_of(demo, story.number) == ("Town > Rivers",)
    page.get_by_role("button", name="Yes, merge").click()
    expect(page.get_by_role("status")).to_contain_text("saved")
    assert labels_of(demo, story.number) == ("Land > Energy",)

    edit("Land")
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_role("alert")).to_contain_text("2 labels below it")
    page.get_by_role("button", name="Yes, delete").click()
    expect(page.get_by_role("status")).to_contain_text("saved")
    assert labels_of(demo, story.number) == ()


def test_labels_that_mean_the_same_are_merged_with_a_click(page, demo):
    water = [one for one in demo.resources() if one.labels == ("Land > Water",)][:8]
    copies = (replace(one.article, url=f"https://other.example/{one.number}") for one in water)
    [number, *_] = demo.add(Resource(article, labels=("Waters",)) for article in copies).numbers
    page.goto("/labels")
    page.get_by_role("link", name="Find labels that mean the same").click()
    expect(page.locator(".match")).to_contain_text("Waters 8 articles")
    page.get_by_role("button", name="Merge into Land › Water").click()
    expect(page.get_by_role("main")).to_contain_text("No labels seem to mean the same")
    assert labels_of(demo, number) == ("Land > Water",)


def test_a_correction_that_fails_says_so(page, demo, story):
    page.goto(f"/resources/{story.number}")
    demo.delete([story.number])
    page.keyboard.press("1")
    expect(page.get_by_role("alert")).to_contain_text("may have been removed")
