from urllib.parse import urljoin

import pytest

from themecrawl.ingest.extraction.metadata.reading import read_metadata
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.extraction.pagination.next_pages import continuation, next_listing_page

SITE = "https://news.example"
STORY = "/energy/wind-farm-opens-471100"
THEME = "/topic/energy/"


def onward(links, path=f"{STORY}.html", head=""):
    markup = f"<head>{head}</head><article><h1>Wind farm opens</h1><p>Text.</p>{links}</article>"
    page = Page(markup, SITE + path)
    metadata = read_metadata(page)
    urls = continuation(page, metadata.canonical_url, metadata.headline)
    return tuple(url and url.removeprefix(SITE) for url in urls)


def following(links, path=THEME):
    found = next_listing_page(Page(f"<h1>Energy</h1><div>{links}</div>", SITE + path))
    return found and found[0].removeprefix(SITE)


@pytest.mark.parametrize("ending", ["-2.html", "_2.html", "-p2.html", "/2/", "/seite-2", ".html?page=2", ",2.html"])
@pytest.mark.parametrize("link", ["<a href='{}'>Nächste Seite</a>", "<p><b>1</b> <a href='{}'>2</a></p>"])
def test_a_continuation_is_the_own_address_counted_up(ending, link):
    assert onward(link.format(STORY + ending)) == (STORY + ending, None)


@pytest.mark.parametrize("words", ["next", "Weiter »", "→", "&gt;&gt;"])
@pytest.mark.parametrize(
    ("here", "href"),
    [
        ("wind-farm-opens.html", "wind-farm-opens-2.html"),
        ("wind-farm-opens-2.html", "./wind-farm-opens-3.html"),
        ("wind.html", "wind2.html"),
        ("wind-farm-opens/1.html", "2.html"),
        ("wind-farm-opens/index.html", "page/2/"),
    ],
)
def test_a_bare_next_or_an_arrow_inside_the_article_continues_it(here, href, words):
    expected = urljoin(f"/energy/{here}", href)
    assert onward(f"<p><a href='{href}'>{words}</a></p>", f"/energy/{here}") == (expected, None)


@pytest.mark.parametrize(("here", "there"), [("oil", "oil2"), ("oil2", "oil3"), ("g7", "g72"), ("oil9", "oil10")])
def test_a_listings_number_may_be_appended_to_its_name(here, there):
    links = f"<ul><li>Page 2 / 12</li><li><a href='{there}.html'>&rang;</a><li><a href='oil12.html'>&Rang;</a></ul>"
    assert following(links, f"/tag/{here}.html") == f"/tag/{there}.html"


def test_the_head_alone_may_point_on():
    assert onward("", STORY, f"<link rel='next' href='{STORY}/seite-2'>") == (f"{STORY}/seite-2", None)


def test_the_canonical_address_may_be_the_single_page_view():
    head = f"<link rel='canonical' href='{STORY}?page=all'>"
    assert onward("<a href='?page=all'>View on a single page</a>", STORY, head) == (None, f"{STORY}?page=all")


def test_a_middle_page_goes_on_and_the_last_does_not_lead_back():
    pages = [f"{STORY}.html", f"{STORY}-2.html", f"{STORY}-3.html"]
    for number, expected in enumerate([*pages[1:], None]):
        links = f"<a rel='next' href='{pages[(number + 1) % 3]}'>Next page</a>"
        assert onward(links, pages[number], f"<link rel='canonical' href='{pages[0]}'>") == (expected, None)


@pytest.mark.parametrize(
    ("path", "links"),
    [
        (STORY, "<a rel='next' href='/energy/coal-plant-closes-471101'>Next</a>"),
        (STORY, "<a rel='next' href='/energy/wind-farm-opens-471101'>Next story</a>"),
        ("/news.php?id=335853", "<a rel='next' href='?id=335854'>»</a>"),
        ("/weekly-notes/", "<a rel='next' href='/weekly-notes-2/'>Weekly notes</a>"),
        ("/episode-7.html", "<a href='episode-8.html'>Next</a>"),
        ("/weekly-notes/", "<nav class='post-navigation'><a href='/weekly-notes-2/'>Next</a></nav>"),
        ("/news/12", "<a rel='next' href='/news/13'>Next</a>"),
        (STORY, "<p>1 <a href='?page=2#comments'>2</a></p>"),
        (STORY, f"<a href='{STORY}/comment-page-2/'>Next page</a>"),
        (STORY, "<div id='comments'><a rel='next' href='?page=2'>Next page</a></div>"),
        (STORY, "<div><h2>12 Kommentare</h2><a href='?page=2'>Nächste Seite</a></div>"),
        (STORY, "<div>" + "<h3><a href='/other'>Another story</a></h3>" * 3 + "<a href='?page=2'>Next page</a></div>"),
        (STORY, f"<a href='https://other.example{STORY}/2'>Next page</a>"),
    ],
)
def test_other_stories_comments_and_teasers_are_no_continuation(path, links):
    assert onward(links, path) == (None, None)


@pytest.mark.parametrize(
    ("ending", "words"), [("/komplettansicht", "Lesen"), ("?page=all", "•"), ("?v=1", "View on one page")]
)
def test_a_single_page_view(ending, words):
    links = f"<a href='{STORY}/2'>Next page</a> <a href='{STORY}{ending}'>{words}</a> <a href='/all'>Single page</a>"
    assert onward(links, STORY) == (f"{STORY}/2", STORY + ending)


@pytest.mark.parametrize(
    "words",
    [
        *("Next page", "Older posts", "Weiter", "Ältere Artikel", "Suivant", "Siguiente »", "Próxima", "Successiva"),
        *("Volgende", "Nästa", "Następna", "Sonraki", "Далее", "التالي", "次へ", "下一页", "다음"),
    ],
)
def test_link_words(words):
    assert following(f"<a href='?cursor=k7'>{words}</a>") == f"{THEME}?cursor=k7"


@pytest.mark.parametrize(
    "links",
    [
        "<link rel='next' href='?after=k7'>",
        "<div class='pagination'><a href='?after=k7'>›</a></div>",
        "<ul class='pager'><li class='next'><a href='?after=k7'><svg></svg></a></li></ul>",
        "<a href='?after=k1'>1</a> <b>2</b> <a href='?after=k7'>3</a> <a href='?after=k9'>4</a>",
        """<span title='Ältere Artikel' onclick="location.href='?after=k7'"></span>""",
        "<button data-url='?after=k7'>Next page</button>",
    ],
)
def test_kinds_of_pager(links):
    assert following(links) == f"{THEME}?after=k7"


def test_the_number_in_the_address_settles_the_direction():
    links = f"<a href='{THEME}page/4/'>« Previous entries</a> <a href='{THEME}page/2/'>Next entries »</a>"
    assert following(links, f"{THEME}page/3/") == f"{THEME}page/4/"


@pytest.mark.parametrize(
    ("here", "back", "older"),
    [("", None, "index-3.html"), ("index-3.html", ".", "index-2.html"), ("page-2", "page-3", "page-1")],
)
def test_pages_may_count_down(here, back, older):
    links = f"<a rel='next' href='{older}'>مقالات أقدم</a>" + (f"<a rel='prev' href='{back}'>أحدث</a>" if back else "")
    assert following(links, THEME + here) == THEME + older


def test_pages_that_count_down_end_at_one():
    assert following("<a rel='prev' href='index-2.html'>أحدث</a>", f"{THEME}index-1.html") is None


def test_pages_may_count_from_zero():
    assert following("<b>1</b> <a href='?page=1'>2</a> <a href='?page=2'>3</a>") == f"{THEME}?page=1"


@pytest.mark.parametrize(
    "links",
    [
        f"<a href='{THEME}'>1</a> <a href='?page=2'>2</a> <b>3</b> <a href='?page=3'>Next</a> <a href='#'>»</a>",
        "<link rel='next' href='?page=4'><div class='pagination'><a href='?page=2'>2</a> <b>3</b></div>",
        "<a rel='next' href='/energy/wind-farm-opens'>Wind farm opens</a>",
        "<table><tr><td>1</td><td><a href='?day=2024-03-02'>2</a></td></tr></table>",
        "<div class='carousel'><a href='?slide=2'>Next</a></div>",
    ],
)
def test_a_last_page(links):
    assert following(links, f"{THEME}?page=3") is None


def test_a_pager_in_the_articles_own_footer_is_found_under_a_deep_headline():
    top = "<header><div><div><div><h1>The harbour gets a wind park</h1></div></div></div></header>"
    markup = f'<article>{top}<p>Text.</p><footer><a href="?page=2">Next page</a></footer></article>'
    page = Page(markup, f"{SITE}/wind-park")
    assert continuation(page, None, read_metadata(page).headline)[0] == f"{SITE}/wind-park?page=2"
