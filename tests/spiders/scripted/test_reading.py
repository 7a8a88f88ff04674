"""What is read from pages and answers, with no request and no browser."""

import html
import json
from datetime import UTC, datetime
from urllib.parse import parse_qs, quote, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.portal import Story, cards, items
from themecrawl import Page, Paging
from themecrawl.ingest.extraction.scripted.clues import read_clues
from themecrawl.ingest.extraction.scripted.controls import find_controls, is_same_theme, member_links
from themecrawl.ingest.extraction.scripted.replies import read_reply
from themecrawl.ingest.extraction.scripted.shells import awaits_body, needs_scripts
from themecrawl.ingest.records import RawPage
from themecrawl.ingest.wrappers.induction.paging import Watched, induce_paging
from themecrawl.ingest.wrappers.paging import PagingRequest

SITE = "https://news.example"
THEME = f"{SITE}/topics/harbour/"
STORIES = [Story("harbour", number) for number in range(18)]
URLS = tuple(SITE + story.path for story in STORIES)
STATE = json.dumps({"feed": items(STORIES)})


def raw(text, url=THEME):
    return RawPage(url, text.encode(), datetime(2026, 4, 1, tzinfo=UTC), "text/html; charset=utf-8")


def theme_page(after, shown=6):
    return (
        f"<html><body><main><h1>Harbour</h1><div>{cards(STORIES[:shown])}</div>{after}</main><script></script></body>"
    )


def nuxt_table():
    table = [["Reactive", 1], {"data": 2}, []]
    for item in items(STORIES):
        table[2].append(len(table))
        table += [{key: len(table) + 1 + place for place, key in enumerate(item)}, *item.values()]
    return json.dumps(table)


@pytest.mark.parametrize("shown", [0, 6])
@pytest.mark.parametrize(
    "holder",
    [
        f'<script type="application/json">{STATE}</script>',
        f"<script>var a = 1; window.__STATE__ = {STATE}; start()</script>",
        f"<script>window.state = JSON.parse({json.dumps(STATE)})</script>",
        f'<div data-props="{html.escape(STATE)}"></div>',
        "".join(
            f"<script>self.__next_f.push({json.dumps([1, part])})</script>" for part in (f"1a:{STATE[:99]}", STATE[99:])
        ),
        f'<script id="__NUXT_DATA__" type="application/json">{nuxt_table()}</script>',
    ],
    ids=["json", "assignment", "parse", "attribute", "next", "nuxt"],
)
def test_members_in_embedded_json(holder, shown):
    embedded = read_clues(raw(theme_page(holder, shown)), URLS[:shown]).embedded
    assert embedded.article_urls == URLS[shown:]
    assert (embedded.titles[URLS[-1]], embedded.dates[URLS[-1]]) == (STORIES[-1].title, STORIES[-1].day)


@pytest.mark.parametrize(
    ("state", "shown"),
    [
        ({"a": items(STORIES[6:])}, 6),
        ({"a": items(STORIES[:6]), "b": items(STORIES[6:])}, 0),
        ({"mostRead": items(STORIES)}, 0),
        ({"a": [{"url": f"/{word}", "title": f"All about our {word} pages"} for word in ("sport", "money")]}, 0),
    ],
    ids=["unrelated to those shown", "two lists", "a ranking", "a menu"],
)
def test_other_lists_in_embedded_json_are_left(state, shown):
    page = theme_page(f'<script type="application/json">{json.dumps(state)}</script>', shown)
    assert read_clues(raw(page), URLS[:shown]).embedded is None


@pytest.mark.parametrize(
    ("after", "found"),
    [
        ('<div hx-get="/x?t=harbour&n=6"></div>', "/x?t=harbour&n=6"),
        ('<button data-href="/x/6">Mostra altri</button>', "/x/6"),
        ("""<span onclick="location.href='/harbour/page/2'">2</span>""", "/harbour/page/2"),
        ('<script type="application/json">{"links": {"next": "/x?c=1"}}</script>', "/x?c=1"),
        ('<button data-url="/paywall?next=harbour">Subscribe</button><img data-src="/more.png">', None),
        ('<button data-url="https://other.example/?page=2">More</button>', None),
    ],
)
def test_an_address_that_is_no_link(after, found):
    address = read_clues(raw(theme_page(after)), URLS[:6]).more_address
    assert (address and address.url.removeprefix(SITE)) == found


def controls_in(after):
    page = Page(theme_page(after), THEME)
    return [control.element.attr("data-is") for control in find_controls(page, member_links(page, URLS))]


@pytest.mark.parametrize(
    "after",
    [
        *(
            f"<button>Subscribe</button><button data-is=it>{label}</button>"
            for label in ("Load 20 more stories", "Weitere Artikel", "Показать ещё", "더보기", "加载更多", "عرض المزيد")
        ),
        "<a href='#' data-is=it>Older posts</a><a href='/sport/'>More sport</a>",
        "<p>Hm.</p><button class='c-loadMore' data-is=it><svg/></button>",
        "<button disabled>1</button><button data-is=it>2</button><button>3</button>",
        "<div><button data-is=it>Gehiago ikusi</button></div>",
        "<p>Showing 6 of 25</p><div><button>Subscribe</button><button data-is=it><svg/></button></div>",
    ],
)
def test_the_control_that_loads_more(after):
    assert controls_in(after) == ["it"]


@pytest.mark.parametrize(
    "after",
    [
        *(f"<button>{label}</button>" for label in ("OK", "Tout accepter", "Log in", "Lisää 5 €", "More comments")),
        "<div><p>Chúng tôi cần sự cho phép của bạn.</p><button>Được</button></div>",
        "<p>Gure cookieak onartzen dituzu?</p><button>Bai</button>",
        "<div><button>Harpidetu</button><button>Gehiago</button></div>",
        "<div class='cookie-bar'><button>Continue</button></div>",
        "<form><input type=email><button>Next</button></form>",
        "<button onclick='acceptAll()'>Weiter</button>",
        "<button disabled>Load more</button>",
    ],
)
def test_controls_that_are_left_alone(after):
    assert controls_in(after) == []


def test_a_themes_name_makes_no_control_a_consent():
    page = Page(theme_page("<button>More on cookies</button>").replace("Harbour", "Cookies"), THEME)
    assert len(find_controls(page, member_links(page, URLS))) == 1


def test_a_shell_has_scripts_an_empty_element_and_little_text():
    shell = "<div id=root></div><script src=/app.js></script>"
    assert needs_scripts(Page(f"<body>{shell}"))
    assert not needs_scripts(Page(f"<body><p>{'Words. ' * 500}</p>{shell}"))
    assert not needs_scripts(Page("<body><div></div><script type=application/ld+json>{}</script>"))


def test_a_lead_is_not_the_article_where_its_body_is_still_to_come():
    lead = "<article><h1>Harbour reopens</h1><p>The first ship came.</p>{}</article><script src=/app.js></script>"
    assert awaits_body(Page(lead.format("<div class=article-body>Loading…</div>")))
    assert not awaits_body(Page(lead.format("<div id=comments></div><div class=clear></div>")))
    assert not awaits_body(Page(lead.format("<div class=related><section class=body></section></div>")))
    assert not needs_scripts(Page(lead.format("<div><video></video></div>")))


def variables(**values):
    return quote(json.dumps(values, separators=(",", ":")), safe="")


@pytest.mark.parametrize(
    ("hrefs", "declared"),
    [
        (("/t/harbour/p/2.json", "/t/harbour/p/3.json"), "/t/<slug>/p/<2, 3, ...>.json"),
        (
            ("/m?from=6&to=12&p=%2Ftopics%2Fharbour%2F", "/m?from=12&to=18&p=%2Ftopics%2Fharbour%2F"),
            "/m?from=<6, 12, ...>&to=<12, 18, ...>&p=<path>",
        ),
        (("/m?before=9005&cat=7&size=7", "/m?before=9011&cat=7&size=7"), "/m?before=<cursor>&cat=<cat>&size=7"),
        (("/m?after=23", "/m?after=121"), "/m?after=<cursor>"),
        (
            (f"/g?v={variables(t='harbour', skip=6)}", f"/g?v={variables(t='harbour', skip=12)}"),
            "/g?v=%7B%22t%22%3A%22<slug>%22%2C%22skip%22%3A<6, 12, ...>%7D",
        ),
    ],
)
def test_a_request_is_inferred_from_two(hrefs, declared):
    first = raw(theme_page("<i data-last='9005' data-rank='23'></i><script>var catId = 7;</script>"))
    parts = [
        [story.item | {"id": 9000 + story.number, "rank": story.number**2} for story in STORIES[start : start + 6]]
        for start in (6, 12)
    ]
    watched = [
        Watched(PagingRequest(SITE + href), raw(json.dumps(part))) for href, part in zip(hrefs, parts, strict=True)
    ]
    noise = Watched(PagingRequest(f"{SITE}/user"), raw("{}"))
    paging = induce_paging(first, "Harbour", [noise, *watched], URLS)
    assert (paging.url, paging.items, paging.link) == (declared, "@", "url")
    assert paging.cursor in ("", "json:[-1].id", "json:[-1].rank")


@given(st.text(st.characters(codec="utf-8"), min_size=1))
def test_a_value_stays_one_value_in_a_request(value):
    values = {"theme": value}
    in_query = Paging("/m?t=<theme>&n=<1, 2, ...>", body="t=<theme>").request(THEME, values, 2)
    in_json = Paging("/m", body='{"t": "<theme>", "n": <0, 6, ...>}').request(THEME, values, 2)
    assert parse_qs(urlsplit(in_query.url).query) == {"t": [value], "n": ["3"]}
    assert parse_qs(in_query.body.decode()) == {"t": [value]}
    assert json.loads(in_json.body) == {"t": value, "n": 12}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"url": "/m?n=<offset>"}, "<offset> has no value"),
        ({"url": "/m?n=2"}, "never changes"),
        ({"url": "/m?c=<cursor>"}, "need each other"),
        ({"url": "/m?n=<1, 2, ...>", "items": "a"}, "need each other"),
        ({"url": "/m?n=<1, 2, ...>", "items": "a[", "link": "url"}, "no JMESPath"),
    ],
)
def test_a_faulty_declaration_says_what_is_wrong(arguments, message):
    with pytest.raises(ValueError, match=message):
        Paging(**arguments)


LEAVES = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(-2, 9),
    st.sampled_from([*URLS[:3], "http://[", "<a>", STORIES[0].title]),
    st.text(),
)
DOCUMENTS = st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=3), inner))


@given(DOCUMENTS)
def test_any_json_is_read_without_an_error(document):
    text = json.dumps(document)
    reply = read_reply(raw(text), THEME, None, None, frozenset())
    scripts = f"<script id=__NUXT_DATA__>{text}</script><script>a = {text}</script>"
    embedded = read_clues(raw(theme_page(scripts)), URLS[:6]).embedded
    assert all(
        url.startswith(SITE) for url in (*reply.listing.article_urls, *(embedded.article_urls if embedded else ()))
    )


@pytest.mark.parametrize("shown", [2, 3, 6])
def test_nothing_in_a_member_s_card_is_a_control(shown):
    card = '<article><h2><a href="{0}">A story</a></h2><p>It began. <button class="more">More</button></p></article>'
    page = Page("<h1>Harbour</h1>" + "".join(card.format(url) for url in URLS[:shown]), THEME)
    assert find_controls(page, member_links(page, URLS)) == []


@pytest.mark.parametrize(
    ("theme", "other", "is_same"),
    [
        ("/?tag=oil", "/?tag=oil&paged=2", True),
        ("/?tag=oil&paged=2", "/?tag=oil&paged=3", True),
        ("/tag/oil/", "/tag/oil/page/2/", True),
        ("/?tag=oil", "/?p=75", False),
        ("/?cat=4", "/?paged=2", False),
        ("/?cat=4", "/?cat=5", False),
    ],
)
def test_another_page_of_a_theme_keeps_its_parameters(theme, other, is_same):
    assert is_same_theme(SITE + theme, SITE + other) == is_same
