import json
import random
from datetime import UTC, datetime, timedelta

import pytest

from tests.systems.catalogues import listed, themes
from tests.systems.scripted_api import JSON, ScriptedGhost, ScriptedSite
from themecrawl import Theme, list_plugins, load_registry
from themecrawl.spiders.download.failures import Failure

BAD_ANSWERS = [
    (403, {}, "No"),
    "<h1>Back soon</h1>",
    (200, JSON, '[{"id": 1, "li'),
    (200, JSON, '{"code": "rest_no_route"}'),
    (200, JSON, "[1, 2]"),
    (200, JSON, "[]"),
    (200, JSON | {"X-WP-Total": 250}, "[]"),
]


@pytest.mark.parametrize("answer", BAD_ANSWERS)
def test_an_api_that_answers_nonsense_is_done_without(site, answer):
    ScriptedSite(site, 5).on_list = lambda _: answer
    assert listed(site.url) is None


@pytest.mark.parametrize("answer", BAD_ANSWERS)
def test_a_bad_answer_in_the_middle_is_a_failure_and_no_end(site, answer):
    ScriptedSite(site, 250).on_list = lambda number: number > 1 and answer
    with pytest.raises(Failure):
        listed(site.url, take_texts=False)


def test_a_cache_that_ignores_the_query_is_a_failure(site):
    api = ScriptedSite(site, 250)
    first = api.posts({"per_page": 100})
    api.posts = lambda _: first
    with pytest.raises(Failure, match="does not go on"):
        listed(site.url, take_texts=False)


def test_posts_never_come_without_the_themes_that_they_name(site):
    ScriptedSite(site, 5).tags = lambda _: ({}, [])
    with pytest.raises(Failure, match="lacks the terms"):
        listed(site.url)


def test_an_api_that_robots_txt_forbids_is_not_asked(site):
    ScriptedSite(site, 5)["/robots.txt"] = "User-agent: *\nDisallow: /wp-json/"
    assert (listed(site.url), themes(site.url), site.asked("/wp-json")) == (None, None, [])


def test_wordpress_is_recognised_by_its_files_too(site):
    ScriptedSite(site, 5)["/"] = '<link rel="stylesheet" href="/wp-content/themes/a/style.css">'
    assert themes(site.url) == (Theme("Sea", f"{site.url}/tag/sea/", 5),)


@pytest.mark.parametrize("kind", [ScriptedSite, ScriptedGhost])
@pytest.mark.parametrize("seed", range(5))
def test_no_post_is_missed_or_repeated_while_others_come_and_go(site, kind, seed):
    chance = random.Random(seed)
    api = kind(site, 500)

    def edit(number):
        if 1 < number < 6:
            api.numbers = chance.sample(api.numbers, len(api.numbers) - chance.choice([0, 1, 5, 60]))
            api.numbers += range(1000 * number, 1000 * number + chance.choice([0, 0, 1, 130]))

    api.on_list = edit
    urls = [post.url for post in listed(site.url, take_texts=False).posts]
    assert len(urls) == len(set(urls))
    assert {api.address(number) for number in api.numbers if number < 500} <= set(urls)


def test_the_first_refresh_of_a_month_lists_all_posts_again(site):
    api = ScriptedSite(site, 250)
    known = set(map(api.address, api.numbers))
    assert len(listed(site.url, known=known, changed_after=datetime.now(UTC) - timedelta(days=32)).posts) == 250
    assert not any("modified_after" in path for path in site.asked())


@pytest.mark.parametrize(("count", "asked"), [(3, 1), (30, 0)])
def test_a_custom_type_with_terms_of_its_own_counts_only_on_a_site_with_few_posts(site, count, asked):
    api = ScriptedSite(site, count)
    types = api.types({})[1] | {"story": {"slug": "story", "rest_base": "stories", "taxonomies": ["beat"]}}
    api["/wp-json/wp/v2/types"] = json.dumps(types)
    api["/wp-json/wp/v2/stories?orderby=id&per_page=100"] = json.dumps([api.post(99)])
    assert len(listed(site.url, take_texts=False).posts) == count + asked


def test_ghost_gives_no_internal_tag_and_no_paid_text(site):
    api = ScriptedGhost(site, 60)
    api.paid = range(0, 60, 7)
    found = listed(site.url)
    assert themes(site.url) == (Theme("Sea", f"{site.url}/tag/sea/", 60),)
    assert {theme.name for post in found.posts for theme in post.themes} == {"Sea"}
    assert {post.url for post in found.posts if not post.page} == set(map(api.address, api.paid))
    assert len(found.made) > 30
    assert len(listed(site.url, theme_url=f"{site.url}/tag/sea", take_texts=False).posts) == 60


def test_the_manual_s_plugin_is_loaded_listed_and_used(site, tmp_path, pytestconfig):
    manual = (pytestconfig.rootpath / "docs" / "systems.md").read_text()
    (tmp_path / "quill.py").write_text(manual.split("```python")[1].split("```")[0])
    listed_first = list_plugins(folder=tmp_path).systems[0]
    assert (listed_first.name, listed_first.origin) == ("Quill", "folder")

    api = ScriptedSite(site, 1)
    api["/"] = '<meta name="generator" content="Quill 3">'
    topic = {"name": "Sea", "url": f"{site.url}/sea"}
    story = {"id": 1, "url": api.address(0), "title": "A", "time": "2026-01-01T09:00", "html": "", "topics": [topic]}
    api["/api/stories?skip=0"] = json.dumps({"stories": [story], "more": False})
    [post] = listed(site.url, registry=load_registry(folder=tmp_path)).posts
    assert (post.url, post.themes) == (api.address(0), (Theme(**topic),))
