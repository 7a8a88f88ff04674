import pytest

from tests.spiders.newsroom import (
    canonical,
    crawl,
    labels,
    listing,
    next_day,
    next_page,
    paragraphs,
    path_of,
    paths,
    redirect,
    story,
)
from themecrawl import CrawlFailed, Wrapper
from themecrawl.api.crawl.themes import crawl_articles
from themecrawl.ingest.extraction import article as extraction

FIRST, SECOND, ALL = path_of(1), f"{path_of(1)}?page=2", f"{path_of(1)}?page=all"
AT_ONCE = {"settings": {"RETRY_TIMES": 0}}


@pytest.fixture
def theme(site):
    return site.theme("Energy", range(3))


def other_theme(site, *hrefs):
    site.pages["/other/"] = listing("Other", [*hrefs, path_of(0), path_of(2)])
    return site.url + "/other/"


def test_pages_are_joined(library, site, theme):
    site.pages |= {FIRST: story(1, links=next_page(SECOND)), SECOND: story(1, pages=[2])}
    crawl(library, theme)
    resource = library.get(site.url + FIRST)
    assert resource.article.paragraphs == paragraphs(1) + paragraphs(1, 2)
    assert [page.url for page in library.pages(resource.number)] == [site.url + FIRST, site.url + SECOND]


@pytest.mark.parametrize("view_works", [True, False])
def test_a_single_page_view_is_preferred_if_it_works(library, site, theme, view_works):
    links = next_page(SECOND) + f'<a href="{ALL}">View on a single page</a>'
    site.pages |= {FIRST: story(1, canonical(ALL), links), SECOND: story(1, pages=[2])}
    site.pages |= {ALL: story(1, pages=[1, 2])} if view_works else {}
    crawl(library, theme)
    assert library.get(site.url + FIRST).article.paragraphs == paragraphs(1) + paragraphs(1, 2)
    assert (SECOND in site.asked()) != view_works


def test_an_article_with_a_failed_page_waits_until_it_is_whole(any_library, site, theme):
    site.pages |= {FIRST: story(1, links=next_page(SECOND)), SECOND: [(500, {}, ""), story(1, pages=[2])]}
    assert crawl(any_library, theme, **AT_ONCE).failed == {"HTTP 500 (a later page)": 1}
    assert FIRST not in labels(any_library)
    crawl(any_library, theme)
    assert len(any_library.get(site.url + FIRST).article.paragraphs) == 6


def test_an_endless_article_is_refused(library, site, theme, monkeypatch):
    monkeypatch.setattr("themecrawl.spiders.crawl.articles.reading.MAX_PAGES", 3)
    for page in range(1, 9):
        site.pages[FIRST + f"?page={page}" * (page > 1)] = story(1, "", next_page(f"?page={page + 1}"), [page])
    assert crawl(library, theme).refused == {"over 3 pages": 1}


def test_a_failure_is_given_up_after_five_days_however_many_runs(library, site, theme, cli):
    del site.pages[FIRST]
    for _ in range(6):
        assert crawl(library, theme).failed == {"HTTP 404": 1}
    for _ in range(4):
        next_day(library)
        report = crawl(library, theme)
    assert (report.failed, report.given_up) == ({}, {"HTTP 404": 1})
    site.pages[FIRST] = story(1)
    said = cli("crawl", theme, "--delay", 0).stderr
    assert ("--retry" in said, "Later runs" in said, site.asked().count(FIRST)) == (True, False, 10)
    assert crawl(library, theme, retry=True).stored == 1


def test_a_dropped_connection_is_tried_again(library, site, theme):
    def breaking_off(handler):
        handler.close_connection = True
        return 200, {"Content-Length": 99_999}, story(1)[:900]

    site.pages[FIRST] = [breaking_off, story(1)]
    crawl(library, theme)
    assert library.get(site.url + FIRST).article.paragraphs == paragraphs(1)


def test_a_fault_in_extraction_costs_one_page(library, site, theme, monkeypatch):
    read = extraction.read_article
    monkeypatch.setattr(
        extraction, "read_article", lambda page, plugins: 1 / 0 if FIRST in page.url else read(page, plugins)
    )
    report = crawl(library, theme)
    assert (report.stored, list(report.failed)) == (2, ["extraction failed (ZeroDivisionError: division by zero)"])


@pytest.mark.parametrize(
    ("alias", "answer"),
    [
        ("/news/short-link-20001.html", redirect(FIRST)),
        (f"{FIRST}?utm_source=box", story(1)),
        (f"{FIRST}?via=box", story(1, canonical(FIRST))),
        (f"/amp{FIRST}", story(1, canonical(FIRST))),
        ("/news/an-older-name-20001.html", story(1, canonical(FIRST))),
    ],
)
@pytest.mark.parametrize("alias_first", [True, False])
def test_one_article_is_one_resource(library, site, theme, alias, answer, alias_first):
    site.pages[alias] = answer
    for source in [other_theme(site, alias), theme][:: 1 if alias_first else -1]:
        crawl(library, source)
    assert labels(library) == {path: ["Energy", "Other"] for path in paths(0, 1, 2)}
    assert library.get(site.url + FIRST).article.url == site.url + FIRST


@pytest.mark.parametrize("target", ["/", "/theme/energy/", FIRST, "/gone.html", "{other}" + FIRST])
def test_a_wrong_canonical_link_merges_nothing(library, site, other_site, theme, target):
    site.pages |= {path_of(n): story(n, canonical(target.format(other=other_site.url))) for n in range(3)}
    crawl(library, theme)
    assert {resource.article.url: resource.article.paragraphs for resource in library.resources()} == {
        site.url + path_of(n): paragraphs(n) for n in range(3)
    }
    assert not other_site.visits


def test_a_redirect_to_the_front_page_is_no_article(library, site, theme):
    site.pages |= {FIRST: redirect("/"), "/": story(9)}
    assert crawl(library, theme).failed == {"redirected to the front page": 1}


def test_a_crawl_in_which_every_article_fails_says_why(library, site, theme):
    site.pages |= dict.fromkeys(paths(0, 1, 2), (403, {}, ""))
    with pytest.raises(CrawlFailed, match="3 of the articles: HTTP 403"):
        crawl(library, theme)


def test_a_plugin_whose_selectors_no_longer_match_is_named(library, theme):
    class Redesigned(Wrapper):
        domains = ("127.0.0.1",)
        title = "h1"
        paragraphs = ".old-layout p"

    report = crawl(library, theme, plugins=[Redesigned])
    assert [(stale.selector, stale.missed, stale.pages) for stale in report.stale_selectors] == [("paragraphs", 3, 3)]
    assert report.stored == 3


def test_given_articles_are_stored_once(library, site, theme):
    urls = [site.url + path_of(n) for n in (0, 1, 7)]
    assert crawl_articles(library, urls, delay=0, allow_private=False).refused == {"private address": 3}
    assert crawl_articles(library, urls, delay=0).stored == 2
    again = crawl_articles(library, urls, delay=0)
    assert (again.known, [problem.url for problem in again.problems]) == (2, urls[2:])
