"""The review queue in a real Chromium, and over HTTP."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from themecrawl import Resource


@pytest.fixture(autouse=True)
def planted(demo):
    """Three stories that are filed under Music instead of their theme."""
    themes = ("Land > Water", "Town > Transport", "Land > Energy")
    stories = [next(one for one in demo.resources() if one.labels == (theme,)) for theme in themes]
    demo.delete(story.number for story in stories)
    wrong = [Resource(replace(story.article, url=""), labels=("Leisure > Music",)) for story in stories]
    return dict(zip(demo.add(wrong).numbers, themes, strict=True))


def shown(page):
    return int(page.locator("aside [name=number]").input_value())


def labels_of(library, number):
    return next(library.load([number])).labels


def press(page, key, status):
    page.keyboard.press(key)
    expect(page.get_by_role("status")).to_contain_text(status)


def test_one_key_decides_and_the_last_decision_can_be_undone(page, demo, planted):
    page.goto("/review?label=music")
    expect(page.get_by_role("status")).to_contain_text("1 of 3 doubted articles in Leisure › Music")
    page.wait_for_load_state()
    first = shown(page)
    press(page, "y", "1 of 2")
    assert labels_of(demo, first) == (planted[first],)
    skipped = shown(page)
    press(page, "s", "2 of 2")
    kept = shown(page)
    press(page, "n", "1 doubted article")
    assert labels_of(demo, kept) == labels_of(demo, skipped) == ("Leisure > Music",)
    expect(page.get_by_role("heading", level=1)).to_have_text("That was the last one")

    press(page, "u", "2 of 2")
    press(page, "u", "1 of 3")
    assert (shown(page), labels_of(demo, first)) == (first, ("Leisure > Music",))
    page.keyboard.press("1")
    press(page, "y", "1 of 2")
    assert set(labels_of(demo, first)) == {"Leisure > Music", planted[first]}
    page.reload()
    assert shown(page) == skipped


def test_a_double_click_decides_one_article(page, demo, planted):
    page.goto("/review?label=music")
    box = page.get_by_role("button", name="Accept").bounding_box()
    with page.expect_response(lambda response: response.request.method == "GET"):
        page.mouse.click(box["x"] + 5, box["y"] + 5)
    # However slow this machine is, the second click follows at once.
    page.evaluate("() => { const { time } = JSON.parse(sessionStorage.tap); Date.now = () => time + 200 }")
    expect(page.get_by_role("status")).to_contain_text("1 of 2")
    page.mouse.click(box["x"] + 5, box["y"] + 5)
    page.wait_for_timeout(500)
    assert sum(labels_of(demo, number) == ("Leisure > Music",) for number in planted) == 2


def test_the_queue_over_http(client, demo, planted):
    queue = client.get("/api/review", params={"label": "Music"}).json()
    assert {one["number"]: one["missing"][0]["label"] for one in queue["articles"]} == planted
    number = queue["articles"][0]["number"]
    decision = {"number": number, "add": [planted[number]], "remove": ["music"]}
    assert client.post("/api/review/decide", json=decision).json()["removed"] == ["Leisure > Music"]
    assert number not in {one["number"] for one in client.get("/api/review").json()["articles"]}
    assert client.post("/api/review/undo", json={}).json()["number"] == number
    assert client.get("/api/review", params={"label": "Music"}).json() == queue
