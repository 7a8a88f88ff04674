from collections import Counter
from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

import themecrawl
from tests.demo_library import demo_library, first_run
from themecrawl import Article, Page, Resource, ThemecrawlError
from themecrawl.demo.stories import stories
from themecrawl.ingest.library.browsing.survey import CHARTED_LABELS, CHARTED_MONTHS, month_axis, survey
from themecrawl.report.templating import SHADES, shade_steps


def report_of(library):
    return Page(themecrawl.write_report(library, library.path / "report.html").path.read_bytes())


def section(page, name):
    return " ".join(page.select(f"#{name}")[0].text_content().split())


def test_the_demo_report_has_every_part_with_the_true_figures(tmp_path):
    with demo_library(tmp_path) as library:
        page = report_of(library)
    evaluation = first_run()[1].evaluation
    in_march = sum("Land > Water" in story.labels and story.published.month == 3 for story in stories())
    assert f"Land > Water, 2026-03: {in_march} articles" in page.select("//*[@id='months']//@title")
    both = Counter(story.labels for story in stories())["Land > Farming", "Leisure > Food"]
    assert f"Land > Farming, Leisure > Food: {both} articles" in page.select("//*[@id='together']//@title")
    assert len(page.select("#coverage .chart .bar")) == 9 + 1  # The themes, and the whole site.
    assert "robots" in section(page, "refusals")
    low, high = evaluation.intervals["micro_f1"]
    assert f"{evaluation.micro_f1:.2f} {low:.2f}–{high:.2f}" in section(page, "scores")
    assert "river" in section(page, "labels")
    assert [cell.text for cell in page.select("#mistakes .even td:first-child")] == [
        m.title for m in evaluation.mistakes
    ]
    assert not page.select("script, link, img, [src], [href^='/']")
    assert "sourdough" not in page.markup  # Bookmarks are private.


def test_an_empty_library_gets_a_report_that_says_so(library):
    assert "The library is empty" in report_of(library).tree.text_content()


def test_undated_imports_without_a_model_get_what_can_be_shown(any_library):
    label = "<script>alert(1)</script>"
    any_library.add(Resource(Article(title=f"Story {n}"), labels=(label, f"Theme {n % 2}")) for n in range(4))
    page = report_of(any_library)
    assert f"{label}4" in section(page, "months")
    assert f"{label}, Theme 0: 2 articles" in page.select("//*[@id='together']//@title")
    assert "No theme was crawled" in section(page, "coverage")
    assert "themecrawl train" in section(page, "scores")
    assert not page.select("script")


def test_many_labels_and_months_are_cut_to_the_largest_and_latest(any_library):
    any_library.add(
        Resource(
            Article(title=f"Story {n}", published=date(2020, 1, 1) + timedelta(10 * n)), labels=(f"Theme {n % 150}",)
        )
        for n in range(200)
    )
    counted = survey(any_library)
    assert (len(counted.by_month.rows), len(counted.months)) == (CHARTED_LABELS, CHARTED_MONTHS)
    assert all(counted.sizes[label] == 2 for label in counted.by_month.rows)
    shown = section(report_of(any_library), "months")
    assert f"{200 - sum(counted.months.values())} from earlier months" in shown
    assert "20 largest of 150 labels" in shown


@given(st.lists(st.dates(date(2020, 1, 1), date(2025, 1, 1)) | st.dates(), max_size=80))
def test_the_month_axis_is_ordered_bounded_and_holds_the_latest_months(days):
    months = sorted({day.isoformat()[:7] for day in days})
    axis = month_axis(months)
    assert axis == sorted(set(axis))
    assert len(axis) <= CHARTED_MONTHS
    assert set(months[-CHARTED_MONTHS:]) <= set(axis)


def test_a_file_that_is_no_page_is_not_overwritten(library):
    with pytest.raises(ThemecrawlError, match=r"report\.html"):
        themecrawl.write_report(library, library.path / "library.db")
    assert library.count() == 0


def test_only_a_report_is_replaced_unasked(library, tmp_path):
    (file := tmp_path / "bookmarks.html").write_text("<title>Mine</title>")
    with pytest.raises(ThemecrawlError, match="--overwrite"):
        themecrawl.write_report(library, file)
    assert "Mine" in file.read_text()
    themecrawl.write_report(library, file, overwrite=True)
    assert themecrawl.write_report(library, file).path == file


def test_the_bookmarks_model_is_not_shown_as_the_articles(tmp_path):
    with demo_library(tmp_path) as library:
        themecrawl.train(library, collection="bookmarks")
        text = report_of(library).tree.text_content()
    assert "Cooking" not in text
    assert "Baking" not in text


def test_a_removed_article_is_not_quoted(tmp_path):
    mistake = first_run()[1].evaluation.mistakes[0]
    with demo_library(tmp_path) as library:
        assert mistake.title in section(report_of(library), "mistakes")
        library.delete(one.number for one in list(library.resources()) if one.article.title == mistake.title)
        assert mistake.title not in section(report_of(library), "mistakes")


@given(st.integers(1, 10**7))
def test_every_count_has_one_shade(largest):
    steps = shade_steps(largest)
    assert steps[0] == 1
    assert steps[-1] <= largest
    assert len(steps) <= SHADES
