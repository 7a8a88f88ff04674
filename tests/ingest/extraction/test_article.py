import json
import random
import re
from datetime import datetime, timedelta, timezone

import pytest

from benchmarks.corpus import body_f1, has_body, saved_pages
from themecrawl import NotAnArticle, Page, Resource, Wrapper, extract_article, extract_listing
from themecrawl.ingest.errors import Refusal
from themecrawl.ingest.extraction.visible import visible_text
from themecrawl.ingest.records import Kind

URL = "https://news.example/energy/harbour-gets-a-wind-park-4711.html"
TITLE = "The harbour gets a wind park"
LEAD = "After six years of argument, the council has approved eleven turbines off the northern pier."
BODY = [
    "The vote was closer than anyone had expected, and it came shortly before midnight on Tuesday.",
    "Building is to begin in the spring, once the sea bed has been searched for old munitions.",
    "The fishing fleet will be paid for the grounds that it loses, though the sum is still in dispute.",
    "If all goes well, the first power will reach the town in three years, the operator said.",
]


def paragraphs(texts):
    return "".join(f"<p>{text}</p>" for text in texts)


TEXT = paragraphs(BODY)


def teasers(count):
    return "".join(
        f'<article><h3><a href="/news/{n}.html">Ferry number {n} is late again this week</a></h3>'
        f"<p>Passengers waited for {n} hours on the quay, and nobody told them why they had to.</p></article>"
        for n in range(count)
    )


def page(main, head="", title=TITLE):
    return (
        f'<html lang="en"><head><title>{title} | Harbour News</title>{head}</head><body>'
        '<nav><a href="/">Home</a> <a href="/sport">Sport</a></nav>'
        f"<main>{main}</main><footer>© 2021 Harbour News</footer></body></html>"
    )


def story(text=TEXT, after="", head="", lead=f'<p class="lead">{LEAD}</p>'):
    return page(f'<article><h1>{TITLE}</h1>{lead}<div class="text">{text}</div></article>{after}', head)


def json_ld(**fields):
    return f'<script type="application/ld+json">{json.dumps({"@type": "NewsArticle", **fields})}</script>'


def refusal(markup, url=URL):
    with pytest.raises(NotAnArticle) as raised:
        extract_article(markup, url)
    return raised.value.reason


class Harbour(Wrapper):
    domains = ("news.example",)
    title = "h1"
    paragraphs = ".text p"
    paywall = ".locked"


def test_the_body_comes_without_title_lead_caption_teasers_and_comments():
    figure = '<figure><img src="a.jpg"><figcaption>The pier at dawn. Photo: Test Author</figcaption></figure>'
    comments = (
        '<section id="comments"><h2>Comments</h2><div class="comment"><p>I never liked that pier.</p></div></section>'
    )
    text = paragraphs(BODY[:2]) + figure + paragraphs(BODY[2:])
    article = extract_article(story(text, f"{comments}<aside>{teasers(5)}</aside>"), URL + "?utm_source=feed")
    assert (article.url, article.title, article.summary, article.paragraphs) == (URL, TITLE, LEAD, BODY)
    assert article.sources["content"] == "block model"


def test_the_text_begins_with_a_lead_but_not_with_a_description(library):
    article = extract_article(story(), URL)
    assert article.text == "\n\n".join([LEAD, *BODY])
    library.add([Resource(article)])
    assert library.get(URL).article.text == article.text
    described = extract_article(story(lead="", head=f'<meta name="description" content="{LEAD}">'), URL)
    assert (described.summary, described.text) == (LEAD, "\n\n".join(BODY))


def test_paragraphs_have_kinds():
    text = f"<p>{BODY[0]}</p><h2>What comes next</h2><p>{BODY[1]}</p><blockquote><p>{BODY[2]}</p></blockquote>"
    text += f"<ul><li>Eleven turbines will stand in two rows.</li></ul><p>{BODY[3]}</p>"
    kinds = [paragraph.kind for paragraph in extract_article(story(text), URL).content]
    assert kinds == [Kind.PARAGRAPH, Kind.HEADING, Kind.PARAGRAPH, Kind.QUOTE, Kind.ITEM, Kind.PARAGRAPH]


@pytest.mark.parametrize(
    "texts",
    [
        ["市议会周二深夜批准在北码头外建造十一台风力发电机。", "工程将于明年春天开始，渔民将获得补偿。"],
        ["Совет одобрил строительство одиннадцати турбин у пирса.", "Работы начнутся весной, сообщил оператор."],
        ["وافق المجلس على بناء إحدى عشرة توربينة قبالة الرصيف.", "ومن المقرر أن يبدأ البناء في الربيع."],
        ["สภาเมืองอนุมัติให้สร้างกังหันลมสิบเอ็ดต้นนอกท่าเรือ", "การก่อสร้างจะเริ่มในฤดูใบไม้ผลิปีหน้า"],
        ["The vote passed.", "Building starts in May."],
        [BODY[0], "Net 1,204,000 vs 988,000 Revs 14.2 mln vs 12.9 mln Shr 41 cts vs 33 cts"],
        [BODY[0]],
    ],
)
def test_short_bodies_in_any_script_are_kept_whole_and_once(texts):
    assert extract_article(story(paragraphs(texts), f"<aside>{teasers(6)}</aside>"), URL).paragraphs == texts
    assert extract_article(f"<h1>{TITLE}</h1>{paragraphs(texts)}").paragraphs == texts


@pytest.mark.parametrize("box", ["article", "div"])
def test_a_longer_story_after_the_first_is_left_out(box):
    longer = [f"In week {n} the ferry was late again, and the passengers were told nothing at all." for n in range(12)]
    first = f"<{box}><h1>{TITLE}</h1>{paragraphs(BODY[:2])}</{box}>"
    second = f"<{box}><h1>The ferry is late</h1>{paragraphs(longer)}</{box}>"
    assert extract_article(page(first + second), URL).paragraphs == BODY[:2]


def test_latin_1_declared_only_in_a_meta_tag():
    text = "Die Windräder sollen im Frühjahr vor der Mole aufgestellt werden, sagte die Bürgermeisterin."
    markup = story(paragraphs([text, *BODY]), head='<meta charset="iso-8859-1">').encode("latin-1")
    assert extract_article(markup, URL).paragraphs[0] == text


def test_dates_come_from_a_sound_declaration_and_never_from_scripts_or_the_footer():
    assert extract_article(story(head='<script>var built = "2024-03-01";</script>'), URL).published is None
    head = '<script type="application/ld+json">{"a": </script>' + json_ld(datePublished="2024-03-01T23:30-05:00")
    published = extract_article(story(head=head), URL).published
    assert published.isoformat() == datetime(2024, 3, 1, 23, 30, tzinfo=timezone(timedelta(hours=-5))).isoformat()


@pytest.mark.parametrize("plugins", [False, [Harbour]])
@pytest.mark.parametrize(
    "box",
    [
        "<p>Mehr zum Thema: Klimawandel</p>",
        "<p><b>Mehr zum Thema Klimawandel</b></p>",
        '<p>More on this topic: <a href="/x">Klimawandel</a>, <a href="/y">Energy</a></p>',
        '<p>Aiheet: <a href="/aihe/1">Klimawandel</a></p>',
        '<p><a href="/thema/klimawandel/">Klimawandel</a> <a rel="tag" href="/e">Energy</a></p>',
        '<h3>Related topics</h3><p>Klimawandel</p><ul><li><a href="/k">Klimawandel</a></li></ul>',
        "<p>Tags: Klimawandel, Energy</p>",
    ],
)
def test_a_theme_box_never_reaches_the_paragraphs(box, plugins):
    text = paragraphs(BODY[:2]) + box + paragraphs(BODY[2:])
    assert extract_article(story(text), URL, plugins).paragraphs == BODY


@pytest.mark.parametrize("plugins", [False, [Harbour]])
def test_a_box_after_a_line_break_goes_and_sentences_about_themes_stay(plugins):
    linked = 'The plan is the town\'s answer to <a href="/thema/klima/">climate change</a>, the mayor said.'
    sentence = "Related articles of the harbour statute will have to be rewritten before the summer."
    text = paragraphs([linked, sentence, f"{BODY[0]}<br>Mehr zum Thema: Klimawandel"])
    expected = ["The plan is the town's answer to climate change, the mayor said.", sentence, BODY[0]]
    assert extract_article(story(text), URL, plugins).paragraphs == expected


def test_trafilatura_is_heard_when_the_model_is_unsure_and_cannot_bring_a_box_back(monkeypatch):
    monkeypatch.setattr("themecrawl.ingest.extraction.body.reading.UNSURE", 1.1)
    article = extract_article(story(paragraphs([*BODY[:2], "Mehr zum Thema: Klimawandel", *BODY[2:]])), URL)
    assert (article.paragraphs, article.sources["content"]) == (BODY, "block model and trafilatura")


def test_the_plugin_comes_first_field_by_field():
    article = extract_article(story(head=json_ld(datePublished="2024-03-01")), URL, [Harbour])
    assert (article.wrapper, article.unmatched, article.paragraphs) == ("Harbour", (), BODY)
    assert article.sources["content"] == "plugin Harbour.paragraphs"
    assert str(article.published) == "2024-03-01"
    assert not article.sources["published"].startswith("plugin")


def test_a_redesign_gives_the_fallbacks_text_and_names_the_plugin():
    article = extract_article(story().replace('class="text"', 'class="copy"'), URL, [Harbour])
    assert (article.wrapper, article.unmatched, article.paragraphs) == ("Harbour", ("paragraphs",), BODY)


def test_a_page_that_scripts_fill_gives_its_declared_text_unless_that_is_paid():
    assert extract_article(page("", json_ld(articleBody="\n".join(BODY))), URL).paragraphs == BODY
    assert refusal(page("", json_ld(articleBody="\n".join(BODY), isAccessibleForFree=False))) == Refusal.NO_TEXT


def test_an_empty_page_gives_the_story_in_its_script_data_and_no_other_text_from_there():
    def scripted(texts, head=""):
        data = json.dumps({"props": {"html": paragraphs(texts * 2)}}).replace("<", "\\u003c")
        return page(f"<script>render({data})</script>", f'{head}<meta name="description" content="{BODY[0][:60]}">')

    article = extract_article(scripted(BODY), URL)
    assert (article.paragraphs, article.sources["content"]) == (BODY, "script data")
    assert refusal(scripted(BODY[1:])) == Refusal.NO_TEXT
    assert extract_article(scripted(BODY, json_ld(isAccessibleForFree=False)), URL).paragraphs == []


def test_text_that_the_parser_leaves_in_the_head_is_found():
    markup = f"<html><head><title>{TITLE}</title><x-app><h1>{TITLE}</h1>{TEXT}</x-app>"
    assert extract_article(markup, URL).paragraphs == BODY


@pytest.mark.parametrize(
    ("free", "text", "kept", "cut_short"),
    [
        (False, paragraphs(BODY), BODY, False),
        (True, paragraphs([BODY[0], "Subscribe now to continue reading."]), BODY[:1], True),
        (True, f'<p>{BODY[0]}</p><div class="paywall"><a href="/shop">One month for 1 €</a></div>', BODY[:1], True),
        (False, paragraphs([BODY[0] + " The mayor …"]), [BODY[0] + " The mayor …"], True),
        (False, "", [], True),
    ],
)
def test_paid_and_cut_short_are_separate_facts(free, text, kept, cut_short):
    article = extract_article(story(text, head=json_ld(isAccessibleForFree=free)), URL)
    assert (article.paywalled, article.cut_short, article.paragraphs) == (not free, cut_short, kept)


def test_a_plugins_paywall_marker_marks_a_stub():
    article = extract_article(story(f'<p>{BODY[0]}</p><div class="locked"></div>'), URL, [Harbour])
    assert (article.paywalled, article.cut_short, article.paragraphs) == (True, True, BODY[:1])


@pytest.mark.parametrize("url", ["", "https://news.example/topics/ferries/", "https://news.example/a", URL])
@pytest.mark.parametrize("heading", ["", "<h1>Ferries</h1>"])
def test_ten_teasers_are_a_listing(url, heading):
    assert refusal(page(heading + teasers(10), title="Ferries"), url) == Refusal.LISTING


def cards(count, heading, texts):
    return "".join(
        f'<article>{heading.format(n=n)}<time datetime="2024-03-01T10:{n:02}">10:{n:02}</time>'
        f"{paragraphs(f'{text} That was on day {n}.' for text in texts)}</article>"
        for n in range(count)
    )


@pytest.mark.parametrize(
    "main",
    [
        cards(20, '<a href="/news/{n}.html" class="cover"></a><h3>Ferry number {n} is late again</h3>', BODY[:1]),
        cards(8, '<h2><a href="/news/{n}.html">Ferry number {n} is late again this week</a></h2>', BODY * 5),
    ],
    ids=["links without words", "whole posts"],
)
def test_a_page_of_cards_is_a_listing(main):
    markup = page(f"<h1>Ferries</h1>{main}<aside>{teasers(4)}</aside>", title="Ferries")
    assert refusal(markup, "https://news.example/ferries") == Refusal.LISTING


@pytest.mark.parametrize("kind", ["LiveBlogPosting", "NewsArticle"])
def test_a_live_blog_is_an_article(kind):
    posts = cards(30, "<h2>The count has reached ward {n}</h2>", BODY[:2])
    head = json_ld(**{"@type": kind}, datePublished="2024-03-01")
    article = extract_article(page(f"<h1>{TITLE}</h1>{posts}<aside>{teasers(6)}</aside>", head), URL)
    assert f"{BODY[1]} That was on day 29." in article.paragraphs


@pytest.mark.parametrize("url", [f"{URL}?page=2", "https://news.example/?p=47", "https://news.example/wind/2/"])
def test_a_short_last_page_among_teasers_is_an_article(url):
    assert extract_article(story(paragraphs(BODY[:1]), teasers(12), lead=""), url).paragraphs == BODY[:1]


@pytest.mark.parametrize(
    "wall",
    [
        "<h1>Before you continue</h1><p>We and our partners use cookies to show you personalised ads and to measure "
        "how the site is used.</p><p>You can change your choice at any time.</p><button>Accept all</button>",
        '<div id="cookie-consent"><h2>Willkommen</h2><p>Lesen Sie unsere Artikel wie gewohnt mit Werbung und Tracking.'
        " Ihre Einwilligung können Sie jederzeit widerrufen.</p><button>Zustimmen und weiter</button></div>",
    ],
)
def test_a_consent_wall_is_refused_but_not_the_story_behind_a_banner(wall):
    assert refusal(page(wall, title="Welcome")) == Refusal.CONSENT_WALL
    banner = f'<div class="cookie-banner">{wall.replace("h1", "h2")}</div>'
    assert extract_article(story(paragraphs(BODY[:2])).replace("</body>", banner), URL).paragraphs == BODY[:2]


@pytest.mark.parametrize(
    "title", ["404", "404 Not Found", "Page not found", "Seite nicht gefunden", "Just a moment..."]
)
def test_an_error_page_is_refused(title):
    text = "<p>Sorry, there is nothing to see at this address. Please try the search or the home page.</p>"
    assert refusal(page(f"<h1>{title}</h1>{text}", title=title)) == Refusal.ERROR_PAGE


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("404 jobs go at the shipyard", BODY[0]),
        ("Missing sailor not found", BODY[0]),
        ("Court limits cookie banners", "Sites may no longer set tracking cookies without consent, the court ruled."),
        ("Merger in doubt", "“We will not sign the consent decree,” the chairman of the shipyard said on Monday."),
    ],
)
def test_stories_about_errors_and_cookies_are_articles(title, text):
    assert extract_article(page(f"<h1>{title}</h1><p>{text}</p>", title=title), URL).paragraphs == [text]


@pytest.mark.parametrize("markup", [b"", " \n", "<html></html>", page(""), page(f"<h1>{TITLE}</h1>")])
def test_a_page_without_text_is_refused(markup):
    assert refusal(markup) == Refusal.NO_TEXT


@pytest.mark.parametrize(
    "markup",
    [
        b"%PDF-1.7 <p>text</p>",
        '{"text": "<p>A paragraph.</p>"}',
        '<?xml version="1.0"?>\n<rss version="2.0"><channel><title>News</title></channel></rss>',
        "Plain text, without a tag.",
        random.Random(0).randbytes(5000),
    ],
    ids=["pdf", "json", "feed", "text", "binary"],
)
def test_other_formats_are_not_html(markup):
    assert refusal(markup) == Refusal.NOT_HTML


@pytest.mark.parametrize("before", ["<div>" * 1500, "</body></html>", "<nav><main>"])
def test_no_text_is_lost_to_broken_or_deep_markup(before):
    markup = f"<html><body>{before}<h1>{TITLE}</h1>{paragraphs(BODY)}"
    assert extract_article(markup, URL).paragraphs == BODY


@pytest.mark.parametrize(
    "make",
    [
        lambda: "<div>" * 5000 + BODY[0],
        lambda: "<br>" * 500_001,
        lambda: "x" * 16_000_001,
    ],
)
def test_a_page_past_the_limits_is_refused_rather_than_cut(make):
    assert refusal(make()) == Refusal.TOO_LARGE


PIECES = [
    *re.findall("<.*?>", "<p><div><h1><h2><a><b><li><td><tr><table><nav><article><script><svg><br><html><head><title>"),
    *(f"</{tag}>" for tag in ["p", "div", "h1", "a", "b", "table", "article", "script", "html", "body"]),
    *("\x00", "\ud800", "\xad", "\xa0", "\r", "&#0;", "&#13;", "&#x1;", "<!--", "Tags:", "…", "404", "1.2.2024", " "),
    *('<a href="//[">', '<a href="?page=2">', '<base href="http://[">', '<p class="lead">', "<meta charset=utf-16>"),
    *(json_ld(articleBody="<p>\x00" + BODY[0]), json_ld(headline=[1], author=None), teasers(3), *BODY),
]


def test_tag_soup_gives_an_article_or_a_refusal():
    chance = random.Random(1)
    for _ in range(200):
        markup = "".join(chance.choices(PIECES, k=chance.randint(1, 60)))
        markup, url = chance.choice([markup, markup.encode(errors="replace")]), chance.choice([URL, "", "http://["])
        extract_listing(markup, url)
        texts = [paragraph.text for paragraph in visible_text(Page(markup, url))]
        try:
            texts += extract_article(markup, url, chance.choice([False, [Harbour]])).paragraphs
        except NotAnArticle as refused:
            assert refused.reason in Refusal  # noqa: PT017
        assert all(text and text == text.strip() and "\x00" not in text and text.encode() for text in texts), markup


def test_the_shipped_weights_fit_the_features(corpora):
    pages = [(gold, markup) for gold, markup in saved_pages(corpora / "articles/train") if has_body(gold)][::30]
    scores = [body_f1(gold, extract_article(markup, gold["url"], False).text) for gold, markup in pages]
    assert sum(scores) / len(scores) > 0.9
