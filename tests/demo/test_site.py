from collections import Counter

import httpx
import pytest

from themecrawl import Page, ThemecrawlError, extract_article, find_themes
from themecrawl.demo.site import demo_site
from themecrawl.demo.stories import STORY_COUNT, stories


@pytest.fixture(scope="module")
def site():
    with demo_site() as running:
        yield running


@pytest.fixture(scope="module")
def pages_from(site):
    """Follows the pager from an address."""

    def follow(url):
        while url:
            yield (page := Page(client.get(url).raise_for_status().content, url))
            url = page.absolute(next(iter(page.select("//a[@rel='next']/@href")), None))

    with httpx.Client(trust_env=False) as client:
        yield follow


def test_stories_overlap_in_theme_and_some_run_over_several_pages():
    assert len({story.path for story in stories()}) == STORY_COUNT
    assert Counter(len(story.labels) for story in stories())[2] > 50
    assert {story.page_count for story in stories()} == {1, 2, 3}
    assert not any(set("<|>$") & set(paragraph.text) for story in stories() for paragraph in story.content)


def test_each_listing_names_exactly_its_stories(site, pages_from):
    for label, url in site.themes.items():
        listed = {page.absolute(a.get("href")) for page in pages_from(url) for a in page.select(".results a")}
        assert listed & set(site.stories) == {url for url, story in site.stories.items() if label in story.labels}


def test_a_story_is_whole_across_its_pages(site, pages_from):
    for url, story in list(site.stories.items())[:20]:
        shown = " ".join(page.tree.text_content() for page in pages_from(url))
        assert all(paragraph.text in shown for paragraph in story.content)


def test_a_port_in_use_is_explained(site):
    with pytest.raises(ThemecrawlError, match="--port"), demo_site(int(site.url.rpartition(":")[2])):
        pass


def test_the_front_page_leads_to_every_theme_with_its_section_and_count(site):
    found = find_themes(site.url, delay=0)
    counts = Counter(label for story in stories() for label in story.labels)
    assert {theme.label: (theme.url, theme.count) for theme in found.themes} == {
        label: (url, counts[label]) for label, url in site.themes.items()
    }
    assert found.article_sitemaps == (f"{site.url}/sitemap.xml",)


def test_a_story_links_to_exactly_its_themes(site, pages_from):
    for url, story in list(site.stories.items())[:12]:
        article = extract_article(next(pages_from(url)).markup, url)
        assert [theme.name for theme in article.theme_links] == [theme.name for theme in story.themes]
