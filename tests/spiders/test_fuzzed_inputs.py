"""Damaged input to a crawl gives a result or a message. The crawls here are replays, which open no connection."""

import json
from contextlib import suppress
from datetime import UTC, date, datetime
from io import BytesIO

import pytest

from tests.damage import ROUNDS, damaged_copies
from tests.spiders.newsroom import crawl, listing, path_of, story
from themecrawl import ThemecrawlError, ThemeSource, check, extract_article, load_registry
from themecrawl.api.crawl.archives import import_warc
from themecrawl.ingest.formats.warc import MEMBER_LIST, Archive, Capture
from themecrawl.ingest.records import RawPage
from themecrawl.ingest.wrappers.registry import Registry
from themecrawl.spiders.crawl.study import read_study
from themecrawl.spiders.download.cookies import Cookies
from themecrawl.spiders.download.site_rules import Reservations, RobotsRules

SITE = "https://a.example"
FIRST = SITE + path_of(1)
DATED = "<loc>{}</loc><lastmod>2026-01-02</lastmod>".format
STUDY = f"""since = 2026-01-01\nplugins = "~/own"\n[[themes]]\nurl = "{SITE}/t"\nlabel = ["A", "B"]
until = "1 May 2026"
[[sites]]\nurl = "b.example"\ndelay = 1.5\ndepth = 20\nmatch = "e*"\nthemes = ["/t", {{url = "//b.example:80/u"}}]\n"""
RULES = """title: //h1\nbody: //div[@class='body']\ndate: substring-after(//meta/@content, '')\nstrip: //aside | //@id
strip_id_or_class: 'ad'\nnext_page_link: //a[contains(., 'Next')]\nif_page_contains: //h1\nauthor: count(//p)\n"""
SOURCES = {
    "rss": f"<rss><channel><title>T</title><item><link>{FIRST}</link><pubDate>Fri, 02 Jan 2026 09:00 +0100</pubDate>"
    "</item></channel></rss>",
    "atom": f'<feed xml:base="{SITE}:443/"><title>T</title><link rel="next" href="/more"/>'
    f'<entry><link href="{path_of(1)}"/><updated>2026-01-02T09:00:00Z</updated></entry></feed>',
    "sitemap": f"<urlset><url>{DATED(FIRST)}</url></urlset>",
    "sitemap index": f"<sitemapindex><sitemap>{DATED(SITE + '/part')}</sitemap></sitemapindex>",
    "roster": json.dumps({"members": [FIRST], "covered_from": "2026-01-01", "exhausted": False}),
}


def capture(url, body, **fields):
    return Capture(
        RawPage(url, body.encode() if isinstance(body, str) else body, datetime(2026, 2, 1, tzinfo=UTC)), **fields
    )


def archived(*captures):
    archive = Archive(file := BytesIO(), gzip=False)
    for each in captures:
        archive.write(each)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "sample", "read"),
    [
        ("study.toml", STUDY, read_study),
        ("themes.txt", f"# Energy\n{SITE}/t\n\nhttp://b.example:8080/u?v=1\n", read_study),
        ("cookies.txt", ".a.example\tTRUE\t/\tFALSE\t4102444800\tname\tvalue\n", lambda p: Cookies(p).header_for(SITE)),
    ],
    ids=["study", "addresses", "cookies"],
)
def test_a_users_file_is_read_or_named(tmp_path, name, sample, read):
    path, messages = tmp_path / name, []
    for content in damaged_copies(sample.encode(), 5 * ROUNDS):
        path.write_bytes(content)
        try:
            read(path)
        except ThemecrawlError as error:
            messages.append(str(error))
    assert 0 < len(messages) < 5 * ROUNDS
    assert all(name in message for message in messages)


def test_a_sites_rules_always_give_an_answer():
    robots = b"User-agent: *\nCrawl-delay: 2\nAllow: /news/x$\nDisallow: /n*s/%72e\n"
    tdmrep = b'[{"location": "/x", "tdm-reservation": 0}, {"location": "/n*s/%72e", "tdm-reservation": 1}]'
    assert {RobotsRules(file).allows(FIRST) for file in damaged_copies(robots, 5 * ROUNDS)} == {True, False}
    assert {FIRST in Reservations(file) for file in damaged_copies(tdmrep, 5 * ROUNDS)} == {True, False}


def test_a_rule_file_never_costs_more_than_its_page(tmp_path):
    wrappers = set()
    for number, content in enumerate(damaged_copies(RULES.encode())):
        (tmp_path / f"{number}.example.txt").write_bytes(content)
    registry = load_registry(False, rules=tmp_path)
    for number in range(ROUNDS):
        with suppress(ThemecrawlError):
            wrappers.add(extract_article(story(1), f"https://{number}.example/a", registry).wrapper)
    assert len(wrappers) > ROUNDS / 2


@pytest.mark.parametrize("kind", SOURCES)
def test_a_source_costs_only_its_own_theme(library, tmp_path, kind):
    captures = [capture(FIRST, story(1)), capture(f"{SITE}/part", SOURCES["sitemap"])]
    for number, body in enumerate(damaged_copies(SOURCES[kind].encode())):
        captures.append(capture(f"{SITE}/{number}", body, note=MEMBER_LIST if kind == "roster" else {}))
        captures += [capture(f"{SITE}/{number}", listing("T", map(path_of, range(3))))] * (kind == "roster")
    (archive := tmp_path / "a.warc").write_bytes(archived(*captures))
    themes = [ThemeSource(f"{SITE}/{n}", "T", since=date(2026, 1, 1) if n % 2 else None) for n in range(ROUNDS)]
    assert len(crawl(library, *themes, replay=archive).themes) == ROUNDS
    assert library.get(FIRST).labels == ("T",)
    assert check(library).is_sound


def test_an_archive_is_imported_whole_or_not_at_all_and_writes_only_into_the_library(library, tmp_path):
    note = {"article": FIRST, "labels": ["A > B"], "tags": ["t"], "split": "test"}
    sample = archived(
        capture(f"{SITE}/old", "", status=302, location=FIRST),
        capture(FIRST, f"<h1>Report</h1><p>{'The council met on Monday, and it was late. ' * 9}</p>", note=note),
    )
    archive, outcomes = tmp_path / "a.warc", set()
    for content in damaged_copies(sample):
        archive.write_bytes(content)
        before = library.count()
        try:
            import_warc(library, archive, registry=Registry())
            outcomes.add("read")
        except ThemecrawlError:
            outcomes.add("refused")
            assert library.count() == before
    assert (outcomes, set(tmp_path.iterdir())) == ({"read", "refused"}, {archive, library.path})
    assert check(library).is_sound
