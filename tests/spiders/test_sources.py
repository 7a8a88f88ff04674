import gzip
import json

import pytest
from sqlalchemy import select

import themecrawl
from tests.spiders.newsroom import crawl, day_of, labels, listing, paragraphs, path_of, paths, story
from themecrawl import CrawlFailed, Selection, ThemecrawlError, add_bookmark, crawl_bookmarks, find_themes, status
from themecrawl.ingest.library.schema.crawls import addresses, listings
from themecrawl.ingest.records import Collection


def rss(numbers):
    items = "".join(
        f"<item><title>A & B</title><link>{path_of(n)}?utm_medium=rss</link>"
        f"<pubDate>{day_of(n):%a, %d %b %Y} 08:00:00 GMT</pubDate></item>"
        for n in numbers
    )
    return f'\n<?xml version="1.0"?><rss><channel><title>Energy</title><link>/</link>{items}</channel></rss>'


def sitemap(days, kind="url", root="urlset"):
    entries = "".join(f"<{kind}><loc>{path}</loc><lastmod>{day}</lastmod></{kind}>" for path, day in days.items())
    return f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'


def sitemap_of(numbers):
    return sitemap({path_of(n): day_of(n) for n in numbers})


def test_a_feed_is_a_theme_that_never_claims_the_past(library, site):
    site.theme("Any", range(9))
    site.pages["/feed"] = [rss(range(5)), rss(range(3, 9))]
    crawl(library, f"{site.url}/feed")
    crawl(library, f"{site.url}/feed")
    assert labels(library) == {path: ["Energy"] for path in paths(*range(9))}
    with library.reading() as connection:
        trail = connection.execute(select(listings)).one()
    assert (trail.exhausted, trail.covered_from) == (False, day_of(3))


def test_a_sitemap_index_is_followed_and_old_entries_are_not_fetched(library, site):
    site.theme("Any", range(9))
    parts = {"/old.xml": day_of(2), "/middle.xml": day_of(5), "/new.xml.gz": day_of(8)}
    site.pages["/sitemap.xml"] = sitemap(parts, "sitemap", "sitemapindex")
    site.pages["/middle.xml"] = [(404, {}, ""), sitemap_of([3, 4, 5])]
    site.pages["/new.xml.gz"] = gzip.compress(sitemap_of([6, 7, 8]).encode())
    assert crawl(library, f"{site.url}/sitemap.xml", label="News > Energy", since=day_of(4)).themes[0].failed
    crawl(library, f"{site.url}/sitemap.xml", label="News > Energy", since=day_of(4))
    assert labels(library) == {path: ["News > Energy"] for path in paths(*range(4, 9))}
    assert not {"/old.xml", path_of(3)} & set(site.asked())


def publish_index(site, changed):
    """Four parts of three stories, oldest first. Returns the index's address."""
    site.theme("Any", range(12))
    for part in range(4):
        site.pages[f"/posts-{part}.xml"] = sitemap_of(range(3 * part, 3 * part + 3))
    days = {f"/posts-{part}.xml": day_of(changed[part]) if changed else "" for part in range(4)}
    site.pages["/sitemap.xml"] = sitemap(days, "sitemap", "sitemapindex")
    return f"{site.url}/sitemap.xml"


@pytest.mark.parametrize(
    ("changed", "options", "stored", "covered"),
    [
        pytest.param(None, {"depth": 2}, range(6, 12), [], id="undated"),
        pytest.param(None, {}, range(12), range(12), id="undated and read in full"),
        pytest.param((2, 5, 8, 11), {"depth": 2}, range(6, 12), range(6, 12), id="dated"),
        pytest.param((2, 5, 8, 11), {"depth": 2, "until": day_of(4)}, range(5), range(5), id="a past end"),
        pytest.param((20, 5, 8, 11), {"depth": 2}, [0, 1, 2, 9, 10, 11], range(9, 12), id="an old part corrected"),
        pytest.param((20, 5, 8, 11), {"until": day_of(4)}, range(5), range(5), id="corrected, and a past end"),
    ],
)
def test_a_sitemap_index_covers_only_days_that_no_unread_part_may_hold(
    library, site, changed, options, stored, covered
):
    crawl(library, publish_index(site, changed), label="News", **options)
    assert set(labels(library)) == paths(*stored)
    [coverage] = status(library).coverage
    assert [n for n in range(12) if coverage.since <= day_of(n) <= coverage.until] == list(covered)


def test_a_sitemap_needs_a_label(library, site):
    site.pages["/sitemap.xml"] = sitemap_of(range(3))
    with pytest.raises(CrawlFailed, match="give it a label"):
        crawl(library, f"{site.url}/sitemap.xml")


@pytest.fixture
def indexed(site):
    """A front page that links to an index of two letters."""
    bar = "".join(f'<a href="/topics/{letter}">{letter.upper()}</a>' for letter in "et")
    for letter, names in {"e": ["Economy", "Energy"], "t": ["Trade", "Trains"]}.items():
        urls = [site.theme(name, range(10 * n + ord(letter), 10 * n + ord(letter) + 3)) for n, name in enumerate(names)]
        entries = "".join(f'<li><a href="{url}">{name}</a></li>' for name, url in zip(names, urls, strict=True))
        site.pages[f"/topics/{letter}"] = f"<main><h1>Topics</h1><div>{bar}</div><ul>{entries}</ul></main>"
    site.pages["/"] = '<footer><a href="/topics/e">Topics A-Z</a></footer>'
    return site


@pytest.mark.parametrize(
    ("match", "names"),
    [(None, "Economy Energy Trade Trains"), ("ERG", "Energy"), ("e*", "Economy Energy"), ("gy$|ins", "Energy Trains")],
)
def test_a_sites_index_is_found_and_walked(indexed, match, names):
    assert [theme.name for theme in find_themes(indexed.url, match, delay=0).themes] == names.split()


def test_themes_writes_a_study_that_crawls_and_never_overwrites_one(indexed, cli, library, tmp_path):
    arguments = "themes", indexed.url, "--match", "tra", "--study", tmp_path / "study.toml", "--delay", 0
    assert "Trains" in cli(*arguments).stdout
    with pytest.raises(ThemecrawlError, match="may hold your edits"):
        cli(*arguments)
    assert json.loads(cli("crawl", tmp_path / "study.toml", "--delay", 0, "--json").stdout)["stored"] == 6
    assert [folder.label for folder in library.tree()] in (["Trade", "Trains"], ["Trains", "Trade"])


def test_a_sites_matching_themes_are_crawled(indexed, cli, library):
    assert "3 stored" in cli("crawl", "--site", indexed.url, "--match", "energy", "--delay", 0).stderr
    assert list(labels(library).values()) == [["Energy"]] * 3


def test_found_themes_can_be_crawled_all_or_singly(indexed, library):
    found = find_themes(indexed.url, "tra", delay=0)
    assert crawl(library, found.themes[0]).stored == 3
    assert [theme.label for theme in themecrawl.crawl(library, found, delay=0).themes] == ["Trade", "Trains"]


def test_a_dry_run_shows_members_and_labels_and_stores_nothing(site, cli, tmp_path):
    shown = cli("crawl", site.theme("Energy", range(6)), "--dry-run", "--delay", 0).stdout
    assert shown.startswith("Energy: 6 members on 2 pages")
    assert site.url + path_of(0) in shown
    assert not site.asked("/news")
    assert not (tmp_path / "library").exists()


def test_bookmarks_get_their_text_keep_their_title_and_dead_ones_are_listed(library, site, cli):
    site.pages |= {"/story": story(1), "/tool": "<title>Tool</title><h1>Converter</h1><p>Miles to metres</p>"}
    site.pages["/list"] = listing("Energy", map(path_of, range(12)))
    for path in ("/story", "/tool", "/list", "/dead"):
        add_bookmark(library, site.url + path, title=f"My {path}", folders=["Mine"])
    assert crawl_bookmarks(library, delay=0).refused == {"private address": 4}
    assert not site.visits
    assert cli("crawl", "--bookmarks", "--allow-private", "--delay", 0).stdout.split()[-3:] == [
        f"{site.url}/dead",
        "HTTP",
        "404",
    ]
    found = {each.article.title: each.article.text for each in library.resources(Selection(Collection.BOOKMARKS))}
    assert found["My /story"].split("\n\n") == paragraphs(1)
    assert "Miles to metres" in found["My /tool"]
    assert "what the council said" in found["My /list"]
    assert crawl_bookmarks(library, allow_private=True, delay=0).known == 3
    with library.reading() as connection:
        assert not connection.execute(select(addresses)).all()
