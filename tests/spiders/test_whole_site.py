from collections import Counter

import pytest

import themecrawl
from tests.spiders.newsroom import crawl, day_of, labels, listing, paragraphs, path_of, story
from themecrawl import CrawlFailed, Library, export, preview_crawl
from themecrawl.ingest.library.crawls import listings

TAGS = ("Coal", "Gas", "Oil", "Rail", "Ships", "Wind", "Öl & Co")
MAINTENANCE = "<title>Back soon</title><h1>Back soon</h1><p>The site is down for maintenance.</p>"
ABOUT = f"<title>About us</title><main><h1>About us</h1><p>{'</p><p>'.join(paragraphs(999))}</p></main>"


def tags_of(number):
    """Every tenth story has no tag, and every other one has two."""
    return [] if number % 10 == 9 else sorted({TAGS[number % 7], TAGS[number * 3 % 7 if number % 2 else number % 7]})


def tag_path(name):
    return f"/tag/{name.lower().replace('ö', 'oe').replace(' & ', '-')}/"


def tag_links(names):
    return "<p>" + " ".join(f'<a rel="tag" href="{tag_path(name)}">{name}</a>' for name in names) + "</p>"


def page_through(site, base, name, numbers, per_page):
    numbers = sorted(numbers, reverse=True)
    for page, start in enumerate(range(0, len(numbers), per_page), 1):
        following = f"{base}page/{page + 1}/" if start + per_page < len(numbers) else None
        members = map(path_of, numbers[start : start + per_page])
        site.pages[base + f"page/{page}/" * (page > 1)] = listing(name, members, following)


def publish(site, count=50, *, sitemap=True, shown_tags=None, links=""):
    """A site whose stories link to the first `shown_tags` of their tags."""
    numbers = range(count)
    site.pages["/about/"] = ABOUT
    for number in numbers:
        site.pages[path_of(number)] = story(number, links=links + tag_links(tags_of(number)[:shown_tags]))
    page_through(site, "/", "The Courier", numbers, 10)
    for name in TAGS:
        page_through(site, tag_path(name), f"Aihe: {name}", [n for n in numbers if name in tags_of(n)], 6)
    if sitemap:
        others = ("/", "/about/", "/2026/01/", "/author/desk/", "/page/2/", *map(tag_path, TAGS))
        entries = [f"<url><loc>{site.url}{path}</loc></url>" for path in others]
        mapped = numbers if sitemap is True else sitemap
        entries += (f"<url><loc>{site.url}{path_of(n)}</loc><lastmod>{day_of(n)}</lastmod></url>" for n in mapped)
        site.pages["/sitemap.xml"] = 200, {"Content-Type": "text/xml"}, f"<urlset>{''.join(entries)}</urlset>"


def truth(numbers):
    return {path_of(number): tags_of(number) for number in numbers}


def crawl_site(library, site, **options):
    site.visits.clear()
    return crawl(library, site=site.url, **options)


def coverage(library, site):
    """The first and last day on which each theme is known in full."""
    with library.reading() as connection:
        states = listings.site_listings(connection, site.url.removeprefix("http://"))
    return {state.label: (state.covered_from, state.covered_until) for state in states if state.label}


@pytest.mark.parametrize("sitemap", [True, False])
def test_articles_own_links_spare_the_themes_pages(library, site, sitemap):
    publish(site, sitemap=sitemap)
    crawl_site(library, site)
    assert labels(library) == truth(range(50))
    assert len(site.asked("/tag/")) == 6
    assert len(site.asked("/news/")) == 50
    assert not site.asked("/2026") + site.asked("/author")
    assert set(coverage(library, site)) == set(TAGS)


@pytest.mark.parametrize("sitemap", [True, False])
def test_the_report_counts_members_that_come_from_articles_own_links(any_library, site, sitemap):
    def counts(report):
        return {theme.label: (theme.members, theme.new_members) for theme in report.themes if theme.label}

    before, after = (Counter(tag for number in range(count) for tag in tags_of(number)) for count in (50, 54))
    publish(site, sitemap=sitemap)
    assert counts(crawl_site(any_library, site)) == {tag: (before[tag], before[tag]) for tag in TAGS}
    publish(site, 54, sitemap=sitemap)
    assert counts(crawl_site(any_library, site)) == {tag: (after[tag], after[tag] - before[tag]) for tag in TAGS}


@pytest.mark.parametrize(("sitemap", "shown_tags"), [(True, 1), (True, 0), (False, 1)])
def test_themes_pages_are_read_where_articles_do_not_link_to_all(library, site, sitemap, shown_tags):
    publish(site, sitemap=sitemap, shown_tags=shown_tags)
    crawl_site(library, site)
    assert labels(library) == truth(range(50))
    assert [path for path, count in Counter(site.asked()).items() if count > 1] == []


def test_themes_that_only_later_front_pages_link_to(library, site):
    publish(site, sitemap=False, shown_tags=0)
    site.pages["/page/2/"] += tag_links(TAGS)
    crawl_site(library, site)
    assert labels(library) == truth(range(50))


def test_a_sitemap_of_only_the_newest_stories_loses_no_article(library, site):
    publish(site, 90, sitemap=range(35, 90))
    crawl_site(library, site)
    assert labels(library) == truth(range(90))


def test_categories_are_nested_and_what_every_story_has_is_no_label(library, site):
    for number in range(24):
        path = ("/category/land/energy/", "/category/sport/")[number % 2]
        name = ("Energy", "Sport")[number % 2]
        trail = '<p class="breadcrumb"><a href="/">Home</a> <a href="/jutut/">Jutut</a></p>'
        default = '<a rel="category" href="/category/uncategorized/">Muut</a>'
        site.pages[path_of(number)] = story(number, links=f'{trail}<p><a href="{path}">{name}</a> {default}</p>')
    site.pages["/jutut/"] = listing("Jutut", map(path_of, range(24)))
    site.pages["/category/land/"] = listing("Land", [])
    site.pages["/category/land/energy/"] = listing("Energy", map(path_of, range(0, 24, 2)))
    site.pages["/category/sport/"] = listing("Sport", map(path_of, range(1, 24, 2)))
    paths = [path for path in site.pages if path not in ("/jutut/", "/category/land/")]
    site.pages["/sitemap.xml"] = f"<urlset>{''.join(f'<url><loc>{site.url}{p}</loc></url>' for p in paths)}</urlset>"
    report = crawl_site(library, site)
    assert labels(library) == {path_of(n): [("Land > Energy", "Sport")[n % 2]] for n in range(24)}
    assert report.stored == 24


@pytest.mark.parametrize("sitemap", [True, False])
def test_since_and_until_bound_the_articles_and_the_coverage(library, site, sitemap):
    publish(site, sitemap=sitemap)
    crawl_site(library, site, since=day_of(10), until=day_of(44))
    assert labels(library) == truth(range(10, 45))
    assert not sitemap or not site.asked(path_of(3))
    crawl_site(library, site)
    assert labels(library) == truth(range(50))


def test_a_study_names_a_whole_site(library, site, tmp_path):
    publish(site)
    study = tmp_path / "study.toml"
    study.write_text(f'[[sites]]\nurl = "{site.url}"\nsince = {day_of(30)}\n')
    crawl(library, study)
    assert labels(library) == truth(range(30, 50))


@pytest.mark.parametrize(("sitemap", "shown_tags"), [(True, None), (False, None), (True, 1)])
def test_a_refresh_fetches_only_what_is_new(library, site, sitemap, shown_tags):
    publish(site, sitemap=sitemap, shown_tags=shown_tags)
    crawl_site(library, site)
    publish(site, 53, sitemap=sitemap, shown_tags=shown_tags)
    assert crawl_site(library, site).stored == 3
    assert labels(library) == truth(range(53))
    assert len(site.asked("/news/")) == 3
    assert len(site.asked()) <= 25


@pytest.mark.parametrize("sitemap", [True, False])
def test_a_second_run_gets_what_failed(library, site, sitemap):
    publish(site, sitemap=sitemap)
    site.pages |= {path_of(number): (404, {}, "") for number in range(5, 50, 4)}
    assert crawl_site(library, site).stored == 38
    publish(site, sitemap=sitemap)
    assert crawl_site(library, site).stored == 12
    assert labels(library) == truth(range(50))


@pytest.mark.parametrize(
    ("down", "shown_tags"), [("/", None), ("/sitemap.xml", None), ("/tag/", None), ("/tag/", 1), ("/tag/gas/", 1)]
)
def test_a_bad_hour_gives_no_wrong_label_and_the_next_run_mends_it(library, site, down, shown_tags):
    publish(site, shown_tags=shown_tags)
    is_down = (lambda path: path.startswith(down)) if down.startswith("/tag") else down.__eq__
    site.pages |= dict.fromkeys(filter(is_down, site.pages), MAINTENANCE)
    crawl_site(library, site)
    found = labels(library)
    assert all(set(tags) <= set(truth(range(50))[path]) for path, tags in found.items())
    for name, (first, _) in coverage(library, site).items():
        assert first is None or all(name in found[path] for path in found if name in truth(range(50))[path])
    publish(site, shown_tags=shown_tags)
    crawl_site(library, site)
    assert labels(library) == truth(range(50))


def test_a_site_that_is_down_says_so_and_claims_nothing(library, site):
    publish(site)
    site.pages = dict.fromkeys(site.pages, MAINTENANCE)
    with pytest.raises(CrawlFailed):
        crawl_site(library, site)
    assert (labels(library), coverage(library, site)) == ({}, {})


def test_a_site_without_themes_is_crawled_and_says_so(library, site):
    page_through(site, "/", "The Courier", range(12), 5)
    site.pages |= {path_of(number): story(number) for number in range(12)}
    notices = []
    assert crawl_site(library, site, on_notice=notices.append).stored == 12
    assert "found no themes" in notices[-1]


@pytest.mark.parametrize(("sitemap", "shown_tags"), [(True, None), (False, None), (True, 1)])
def test_an_archive_replays_to_the_same_library(library, site, tmp_path, sitemap, shown_tags):
    publish(site, sitemap=sitemap, shown_tags=shown_tags)
    crawl_site(library, site)
    export(library, tmp_path / "all.warc.gz")
    with Library(tmp_path / "replayed") as replayed:
        crawl_site(replayed, site, replay=tmp_path / "all.warc.gz")
        assert labels(replayed) == truth(range(50))
    assert not site.visits


def test_a_dry_run_lists_the_themes_members_and_fetches_no_article(site):
    publish(site)
    previews = {preview.theme.label: preview.members for preview in preview_crawl(site=site.url, delay=0)}
    assert set(previews) == {None, *TAGS}
    assert set(previews["Gas"]) == {site.url + path for path, tags in truth(range(50)).items() if "Gas" in tags}
    assert not site.asked("/news/")


def test_a_long_crawl_says_what_to_expect_before_it_fetches_articles(library, site):
    publish(site, 200)

    def stop(notice):
        raise themecrawl.ThemecrawlError(notice)

    with pytest.raises(themecrawl.ThemecrawlError, match=r"expecting 201 articles .* about 0:01:00 at this pace"):
        crawl_site(library, site, delay=0.3, on_notice=stop)
    assert not site.asked("/news/")


@pytest.mark.parametrize(("sitemap", "shown_tags"), [(True, None), (True, 0), (False, None)])
def test_background_articles_belong_to_none_of_the_crawled_themes(library, site, sitemap, shown_tags):
    publish(site, sitemap=sitemap, shown_tags=shown_tags)
    themes = [site.url + tag_path(name) for name in ("Coal", "Gas")]
    assert crawl(library, *themes, background=8).background == 8
    expected = {path: [tag for tag in tags if tag in ("Coal", "Gas")] for path, tags in truth(range(50)).items()}
    assert labels(library).items() <= expected.items()
    assert [resource.labels for resource in library.resources() if resource.background] == [()] * 8
    assert crawl(library, *themes, background=10).background == 2


def test_no_background_is_taken_while_a_theme_is_unread(library, site):
    publish(site, shown_tags=0)
    site.pages[tag_path("Gas")] = MAINTENANCE
    notices = []
    themes = [site.url + tag_path(name) for name in ("Coal", "Gas")]
    assert crawl(library, *themes, background=8, on_notice=notices.append).background == 0
    assert "no background articles" in notices[-1]
