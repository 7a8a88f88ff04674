import pytest

from tests.spiders.newsroom import listing, path_of, story
from themecrawl import ThemecrawlError, find_themes

XML = {"Content-Type": "application/xml"}
NAMES = {"coal": "Coal", "oel-gas": "Öl & Gas", "yuan-you": "原油"}


def sitemap(site, paths, root="urlset", entry="url"):
    entries = "".join(f"<{entry}><loc>{site.url}{path}</loc></{entry}>" for path in paths)
    return 200, XML, f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'


def found_at(url, match=None):
    return {theme.label: theme.url.split("/", 3)[3] for theme in find_themes(url, match, delay=0).themes}


@pytest.fixture
def tagged(site):
    """Three themes at addresses that no word list knows, with decorated headings."""
    site.pages["/"] = listing("The Courier", map(path_of, range(6)))
    for number, (slug, name) in enumerate(NAMES.items()):
        site.pages[f"/aihe/{slug}/"] = listing(f"Aihealue: {name}", [path_of(number)])
    return site


@pytest.fixture
def mapped(tagged):
    parts = ["/map-posts.xml", "/map-authors.xml", "/map-tags.xml"]
    tagged.pages["/robots.txt"] = f"Sitemap: {tagged.url}/map.xml"
    tagged.pages["/map.xml"] = sitemap(tagged, parts, "sitemapindex", "sitemap")
    tagged.pages["/map-tags.xml"] = sitemap(tagged, [f"/aihe/{slug}/" for slug in (*NAMES, "gone")])
    return tagged


@pytest.mark.parametrize("start", ["", "/map.xml", "/map-tags.xml"])
def test_a_sitemap_of_tags_gives_the_names_that_the_site_shows(mapped, start):
    assert found_at(mapped.url + start) == {name: f"aihe/{slug}/" for slug, name in NAMES.items()}
    assert not mapped.asked("/map-posts") + mapped.asked("/map-authors") + mapped.asked("/news")


def test_the_result_serves_a_whole_sites_crawl(mapped):
    found = find_themes(mapped.url, delay=0)
    assert (found.way, found.is_complete) == ("sitemaps", True)
    assert found.article_sitemaps == (f"{mapped.url}/map-posts.xml",)
    assert found.is_theme_address(f"{mapped.url}/aihe/wind/")
    assert not found.is_theme_address(mapped.url + path_of(1))


def test_past_the_limit_the_wanted_names_are_read_and_the_others_left_to_the_crawl(mapped, monkeypatch):
    monkeypatch.setattr("themecrawl.spiders.crawl.discovery.naming.MAX_LOOKUPS", 1)
    assert found_at(mapped.url, "gas") == {"Öl & Gas": "aihe/oel-gas/"}
    assert [theme.name_is_guessed for theme in find_themes(mapped.url, delay=0).themes] == [False, True, True, True]


def test_a_sitemap_that_fails_is_reported(mapped):
    mapped.pages["/map.xml"] = sitemap(mapped, ["/map-tags.xml", "/map-categories.xml"], "sitemapindex", "sitemap")
    found = find_themes(mapped.url, delay=0)
    assert (len(found.themes), found.is_complete) == (3, False)
    assert [failure.url for failure in found.failures] == [f"{mapped.url}/map-categories.xml"]


def test_one_sitemap_of_everything_gives_only_themes_nested_by_address(site):
    themes = {"/category/world/": "World", "/category/world/asia/": "Asia", "/category/uncategorized/": "Muut"}
    others = ["/", "/2026/06/", "/author/desk/", "/category/world/page/2/", "/category/world/a-war-ends-at-last-now"]
    site.pages = {path: listing(name, [path_of(n)]) for n, (path, name) in enumerate(themes.items())}
    site.pages["/sitemap.xml"] = sitemap(site, [*list(themes)[1:], *others, path_of(1)])
    assert found_at(site.url) == {"World": "category/world/", "World > Asia": "category/world/asia/"}


@pytest.mark.parametrize("start", ["/feed/", "/aihe/coal/"])
def test_any_other_address_stands_for_its_site(mapped, start):
    mapped.pages["/feed/"] = 200, XML, "<rss><channel><title>The Courier</title></channel></rss>"
    assert set(found_at(mapped.url + start)) == set(NAMES.values())


def test_an_index_that_nothing_links_to_is_found_beside_the_themes(site):
    site.pages["/"] = '<a href="/tag/coal.html">Coal</a>' + listing("The Courier", map(path_of, range(6)))
    site.pages["/tags.html"] = '<a href="/tag/coal.html">Coal</a> (3) <a href="/tag/wind.html">Wind</a> (1)'
    assert [(theme.name, theme.count) for theme in find_themes(site.url, delay=0).themes] == [("Coal", 3), ("Wind", 1)]


def test_articles_links_are_the_last_resort(tagged):
    for number, (slug, name) in enumerate([*NAMES.items()] * 2):
        tagged.pages[path_of(number)] = story(number, links=f'<p><a rel="tag" href="/aihe/{slug}/">{name}</a></p>')
    found = find_themes(tagged.url, delay=0)
    assert {theme.name for theme in found.themes} == set(NAMES.values())
    assert (found.way, found.is_complete) == ("articles' links", False)


def test_the_only_category_beside_many_tags_is_the_default_one(site):
    links = {"/category/muut/": "Muut", **{f"/tag/{slug}/": name for slug, name in NAMES.items()}}
    site.pages["/"] = "".join(f'<a href="{href}">{name}</a>' for href, name in links.items())
    assert set(found_at(site.url)) == set(NAMES.values())


def test_a_site_that_answers_everything_with_its_stories_has_no_themes(site):
    dated = "".join(f'<li><a href="/2026/06/story-{n}/">June {n}, 2026</a></li>' for n in range(9))
    front = listing("The Courier", map(path_of, range(6))) + dated
    site.pages = dict.fromkeys(["/", "/tags/", "/topics/", "/themen/", "/sitemap.xml"], front)
    with pytest.raises(ThemecrawlError, match="Found no themes"):
        find_themes(site.url, delay=0)


def test_the_menu_of_a_missing_page_is_no_index(site):
    menu = "".join(f'<li><a href="/{name.lower()}/">{name}</a></li>' for name in ("About", "Contact", "Jobs"))
    site.pages = dict.fromkeys(["/", "/tags/"], f"<ul>{menu}</ul><h1>Sivua ei löydy</h1>")
    with pytest.raises(ThemecrawlError, match="Found no themes"):
        find_themes(site.url, delay=0)


def test_a_site_without_any_page_says_so(site):
    with pytest.raises(ThemecrawlError, match="HTTP 404"):
        find_themes(site.url, delay=0)
