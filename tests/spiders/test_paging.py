import tempfile
from datetime import date

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from sqlalchemy import select

from tests.spiders.newsroom import crawl, day_of, labels, listing, path_of, paths
from themecrawl import CrawlFailed, Library, ThemeSource
from themecrawl.api.datasets.labels import remove_label, rename_label
from themecrawl.ingest.library.schema.crawls import listings, memberships

DOWN = (503, {}, "")
AT_ONCE = {"settings": {"RETRY_TIMES": 0}}


def state(library):
    with library.reading() as connection:
        return connection.execute(select(listings)).one()


def test_an_article_of_two_themes_is_fetched_once_and_gets_both_labels(any_library, site):
    report = crawl(any_library, site.theme("Energy", range(6)), site.theme("Trade", range(4, 9)))
    assert (report.stored, report.known) == (9, 0)
    assert labels(any_library)[path_of(5)] == ["Energy", "Trade"]
    assert sorted(site.asked("/news")) == sorted(paths(*range(9)))
    assert len(list((any_library.path / "xml").rglob("*.xml"))) == 9


def test_themes_of_one_name_on_two_sites_are_one_folder(library, site, other_site):
    crawl(library, site.theme("Energy", range(3)), other_site.theme("ENERGY", range(3, 6)))
    assert len(library.tree()) == 1
    assert library.count() == 6


def test_a_refresh_stops_after_a_page_that_adds_nothing(any_library, site):
    crawl(any_library, site.theme("Energy", range(20)))
    site.visits.clear()
    report = crawl(any_library, site.theme("Energy", range(22)))
    assert site.asked("/theme") == ["/theme/energy/", "/theme/energy/?p=2"]
    assert set(site.asked("/news")) == paths(20, 21)
    assert (report.stored, report.themes[0].stopped) == (2, "nothing new")
    with any_library.reading() as connection:
        seen = connection.execute(select(memberships)).all()
    assert sum(row.last_seen > row.first_seen for row in seen) == 6


def test_neither_a_pinned_teaser_nor_an_article_known_from_elsewhere_stops_a_refresh(library, site):
    crawl(library, site.theme("Energy", range(1, 5), pinned=[0]), site.theme("Trade", range(10, 18)))
    crawl(library, site.theme("Energy", [*range(1, 5), *range(8, 18)], pinned=[0]))
    assert all("Energy" in labels(library)[path] for path in paths(*range(8, 18)))


def test_labels_that_have_scrolled_off_are_kept(library, site):
    crawl(library, site.theme("Energy", range(4)))
    crawl(library, site.theme("Energy", range(10, 14)))
    assert labels(library)[path_of(0)] == ["Energy"]
    assert not state(library).exhausted, "stories may have come and gone between the two visits"
    assert state(library).covered_from > day_of(10)


def test_a_deeper_crawl_goes_on_where_the_last_one_stopped(library, site):
    theme = site.theme("Energy", range(20))
    crawl(library, theme, depth=3)
    assert (library.count(), state(library).stopped, state(library).exhausted) == (12, "depth reached", False)
    assert day_of(8) < state(library).covered_from <= day_of(11)
    assert state(library).covered_until == date.today()
    site.visits.clear()
    crawl(library, theme)
    assert site.asked("/theme") == ["/theme/energy/", *(f"/theme/energy/?p={page}" for page in (3, 4, 5, 6))]
    assert (library.count(), state(library).stopped, state(library).exhausted) == (20, "last page", True)


def test_a_pinned_old_teaser_does_not_widen_the_coverage(library, site):
    crawl(library, site.theme("Energy", range(100, 120), pinned=[0]), depth=2)
    assert state(library).covered_from > day_of(112)


def test_a_refresh_that_broke_off_is_finished_by_the_next(library, site):
    crawl(library, site.theme("Energy", range(4)))
    theme = site.theme("Energy", range(16))
    site.pages["/theme/energy/?p=2"] = [DOWN, site.pages["/theme/energy/?p=2"]]
    assert crawl(library, theme, **AT_ONCE).themes[0].failed
    assert state(library).stopped == "HTTP 503"
    crawl(library, theme)
    assert (library.count(), state(library).exhausted) == (16, True)


def test_a_refresh_that_cannot_close_the_gap_gives_up_the_older_coverage(library, site):
    crawl(library, site.theme("Energy", range(4)))
    theme = site.theme("Energy", range(20))
    crawl(library, theme, depth=2)
    assert not state(library).exhausted
    assert state(library).covered_from > day_of(12)
    crawl(library, theme)
    assert (library.count(), state(library).exhausted) == (20, True)


def test_an_expired_link_to_the_next_page_is_found_again_from_the_top(library, site):
    theme = site.theme("Energy", range(8))
    first = site.pages["/theme/energy/"]
    site.pages["/theme/energy/"] = [first.replace("?p=2", "?p=2&cursor=old"), first]
    crawl(library, theme, depth=1)
    crawl(library, theme)
    assert library.count() == 8


def test_since_stops_at_a_page_of_older_articles_and_an_earlier_day_goes_on(library, site):
    theme = site.theme("Energy", range(20))
    report = crawl(library, theme, since=day_of(14))
    assert set(labels(library)) == paths(*range(14, 20))
    assert (len(site.asked("/theme")), report.themes[0].stopped) == (3, "start date reached")
    assert state(library).covered_from <= day_of(14)
    site.visits.clear()
    crawl(library, theme, since=day_of(14))
    assert site.asked("/theme") + site.asked("/news") == ["/theme/energy/"]
    crawl(library, theme, since=day_of(6), until=day_of(30))
    assert set(labels(library)) == paths(*range(6, 20))


def test_an_article_too_old_for_one_theme_is_stored_for_another_with_both_labels(library, site):
    recent = ThemeSource(site.theme("Energy", range(4)), since=day_of(2))
    crawl(library, recent, site.theme("Trade", [1, 7, 8]))
    assert labels(library)[path_of(1)] == ["Energy", "Trade"]
    assert path_of(0) not in labels(library)


def test_a_pager_that_repeats_itself_ends_without_claiming_the_end(library, site):
    theme = site.theme("Energy", range(4))
    for page in range(1, 60):
        site.pages["/theme/energy/" + f"?p={page}" * (page > 1)] = listing(
            "Energy", paths(0, 1, 2, 3), f"?p={page + 1}"
        )
    crawl(library, theme)
    assert (len(site.asked("/theme")), state(library).exhausted) == (2, False)


@pytest.mark.parametrize("stories", [6, 12])
def test_a_single_page_without_scripts_is_the_whole_theme(library, site, stories):
    theme = site.theme("Energy", range(10, 10 + stories), per_page=stories)
    for _ in range(2):
        crawl(library, theme)
        assert (state(library).exhausted, state(library).covered_from) == (True, day_of(10))
    assert site.asked("/theme") == ["/theme/energy/"] * 2


def test_a_full_page_at_the_end_of_a_pager_is_the_last(library, site):
    crawl(library, site.theme("Energy", range(20), per_page=10))
    assert state(library).exhausted


def test_label_edits_and_corrections_outlast_a_crawl(library, site):
    crawl(library, site.theme("Energy", range(3)), site.theme("Trade", range(3, 6)))
    rename_label(library, "Energy", "Power")
    remove_label(library, "Trade")
    library.correct(library.get(site.url + path_of(2)).number, remove=["Power"])
    report = crawl(library, site.theme("Energy", range(4)), site.theme("Trade", range(3, 7)))
    assert [folder.label for folder in library.tree()] == ["Power"]
    assert (labels(library)[path_of(3)], labels(library)[path_of(2)]) == (["Power"], [])
    assert report.themes[1].stopped == "label removed"


def test_a_page_without_members_is_a_failure_that_leaves_no_label(library, site):
    site.pages["/empty"] = listing("Empty", [])
    with pytest.raises(CrawlFailed, match="no articles found"):
        crawl(library, site.url + "/empty")
    assert not len(library.tree())


@settings(max_examples=12, phases=[Phase.generate], suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.integers(0, 9), st.integers(1, 4), st.integers(2, 6)), min_size=2, max_size=4))
def test_coverage_is_never_overstated_and_a_last_run_completes_any_history(site, weeks):
    published = 4
    with tempfile.TemporaryDirectory() as folder, Library(folder) as library:
        for news, depth, broken in weeks:
            theme = site.theme("Energy", range(published := published + news))
            site.pages[f"/theme/energy/?p={broken}"] = DOWN
            report, found = crawl(library, theme, depth=depth, **AT_ONCE), state(library)
            covered = [n for n in range(published) if found.exhausted or day_of(n) >= found.covered_from]
            assert report.themes[0].failed or paths(*covered) <= set(labels(library))
        crawl(library, site.theme("Energy", range(published)))
        assert set(labels(library)) == paths(*range(published))
