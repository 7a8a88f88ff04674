"""From a real WordPress's address to the library."""

from datetime import date

import pytest

import themecrawl
from tests.spiders.newsroom import paragraphs, path_of
from tests.spiders.newsroom import story as page_of
from tests.systems.scripted_api import ScriptedSite
from tests.systems.test_feed_paging import publish
from tests.systems.wordpress import LOCKED, REVIEW, STORIES, labels_of, tags_of
from themecrawl import Library

PUBLIC = [story for story in STORIES if story is not LOCKED]


def plain(text):
    """WordPress curls the quotation marks."""
    return text.replace("’", "'")


def records(library):
    return {
        plain(resource.article.title): (
            sorted(resource.labels),
            [(plain(paragraph.text), paragraph.page) for paragraph in resource.article.content],
        )
        for resource in library.resources()
    }


def truth(stories, labels=labels_of):
    return {story.title: (labels(story), [(part.text, part.page) for part in story.content]) for story in stories}


@pytest.mark.parametrize("setup", [{}, {"permalinks": "", "theme": "twentytwentythree", "subfolder": "/blog"}])
def test_a_site_is_crawled_and_refreshed_in_few_requests(wordpress, library, setup):
    url = wordpress.configure(**setup)
    themecrawl.crawl(library, site=url, delay=0)
    assert records(library) == truth(PUBLIC)
    assert len(wordpress.requests()) < 0.45 * len(STORIES)
    wordpress.configure(**setup)
    themecrawl.crawl(library, site=url, delay=0)
    # Whether WordPress redirects these two depends on the permalinks that it has had before.
    assert sum("robots.txt" not in path and "tdmrep" not in path for path in wordpress.requests()) <= 7
    assert records(library) == truth(PUBLIC)


def test_texts_from_the_api_survive_reextraction_and_an_archive(wordpress, library, tmp_path):
    url = wordpress.configure()
    themecrawl.crawl(library, site=url, delay=0)
    themecrawl.reextract(library)
    assert records(library) == truth(PUBLIC)
    themecrawl.export(library, tmp_path / "site.warc.gz")
    wordpress.configure()
    with Library(tmp_path / "imported") as imported, Library(tmp_path / "replayed") as replayed:
        themecrawl.import_files(imported, [tmp_path / "site.warc.gz"])
        themecrawl.crawl(replayed, site=url, replay=[tmp_path / "site.warc.gz"])
        assert records(imported) == records(replayed) == truth(PUBLIC)
    assert wordpress.requests() == []


def test_a_window_is_crawled_and_then_widened(wordpress, library):
    url = wordpress.configure()
    for since in (date(2026, 5, 1), date(2026, 4, 10)):
        themecrawl.crawl(library, site=url, since=since, delay=0)
        assert records(library) == truth(story for story in PUBLIC if story.published.date() >= since)


def test_a_refresh_follows_a_change_of_tags(wordpress, library):
    url = wordpress.configure()
    themecrawl.crawl(library, site=url, delay=0)
    update = "wp_update_post(['ID' => get_page_by_path('story-4', OBJECT, 'post')->ID, 'tags_input' => ['{}']]);"
    wordpress.run(update.format("Plus"))
    try:
        themecrawl.crawl(library, site=url, delay=0)
    finally:
        wordpress.undo(update.format("Q&A"))
    assert records(library)[STORIES[4].title][0] == sorted([*STORIES[4].labels, "Plus"])


@pytest.mark.parametrize("source", ["API", "feed"])
def test_texts_taken_before_a_wall_was_found_are_replaced_by_the_pages(site, library, source):
    ScriptedSite(site, 130) if source == "API" else publish(site, 130)
    walled = [*range(30), *range(41, 130, 47)]
    site.pages.update({path_of(number): page_of(number).replace(paragraphs(number)[2], "") for number in walled})
    themecrawl.crawl(library, **{"site": site.url} if source == "API" else {"sources": f"{site.url}/feed"}, delay=0)
    lengths = {title: len(content) for title, (_, content) in records(library).items()}
    assert lengths == {f"Report number {number}": 2 if number in walled else 3 for number in range(130)}


def test_a_chosen_theme_is_crawled_through_the_api(wordpress, library):
    themecrawl.crawl(library, [f"{wordpress.configure()}tag/qa/"], delay=0)
    members = [story for story in PUBLIC if "Q&A" in tags_of(story)]
    assert records(library) == truth(members, lambda _: ["Q&A"])
    assert len(wordpress.requests()) < len(members) / 2


def test_a_site_with_a_closed_api_is_crawled_through_its_feed(wordpress, library):
    themecrawl.crawl(library, site=wordpress.configure(closed_api=True), delay=0)
    posts = [story for story in PUBLIC if story is not REVIEW]
    assert records(library) == truth(posts, lambda story: [label for label in labels_of(story) if label != "Coast"])


def test_no_paid_text_is_stored(wordpress, library):
    themecrawl.crawl(library, site=wordpress.configure(paid_tag="plus"), delay=0)
    found = {title: [text for text, _ in content] for title, (_, content) in records(library).items()}
    for story in PUBLIC:
        is_whole = found.get(story.title) == [paragraph.text for paragraph in story.content]
        assert is_whole != ("Plus" in tags_of(story)), story.title
