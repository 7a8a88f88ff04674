"""The report in a real Chromium, on a phone and on paper."""

from datetime import date, timedelta

import pytest
from playwright.sync_api import expect

import themecrawl
from themecrawl import Article, Library, Resource

LONG = "Politics and society > The European Union's common agricultural policy and its many discontents"
PRINTED_WIDTH = 680


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    def story(n):
        theme = n % 90
        article = Article(title=f"Story {n} on topic{theme}", published=date(2020, 1, 1) + timedelta(3 * n))
        return Resource(article, labels=(f"Theme {theme}", *[LONG] * (theme < 9)))

    folder = tmp_path_factory.mktemp("report")
    with Library(folder / "library") as library:
        library.add(map(story, range(540)))
        themecrawl.train(library)
        return themecrawl.write_report(library, folder / "report.html").path.as_uri()


@pytest.mark.parametrize(("media", "width"), [("screen", 320), ("screen", 720), ("print", PRINTED_WIDTH)])
def test_nothing_is_cut_off_or_hidden(browser, report, media, width):
    with browser.new_context(viewport={"width": width, "height": 800}) as context:
        page = context.new_page()
        page.emulate_media(media=media)
        page.goto(report)
        edges = page.locator("td, th, td span").evaluate_all("all => all.map(e => e.getBoundingClientRect().right)")
        assert max(edges) <= width
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        for heading in ("Precision", "Recall"):
            assert page.locator("#labels th", has_text=heading).first.bounding_box()["width"] > 30
        for chart in ("#months", "#together"):
            expect(page.locator(f"{chart} th", has_text="discontents")).to_contain_text(LONG.replace(">", "›"))
            expect(page.locator(f"{chart} .legend")).to_be_visible()
        rows = page.locator("#labels tbody tr:visible")
        expect(rows).to_have_count(91 if media == "print" else 30)
        if media == "screen":
            page.get_by_text("Labels 31 to 91").click()
            expect(rows).to_have_count(91)
