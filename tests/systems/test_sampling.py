import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.spiders.newsroom import day_of, paragraphs, path_of, story
from tests.systems.catalogues import article_of, listed
from tests.systems.scripted_api import ScriptedSite, text_of
from themecrawl import Article, Paragraph, load_registry
from themecrawl.ingest.assembly.articles import read_page
from themecrawl.ingest.extraction.blocks import legible, one_line
from themecrawl.ingest.records import Kind
from themecrawl.ingest.systems.made_pages import make_page

PAID = '<script type="application/ld+json">{"@type": "NewsArticle", "isAccessibleForFree": false}</script>'
WALLS = {
    "cut": lambda number: story(number).replace(paragraphs(number)[2], ""),
    "marked as paid": lambda number: story(number, head=PAID),
    "refused": lambda number: (402, {}, "Pay"),
    "reserved by a tag": lambda number: story(number, head='<meta name="tdm-reservation" content="1">'),
    "reserved by a header": lambda number: (200, {"tdm-reservation": "1"}, story(number)),
}


def test_few_pages_are_fetched_and_none_of_a_known_post(site):
    api = ScriptedSite(site, 250)
    known = set(map(api.address, range(50)))
    found = listed(site.url, known=known)
    assert {post.url for post in found.posts if not post.page} == known
    assert len(site.asked("/news")) == 200 - len(found.made) < 20
    article = article_of(found.made[0])
    number = int(article.title.split()[-1])
    assert (article.published, article.paragraphs, article.language) == (day_of(number), paragraphs(number), "en")
    assert article.sources["content"] == "WordPress API"


@pytest.mark.parametrize("wall", WALLS)
def test_a_wall_before_the_oldest_posts_withdraws_the_texts_taken_so_far(site, wall):
    api = ScriptedSite(site, 150)
    api.update({path_of(number): WALLS[wall](number) for number in range(3)})
    found = listed(site.url)
    assert len(found.withdrawn) > 80
    assert found.made == []
    assert found.doubt.startswith(api.address(0))


def test_one_post_whose_markup_differs_is_sampled(site):
    api = ScriptedSite(site, 90)
    api.content = lambda number: f'<div class="members">{text_of(number)}</div>' if number == 40 else text_of(number)
    api[path_of(40)] = WALLS["cut"](40)
    assert listed(site.url).made == []


def test_no_text_is_taken_for_an_address_that_is_forbidden_or_reserved(site):
    api = ScriptedSite(site, 60)
    api["/robots.txt"] = f"User-agent: *\nDisallow: {path_of(30)}"
    api["/.well-known/tdmrep.json"] = json.dumps([{"location": path_of(31), "tdm-reservation": 1}])
    assert {post.url for post in listed(site.url).posts if not post.page} == {api.address(30), api.address(31)}


def test_no_text_is_taken_from_an_api_that_gives_only_the_beginning(site):
    ScriptedSite(site, 60).content = lambda number: f"<p>{paragraphs(number)[0]}</p>"
    found = listed(site.url)
    assert (found.made, len(site.asked("/news"))) == ([], 1)


def test_no_text_is_taken_where_pages_say_more_than_the_api(site):
    api = ScriptedSite(site, 90)
    for number in range(90):
        api[path_of(number)] = story(number, head=f'<meta name="description" content="All about matter {number}.">')
    found = listed(site.url)
    assert found.made == []
    assert "same records" in found.doubt


def test_what_extraction_leaves_out_of_the_samples_is_left_out_of_all(site):
    api = ScriptedSite(site, 60)
    buttons = '<div class="share"><ul><li><a href="/a">Share</a></li><li><a href="/b">Print no. {}</a></li></ul></div>'
    api.content = lambda number: text_of(number) + buttons.format(number)
    api.update({path_of(number): story(number, links=buttons.format(number)) for number in range(60)})
    found = listed(site.url)
    assert len(found.made) > 40
    assert {len(article_of(post).content) for post in found.made} == {3}


LINES = st.text().map(lambda text: legible(one_line(text))).filter(bool)


@given(LINES, st.lists(st.tuples(LINES, st.sampled_from(Kind)), min_size=1), st.booleans(), st.lists(LINES, max_size=2))
def test_a_made_page_reads_back_as_its_article(line, blocks, has_lead, names):
    content = [Paragraph(f"{text}\n  <p>{text}", kind, 1 + place // 2) for place, (text, kind) in enumerate(blocks)]
    moment = datetime(2026, 3, 1, 9, 30, tzinfo=UTC)
    url = "https://news.example/?p=1&a=2"
    article = Article(url, line, moment, line, tuple(names), tuple(names), "de", tuple(content), url, has_lead=has_lead)
    assert replace(read_page(make_page(article, "feed", moment), load_registry()), sources={}) == article
