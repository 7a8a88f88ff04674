import re
from collections import Counter
from dataclasses import replace
from datetime import UTC, date, datetime

import pytest

from tests.systems.catalogues import article_of, label_of, listed, themes
from tests.systems.wordpress import LOCKED, REVIEW, STORIES, labels_of, tags_of
from themecrawl import load_registry
from themecrawl.ingest.assembly.articles import read_page, whole
from themecrawl.spiders.crawl.systems.opening import open_feed
from themecrawl.spiders.fetching import fetch_pages

BY_TITLE = {story.title: story for story in STORIES}
SETUPS = [{}, {"permalinks": "", "theme": "twentytwentythree"}, {"subfolder": "/blog"}]


def story_of(post):
    return BY_TITLE[post.title.removeprefix("Protected: ").replace("’", "'")]


def labels(found):
    return {story_of(post).number: sorted(map(label_of, post.themes)) for post in found.posts}


def record_of(article):
    return replace(article, sources={}, topics=set(article.topics), content=article.paragraphs)


def assert_made_pages_read_as_the_real_ones(posts):
    for post in posts:
        made = article_of(post)
        urls = [post.url, *(f"{post.url}{page}/" for page in range(2, made.content[-1].page + 1))]
        real = whole([read_page(page, load_registry()) for page in fetch_pages(urls, delay=0)])
        assert record_of(made) == record_of(real)
        assert [(part.kind, part.page) for part in made.content] == [(p.kind, p.page) for p in story_of(post).content]
        assert made.published.isoformat() == real.published.isoformat()


@pytest.mark.parametrize("setup", SETUPS)
def test_themes_come_nested_and_counted_without_the_default_category(wordpress, setup):
    found = themes(wordpress.configure(**setup))
    counts = Counter(label for story in STORIES for label in labels_of(story))
    assert {label_of(theme): theme.count for theme in found if theme.count} == counts


@pytest.mark.parametrize("setup", SETUPS)
def test_every_post_is_listed_with_all_its_themes(wordpress, setup):
    found = listed(wordpress.configure(**setup), take_texts=False)
    assert labels(found) == {story.number: labels_of(story) for story in STORIES}
    assert found.catalogue.total == len(found.posts) == len(STORIES)
    assert [(story_of(post), post.refusal) for post in found.posts if post.refusal] == [(LOCKED, "password-protected")]


@pytest.mark.parametrize("theme", ["twentytwentyone", "twentytwentythree"])
def test_most_texts_come_from_the_api_and_give_the_records_of_the_pages(wordpress, theme):
    found = listed(wordpress.configure(theme=theme))
    assert len(found.made) > 0.7 * len(STORIES)
    assert len(wordpress.requests()) < 0.45 * len(STORIES)
    assert {article_of(post).content[-1].page for post in found.made[::3]} > {1}
    assert_made_pages_read_as_the_real_ones(found.made[::3])


def test_pages_that_the_site_does_not_link_are_fetched_too(wordpress):
    found = listed(wordpress.configure(**SETUPS[1]), take_texts=False)
    lengths = {story_of(post).number: 1 + len(post.later_pages) for post in found.posts if post.page}
    assert lengths == {story.number: story.page_count for story in STORIES if story.page_count > 1}


def test_a_paywall_on_a_few_posts_keeps_all_texts_out(wordpress):
    found = listed(wordpress.configure(paid_tag="plus"))
    assert re.search("paywall|withholds", found.doubt)
    assert (found.made, len(found.posts)) == ([], len(STORIES))


def test_the_days_of_a_window_are_the_site_s_own(wordpress):
    since, until = date(2026, 1, 9), date(2026, 1, 20)
    found = listed(wordpress.configure(), since=since, until=until, take_texts=False)
    assert labels(found).keys() == {story.number for story in STORIES if since <= story.published.date() <= until}
    assert found.batches[0].total == len(found.posts)


@pytest.mark.parametrize("setup", SETUPS[:2])
def test_one_theme_s_members_include_those_of_the_themes_below_it(wordpress, setup):
    url = wordpress.configure(**setup)
    by_label = {label_of(theme): theme for theme in themes(url)}
    for label in (STORIES[0].themes[0].section, STORIES[0].labels[0], "Q&A", "Coast"):
        found = listed(url, theme_url=by_label[label].url, take_texts=False)
        members = {story.number for story in STORIES if any(own.startswith(label) for own in labels_of(story))}
        assert labels(found).keys() == members
    assert listed(url, theme_url=f"{url}category/nezarazene/") is None


def test_a_refresh_is_cheap_and_sees_edited_and_backdated_posts(wordpress):
    url = wordpress.configure()
    known = {post.url for post in listed(url, take_texts=False).posts}
    wordpress.configure()
    listed(url, known=known, changed_after=datetime.now(UTC))
    assert len(wordpress.requests()) <= 10
    post = "get_page_by_path('story-3', OBJECT, 'post')->ID"
    fields = "'post_title' => 'Late', 'post_name' => 'late', 'post_status' => 'publish', 'post_date' => '2020-01-01'"
    wordpress.run(f"wp_update_post(['ID' => {post}, 'tags_input' => ['Plus']]); wp_insert_post([{fields}]);")
    try:
        found = listed(url, known=known, changed_after=datetime.now(UTC))
    finally:
        wordpress.undo(
            f"wp_set_post_tags({post}, []); wp_delete_post(get_page_by_path('late', OBJECT, 'post')->ID, 1);"
        )
    changed = {post.title: [theme.name for theme in post.themes] for post in found.posts}
    assert "Plus" in changed[STORIES[3].title]
    assert changed["Late"] == []


def test_a_tag_s_feed_is_paged_to_its_end(wordpress):
    found = listed(f"{wordpress.configure()}tag/qa/feed/", opener=open_feed)
    members = {story.number for story in STORIES if "Q&A" in tags_of(story) and story is not REVIEW}
    assert (labels(found).keys(), found.catalogue.reached_end) == (members, True)
    assert len(found.made) > len(members) / 2
    assert_made_pages_read_as_the_real_ones(found.made[::3])


def test_with_a_closed_api_the_feed_lists_the_posts(wordpress):
    url = wordpress.configure(closed_api=True)
    assert themes(url) is None
    found = listed(url)
    assert found.catalogue.name == "feed"
    expected = {story.number: set(labels_of(story)) - {"Coast"} for story in STORIES if story is not REVIEW}
    assert {number: set(names) for number, names in labels(found).items()} == expected | {LOCKED.number: set()}
    assert [story_of(post) for post in found.posts if post.refusal] == [LOCKED]
    # WordPress's feed has only the first page of a post.
    assert [post.url for post in found.made if story_of(post).page_count > 1] == []
