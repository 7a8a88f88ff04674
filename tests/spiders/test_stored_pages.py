"""What works on a finished crawl: removing, extracting again, and WARC files."""

import re
from datetime import UTC, datetime

import pytest
from sqlalchemy import select
from warcio.archiveiterator import ArchiveIterator

from tests.spiders.newsroom import crawl, labels, listing, next_page, paragraphs, path_of, paths, redirect, story
from themecrawl import CrawlFailed, Library, Selection, ThemecrawlError, Wrapper, export, reextract, remove, status
from themecrawl.api.crawl.archives import import_warc
from themecrawl.ingest.assembly.archives import tasks
from themecrawl.ingest.formats.warc import Archive, Capture
from themecrawl.ingest.library.schema.crawls import addresses
from themecrawl.ingest.records import RawPage

MOVED = "/news/moved-here-20002.html"


@pytest.fixture
def themes(site):
    found = site.theme("Energy", range(6)), site.theme("Trade", range(4, 8))
    site.pages |= {path_of(1): story(1, links=next_page("?page=2")), f"{path_of(1)}?page=2": story(1, pages=[2])}
    site.pages |= {path_of(2): redirect(MOVED), MOVED: story(2)}
    return found


def contents(library):
    return {found.article.url: (found.article.paragraphs, found.labels) for found in library.resources()}


def archive_of(path, *captures):
    with path.open("wb") as file:
        for capture in captures:
            Archive(file, gzip=path.suffix == ".gz").write(capture)
    return path


def capture(path, markup, content_type="text/html", **details):
    return Capture(RawPage(f"https://a.example{path}", markup.encode(), datetime.now(UTC), content_type), **details)


def test_a_removed_article_stays_away_under_all_its_addresses(any_library, site, themes):
    crawl(any_library, themes[0])
    removal = remove(any_library, [site.url + path_of(2), site.url + path_of(7)])
    assert (removal.deleted, removal.unknown) == (1, (site.url + path_of(7),))
    site.pages[path_of(6)] = redirect(MOVED)
    crawl(any_library, *themes, retry=True)
    assert set(labels(any_library)) == paths(0, 1, 3, 4, 5)
    assert len(list(any_library.path.rglob("*.xml"))) == 5
    remove(any_library, site.url + path_of(2), undo=True)
    crawl(any_library, *themes)
    assert MOVED in labels(any_library)


def test_a_removed_site_is_not_visited_again(library, site, other_site, themes, cli, tmp_path):
    crawl(library, *themes, other_site.theme("Energy", range(3)))
    export(library, archive := tmp_path / "before.warc.gz")
    assert "8 deleted" in cli("remove", "--site", site.url).stderr
    site.visits.clear()
    with pytest.raises(CrawlFailed, match="site removed"):
        crawl(library, *themes)
    assert import_warc(library, archive).refused == {"removed": 8}
    assert (library.count(), site.visits) == (3, [])
    cli("remove", "--site", site.url, "--undo")
    assert crawl(library, *themes).stored == 8


def test_a_removed_text_is_gone_from_the_disk(library, site, themes):
    site.pages[path_of(3)] = story(3, pages=range(30))
    crawl(library, *themes)
    remove(library, site.url + path_of(3))
    library.close()
    assert paragraphs(3, 20)[0].encode() not in b"".join(file.read_bytes() for file in library.path.rglob("*.*"))


def test_an_article_is_not_mistaken_for_its_site(library, site):
    with pytest.raises(ThemecrawlError, match="not a whole site"):
        remove(library, sites=site.url + path_of(1))


def test_reextracting_applies_new_plugins_and_reports_the_change(any_library, site, themes):
    class FirstParagraph(Wrapper):
        domains = ("127.0.0.1",)
        paragraphs = ".body p:first-child"

    crawl(any_library, *themes)
    before, visits = contents(any_library), len(site.visits)
    assert reextract(any_library).changes == ()
    assert reextract(any_library, plugins=[FirstParagraph], dry_run=True).fields == {"paragraphs": 8}
    assert contents(any_library) == before
    assert len(reextract(any_library, Selection(labels=["Energy"]), plugins=[FirstParagraph]).changes) == 6
    assert contents(any_library)[site.url + path_of(1)] == ([paragraphs(1)[0], paragraphs(1, 2)[0]], ("Energy",))
    reextract(any_library)
    assert (contents(any_library), len(site.visits)) == (before, visits)


@pytest.mark.parametrize("name", ["all.warc.gz", "all.warc"])
def test_an_export_imports_and_replays_to_the_same_library(library, site, themes, tmp_path, name):
    crawl(library, *themes)
    export(library, archive := tmp_path / name)
    site.visits.clear()
    with Library(tmp_path / "imported") as imported, Library(tmp_path / "replayed") as replayed:
        assert import_warc(imported, archive).refused == {}
        assert import_warc(imported, archive).known == 8
        crawl(replayed, *themes, replay=archive, delay=3600)
        assert contents(imported) == contents(replayed) == contents(library)
    assert not site.visits
    with archive.open("rb") as file:
        assert all(
            record.content_stream().read() is not None for record in ArchiveIterator(file, check_digests="raise")
        )
    assert archive.read_bytes().startswith(b"\x1f\x8b") == name.endswith(".gz")


@pytest.mark.parametrize(
    ("weeks", "depth"), [([range(20), range(26)], 50), ([range(8), range(10)], 50), ([range(8), range(30, 50)], 2)]
)
def test_a_refreshed_library_replays_whole_and_claims_no_more_coverage(any_library, site, tmp_path, weeks, depth):
    for stories in weeks:
        crawl(any_library, theme := site.theme("Energy", stories), depth=depth)
    source = any_library
    with Library(tmp_path / "replayed") as replayed, Library(tmp_path / "twice") as twice:
        for copy in (replayed, twice):
            export(source, archive := tmp_path / "all.warc.gz", overwrite=True)
            source = copy
            assert not crawl(copy, theme, replay=archive, depth=depth).themes[0].failed
            assert contents(copy) == contents(any_library)
            [own], [original] = status(copy).coverage, status(any_library).coverage
            assert (own.since, own.exhausted) == (original.since, original.exhausted)


def test_the_links_of_an_archived_site_do_not_count_as_local(library, tmp_path):
    archive = archive_of(tmp_path / "a.warc", capture("/theme", listing("Energy", paths(1, 2, 3))))
    with pytest.raises(CrawlFailed, match="not in the archive"):
        crawl(library, "https://a.example/theme", replay=archive)
    with library.reading() as connection:
        assert connection.scalars(select(addresses.c.local)).all() == [False] * 3


@pytest.mark.parametrize("is_later_page", [False, True])
def test_a_truncated_record_stays_cut_short(library, tmp_path, is_later_page):
    first, last = path_of(1), f"{path_of(1)}?page=2"
    earlier = [capture(first, story(1, links=next_page(last)))] * is_later_page
    import_warc(library, archive_of(tmp_path / "a.warc", *earlier, capture(last, story(2), truncated=True)))
    assert reextract(library).changes == ()
    export(library, archive := tmp_path / "again.warc")
    with Library(tmp_path / "copy") as copy:
        import_warc(copy, archive)
        assert [resource.article.cut_short for resource in copy.resources()] == [True]


def test_large_pages_go_to_the_workers_in_short_portions():
    small, large = capture("/a", "a"), capture("/b", "b" * 9_000_000)
    assert [len(task) for task in tasks([small] * 45 + [large] * 5)] == [40, 7, 2, 1]


def test_a_label_of_endless_depth_costs_its_article(library, tmp_path):
    archive = archive_of(tmp_path / "a.warc", capture(path_of(1), story(1), note={"labels": ["a > " * 1001]}))
    assert import_warc(library, archive).refused == {"a label of over 1,000 levels": 1}


def test_a_replay_outlives_an_impossible_date(library, tmp_path):
    archive = archive_of(
        tmp_path / "a.warc", capture("/t", listing("T", paths(1, 2, 3))), capture(path_of(1), story(1))
    )
    archive.write_bytes(re.sub(rb"Date: \S+", b"Date: 0001-01-01T00:00:00+14:00", archive.read_bytes()))
    assert crawl(library, "https://a.example/t", replay=archive).stored == 1


def test_another_crawlers_archive_is_sorted_out(library, tmp_path):
    archive = archive_of(
        tmp_path / "foreign.warc.gz",
        capture(f"{path_of(1)}?page=2", story(1, pages=[2])),
        capture(path_of(1), story(1, links=next_page("?page=2"))),
        capture(path_of(2), story(2, links=next_page("?page=2"))),
        capture(path_of(3), story(3), truncated=True, reserved=True),
        capture("/logo.png", "png", "image/png"),
        capture("/gone", "", status=404),
    )
    found = import_warc(library, archive, label="News")
    assert (found.read, found.new, found.refused) == (6, 2, {"mining reserved": 1, "not HTML": 1, "HTTP 404": 1})
    whole, first_half = (library.get(f"https://a.example{path_of(n)}") for n in (1, 2))
    assert (whole.article.paragraphs, whole.labels) == (paragraphs(1) + paragraphs(1, 2), ("News",))
    assert (whole.article.cut_short, first_half.article.cut_short) == (False, True)


@pytest.mark.parametrize("name", ["cut.warc", "cut.warc.gz"])
def test_a_damaged_archive_imports_nothing(library, tmp_path, name):
    archive = archive_of(tmp_path / name, *(capture(path_of(n), story(n)) for n in range(50)))
    archive.write_bytes(archive.read_bytes()[:-200])
    with pytest.raises(ThemecrawlError, match="again"):
        import_warc(library, archive)
    assert library.count() == 0
