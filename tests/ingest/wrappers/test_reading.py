from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from tests.plugins import gazette
from themecrawl import Page, Wrapper, extract_article, extract_listing
from themecrawl.ingest.records import Kind
from themecrawl.ingest.wrappers.base import SELECTORS
from themecrawl.ingest.wrappers.registry import Registry

URL = "https://news.example/news/a-1234.html"


def wrapper(**selectors):
    return type("Mine", (Wrapper,), {"domains": ("news.example",), **selectors})


def read(markup, url=URL, **selectors):
    return Registry([wrapper(**selectors)]).read(Page(markup, url), SELECTORS[:-1])


def broken(self, page):
    raise ZeroDivisionError("oops")


@pytest.mark.parametrize(
    "selector",
    [
        "h1",
        "//h1",
        "h1::text",
        "h1::attr(title)",
        "meta[name=x]",
        "normalize-space(//h1)",
        ("h9", "h2", "h1"),
        lambda self, page: page.select("h1"),
        lambda self, page: " Hello\n",
    ],
)
def test_every_kind_of_selector(selector):
    assert read('<meta name=x content=Hello><h2> </h2><h1 title="Hello">Hello</h1>', title=selector).title == "Hello"


def test_paragraphs_get_their_kinds_and_are_read_once():
    markup = """<div id=b>loose<br><br>text<h2>Head</h2><blockquote><p>Said</p></blockquote>
        <ul><li>One</li></ul><aside><p>Box</p></aside><script>code</script></div>"""
    expected = [
        ("loose", Kind.PARAGRAPH),
        ("text", Kind.PARAGRAPH),
        ("Head", Kind.HEADING),
        ("Said", Kind.QUOTE),
        ("One", Kind.ITEM),
    ]
    for selector, wanted in (("#b", expected), ("#b, #b li", expected), ("h2, blockquote p, li", expected[2:])):
        assert [(found.text, found.kind) for found in read(markup, paragraphs=selector).content] == wanted


def test_strip_leaves_the_shared_tree_whole():
    page = Page("<div id=b><p>a <i>no</i>b</p><div class=ad><p>no</p></div></div>", URL)
    before = html.tostring(page.tree)
    reading = Registry([wrapper(paragraphs="#b p", strip=("i", ".ad"))]).read_article(page)
    assert [found.text for found in reading.content] == ["a b"]
    assert "no" not in reading.remainder(page).markup
    assert html.tostring(page.tree) == before


def test_strip_also_serves_the_fallback():
    article = extract_article(gazette.article("harbour"), URL, [wrapper(strip="//p[contains(., 'Engineers')]")])
    assert article.paragraphs == [text for text in gazette.paragraphs("harbour") if "Engineers" not in text]


def test_links_are_found_on_around_and_inside_a_match():
    markup = """<a class=m href="/1?utm_source=x">a</a><div class=m><a href=/2>b</a></div>
        <a href=/3><h3 class=m>c</h3></a>
        <a class=m href="/1#comments">d</a><a class=m href="javascript:void(0)">e</a><a class=m href="#top">f</a>"""
    assert read(markup, members=".m").article_urls == tuple(f"https://news.example/{n}" for n in "123")
    assert read(markup, members=".m", article_pattern="2$").article_urls == ("https://news.example/2",)


@pytest.mark.parametrize(
    ("stated", "expected"),
    [("2026-02-28T23:30:00Z", "2026-03-01T00:30:00+01:00"), ("2026-07-01T09:00", "2026-07-01T09:00:00+02:00")],
)
def test_times_are_the_publishers(stated, expected):
    reading = read(f'<time datetime="{stated}">now</time>', published="time", timezone="Europe/Berlin")
    assert reading.published.isoformat() == expected


def test_a_method_may_return_a_date_or_a_truth_value():
    reading = read("<p>", published=lambda self, page: date(2026, 3, 1), paywall=lambda self, page: True)
    assert (reading.published, reading.paywalled) == (date(2026, 3, 1), True)
    assert not read("<p>", paywall="boolean(//aside)").paywalled


@pytest.mark.parametrize("selector", [".renamed", "p[[", "//p[nothing()]", broken, lambda self, page: 7])
def test_a_failing_selector_costs_only_its_field(selector):
    article = extract_article(gazette.article("harbour"), URL, [wrapper(paragraphs=selector, title="time")])
    assert article.paragraphs == gazette.paragraphs("harbour")
    assert (article.title, article.wrapper, article.unmatched) == ("2026-03-01", "Mine", ("paragraphs",))


def test_what_is_often_absent_is_no_sign_of_a_redesign():
    absent = dict.fromkeys(("summary", "authors", "topics", "next_page", "single_page", "paywall"), ".none")
    assert read("<p>Text", paragraphs="p", **absent).unmatched == ()
    assert read("<i>", paragraphs="p", paywall="i").unmatched == ()
    assert read("<p>Text", authors=broken).errors == {"authors": "ZeroDivisionError: oops"}


@pytest.mark.parametrize(
    ("here", "link", "taken"),
    [
        ("/a-1234.html", "/b-1235.html", False),
        ("/a-1234.html", "/a-1235.html", False),
        ("/story-7", "/story-8", False),
        ("/a-1234-3.html", "/a-1234.html", False),
        ("/t?p=3", "/t?p=2", False),
        ("/a-1234.html", "/a-1234-2.html", True),
        ("/a-1234-2.html", "/a-1234-3.html", True),
        ("/t/", "/t/seite-2/", True),
        ("/t?p=9", "/t?p=10", True),
    ],
)
def test_on_a_last_page_the_fallback_may_only_add_the_pages_own_successor(here, link, taken):
    page, link = Page("<p>Text", f"https://news.example{here}"), f"https://news.example{link}"

    def next_link(**selectors):
        return Registry([wrapper(**selectors)]).read_article(page).next_link(page, link)

    assert next_link(paragraphs="p", next_page=".next") == (link if taken else None)
    assert next_link(paragraphs=".redesigned", next_page=".next") == next_link(paragraphs="p") == link


def test_a_last_listing_page_gets_no_wrong_link():
    markup = gazette.listing(gazette.SUBJECTS[:5], after="/topics/cooking")
    listing = extract_listing(
        markup, "https://news.example/topics/building", [wrapper(members=".results a", next_listing="a.next")]
    )
    assert (len(listing.article_urls), listing.next_url, listing.unmatched) == (5, None, ())


@given(st.text("ap.#[]()/'=: *@>,", max_size=12), st.sampled_from(SELECTORS))
def test_no_selector_breaks_a_reading(selector, name):
    reading = read("<h1>Title</h1><p class=a>Text <a href=/x>link</a>", **{"topics": "h1", name: selector or "p"})
    assert name == "topics" or reading.topics == ("Title",)
