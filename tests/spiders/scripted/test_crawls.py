"""Whole crawls: refresh, resume, coverage, replay and reports work for scripted themes as for others."""

import pytest

from benchmarks import portal as styles
from benchmarks.portal import Portal, Story, data, markup
from tests.spiders.scripted.reading import needs_chromium
from themecrawl import Library, crawl

SIZES = {"harbour": 20, "railway": 14}


def labelled(library):
    return {(resource.article.url, *resource.labels) for resource in library.resources()}


def expected(portal):
    return {(url, theme.title()) for theme in portal.themes for url in portal.members(theme)}


def crawl_all(library, portal, **options):
    portal.log.clear()
    return crawl(library, [portal.theme_url(theme) for theme in portal.themes], delay=0, **options)


def more_requests(portal):
    return [path for path in portal.log if path.startswith("/api/more")]


@needs_chromium
def test_a_refresh_reads_only_what_is_new_and_needs_no_browser(library):
    with Portal(styles.button, SIZES) as portal:
        crawl_all(library, portal)
        crawl_all(library, portal, browser=False)
        assert more_requests(portal) == []
        portal.themes["harbour"][:0] = [Story("harbour", -number) for number in range(8, 0, -1)]
        report = crawl_all(library, portal, browser=False)
    assert labelled(library) == expected(portal)
    assert len(more_requests(portal)) <= 2
    assert not any(theme.failed for theme in report.themes)


@needs_chromium
@pytest.mark.parametrize("style", [styles.shell, styles.virtual])
def test_a_theme_that_broke_off_is_finished_by_the_next_run(library, style):
    def failing(asked):
        is_late = asked.is_api and len(more_requests(portal)) > 2
        return (403, {}, "") if is_late else style(asked)

    with Portal(failing, {"harbour": 26}) as portal:
        [broken] = crawl_all(library, portal).themes
        portal.style = style
        [finished] = crawl_all(library, portal).themes
    assert "403" in broken.stopped
    assert not finished.failed
    assert labelled(library) == expected(portal)


def test_depth_and_since_stop_the_requests_and_a_later_run_goes_on(library):
    with Portal(styles.data_url, {"harbour": 40}) as portal:
        crawl_all(library, portal, depth=2)
        assert (len(labelled(library)), len(more_requests(portal))) == (12, 1)
        crawl_all(library, portal, since=Story("harbour", 14).day)
        assert (len(labelled(library)), len(more_requests(portal))) == (15, 3)
        crawl_all(library, portal)
    assert labelled(library) == expected(portal)


@needs_chromium
def test_an_export_replays_without_a_site_or_a_browser(library, cli, tmp_path):
    archive = tmp_path / "portal.warc.gz"
    with Portal(styles.shell, SIZES) as portal:
        crawl_all(library, portal)
    cli("export", archive)
    with Library(tmp_path / "replayed") as replayed:
        crawl_all(replayed, portal, replay=[archive], browser=False)
        assert labelled(replayed) == expected(portal)


@needs_chromium
def test_an_unread_theme_is_called_incomplete_until_a_browser_has_read_it(library, cli, tmp_path):
    def told(*arguments, **options):
        return " ".join(cli(*arguments, **options).output.split())

    with Portal(styles.button, {"harbour": 14}) as portal:
        command = ("crawl", portal.theme_url("harbour"), "--delay", 0)
        summary = told(*command, "--no-browser")
        status = told("status")
        cli("export", "--release", tmp_path / "release")
        cli(*command)
    datasheet = "".join(path.read_text() for path in (tmp_path / "release").glob("*.md"))
    for text in (summary, status, datasheet):
        assert all(words in text for words in ("loads more by script", "--no-browser", "--site")), text
    assert "by script" not in told("status")
    assert labelled(library) == expected(portal)


@needs_chromium
@pytest.mark.parametrize(
    "lead", ["", "<p>The council has met again to talk about the harbour, and decided nothing.</p>"]
)
def test_only_an_article_whose_text_comes_by_script_is_rendered(library, lead):
    story = Story("harbour", 1)
    script = "fetch('/text').then(r => r.json()).then(all => t.innerHTML = all.map(p => `<p>${p}</p>`).join(''))"
    with Portal(styles.links, {"harbour": 3}) as portal:
        portal.fixed["/text"] = data(story.paragraphs)
        portal.fixed[story.path] = markup(
            f"<html lang=en><title>{story.title}</title><meta name=description content='{story.paragraphs[0][:90]}'>"
            f"<nav><a href=/>Portal</a></nav><article><h1>{story.title}</h1>{lead}<div id=t>Loading…</div></article>"
            f"<footer>© Portal. All rights reserved.</footer><script>{script}</script>"
        )
        [reason] = crawl_all(library, portal, browser=False).failed
        crawl_all(library, portal)
    [article] = [resource.article for resource in library.resources() if resource.article.url.endswith(story.path)]
    assert article.paragraphs[-5:] == story.paragraphs
    assert reason.startswith("its text comes by script, but --no-browser")
    assert portal.log.count("/text") == 1


@needs_chromium
def test_a_clusters_worker_has_a_browser_of_its_own(postgres, tmp_path):
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with (
        distributed.LocalCluster(n_workers=1, processes=False, **local) as cluster,
        Portal(styles.button, {"harbour": 20}) as portal,
        Library(tmp_path / "shared", postgres) as library,
    ):
        crawl_all(library, portal, cluster=cluster.scheduler_address)
        assert labelled(library) == expected(portal)
