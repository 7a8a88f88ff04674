import json
from urllib.parse import urlsplit

import pytest

import themecrawl
from tests.demo_library import demo_library, first_run
from themecrawl import Article, Resource, ThemecrawlError
from themecrawl.demo.job import _site_for
from themecrawl.demo.stories import STORY_COUNT, stories


def test_the_demo_stores_the_site_as_it_is(tmp_path):
    with demo_library(tmp_path) as library:
        stored = {urlsplit(resource.article.url).path: resource for resource in library.resources()}
    assert len(stored) == STORY_COUNT
    for story in stories():
        article = stored[story.path].article
        assert (article.title, article.day, stored[story.path].labels) == (
            story.title,
            story.published.date(),
            story.labels,
        )
        assert article.content[-1].page == story.page_count
    whole = sum(stored[story.path].article.content == story.content for story in stories())
    assert whole > 0.9 * STORY_COUNT


def test_the_demo_learns_the_themes_and_accounts_for_the_odd_addresses():
    demo = first_run()[1]
    assert demo.evaluation.micro_f1 > 0.8
    assert {"Land > Energy", "Town > Housing"} <= set(demo.prediction.labels)
    assert sum(demo.crawl.refused.values()) + sum(demo.crawl.failed.values()) == 2


def test_a_second_run_knows_the_stories_and_leaves_the_usual_library_alone(cli, tmp_path, monkeypatch):
    demo_library(tmp_path / "demo-library").close()
    monkeypatch.chdir(tmp_path)
    result = cli("demo")
    assert "made up" in result.stderr
    assert "Predicted: " in result.stdout
    assert not (tmp_path / "library").exists()
    counts = json.loads(cli("status", "--json", "--library", "demo-library").stdout)
    assert (counts["articles"], counts["bookmarks"]) == (STORY_COUNT, 25)


def test_a_second_run_whose_port_is_taken_replaces_the_stories(tmp_path):
    with demo_library(tmp_path) as library, themecrawl.demo_site() as other:
        (tmp_path / "demo-site.txt").write_text(other.url)
        library.add([Resource(Article(url=f"{other.url}/story", title="From the last run"))])
        with _site_for(library) as site:
            assert site.url != other.url
        assert (library.count(), library.get(f"{other.url}/story")) == (STORY_COUNT, None)


def test_made_up_stories_never_join_real_ones(library):
    library.add([Resource(Article(url="https://news.example/real", title="Real"))])
    with pytest.raises(ThemecrawlError, match="your own data"):
        themecrawl.run_demo(library)
    assert library.count() == 1
