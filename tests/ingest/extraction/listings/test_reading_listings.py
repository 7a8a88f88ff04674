from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.manual import blocks
from themecrawl.ingest.extraction.listings.reading import read_listing
from themecrawl.ingest.extraction.listings.theme_addresses import has_theme_word
from themecrawl.ingest.extraction.metadata.reading import read_metadata
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.extraction.pagination.next_pages import continuation
from themecrawl.ingest.records import Listing
from themecrawl.ingest.wrappers.base import Wrapper
from themecrawl.ingest.wrappers.registry import Registry

URL = "https://news.example/topic/energy/"


def address(number):
    return f"https://news.example/news/a-story-about-things-{900000 + number}"


def teasers(numbers, extra=""):
    return "".join(
        f"<article><h3><a href='{address(number)}?utm_source=list'>A story about thing {number}</a></h3>{extra}"
        f"<a href='{address(number)}#comments'>Comments</a> <a href='/author/test-author'>Test Author</a></article>"
        for number in numbers
    )


def read(body, head="", registry=None):
    return read_listing(Page(f"<html lang='en'><head>{head}</head><body>{body}</body></html>", URL), registry)


OTHERS = teasers(range(100, 104))


@pytest.mark.parametrize("count", [1, 2, 12])
@pytest.mark.parametrize(
    "layout",
    [
        f"<main><h1>Energy</h1>{{}}</main><aside>{OTHERS}</aside>",
        f"<div class='has-sidebar'><h1>Energy</h1>{{}}<div class='sidebar'>{OTHERS}</div></div>",
        f"<main><h1>Energy</h1><div><h2>Most read</h2>{OTHERS}</div><div>{{}}</div></main>",
        f"<main><h1>Energy</h1>{{}}<h2>Les plus lus</h2><div>{OTHERS}</div></main>",
        f"<main><h1>Energy</h1>{{}}<section><h2>Top stories</h2>{OTHERS}</section></main>",
        f"<nav>{OTHERS}</nav><h1>Energy</h1>{{}}<footer>{OTHERS}</footer>",
        f"<h1>Energy</h1>{{}}{teasers([100], '<span>Anzeige</span>')}",
        f"<h1>Energy</h1>{{}}{OTHERS.replace('news.example', 'shop.test')}",
    ],
)
def test_members_leave_out_rankings_top_stories_adverts_and_navigation(layout, count):
    assert read(layout.format(teasers(range(count)))).article_urls == tuple(map(address, range(count)))


def test_what_follows_the_pager_is_no_member():
    listing = read(f"<h1>Energy</h1>{teasers(range(5))}<a href='?p=2'>Next page</a>{OTHERS}")
    assert (listing.article_urls, listing.next_url) == (tuple(map(address, range(5))), f"{URL}?p=2")
    assert listing.sources == {"theme": "h1", "article_urls": "teasers", "next_url": "pager"}


@pytest.mark.parametrize(("name", "count"), [("css-1ad3f", 3), ("c8ad07", 3), ("ad", 2), ("teaser ad300", 2)])
def test_an_advert_is_not_told_by_letters_in_a_generated_class_name(name, count):
    last = teasers([2]).replace("<article", f"<article class='{name}'")
    assert len(read(f"<h1>Energy</h1>{teasers(range(2))}{last}").article_urls) == count


def test_a_theme_without_stories_does_not_take_the_sidebar():
    assert read(f"<main><h1>Energy</h1><p>Nothing yet.</p></main><aside>{OTHERS}</aside>").article_urls == ()


def test_a_plain_list_of_links():
    items = "".join(
        f"<li><a href='{address(number)}'>The council decides on thing {number}</a></li>" for number in range(3)
    )
    menu = "<ul><li><a href='/about'>About us</a></li><li><a href='/topic/coal/'>Coal</a></li></ul>"
    assert read(f"{menu}<h1>Energy</h1><ul>{items}</ul>").article_urls == tuple(map(address, range(3)))


def test_teaser_dates_where_they_are_stated():
    dated = teasers([0], "<time datetime='2024-03-01T23:30-05:00'>Friday</time>") + teasers([1], "<p>29.02.2024</p>")
    undated = teasers([2], "<p>The farm was approved on 1 March 2019, after years of argument in the council.</p>")
    assert read(dated + undated).dates == {address(0): date(2024, 3, 1), address(1): date(2024, 2, 29)}


@pytest.mark.parametrize(
    "heading",
    ["Alles zu Energy", "Tag: Energy", "Category Archives: Energy", "Energy – Page 2 of 9", "Posts tagged “Energy”"],
)
def test_the_theme_without_decoration(heading):
    assert read(f"<h1><a href='/'>Example</a></h1><h1>{heading}</h1>").theme == "Energy"
    assert read("", f"<title>{heading} | Example News</title>").theme == "Energy"


@pytest.mark.parametrize("name", ["money-fx", "Oil & Gas", "Rock - Pop", "Tag der Einheit", "Formula 1", "Archive"])
def test_the_theme_exactly_as_shown(name):
    assert read(f"<h1>{name}</h1>", f"<title>{name} | Example</title>").theme == name


def test_the_plugin_comes_first_field_by_field():
    class Example(Wrapper):
        domains = ("news.example",)
        theme = ".renamed"
        members = "aside h3 a"

    aside = teasers([7], "<time datetime='2024-03-01'></time>")
    body = f"<h1>Energy</h1>{OTHERS}<a href='?p=2'>Next page</a><aside>{aside}</aside>"
    listing = read(body, registry=Registry([Example]))
    assert (listing.theme, listing.article_urls, listing.next_url) == ("Energy", (address(7),), f"{URL}?p=2")
    assert (listing.wrapper, listing.unmatched) == ("Example", ("theme",))
    assert listing.dates == {address(7): date(2024, 3, 1)}
    assert listing.sources == {"theme": "h1", "article_urls": "plugin Example.members", "next_url": "pager"}


@pytest.mark.parametrize("url", ["", URL, "not an address"])
def test_an_empty_page(url):
    assert read_listing(Page(b"", url)) == Listing(url)


def test_teasers_past_the_limit_are_reported_and_the_pager_is_still_found(monkeypatch, caplog):
    monkeypatch.setattr("themecrawl.ingest.extraction.listings.teasers.MAX_TEASERS", 50)
    listing = read(f"<h1>Energy</h1>{teasers(range(1200))}<a href='?p=2'>Next page</a>")
    assert (listing.article_urls, listing.next_url) == (tuple(map(address, range(50))), f"{URL}?p=2")
    assert "over 50 teasers" in caplog.text


def test_a_long_category_path_is_judged_like_any_other():
    link = f"<h2><a href='/category/{'recipes/cooking-method/' * 8}page/2x'>Recipes</a></h2>"
    assert read(f"<h1>Energy</h1>{teasers([0])}<nav>{link}</nav>").article_urls == (address(0),)


PIECES = [
    *("<h1>", "</h1>", "<h2>", "<article>", "</article>", "<main>", "<aside>", "<div class='pager'>", "</div>", "</a>"),
    *("<a href='?p=2'>", "<a rel='next' href='2/'>", f"<a href='{address(1)}'>", "<a href='//['>", "<a href='?p=²'>"),
    *(
        "<a onclick=\"location='/x'\">",
        "<header>",
        "<p class='lead'>",
        "<b>",
        "<time datetime='x'>",
        "<footer>",
        "<br>",
    ),
    *(
        "<p itemscope itemtype='Article'>",
        "<i itemprop='author' itemref='x'>",
        "<title>",
        "</title>",
        "<link rel=next>",
    ),
    *(
        "2",
        "Next page",
        "Most read",
        "Anzeige",
        "By ",
        "01.03.2024",
        " | ",
        "\xad",
        "A headline of a fair number of words ",
    ),
]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join), st.sampled_from(["", URL, address(1)]))
def test_any_markup_gives_distinct_web_addresses_other_than_its_own(markup, url):
    page = Page(markup, url)
    listing = read_listing(page)
    metadata = read_metadata(page)
    found = [
        *listing.article_urls,
        listing.next_url,
        *continuation(page, metadata.canonical_url, metadata.headline),
        metadata.canonical_url,
    ]
    assert all(link.startswith("https://") and link != url for link in found if link)
    assert len(set(listing.article_urls)) == len(listing.article_urls)


def test_the_manual_s_example():
    for code in blocks("docs/links.md", "python"):
        exec(code, {})


@pytest.mark.parametrize("url", ["https://news.example/?cat=4", "https://news.example/?cat=4&paged=2"])
def test_posts_with_plain_addresses(url):
    cards = "".join(f"<li class='post'><h2><a href='/?p={n}'>Story {n}</a></h2></li>" for n in (2, 3, 94))
    listing = read_listing(Page(f"<h1>Energy</h1><ul>{cards}</ul><a href='/?cat=4&paged=3'>3</a>", url))
    assert listing.article_urls == tuple(f"https://news.example/?p={n}" for n in (2, 3, 94))
    assert list(listing.titles.values()) == ["Story 2", "Story 3", "Story 94"]


def test_what_whole_articles_cite_is_no_member():
    text = "<p>The council met on Monday, and talked for a long time about all that had happened since.</p>" * 10
    cited = f"<p><a href='{address(100)}'>Read what the council decided last year</a></p>"
    assert read(f"<h1>Energy</h1>{teasers(range(3), text + cited)}").article_urls == tuple(map(address, range(3)))


def test_a_lead_story_in_an_aside_belongs_if_it_has_the_tag():
    lead = teasers([0], "<a href='/topic/energy/'>Energy</a>")
    assert read(f"<aside>{lead}</aside>{teasers([1])}").article_urls == (address(0), address(1))
    assert read(f"<aside>{teasers([0])}</aside>{teasers([1])}").article_urls == (address(1),)
    front = Page(f"<aside>{teasers([0])}</aside>{teasers([1])}", "https://news.example/")
    assert read_listing(front).article_urls == (address(0), address(1))


def test_a_last_page_with_one_member_that_the_sidebar_has_too():
    recent = "".join(f"<li><a href='{address(n)}'>A story about thing number {n}</a></li>" for n in range(8))
    body = f"<h1>Energy</h1>{teasers([0])}<a href='{URL}'>1</a> 2{OTHERS}<div class='sidebar'><ul>{recent}</ul></div>"
    assert read_listing(Page(body, f"{URL}page/2/")).article_urls == (address(0),)


def test_an_empty_theme_does_not_take_a_long_sidebar():
    recent = "".join(f"<li><a href='{address(n)}'>A story about thing number {n}</a></li>" for n in range(8))
    assert read(f"<h1>Energy</h1><div class='sidebar'><ul>{recent}</ul></div>").article_urls == ()


@pytest.mark.parametrize(
    "item",
    [
        "<article><a class='entry-title' href='/{0}/'>{1}</a></article>",
        "<li><time>06-30</time> <a href='/{0}/'>{1}</a></li>",
        "<a href='/{0}/'><time>06-30</time><h3>{1}</h3></a>",
        "<div><div><time>2026-06-30</time></div><a class='item-title' href='/{0}/'>{1}</a></div>",
        "<div class='card'><p class='title'><a href='/{0}/'>{1}</a></p><p>A summary.</p></div>",
        "<li><a href='/{0}/'><span class='article-title'>{1}</span></a></li>",
        "<li><span>Jun 30, 2026</span> <a href='/{0}/'>{1}</a></li>",
        "<a href='/{0}/'><time>06-30</time><div>{1}</div></a>",
    ],
)
@pytest.mark.parametrize("headlines", [["円高"], ["東京市場で株価が大きく下落", "円高", "Oil"]])
def test_short_headlines(item, headlines):
    listing = read("<h1>Energy</h1>" + "".join(item.format(f"n{n}", text) for n, text in enumerate(headlines)))
    assert listing.article_urls == tuple(f"https://news.example/n{n}/" for n in range(len(headlines)))
    assert set(listing.titles.values()) <= set(headlines)


def test_a_bare_list_of_short_headlines_at_dated_addresses():
    items = "".join(f"<li><a href='/2026/06/{path}'>Oil</a></li>" for path in ("30/oil.html", "oil/", "30/", ""))
    stories = ("https://news.example/2026/06/30/oil.html", "https://news.example/2026/06/oil/")
    assert read(f"<h1>Energy</h1><ul>{items}</ul>").article_urls == stories


def test_a_site_s_first_stories_stay_among_those_with_longer_numbers():
    paths = [f"/archives/{number}/" for number in range(107, 97, -1)]
    cards = "".join(f"<article><h2><a href='{path}'>A story</a></h2></article>" for path in [*paths, "/shop/"])
    assert read(f"<h1>Energy</h1>{cards}").article_urls == tuple(f"https://news.example{path}" for path in paths)


@pytest.mark.parametrize(
    ("theme", "story"),
    [
        ("/spip.php?mot3", "/spip.php?article{}"),
        ("/index.php?tag/Energy", "/index.php?post/{}"),
        ("/tag:energy", "/s{}"),
    ],
)
def test_routes_that_are_not_written_as_folders(theme, story):
    urls = tuple(f"https://news.example{story.format(n)}" for n in (1, 2))
    cards = "".join(f"<article><h2><a href='{url}'>A story</a></h2></article>" for url in urls)
    listing = read_listing(
        Page(f"<a href='{theme}'>Energy</a><h1>Mot: Energy</h1>{cards}", f"https://news.example{theme}")
    )
    assert (listing.theme, listing.article_urls) == ("Energy", urls)
    assert has_theme_word(listing.url)


def test_a_link_that_is_stretched_over_its_card():
    listing = read("<h1>Energy</h1><article><h2>円高</h2><p>In brief.</p><a href='/posts/n1/'></a></article>")
    assert listing.titles == {"https://news.example/posts/n1/": "円高"}


def test_a_list_with_a_sidebars_name_that_ends_at_the_pager():
    body = f"<section id='recent-posts'>{teasers([0])}</section><nav><a href='{URL}'>1</a> 2</nav>"
    assert read_listing(Page(body, f"{URL}page/2/")).article_urls == (address(0),)
