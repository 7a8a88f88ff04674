import re
from urllib.parse import urljoin

import pytest
from hypothesis import given
from hypothesis import strategies as st

from themecrawl import Page
from themecrawl.ingest.errors import NotAnArticle
from themecrawl.ingest.extraction.listings.feeds import read_feed
from themecrawl.ingest.extraction.visible import visible_text


def texts(markup, content_type=None):
    return [paragraph.text for paragraph in visible_text(Page(markup, content_type=content_type))]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<div>One <b>bold</b>word<p>Two</p>Three</div>", ["One boldword", "Two", "Three"]),
        ("<p>One<br>line<br> <br>Another</p>", ["One\nline", "Another"]),
        (
            "<table><tr><th>Wind</th><td>11</td></tr><tr><td><p>A</p></td><td><p>B</p></td></tr></table>",
            ["Wind 11", "A", "B"],
        ),
        ("<p>Before<script>x()</script> and<!-- no --> after</p><style>p {}</style>", ["Before and after"]),
        ("<nav>Menu</nav><p>Text<button>Share</button></p><footer>Imprint</footer>", ["Text"]),
        ("<p>Wind&shy;rä\u200bder&nbsp;drehen</p><p>\xad</p>", ["Windräder drehen"]),
        ("<html><body><p>One</p></body></html><p>Two</p>", ["One", "Two"]),
        ("<p>Same</p><p>Same</p>", ["Same"]),
    ],
)
def test_visible_text(markup, expected):
    assert texts(markup) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_saved_pages_read_alike(encoding):
    assert texts("<p>Wind\r\nräder</p>".encode(encoding)) == ["Wind räder"]


@pytest.mark.parametrize(
    ("text", "encoding", "declared"),
    [
        ("Die Fähre über den Fluß", "utf-8", "iso-8859-1"),
        ("Паром снова ходит", "utf-8", "windows-1251"),
        ("„Die Fähre“ kostet 5 € für Fußgänger", "cp1252", "iso-8859-1"),
        ("Le bac reprend à Pâques, après l’arrêt de l’été.", "cp1252", "utf-8"),
        ("Паром между берегами реки снова начнёт ходить весной.", "cp1251", "utf-8"),
        ("เรือข้ามฟากจะกลับมาให้บริการ", "cp874", "tis-620"),
        ("Паром снова ходит", "cp866", "ibm866"),
        ("フェリー①が来月から運航を再開すると港湾局が発表した。", "cp932", "shift_jis"),
    ],
)
def test_the_bytes_overrule_a_wrong_declaration(text, encoding, declared):
    markup = f'<meta charset="{declared}"><p>{text}</p>'.encode(encoding)
    assert texts(markup) == texts(markup, f"text/html; charset={declared}") == [text]


@pytest.mark.parametrize(
    "text",
    [
        "“The ferry’s back,” the harbour master said.",
        "Паром между берегами реки снова начнёт ходить весной.",
        "フェリーが来月から運航を再開すると港湾局が発表した。",
        "تعود العبارة إلى العمل في الربيع.",
    ],
)
def test_utf8_that_is_cut_within_a_character_stays_utf8(text):
    teaser = "Fähre".encode()[:2]
    markup = f'<meta charset="utf-8"><p>{text}</p><p>'.encode() + teaser + b"</p>"
    assert texts(markup) == [text, "F\ufffd"]
    feed = f"<rss><channel><title>{text}</title><description>".encode() + teaser + b"</description></channel></rss>"
    assert read_feed(feed, "https://news.example/feed").theme == text


@pytest.mark.parametrize(
    "href", ["/", "/tag/oil/", "/a/../b", "//b.example/a", "/?cat=4#top", "/a?", "?p=2", "#top", "oil"]
)
@pytest.mark.parametrize(
    "base", ["https://news.example", "http://127.0.0.1:8000/a/b?c=d", "https://ada@news.example/a"]
)
def test_a_link_is_joined_as_the_standard_library_does(href, base):
    assert Page("", base).absolute(href) == urljoin(base, href)


def test_a_base_counts_after_a_stray_tag():
    page = Page('<head><img src="pixel.gif"><base href="/"></head>', "https://news.example/topics/tides/")
    assert page.absolute("story") == "https://news.example/story"


def test_a_list_of_short_links_is_a_menu_unless_the_article_holds_it():
    names = ["Wind", "Sun", "Tide", "Coal"]
    links = "<ul>" + "".join(f'<li><a href="/{name}">{name}</a></li>' for name in names) + "</ul>"
    assert texts(f"<div>Before{links}After</div>") == ["Before", "After"]
    assert texts(f"<article>{links}</article>") == names
    assert texts(links.replace("</a>", "</a> power")) == [f"{name} power" for name in names]


def test_the_response_header_names_the_encoding():
    assert texts("<p>Ветер</p>".encode("koi8-r"), "text/html; charset=koi8-r") == ["Ветер"]
    assert texts("<p>5 €</p>".encode("iso-8859-15"), "text/html; charset=iso-8859-15") == ["5 €"]


TAGS = re.findall("<.*?>", "<p></p><div></div><a></a><b><br><li><td><h1></h1></body></html><x-y>")


@given(st.lists(st.sampled_from(TAGS)))
def test_every_word_is_in_one_block_in_order(tags):
    layout = Page("".join(f"{tag} w{number} " for number, tag in enumerate(tags))).layout
    assert " ".join(block.text for block in layout.blocks).split() == [f"w{number}" for number in range(len(tags))]
    assert all(parent < box for box, parent in enumerate(layout.parents) if box)


@pytest.mark.parametrize(
    "before",
    [
        '<iframe src="/map"/>',
        '<script src="/app.js"/>',
        "<textarea/>",
        '<noscript><iframe src="/count"/></noscript>',
        "<div>" * 600,
        "<br>" * 200_000,
    ],
    ids=["iframe", "script", "textarea", "noscript", "deep", "large"],
)
def test_what_html5_would_swallow_or_flatten_is_read_whole(before):
    layout = Page(f"{before}<h1>Tides</h1><p>The <a href='/ferry'>ferry</a> waits.</p>").layout
    assert [(layout.tags[block.box], block.text, block.linked) for block in layout.blocks] == [
        ("h1", "Tides", 0),
        ("p", "The ferry waits.", 5),
    ]


def test_a_fragment_keeps_its_table_rows():
    assert texts("<tr><td>1 March</td><td>Tides</td></tr><tr><td>2 March</td><td>Wind</td></tr>") == [
        "1 March Tides",
        "2 March Wind",
    ]


def test_a_flood_of_attributes_is_read_but_not_given_to_lxml():
    page = Page("<p " + "a=1 " * 9000 + ">Tides")
    assert [block.text for block in page.layout.blocks] == ["Tides"]
    with pytest.raises(NotAnArticle, match="too large"):
        page.select("p")
