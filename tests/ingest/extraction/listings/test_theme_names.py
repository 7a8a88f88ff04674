import pickle
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from themecrawl.ingest.extraction.listings.reading import read_listing
from themecrawl.ingest.extraction.listings.template import SiteTemplate
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.records import Listing

SITE = "https://news.example"


def address(number):
    return f"{SITE}/news/a-story-about-things-{900000 + number}"


def cards(numbers):
    teasers = (f"<article><h3><a href='{address(n)}'>A story about thing {n}</a></h3></article>" for n in numbers)
    return f"<div>{''.join(teasers)}</div>"


def read(path, top="", title="The Courier", members=(0,), rest=""):
    return read_listing(Page(f"<title>{title}</title><body>{top}{cards(members)}{rest}</body>", SITE + path))


def refined(listings):
    template = SiteTemplate.learn(pickle.loads(pickle.dumps(listings)))
    return [template.refine(listing) for listing in listings]


@pytest.mark.parametrize(
    ("path", "top", "name"),
    [
        (f"/tag/{quote('原油')}/", "<h1>「原油」の記事一覧</h1>", "原油"),
        (f"/tag/{quote('النفط-الخام')}/", "<h1>الوسم: النفط الخام</h1>", "النفط الخام"),
        ("/stitek/oel-gas/page/2/", "<h1>Štítek: Öl &amp; Gas</h1>", "Öl & Gas"),
        ("/tag/ol-gas.html", "<h1>Tags</h1><h2>Öl &amp; Gas</h2>", "Öl & Gas"),
        ("/tags/c/", "<h1>All the news, all the time</h1><div>C++ (12)</div>", "C++"),
        ("/topics/energy-471100", "<h1>Aihe: Energy</h1>", "Energy"),
        ("/?cat=4", "<a href='/?cat=4'>Energia</a><h1>Aihealue: Energia</h1>", "Energia"),
        ("/andor/", "<a href='/andor/'>Star Wars: Andor</a><h1>Star Wars: Andor</h1>", "Star Wars: Andor"),
    ],
)
def test_a_name_that_the_address_or_a_link_confirms(path, top, name):
    listing = read(path, top)
    assert (listing.theme, listing.name_is_confirmed) == (name, True)


@pytest.mark.parametrize(
    ("path", "top", "title", "name"),
    [
        ("/topic/trump/", "<h1>Donald Trump</h1>", "", "Donald Trump"),
        ("/tag/kaffee/", "<h1>Einträge über Kaffee</h1>", "", "Kaffee"),
        ("/?cat=4", "<h1>تصنيف: قهوة</h1>", "قهوة – The Courier", "قهوة"),
        ("/t/12", "<h1>Energy</h1><a href='/t/12'>Latest</a>", "Energy | Latest | The Courier", "Energy"),
        ("/tag/energy/", "<a href='/tag/energy/'>Energy</a><h1>Page not found</h1>", "", "Page not found"),
        ("/tag/energy/", "<h1>Nothing was found at /tag/energy/.</h1>", "", None),
    ],
)
def test_a_name_without_a_witness(path, top, title, name):
    listing = read(path, top, title)
    assert not listing.name_is_confirmed
    assert name in (listing.theme, None)


@pytest.mark.parametrize(
    ("top", "title"),
    [
        ("<h1>Aihe: {}</h1>", "The Courier"),
        ("<h1>Kaikki jutut aiheesta {} (12)</h1>", "The Courier"),
        ("<h1>{}に関する記事</h1>", "The Courier"),
        ("<h1>All the news, all the time</h1>", "The Courier - {}"),
        ("<h1>Aiheet</h1><div class='name'>{}</div><p>3.4.2026</p>", "The Courier"),
    ],
)
def test_the_name_is_what_differs_between_a_sites_pages(top, title):
    names = ["Crude oil", "Palm oil", "原油", "قهوة", "G7"]
    pages = [read(f"/?c={n}", top.format(name), title.format(name), [n]) for n, name in enumerate(names)]
    assert [listing.theme for listing in refined(pages)] == names
    later = read("/?c=1&page=2", top.format("Palm oil"), f"{title.format('Palm oil')} - Sivu 2", [9])
    assert SiteTemplate.learn(pages).refine(later).theme == "Palm oil"


def test_two_names_keep_the_word_that_they_share():
    pages = [read(f"/?c={n}", f"<h1>Aihe: {name} oil</h1>", members=[n]) for n, name in enumerate(["Crude", "Palm"])]
    assert [listing.theme for listing in refined(pages)] == ["Crude oil", "Palm oil"]


def test_themes_that_differ_only_in_a_page_parameter_stay_apart():
    pages = [read(f"/?page={n}", f"<h1>{name}</h1>", members=[n]) for n, name in enumerate(["Coal", "Wind"])]
    assert [listing.theme for listing in refined(pages)] == ["Coal", "Wind"]


def test_identical_error_pages_have_no_name_and_spoil_no_other():
    errors = [read(f"/tag/{slug}/", "<h1>Sivua ei löydy</h1>", members=[7, 8]) for slug in ("coal", "oil", "gas")]
    sound = read("/tag/wind/", "<h1>Aihe: Wind</h1>", members=[7, 8, 9])
    assert [listing.theme for listing in refined([*errors, sound])] == [None, None, None, "Wind"]
    assert refined([*errors, sound])[-1].article_urls == sound.article_urls


@pytest.mark.parametrize(
    ("path", "title"),
    [
        ("/tag/crude-oil/feed/", "Crude Oil – The Courier"),
        ("/feeds/crude-oil.atom.xml", "The Courier - Crude Oil"),
        ("/tags/crude-oil/index.xml", "Crude Oil on The Courier"),
        ("/tag/crude-oil/rss", "The Courier » Crude Oil Tag Feed"),
        ("/?feed=rss2&cat=4", "Crude Oil – The Courier"),
    ],
)
def test_a_tags_feed_is_named_as_its_page(path, title):
    assert refined([Listing(SITE + path, title, (address(0),))])[0].theme == "Crude Oil"


def test_a_whole_sites_feed_keeps_its_title():
    assert refined([Listing(f"{SITE}/feed/", "The Courier - News", (address(0),))])[0].theme == "The Courier - News"


def themes(*member_lists, rest=""):
    return [read(f"/tag/t{n}/", f"<h1>T{n}</h1>", members=own, rest=rest) for n, own in enumerate(member_lists)]


@pytest.mark.parametrize("count", [2, 3, 6])
def test_a_box_on_every_listing_gives_no_members(count):
    own = [[100], *([n, n + 10] for n in range(1, count))]
    pages = themes(*own, rest=cards([100, 101, 102]))
    assert [listing.article_urls for listing in refined(pages)] == [tuple(map(address, numbers)) for numbers in own]
    assert address(101) not in refined(pages)[0].titles


@pytest.mark.parametrize("count", [2, 3, 5])
def test_stories_that_belong_to_all_of_a_few_themes_stay(count):
    pages = themes(*([*range(100, 109), n] for n in range(count)))
    assert refined(pages) == pages


def test_a_story_pinned_to_every_one_of_many_themes_goes():
    pages = themes(*([100, n] for n in range(12)))
    assert [listing.article_urls for listing in refined(pages)] == [(address(n),) for n in range(12)]


@given(st.lists(st.tuples(st.text("/?=&.a1%é", max_size=8), st.text("a1 :|(「」)-é原", max_size=12)), max_size=6))
def test_any_pages_give_names_that_they_show(pages):
    listings = [read(f"/{path}", f"<h1>{text}</h1>", text, [n]) for n, (path, text) in enumerate(pages)]
    shown = " | ".join(text for listing in listings for text in listing.captions.values())
    for before, after in zip(listings, refined(listings), strict=True):
        assert after.article_urls == before.article_urls
        assert after.theme is None or (after.theme.strip() and after.theme in shown)
