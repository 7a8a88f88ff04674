"""A healthy site loses nothing to the crawl's doubts, however odd its teasers, stories and headings are."""

import pytest

from tests.spiders.gazette import Gazette, alphabetical

ODDITIES = []


def oddity(change):
    ODDITIES.append(change)
    return change


def numbered(stories):
    """With addresses that spell nothing."""
    for story in stories:
        story.path = f"/story/{10000 + story.number}"
    return stories


@oddity
def rewritten_headlines(site):
    for story in numbered(site.stories)[::5]:
        story.teaser = "Nobody expected quite such trouble today"
        story.paragraphs += [f"{text} So it goes." for text in story.paragraphs]


@oddity
def kickers_for_teasers(site):
    for story in numbered(site.stories)[::3]:
        story.teaser = "Weekend Essay"


@oddity
def teasers_that_say_nothing(site):
    for story in numbered(site.stories)[::2]:
        story.teaser = "Open the report"


@oddity
def briefs_that_are_alike(site):
    for story in site.stories[:3]:
        story.paragraphs = ["The quarterly dividend stays at ten cents, payable in April."]


@oddity
def some_undated_stories(site):
    for story in site.stories[::9]:
        story.is_dated = False
        story.teaser = f"Why {story.nouns[0]} feels betrayed"


@oddity
def an_undated_column_with_one_title(site):
    for story in site.stories[::3]:
        story.title = "Letters from our readers"
        story.is_dated = False


@oddity
def transliterated_addresses(site):
    for story in site.stories[::4]:
        story.title = f"Совет обсудил дело {story.number}"
        story.teaser = "Читать дальше"
        story.path = f"/story/sovet-obsudil-delo-{story.number}"


@oddity
def later_pages_with_only_a_number(site):
    site.heading = lambda name, number: name if number == 1 else f"Page {number}"


@oddity
def later_pages_with_only_the_sites_name(site):
    site.heading = lambda name, number: name if number == 1 else "Gazette"


@oddity
def later_pages_with_one_heading(site):
    site.publish(20)
    site.heading = lambda name, number: name if number == 1 else "Older stories"


@oddity
def names_in_a_phrase_and_one_page_each(site):
    del site.stories[8:]
    site.heading = lambda name, _: f"All our stories about: {name}"


@oddity
def ordered_by_the_alphabet(site):
    site.order = alphabetical


@oddity
def pinned_teasers(site):
    site.pinned = site.stories[:3]


@pytest.mark.parametrize("change", ODDITIES, ids=lambda change: change.__name__)
def test_every_story_is_stored_at_once_and_never_asked_for_again(library, change):
    with Gazette() as site:
        change(site)
        report = site.crawl(library)
        assert (report.failed, site.wrong(library), site.missing(library)) == ({}, [], [])
        assert all(theme.is_complete for theme in report.themes)
        known = {story.path for story in site.stories}
        site.publish(5)
        site.visits.clear()
        site.crawl(library)
        assert (site.wrong(library), site.missing(library)) == ([], [])
        assert known.isdisjoint(site.asked())


def test_small_themes_whose_names_are_not_their_addresses_are_believed(library):
    names = {"Energy": "Power and heat", "Harbours": "Ships", "Schools": "Learning"}
    with Gazette(10) as site:
        site.heading = lambda name, _: names[name]
        site.crawl(library)
        stored = {resource.article.title: set(resource.labels) for resource in library.resources()}
        assert stored == {story.title: {names[label] for label in story.labels} for story in site.stories}
