"""No run stores a wrong text or label, coverage claims only what was shown, and one healthy run mends the rest."""

import random
import re

import pytest

from tests.spiders.gazette import (
    THEMES,
    WALL,
    WALL_TEXT,
    WALL_TEXTS,
    Gazette,
    Story,
    alphabetical,
    bad_hours,
    cards,
    is_first_page,
    is_story,
    newest_first,
    page,
)
from tests.spiders.newsroom import canonical, day_of, labels, next_day, next_page
from themecrawl import Wrapper, merge_labels, remove_label, restore_label, status

WALL_PARAGRAPHS = [WALL_TEXT, WALL_TEXTS["German"], WALL_TEXTS["Arabic"]]

with Gazette(1) as _site:
    BAD_HOURS = list(bad_hours(_site))


@pytest.fixture
def site():
    with Gazette() as server:
        yield server


def crawl_truthfully(site, library, fault=None, **options):
    report = site.crawl(library, fault, **options)
    assert site.wrong(library) == []
    assert site.false_negatives(library) == []
    return report


@pytest.mark.parametrize("name", BAD_HOURS)
def test_a_bad_first_hour_stores_nothing_wrong_and_is_mended(library, site, name):
    report = crawl_truthfully(site, library, bad_hours(site)[name])
    is_told = report.failed or report.refused or not all(theme.is_complete for theme in report.themes)
    assert is_told or not site.missing(library)
    crawl_truthfully(site, library)
    assert site.missing(library) == []


@pytest.mark.parametrize("seed", [*range(12), 39, 62, 101, 308, 317])
def test_any_history_of_faults_and_changes_ends_as_a_healthy_one(library, site, seed):
    pick = random.Random(seed)
    site.order = (newest_first, newest_first, alphabetical, list)[seed % 4]
    site.pinned = site.stories[: seed % 3]
    # With only a story or two behind it, such a wall is told by a later run.
    faults = [name for name in BAD_HOURS if not name.endswith("each headline")]
    for _ in range(4):
        crawl_truthfully(site, library, bad_hours(site)[pick.choice(faults)], depth=pick.choice([1, 2, 50, 50]))
        site.publish(pick.choice([0, 1, 3, 14]))
        for story in pick.sample(site.stories, pick.choice([0, 0, 2, 8])):
            site.stories.remove(story)
    crawl_truthfully(site, library)
    assert site.missing(library) == []


@pytest.mark.parametrize("number", [2, 3])
def test_a_full_page_that_has_lost_its_pager_is_not_the_end(library, site, number):
    site.publish(30)
    report = crawl_truthfully(
        site, library, lambda path: path.endswith(f"page={number}") and site.healthy(path, with_pager=False)
    )
    assert not any(theme.is_complete for theme in report.themes)
    crawl_truthfully(site, library)
    assert site.missing(library) == []


@pytest.mark.parametrize("beyond", [None, "", "?page=2"])
def test_a_full_last_page_is_the_end_whether_the_site_has_no_next_or_repeats_one(library, site, beyond):
    site.stories = [story for story in site.stories if "Energy" in story.labels][:8]
    site.themes = site.themes[:1]
    fault = {"/topic/energy/?page=3": beyond is not None and site.healthy(f"/topic/energy/{beyond}")}.get
    assert crawl_truthfully(site, library, fault).themes[0].is_complete
    assert crawl_truthfully(site, library, fault).themes[0].is_complete
    assert site.asked().count("/topic/energy/?page=3") == 1


@pytest.mark.parametrize(("switch", "is_end"), [("is-invisible", True), ("disabled", True), ("button", False)])
def test_a_missing_page_is_the_end_only_behind_a_link_that_was_switched_off(library, site, switch, is_end):
    site.stories = [story for story in site.stories if "Energy" in story.labels][:8]
    site.themes = site.themes[:1]
    pager = f'<div class="{switch}"><a href="?page=3">Next page</a></div></main>'
    fault = {"/topic/energy/?page=2": site.healthy("/topic/energy/?page=2").replace("</main>", pager)}.get
    assert crawl_truthfully(site, library, fault).themes[0].is_complete == is_end


@pytest.mark.parametrize("depth", [None, 2, 50])
def test_first_pages_that_had_lost_their_pager_are_not_the_end_for_good(library, site, depth):
    site.publish(16)
    if depth:
        site.crawl(library, depth=depth)
    site.crawl(library, lambda path: is_first_page(path) and site.healthy(path, with_pager=False))
    assert not depth or site.false_negatives(library) == []
    site.publish(9)
    crawl_truthfully(site, library)
    assert site.missing(library) == []


def test_a_list_does_not_end_before_the_page_that_its_pager_has_offered(library, site):
    site.publish(30)
    numbers = "".join(f'<a href="?page={number}">{number}</a> ' for number in (2, 3, 4))

    def fault(path):
        markup = path.startswith("/topic/") and site.healthy(path, with_pager=is_first_page(path))
        return markup and markup.replace("<nav>", f"<nav>{numbers}")

    report = crawl_truthfully(site, library, fault)
    assert not any(theme.is_complete for theme in report.themes)
    crawl_truthfully(site, library)
    assert site.missing(library) == []


@pytest.mark.parametrize("ending", ["/", "page=2"])
def test_a_page_that_had_lost_half_its_members_is_read_again(library, site, ending):
    site.publish(30)

    def fault(path):
        is_hit = path.startswith("/topic/") and path.endswith(ending)
        return is_hit and re.sub("<article>.*?</article>", "", site.healthy(path), count=2)

    crawl_truthfully(site, library, fault)
    crawl_truthfully(site, library)
    assert site.missing(library) == []


def test_an_empty_page_after_one_without_the_pinned_teaser_is_not_the_end(library, site):
    site.publish(30)
    site.pinned = site.stories[:1]
    crawl_truthfully(site, library, lambda path: path.endswith("page=3") and (200, {}, ""))


def test_a_story_that_is_published_between_two_pages_costs_no_other(library, site):
    def fault(path):
        if path.endswith("page=2"):
            site.publish(2)

    site.crawl(library, fault)
    assert {story.path for story in site.stories[:24]} <= set(labels(library))
    crawl_truthfully(site, library)
    assert site.missing(library) == []


@pytest.mark.parametrize("following", ["/?page=2", "/page/2/", "/index2.html"])
def test_the_front_page_in_place_of_second_pages_gives_no_labels(library, site, following):
    pager = f'<nav><a rel="next" href="{following}">Next page</a></nav>'
    front = f"<title>Gazette</title><main>{cards(site.stories[:-7:-1])}{pager}</main>"
    crawl_truthfully(site, library, lambda path: path.endswith("page=2") and front)
    crawl_truthfully(site, library)
    assert site.missing(library) == []


@pytest.mark.parametrize("themes", [["harbours"], ["harbours", "schools"]])
def test_a_story_in_place_of_a_theme_gives_it_no_name(library, site, themes):
    story = site.stories[0].html().replace("</main>", "</main><script></script>")
    crawl_truthfully(site, library, {f"/topic/{name}/": story for name in themes}.get, browser=False)
    crawl_truthfully(site, library)
    assert site.missing(library) == []


def test_a_known_theme_that_echoes_its_address_above_any_stories_is_not_believed(library, site):
    site.crawl(library)
    others = [story for story in site.stories if "Harbours" not in story.labels][:5]
    markup = page("Harbours", f"<h1>Harbours</h1><p>Ehkä nämä kiinnostavat.</p>{cards(others)}")
    assert crawl_truthfully(site, library, {"/topic/harbours/": markup}.get).themes[1].failed


@pytest.mark.parametrize(("new", "lead"), [(1, 0), (2, 0), (2, 1), (8, 1)])
def test_a_known_story_tells_that_the_few_new_ones_are_behind_a_wall(library, site, new, lead):
    def wall(path):
        return is_story(path) and site.story_at(path).html([*site.story_at(path).paragraphs[:lead], *WALL_PARAGRAPHS])

    site.crawl(library)
    site.publish(new)
    crawl_truthfully(site, library, wall)
    crawl_truthfully(site, library)
    assert site.missing(library) == []


def test_leads_that_trail_off_above_a_wall_are_not_stored(library, site):
    def wall(path):
        return is_story(path) and site.story_at(path).html([f"{site.story_at(path).paragraphs[0]}…", *WALL_PARAGRAPHS])

    assert crawl_truthfully(site, library, wall).failed


@pytest.mark.parametrize("ending", [WALL_PARAGRAPHS, ["Subscribe to continue reading this story, and all our others."]])
def test_a_lead_that_was_stored_for_the_story_is_whole_after_the_next_run(library, site, ending):
    site.crawl(
        library, lambda path: is_story(path) and site.story_at(path).html([site.story_at(path).paragraphs[0], *ending])
    )
    assert site.wrong(library)
    crawl_truthfully(site, library)
    assert not any(resource.article.cut_short for resource in library.resources())


def test_a_recheck_takes_no_wall_under_the_headline_for_a_correction(library, site):
    story = site.stories[0]
    site.crawl(library)
    report = crawl_truthfully(site, library, {story.path: story.html([WALL_TEXT])}.get, recheck=True)
    assert [problem.url for problem in report.problems] == [site.url + story.path]


def test_a_list_that_has_shrunk_is_read_from_where_it_is_known(library, site):
    site.publish(40)
    site.crawl(library, depth=3)
    del site.stories[-30:-3]
    crawl_truthfully(site, library)
    assert site.missing(library) == []


def test_an_oldest_first_dossier_grows_at_its_end_and_covers_only_its_beginning(library, site):
    site.order = list
    site.publish(20)
    crawl_truthfully(site, library, depth=2)
    assert all(theme.until < day_of(30) for theme in status(library).coverage)
    site.crawl(library)
    site.publish(12)
    site.visits.clear()
    crawl_truthfully(site, library)
    assert site.missing(library) == []
    assert "/topic/energy/?page=2" not in site.asked()


def test_since_does_not_end_an_oldest_first_dossier_at_its_first_page(library, site):
    site.order = list
    site.crawl(library, since=day_of(18))
    assert set(labels(library)) == {story.path for story in site.stories[18:]}


def test_a_restored_label_and_an_undone_merge_get_their_articles_back(any_library, site):
    site.crawl(any_library)
    remove_label(any_library, "Energy")
    merge_labels(any_library, "Harbours", "Schools")
    site.crawl(any_library)
    restore_label(any_library, "Energy")
    restore_label(any_library, "Harbours")
    crawl_truthfully(site, any_library)
    assert site.missing(any_library) == []


def test_a_plugin_written_later_finds_the_members_that_were_missed(library, site):
    class FirstTwo(Wrapper):
        domains = ("127.0.0.1",)
        members = "article:nth-child(-n+2) a"

    class All(Wrapper):
        domains = ("127.0.0.1",)
        members = "article a"

    site.crawl(library, plugins=[FirstTwo])
    assert site.missing(library)
    site.crawl(library, plugins=[All])
    assert site.missing(library) == []


def test_briefs_with_a_standing_paragraph_and_one_wrong_canonical_link_stay_apart(library, site):
    standing = "The Gazette is read in every town of the county, and has been for a hundred years. " * 8
    head = canonical(site.stories[0].path)
    site.crawl(
        library,
        lambda path: (
            site.story_at(path) and site.story_at(path).html([site.story_at(path).paragraphs[0], standing], head)
        ),
    )
    assert site.missing(library) == []


def test_a_wall_in_place_of_a_later_page_is_not_joined(library, site):
    story = site.stories[0]
    first = story.html().replace("</article>", f"{next_page('?page=2')}</article>")
    report = site.crawl(library, {story.path: first, f"{story.path}?page=2": WALL}.get)
    assert report.failed == {"a later page is not this article's": 1}


def test_a_meta_refresh_is_a_redirect(library, site):
    story = site.stories[0]
    stub = page("Moved", "").replace("</head>", f'<meta http-equiv="Refresh" content="0;URL={story.path}.html"></head>')
    site.crawl(library, {story.path: stub, f"{story.path}.html": story.html()}.get)
    assert library.get(f"{site.url}{story.path}.html").labels == tuple(story.labels)


def test_a_wall_under_each_headline_is_told_once_it_has_come_three_times(library, site):
    site.crawl(library)
    for _ in range(3):
        site.publish(1)
        site.crawl(library, lambda path: path == site.stories[-1].path and site.stories[-1].html([WALL_TEXT] * 2))
    crawl_truthfully(site, library)
    assert site.missing(library) == []


def test_a_lone_wall_under_its_headline_gives_way_to_the_story_on_the_next_day(any_library, site):
    story = site.stories[-1]
    site.crawl(any_library, {story.path: story.html([WALL_TEXT] * 2)}.get)
    next_day(any_library)
    crawl_truthfully(site, any_library)
    assert site.missing(any_library) == []


@pytest.mark.parametrize("is_walled_then", [False, True])
def test_a_brief_that_says_nothing_of_its_headline_is_read_once_more_and_kept(library, site, is_walled_then):
    story = site.stories[-1]
    story.paragraphs = ["The ferry will run again from Monday, after six weeks in dry dock, its owners have said."] * 2
    for is_next_day, requests in [(False, 1), (False, 1), (True, 2), (True, 2)]:
        if is_next_day:
            next_day(library)
        wall = is_next_day and is_walled_then and story.html([WALL_TEXT] * 2)
        crawl_truthfully(site, library, {story.path: wall}.get)
        assert site.asked().count(story.path) == requests


def test_a_rewritten_headline_is_stored_on_request(library, site):
    story = site.stories[0]
    other = Story(999)
    other.title = f"Uproar in {other.nouns[0]}"
    assert site.crawl(library, {story.path: other.html()}.get).failed == {"the page does not fit its teaser": 1}
    assert site.crawl(library, {story.path: other.html()}.get, retry=True).stored == 1


def test_a_recheck_reports_corrections_and_takedowns_and_keeps_the_rest(any_library, site):
    corrected, gone, walled, tagged = site.stories[:4]
    site.crawl(any_library, {tagged.path: (200, {"ETag": '"a"'}, tagged.html())}.get)
    corrected.paragraphs.append("Correction: the council of the town met on Tuesday, and not on Monday as we said.")
    answers = {gone.path: (410, {}, ""), walled.path: WALL}
    answers[tagged.path] = lambda handler: (304 if handler.headers["If-None-Match"] == '"a"' else 500, {}, "")
    report = site.crawl(any_library, answers.get, recheck=True)
    assert (report.corrected, report.taken_down) == ((site.url + corrected.path,), (site.url + gone.path,))
    assert [problem.url for problem in report.problems] == [site.url + walled.path]
    assert (site.wrong(any_library), site.missing(any_library)) == ([], [])
    assert {folder.label for folder in any_library.tree()} == set(THEMES)
