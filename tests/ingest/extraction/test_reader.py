"""The text is what a sighted reader sees of the story."""

import json
from html import escape

import pytest

from tests.ingest.extraction.test_article import (
    BODY,
    TITLE,
    URL,
    Harbour,
    json_ld,
    page,
    paragraphs,
    refusal,
    story,
)
from themecrawl import extract_article
from themecrawl.ingest.errors import Refusal

TERMS = [f"Clause {n} binds every visitor, and the publisher may change it without any notice." for n in range(9)]


def read(text, after="", plugins=False):
    return extract_article(story(text, after), URL, plugins).paragraphs


def among(markup):
    return paragraphs(BODY[:2]) + markup + paragraphs(BODY[2:])


@pytest.mark.parametrize("plugins", [False, [Harbour]])
@pytest.mark.parametrize(
    ("words", "markup"),
    [
        ("sea bed", 'sea bed<span style="DISPLAY: none">The floor of the sea.</span>'),
        ("sea bed", "sea bed<em hidden>The floor of the sea.</em>"),
        ("sea bed", '<a href="/x">sea bed<span class="link u-visuallyHidden">, new window</span></a>'),
        ("sea bed", '<span class="hidden md:inline">sea</span> <span class="overflow-hidden">bed</span>'),
        ("The", '<span class="screen-reader-text">The</span><span aria-hidden="true"><b>T</b>he</span>'),
        ("sea bed", '<span class="term"><button>sea bed</button></span>'),
        ("Tuesday", "<button>Tuesday</button>"),
        ("Tuesday.", "<button>Tuesday.</button>"),
    ],
)
def test_a_sentence_reads_as_on_the_screen(words, markup, plugins):
    assert read(paragraphs(BODY).replace(words, markup, 1), plugins=plugins) == BODY


@pytest.mark.parametrize(
    ("initial", "rest"),
    [("T", BODY[0][1:]), ("“T", BODY[0][1:]), ("A", " vote was held on Tuesday, shortly before midnight.")],
)
@pytest.mark.parametrize("box", ["<div>{}</div>", "<span>{}</span>", '<div><p class="x"><b>{}</b></p></div>\n'])
def test_a_boxed_initial_joins_its_paragraph(initial, rest, box):
    assert read(box.format(initial) + paragraphs([rest, *BODY[1:]])) == [initial + rest, *BODY[1:]]


@pytest.mark.parametrize("hiding", ['style="display:none"', "hidden", 'class="reply d-none"'])
def test_hidden_boxes_beside_the_story_are_left_out(hiding):
    assert read(among(f"<div {hiding}><div>{paragraphs(TERMS[:1])}</div></div>")) == BODY
    assert read(f"<div {hiding}>{paragraphs(TERMS[:1])}</div>{paragraphs(BODY)}") == BODY
    assert read(paragraphs(BODY[:1]) + f"</div><div {hiding}>{paragraphs(TERMS)}") == BODY[:1]
    assert read(paragraphs(BODY[:2]), f"<section {hiding}>{paragraphs(TERMS)}</section>") == BODY[:2]
    assert read(paragraphs(BODY[:2]) + f'<div role="dialog" {hiding}>{paragraphs(TERMS)}</div>') == BODY[:2]


def test_a_hidden_wrapper_or_remainder_of_the_story_stays():
    assert read(f"<div hidden>{paragraphs(BODY)}</div>") == BODY
    assert read(paragraphs(BODY[:2]) + f"<div hidden>{paragraphs(BODY[2:])}</div>") == BODY
    assert extract_article(story().replace("<main>", "<main hidden>"), URL).paragraphs == BODY


@pytest.mark.parametrize("plugins", [False, [Harbour]])
def test_line_breaks_stay(plugins):
    assert read(paragraphs(["<br>\n".join(BODY[:2]), *BODY[2:]]), plugins=plugins) == ["\n".join(BODY[:2]), *BODY[2:]]


def test_a_style_may_show_the_sources_lines():
    text = "\n".join(BODY)
    assert read(f'<p style="white-space: pre-line">{text}</p>') == [text]


def test_preformatted_text_keeps_its_lines_and_indentation():
    code = "for turbine in park:\n    if turbine.turns:\n        print(turbine.output)"
    assert code in read(among(f"<pre><code>\n{escape(code)}\n\n</code></pre>"))


@pytest.mark.parametrize("plugins", [False, [Harbour]])
@pytest.mark.parametrize(
    "line",
    [
        'This article is part of our dossier on <a href="/x/wind">wind power</a>.',
        'Dieser Beitrag erscheint im Schwerpunkt <a href="/x/wind">Windkraft</a>.',
        'Follow all our coverage of <a href="/topics/wind">wind power</a> on its page.',
        '<i>Juttu kuuluu kokonaisuuteen <a href="/tag/tuuli">Tuulivoima</a>.</i>',
        "To view this video please enable JavaScript, and consider another browser.",
        "Ihr Browser unterstützt die Wiedergabe dieses Videos leider nicht.",
    ],
)
def test_pointers_to_a_dossier_and_players_notices_are_left_out(line, plugins):
    assert read(among(f"<p>{line}</p>"), plugins=plugins) == BODY


@pytest.mark.parametrize(
    "line",
    [
        'The police have a dossier on the <a href="/topics/fleet">fishing fleet</a>, the mayor said.',
        "The operator's app runs in any browser, and was written in JavaScript by two pupils.",
    ],
)
def test_sentences_about_dossiers_and_browsers_stay(line):
    assert len(read(among(f"<p>{line}</p>"))) == len(BODY) + 1


@pytest.mark.parametrize(
    "box",
    [
        '<p>You may share this text under <a href="https://creativecommons.org/licenses/by/4.0/">CC BY</a> terms.</p>',
        f'<div class="x"><p>Written at the desk of the Harbour News, in the town.</p><p>Address: {URL}</p></div>',
        '<div class="post-license"><p>All texts here may be passed on, as long as their source is named.</p></div>',
    ],
)
def test_licence_and_about_boxes_are_left_out(box):
    assert read(paragraphs(BODY) + box) == BODY


def test_a_second_story_in_an_article_of_its_own_is_left_out():
    second = f'<article class="next"><header><h2>The ferry is late</h2></header>{paragraphs(TERMS)}</article>'
    assert read(paragraphs(BODY), second) == BODY
    assert read(paragraphs(BODY) + second) == BODY


@pytest.mark.parametrize(
    ("head", "kind"),
    [
        (json_ld(**{"@type": "VideoObject"}, name=TITLE), "video"),
        ('<meta property="og:type" content="video.other">', "video"),
        (json_ld(**{"@type": "ImageGallery"}), "gallery"),
        (json_ld() + json_ld(**{"@type": "PodcastEpisode"}, name=TITLE), "podcast"),
        (json_ld(**{"@type": ["NewsArticle", "LiveBlogPosting"]}), "live-blog"),
        (json_ld() + json_ld(**{"@type": "VideoObject"}, name=TITLE), "article"),
        (json_ld(**{"@type": "VideoObject"}, name="The ferry is late"), "article"),
    ],
)
def test_the_declared_kind(head, kind):
    assert extract_article(story(head=head), URL).kind == kind


def test_a_post_behind_a_password_is_refused_but_not_a_brief_beside_a_login():
    form = '<form><p>This content is protected. To view it, enter the password below.</p><input type="password"></form>'
    assert refusal(story(form, lead="")) == Refusal.NO_TEXT
    assert read(paragraphs(BODY[:2]), f"<aside>{form}</aside>") == BODY[:2]


def test_a_video_needs_no_text():
    player = '<div class="player"><p>Selaimesi tarvitsee JavaScriptin, jotta video voidaan näyttää.</p></div>'
    article = extract_article(story(player, head=json_ld(**{"@type": "VideoObject"}, name=TITLE), lead=""), URL)
    assert (article.kind, article.title, article.text) == ("video", TITLE, "")


def scripted(record, script="{}"):
    other = {"title": "Terms of use", "body": paragraphs(TERMS)}
    data = json.dumps(
        {"page": {"story": {"headline": TITLE, "related": [other], "nextStory": other, **record}, "footer": other}}
    )
    return page("<script>" + script.format(data.replace("<", "\\u003c")) + "</script>")


def spans(text):
    return [{"_type": "span", "text": text[:20]}, {"_type": "span", "text": text[20:]}]


@pytest.mark.parametrize("script", ["{}", "window.state = {};start()"])
@pytest.mark.parametrize(
    "body",
    [
        paragraphs(BODY),
        "\n\n".join(BODY),
        BODY,
        [{"type": "image", "text": "The pier at dawn."}, *({"type": "text", "content": text} for text in BODY)],
        {"root": {"children": [{"type": "paragraph", "attrs": {"content": text}} for text in BODY]}},
        {"blocks": [{"type": "paragraph", "data": {"text": text}} for text in BODY]},
        [{"_type": "block", "style": "normal", "children": spans(text)} for text in BODY],
    ],
)
def test_a_body_beside_the_headline_in_a_scripts_data(body, script):
    assert extract_article(scripted({"body": body}, script), URL).paragraphs == BODY


def test_script_data_that_is_paid_or_another_storys_is_not_taken():
    assert refusal(scripted({"body": BODY, "isPremium": True})) == Refusal.NO_TEXT
    assert refusal(scripted({})) == Refusal.NO_TEXT
