import pytest
from hypothesis import given
from hypothesis import strategies as st

from themecrawl import Page, Wrapper
from themecrawl.ingest.extraction.listings.indexes import ThemeIndex, read_index
from themecrawl.ingest.wrappers.registry import Registry

SITE = "https://news.example"
SECTIONS = "".join(
    f'<a href="/{name.lower()}/">{name}</a>' for name in ("World", "Politics", "Sport", "Business", "Arts")
)
STORIES = "".join(
    f'<a href="/news/story-{n}.html">A long headline about the thing that happened on day {n}</a>' for n in range(9)
)
LETTERS = "<div>" + "".join(f'<a href="?letter={letter}">{letter}</a>' for letter in ("0-9", "A", "B", "X")) + "</div>"


def index(main, path="/index/", registry=None):
    markup = (
        f'<nav>{SECTIONS}<a href="/topics/menu">Menu</a></nav><main>{main}</main><div>{SECTIONS}</div><p>{STORIES}</p>'
    )
    return read_index(Page(markup, SITE + path), registry)


def listed(pattern, *names):
    items = (f'<li><a href="{pattern.format(name.lower(), len(name))}">{name}</a></li>' for name in names)
    return f"<ul>{''.join(items)}</ul>"


def names(found):
    return [theme.name for theme in found.themes]


@pytest.mark.parametrize(
    "pattern", ["/topics/{}", "/section{1}/thema/{0}/", "/index/{}", "/list?tag={}", "/k/{}", "/{}"]
)
def test_themes_are_told_from_menus_and_stories(pattern):
    themes = ["Acid", "Banking", "Coal", "Dams"]
    assert names(index(listed(pattern, *themes))) == themes


def test_letters_are_further_pages_but_a_theme_of_one_letter_is_a_theme():
    found = index(LETTERS + listed("/topics/{}", "X", "Xenon"), "/index/?letter=X")
    assert names(found) == ["X", "Xenon"]
    assert found.more_urls == tuple(f"{SITE}/index/?letter={letter}" for letter in ("0-9", "A", "B"))


def test_a_letter_with_one_theme_or_none():
    assert names(index(LETTERS + listed("/k/{}", "Xenon"))) == ["Xenon"]
    assert names(index(LETTERS)) == []


def test_without_a_letter_bar_x_is_a_theme():
    found = index(listed("/topics/{}", "Wheat", "X", "Yoga"))
    assert (names(found), found.more_urls) == (["Wheat", "X", "Yoga"], ())


def test_an_index_has_next_pages_and_counts():
    pager = (
        '<div class="pagination"><a href="/topics/?page=2">2</a> <a rel="next" href="/topics/?page=2">Next</a></div>'
    )
    found = index(
        '<a href="/topics/acid">Acid (1,204)</a> <a href="/topics/g7">G7</a> <a href="/topics/911">911</a>' + pager,
        "/topics/",
    )
    assert (names(found), found.more_urls) == (["Acid", "G7", "911"], (f"{SITE}/topics/?page=2",))


def test_a_plugin_comes_first_and_its_gaps_are_filled():
    class Mine(Wrapper):
        domains = ("news.example",)
        themes = "nav a[href*=topics]"

    found = index(LETTERS + listed("/topics/{}", "Acid"), registry=Registry([Mine]))
    assert (names(found), len(found.more_urls)) == (["Menu"], 4)


def test_an_empty_page():
    assert read_index(Page("", SITE)) == ThemeIndex()


@given(st.lists(st.tuples(st.text("/?#=:[atopic", max_size=12), st.text("AXß(1) ", max_size=5)), max_size=8))
def test_any_links_give_distinct_named_themes_of_the_site(links):
    found = read_index(Page("".join(f'<a href="{href}">{name}</a>' for href, name in links), f"{SITE}/topics/"))
    assert len({theme.url for theme in found.themes}) == len(found.themes)
    assert all(theme.name and theme.url.startswith(SITE) for theme in found.themes)


def test_counts_in_a_link_and_behind_it():
    links = ("Acid (1,204)</a>", "Coal</a> (7)", "Dams<sup>3</sup></a>", "G7</a><span>12</span>", "Formula 1</a>")
    found = index("".join(f'<li><a href="/tags/{n}">{link}</li>' for n, link in enumerate(links)))
    expected = [("Acid", 1204), ("Coal", 7), ("Dams", 3), ("G7", 12), ("Formula 1", None)]
    assert [(theme.name, theme.count) for theme in found.themes] == expected


def test_nested_lists_and_headings_give_parents():
    inner = listed("/topics/{}", "Coal", "Wind")
    nested = index(f'<ul><li><a href="/topics/energy">Energy</a>{inner}</li></ul>')
    assert [theme.label for theme in nested.themes] == ["Energy", "Energy > Coal", "Energy > Wind"]
    grouped = index(f"<h2>Energy</h2>{inner}<h2>Sport</h2>{listed('/topics/{}', 'Golf')}")
    assert [theme.label for theme in grouped.themes] == ["Energy > Coal", "Energy > Wind", "Sport > Golf"]


@pytest.mark.parametrize("headings", [("C", "G"), ("Popular topics", "More")])
def test_headings_that_are_no_parents(headings):
    groups = (listed("/topics/{}", "Coal", "Corn"), listed("/topics/{}", "Gas", "Golf"))
    found = index("".join(f"<h2>{heading}</h2>{group}" for heading, group in zip(headings, groups, strict=True)))
    assert [theme.label for theme in found.themes] == ["Coal", "Corn", "Gas", "Golf"]


@pytest.mark.parametrize("pattern", ["/2026/06/{}/", "/author/{}/", "/?p={1}{0}", "/tag/{}/page/2/"])
def test_articles_authors_and_pagers_are_no_themes(pattern):
    page = Page(f"<main>{listed(pattern, 'April', 'June', 'March', 'May')}</main>", f"{SITE}/index/")
    assert read_index(page).themes == ()


def test_links_that_all_say_the_same_name_no_themes():
    row = '<div><b>{0}</b><a href="/categories/{0}/">12</a><a href="/categories/{0}/">More...</a></div>'
    links = "".join(map(row.format, ("Acid", "Coal")))
    assert names(index(links, "/categories/")) == []
