import pytest

from themecrawl import extract_article
from themecrawl.ingest.extraction.listings.theme_addresses import ThemeAddresses

URL = "https://news.example/2026/03/wind-farm-opens-off-the-coast"
TEXT = "".join(
    f"<p>Part {n} of the wind farm opened on Monday, after years of argument in the council. It will supply the whole "
    "valley with power, the mayor said, and bring work to the harbour.</p>"
    for n in range(5)
)
OTHERS = "<a href='/tag/coal/'>Coal</a> <a rel='tag' href='/tag/sport/'>Sport</a>"


def themes(inside="", before="", after=""):
    markup = f"<body>{before}<main><article><h1>Wind farm opens</h1>{TEXT}{inside}</article>{after}</main></body>"
    return [theme.label for theme in extract_article(markup, URL).theme_links]


@pytest.mark.parametrize(
    "box",
    [
        "<p>Aiheet: <a rel='tag' href='/a/1'>Wind</a>, <a rel='category tag' href='/?cat=2'>原油</a></p>",
        "<ul><li><a href='/schlagwort/wind/'>#Wind</a></li><li><a href='/tags/原油/'>原油</a></li></ul>",
        "<nav class='story-tags'><a href='/wind'>Wind</a><a href='/oil'>原油</a><a href='/topics/'>All</a></nav>",
    ],
)
def test_tag_boxes(box):
    assert themes(inside=box) == themes(after=box) == ["Wind", "原油"]


@pytest.mark.parametrize(
    "beside",
    [
        "<h3>Reply <a href='?replytocom=2#respond'>Cancel</a></h3>",
        "<h4><a href='https://reader.example/'>A reader</a></h4>",
        "<h4><a href='/author/desk/'>Desk</a></h4>",
        "<div class='nav-previous'><h4><a href='/2026/02/another-story'>Another story</a></h4></div>",
    ],
)
def test_tags_that_share_a_box_with_comments_authors_or_neighbours(beside):
    assert themes(after=f"<div><p><a rel='tag' href='/tag/wind/'>Wind</a></p><div>{beside}</div></div>") == ["Wind"]


@pytest.mark.parametrize(
    "where",
    [
        {"before": f"<header><nav>{OTHERS}</nav></header>"},
        {"before": f"<div><ul><li>{OTHERS}</li></ul></div>"},
        {"after": f"<aside><ul><li>{OTHERS}</li></ul></aside>"},
        {"after": f"<div class='tagcloud'>{OTHERS}</div>"},
        {"after": "<ul><li><a href='/tag/coal/'>Coal</a> (12)</li></ul>"},
        {"after": f"<div><h3><a href='/2026/02/another-story'>Another story</a></h3><p>{OTHERS}</p></div>"},
        {"inside": f"<p>The council had spoken about {OTHERS} on many days before, and will do so on many more.</p>"},
        {"inside": "<p class='tags'><a href='/author/desk/'>Desk</a> <a href='/2026/03/'>March</a></p>"},
        {"inside": "<p><a rel='category tag' href='/category/uncategorized/'>Ohne Rubrik</a></p>"},
        {"inside": "<p><a rel='tag' href='https://elsewhere.example/tag/wind/'>Wind</a></p>"},
        {"before": "<nav class='breadcrumbs'><a href='/'>Home</a> <a href='/posts/'>Beiträge</a></nav>"},
    ],
)
def test_what_is_not_the_articles_own_theme(where):
    assert themes(**where) == []


def test_breadcrumbs_nest():
    steps = {"/": "Start", "/politik/": "Politik", "/politik/energie/": "Energie", URL: "Wind farm opens"}
    trail = "".join(f"<li><a href='{href}'>{name}</a></li>" for href, name in steps.items())
    assert themes(before=f"<nav aria-label='Breadcrumb'><ol>{trail}</ol></nav>") == ["Politik > Energie"]


@pytest.mark.parametrize(
    ("path", "fits"),
    [
        *(("/aihe/oil/", True), ("/?cat=9", True), ("/category/world/asia/", True), ("/tag/oil/", False)),
        *(("/aihe/oil/page/2/", False), ("/aihe/oil/feed/", False), ("/?p=4", False), ("/about/", False)),
    ],
)
def test_further_themes_are_known_by_the_shape_of_their_address(path, fits):
    known = ("/aihe/wind/", "/?cat=4", "/category/sport/", "/politics/")
    addresses = ThemeAddresses.learn(f"https://news.example{path}" for path in known)
    assert addresses.fits(f"https://news.example{path}") is fits


def test_a_long_tag_box_is_read_whole():
    box = "".join(f"<li><a rel='tag' href='/tag/t{n}/'>T{n}</a></li>" for n in range(40))
    assert themes(inside=f"<ul>{box}</ul>") == [f"T{n}" for n in range(40)]
