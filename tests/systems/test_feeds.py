import contextlib
import gzip
import json
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.damage import damaged_copies
from themecrawl import NotAnArticle
from themecrawl.ingest.extraction.listings import feed_markup
from themecrawl.ingest.extraction.listings.feed_markup import BrokenFeed
from themecrawl.ingest.extraction.listings.feeds import read_entries, read_feed

SITE = "https://news.example"
URL = f"{SITE}/feed"


def rss(numbers, title="Salt & Pepper", encoding="utf-8"):
    items = "".join(
        f"<item><title>{title}</title><link>/{n}?utm_medium=rss</link><category>Sea</category>"
        f"<pubDate>{n} Mar 2026 08:00:00 GMT</pubDate><description>&lt;p&gt;Text&lt;/p&gt;</description></item>"
        for n in numbers
    )
    return f'\n<?xml version="1.0" encoding="{encoding}"?><rss><channel><title>Energy</title>{items}</channel></rss>'


def atom(numbers):
    entries = "".join(
        f'<entry><title type="html">&lt;b&gt;Salt&lt;/b&gt; &amp;amp; Pepper</title>'
        '<link rel="enclosure" href="/a.mp3"/>'
        f'<link rel="alternate" type="application/pdf" href="/{n}.pdf"/><link type="text/html" href="/{n}"/>'
        f'<updated>2026-03-0{n}</updated><category term="Sea"/><content type="html">&lt;p&gt;Text&lt;/p&gt;</content>'
        "</entry>"
        for n in numbers
    )
    return f'<!-- <b> --><feed xmlns="http://www.w3.org/2005/Atom"><title>Energy</title>{entries}</feed>'


def json_feed(numbers):
    fields = {"title": "Salt & Pepper", "tags": ["Sea"], "content_html": "<p>Text</p>"}
    items = [{"id": n, "url": f"{SITE}/{n}", "date_published": f"2026-03-0{n}T08:00:00Z", **fields} for n in numbers]
    return json.dumps({"version": "https://jsonfeed.org/version/1.1", "title": "Energy", "items": items})


def sitemap(numbers):
    entries = "".join(
        f"<url><loc> {SITE}/{n} </loc><lastmod>2027-01-01</lastmod><i:image><i:loc>{SITE}/a.png</i:loc></i:image>"
        "<n:news>"
        f"<n:publication_date>2026-03-0{n}</n:publication_date><n:title>Salt &amp; Pepper</n:title></n:news></url>"
        for n in numbers
    )
    return f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:n="n" xmlns:i="i">{entries}</urlset>'


KINDS = [rss, atom, json_feed, sitemap]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_members_are_listed_newest_first_with_their_days_and_titles(kind, encoding, pack):
    found = read_feed(pack(kind([1, 3, 2]).encode(encoding)), URL)
    members = [(url, found.dates[url], found.titles[url]) for url in found.article_urls]
    assert members == [(f"{SITE}/{n}", date(2026, 3, n), "Salt & Pepper") for n in (3, 2, 1)]


@pytest.mark.parametrize("kind", [rss, atom, json_feed])
def test_an_entry_has_its_text_and_categories(kind):
    feed = read_entries(kind([1]).encode(), URL)
    assert (feed.title, feed.posts[0].content, feed.posts[0].tags) == ("Energy", ("<p>Text</p>",), ("Sea",))


def test_a_text_sitemap_has_an_address_on_each_line():
    assert read_feed(f"\ufeff{SITE}/1\r\n\r\n{SITE}/2 \r\n".encode(), URL).article_urls == (f"{SITE}/1", f"{SITE}/2")
    assert read_feed(f"{SITE}/1\nis down for maintenance".encode(), URL) is None


def test_a_sitemap_index_names_its_parts():
    index = b"<sitemapindex><sitemap><loc>/a.xml</loc><lastmod>2026-03-01</lastmod></sitemap></sitemapindex>"
    found = read_feed(index, URL)
    assert (found.article_urls, found.parts) == ((), (f"{SITE}/a.xml",))
    assert found.dates == {f"{SITE}/a.xml": date(2026, 3, 1)}


@pytest.mark.parametrize("body", [b"", b"<html><body>A <feed> of news", b'{"items": []}', b"\x89PNG"])
def test_anything_else_is_no_feed(body):
    assert read_feed(body, URL) is None


@pytest.mark.parametrize(
    ("declared", "codec", "title"),
    [("gb2312", "gbk", "朱镕基访问港口"), ("Shift_JIS", "cp932", "①港の髙い橋"), ("euc-kr", "cp949", "똠방각하 항구")],
)
def test_a_declared_encoding_stands_for_its_windows_superset(declared, codec, title):
    found = read_feed(rss(range(1, 9), title, declared).encode(codec), URL)
    assert list(found.titles.values()) == [title] * 8


def test_the_charset_of_the_response_wins():
    found = read_feed(rss([1], "Порт открыт", "iso-8859-2").encode("koi8-r"), URL, "text/xml; charset=koi8-r")
    assert list(found.titles.values()) == ["Порт открыт"]


def test_a_bare_ampersand_stays_in_an_address():
    feed = b"<rss><channel><item><link>/a?id=1&part=2&amp;x=3</link></item></channel></rss>"
    assert read_feed(feed, URL).article_urls == (f"{SITE}/a?id=1&part=2&x=3",)


@pytest.mark.parametrize("title", ["A\x0cB", "A&nbsp;B", "A &#1; B"])
def test_an_ill_formed_feed_is_read_to_its_end(title):
    assert len(read_feed(f"{rss([1, 2, 3], title)}<!-- cached -->Notice".encode(), URL).article_urls) == 3


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_no_entity_is_expanded(tmp_path, encoding):
    (tmp_path / "mine.txt").write_text("mine")
    entities = f'<!ENTITY a "mine"><!ENTITY b SYSTEM "{(tmp_path / "mine.txt").as_uri()}">'
    feed = f'<!DOCTYPE feed [{entities}]><feed><title>&b;</title><entry><link href="/x&a;"/></entry></feed>'
    assert "mine" not in repr(read_feed(feed.encode(encoding), URL))


def test_a_sitemap_that_unpacks_too_far_is_refused(monkeypatch):
    monkeypatch.setattr(feed_markup, "MAX_SIZE", 1000)
    with pytest.raises(NotAnArticle, match="too large"):
        read_feed(gzip.compress(sitemap([1] * 99).encode()), URL)


@given(st.sampled_from(KINDS), st.sampled_from([bytes, gzip.compress]), st.floats(0.3, 0.999))
def test_a_feed_that_breaks_off_never_reads_as_a_shorter_one(kind, pack, share):
    whole = pack(kind([1, 2, 3]).encode())
    with pytest.raises(BrokenFeed):
        read_feed(whole[: int(share * len(whole))], URL)


@pytest.mark.parametrize("title", ["A<br>B", "A</p></p></p></p></p>"])
def test_unpaired_tags_lose_no_entry_silently(title):
    with contextlib.suppress(BrokenFeed):
        assert len(read_feed(rss([1, 2, 3], title).encode(), URL).article_urls) == 3


@pytest.mark.parametrize("kind", KINDS)
def test_a_fuzzed_feed_gives_web_addresses_or_is_refused(kind):
    for body in damaged_copies(kind([1, 2]).encode()):
        with contextlib.suppress(BrokenFeed):
            found = read_feed(body, URL)
            assert found is None or all(url.lower().startswith("http") for url in found.article_urls)
