import json
import subprocess
import sys
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from themecrawl.ingest.extraction.metadata.reading import read_metadata
from themecrawl.ingest.extraction.page import Page, text_of

URL = "https://news.example/energy/wind-farm-opens-4711"
TITLE = "Wind farm opens off the coast"
LEAD = "Forty turbines went into service on Friday, two years later than planned and at twice the cost."
SENTENCE = "The operator expects the turbines to supply the whole county, and says that more will follow next spring. "
BODY = f"<div class='text'>{''.join(f'<p>{number}: {SENTENCE * 2}</p>' for number in ('One', 'Two', 'Three'))}</div>"


def read(head="", top=f"<h1>{TITLE}</h1>", after="", url=URL, language="en"):
    markup = f"<html lang='{language}'><head>{head}</head><body><article>{top}{BODY}</article>{after}</body></html>"
    return read_metadata(Page(markup, url))


def script(text):
    return f"<script type='application/ld+json'>{text}</script>"


def json_ld(**properties):
    return script(json.dumps({"@type": "NewsArticle", **properties}))


def meta(name, content):
    return f'<meta name="{name}" content="{content}">'


@pytest.mark.parametrize(
    ("head", "top"),
    [
        (f"<title>{TITLE} | Example News</title>", f"<h1>{TITLE}</h1>"),
        (f"<title>{TITLE} - Example News</title>{meta('og:site_name', 'Example News')}", ""),
        (f"<title>{TITLE} | Example</title>", f"<h1><a href='/'>Example</a></h1><h2>{TITLE}</h2>"),
        (meta("og:title", TITLE), f"<h1><span class='kicker'>Energy</span> <span>{TITLE}</span></h1>"),
        (meta("og:title", "You will not believe these turbines"), f"<h1>{TITLE}</h1>"),
        (json_ld(headline=TITLE.replace(" ", "&#32;")), ""),
    ],
)
def test_the_title_is_the_headline_without_site_or_kicker(head, top):
    assert read(head, top).title == TITLE


@pytest.mark.parametrize("title", ["Oil", "Gilgamesh"])
def test_a_short_headline_wins_over_the_site_s_name_in_the_main_heading(title):
    top = f"<h1><a href='/'>Harbour Post</a></h1><h2><a href='' rel='bookmark'>{title}</a></h2>"
    assert read(f"<title>Harbour Post - {title}</title>", top).title == title


def test_a_short_subtitle_stays_where_every_declaration_has_it():
    title = "The Wellington Saga - Desire"
    assert read(f"<title>{title}</title>{meta('og:title', title)}", f"<h1>{title}</h1>").title == title


@pytest.mark.parametrize("title", ["ACME <ACM> SEES LOSS - CHAIRMAN", "Wind: what now?", "Tea | Coffee - a history"])
@pytest.mark.parametrize("declares", [True, False])
def test_a_headline_with_separators_stays_whole(title, declares):
    shown = title.replace("<", "&lt;")
    head = f"<title>{shown} | Example</title>" + json_ld(headline=title) * declares
    assert read(head, f"<h1>{shown}</h1>").title == title


@pytest.mark.parametrize(
    "lead", [f"<p class='standfirst'>{LEAD}</p>", f"<p><b>{LEAD}</b></p>", f"<p itemprop='description'>{LEAD}</p>"]
)
def test_the_summary_is_the_whole_lead_and_not_a_truncated_description(lead):
    caption = "<figure><figcaption><b>The turbines, seen from the harbour wall in March.</b></figcaption></figure>"
    found = read(meta("description", f"{LEAD[:60]}..."), f"<h1>{TITLE}</h1>{caption}{lead}")
    assert (found.summary, found.sources["summary"]) == (LEAD, "lead")
    assert [text_of(element) for element in found.lead] == [LEAD]


def test_a_lead_may_have_several_paragraphs():
    found = read(top=f"<h1>{TITLE}</h1><div class='intro'><p>{LEAD}</p><p>Locals are divided.</p></div>")
    assert found.summary == f"{LEAD} Locals are divided."


def test_without_a_lead_the_description_is_the_summary_and_the_body_stays_whole():
    found = read(meta("description", "Turbines at last."))
    assert (found.summary, found.lead) == ("Turbines at last.", ())
    opening = read(meta("description", f"One: {SENTENCE[:70]}…"))
    assert (opening.summary, opening.lead) == (f"One: {SENTENCE * 2}".strip(), ())
    assert read().summary == ""


@pytest.mark.parametrize(
    ("head", "top"),
    [
        (json_ld(datePublished="2024-03-01T23:30-05:00", dateModified="2024-04-09T10:00Z"), ""),
        (meta("article:published_time", "2024-03-01T23:30-05:00"), "<p>Updated 9 April 2024</p>"),
        (meta("DC.date.issued", "2024-03-01T23:30-05:00"), ""),
        (json_ld(datePublished="2024-03-02T04:30Z") + meta("article:published_time", "2024-03-01T23:30-05:00"), ""),
        ("", "<time datetime='2024-03-01T23:30-05:00'>Friday</time>"),
    ],
)
def test_the_date_is_the_first_publication_with_its_time_and_offset(head, top):
    assert read(head, f"<h1>{TITLE}</h1>{top}").published.isoformat() == "2024-03-01T23:30:00-05:00"


@pytest.mark.parametrize(
    "line",
    [
        "01.03.2024",
        "Updated 9 April 2024 | Published 1 March 2024",
        "<span>Test Author</span><span>March 1, 2024</span>",
    ],
)
def test_a_date_under_the_headline(line):
    found = read(top=f"<h1>{TITLE}</h1><div>{line}</div>")
    assert (found.published, found.sources["published"]) == (date(2024, 3, 1), "visible text")


@pytest.mark.parametrize(
    "markup",
    [
        "<script>var built = '2024-03-01T10:00:00Z', datePublished = '2024-03-01';</script>",
        "<p>© 2021 Example</p>",
        "<p>Copyright 01.03.2021 Example</p>",
        f"<p>{SENTENCE} It was approved on 1 March 2019 by the council.</p>",
        meta("article:modified_time", "2024-03-01"),
        json_ld(datePublished="0001-01-01T00:00:00Z"),
    ],
)
def test_no_date_is_invented(markup):
    assert read(after=markup).published is None


def test_the_address_may_state_the_day():
    assert read(url="https://news.example/2024/03/01/wind").published == date(2024, 3, 1)
    assert read(url="https://news.example/2024/03/wind").published is None


@pytest.mark.parametrize("broken", ['{"@type": "Organization", "name": ', '{"headline": ,}', "[" * 5000, ""])
def test_a_broken_block_does_not_cost_the_good_one(broken):
    found = read(script(broken) + json_ld(datePublished="2024-03-01", author={"name": "Test Author"}) + script(broken))
    assert (found.published, found.authors) == (date(2024, 3, 1), ("Test Author",))
    assert found.sources["published"] == "json-ld datePublished"


@pytest.mark.parametrize("form", ["/* by hand */ {%s,}", "//<![CDATA[\n{%s}\n//]]>", "{%s};"])
def test_sloppy_json_ld_is_read(form):
    block = form % '"@type": "Article", "headline": "Wind", "datePublished": "2024-03-01"'
    assert read(script(block)).published == date(2024, 3, 1)


def test_mending_json_ld_leaves_its_strings_alone():
    block = '<!-- by hand -->\n{"@type": "Article", "headline": "Wind", "description": "/* a */ b//c, ]", // last\n}'
    assert read(script(block)).summary == "/* a */ b//c, ]"


def test_a_graph_with_references():
    graph = [
        {"@type": "Article", "url": "https://news.example/other", "datePublished": "2020-01-01"},
        {"@type": ["Article"], "url": URL, "datePublished": "2024-03-01", "author": [{"@id": "#a"}, "Other Author"]},
        {"@type": "Person", "@id": "#a", "name": "Test Author"},
    ]
    found = read(script(json.dumps({"@graph": graph})))
    assert (found.published, found.authors) == (date(2024, 3, 1), ("Test Author", "Other Author"))


@pytest.mark.parametrize(
    "author",
    [
        "<p itemprop='author' itemscope><span itemprop='name'>Test Author</span>, Kiel</p>",
        "<p itemprop='author' itemscope itemref='writer'></p>",
    ],
)
def test_microdata_belongs_to_the_nearest_scope(author):
    comment = "<div itemscope itemtype='https://schema.org/Comment'><meta itemprop='author' content='A Reader'></div>"
    markup = (
        f"<article itemscope itemtype='https://schema.org/Article'><h1 itemprop='headline'>{TITLE}</h1>{author}"
        f"<time itemprop='datePublished' datetime='2024-03-01'></time>{BODY}{comment}</article>"
        "<footer><span id='writer' itemprop='name'>Test Author</span></footer>"
    )
    found = read_metadata(Page(markup, URL))
    assert (found.published, found.authors) == (date(2024, 3, 1), ("Test Author",))
    assert found.sources["authors"] == "microdata author"


@pytest.mark.parametrize(
    ("byline", "authors"),
    [
        ("<p>By Test Author and Other Author | 1 March 2024</p>", ("Test Author", "Other Author")),
        ("<p>Von Test Autorin, Berlin</p>", ("Test Autorin",)),
        ("<p class='byline'>Test Author, Energy Correspondent</p>", ("Test Author",)),
        ("<p><a rel='author' href='/author/test'>Test Author</a></p>", ("Test Author",)),
        ("<p>By contrast the old farm was small.</p>", ()),
    ],
)
def test_bylines(byline, authors):
    assert read(top=f"<h1>{TITLE}</h1>{byline}").authors == authors


def test_topics_begin_with_the_section():
    assert read(json_ld(keywords="Wind, energy, Sea", articleSection="Energy")).topics == ("Energy", "Wind", "Sea")
    tags = meta("article:tag", "Wind") + meta("article:tag", "Sea") + meta("article:section", "Energy")
    assert read(tags).topics == ("Energy", "Wind", "Sea")


@pytest.mark.parametrize(
    ("language", "head", "expected"),
    [
        ("de-AT", "", "de"),
        ("", meta("og:locale", "pt_BR"), "pt"),
        ("GER", "", "de"),
        ("", "", None),
        ("{{x}}", "", None),
    ],
)
def test_the_declared_language(language, head, expected):
    assert read(head, language=language).language == expected


def test_the_canonical_address_is_absolute_and_clean():
    assert read("<link rel='canonical' href='/wind?utm_source=x'>").canonical_url == "https://news.example/wind"


@pytest.mark.parametrize(
    ("head", "flags"),
    [
        (json_ld(isAccessibleForFree="False"), (True, False)),
        (json_ld(hasPart={"isAccessibleForFree": False}), (True, False)),
        (json_ld(isAccessibleForFree="True") + meta("tdm-reservation", "1"), (False, True)),
        (meta("article:content_tier", "locked") + meta("tdm-reservation", "0"), (True, False)),
    ],
)
def test_declared_flags(head, flags):
    found = read(head)
    assert (found.paywalled, found.mining_reserved) == flags


TEASER = {"@type": "NewsArticle", "datePublished": "2020-01-01", "url": "https://news.example/other"}


@pytest.mark.parametrize(
    ("rival", "own"),
    [
        (TEASER, {}),
        (TEASER, {"mainEntityOfPage": {"@id": f"{URL}#webpage"}}),
        (TEASER | {"@type": "Blog", "url": None}, {}),
        (TEASER | {"@type": "JobPosting", "url": None}, {}),
    ],
)
def test_the_pages_own_article_beats_an_earlier_one(rival, own):
    found = read(script(json.dumps(rival | {"author": "Other Desk"})) + json_ld(author="Energy Desk", **own))
    assert (found.authors, found.published) == (("Energy Desk",), None)


@pytest.mark.parametrize(
    "author",
    [
        {"givenName": "Energy", "familyName": "Desk"},
        {"@type": "Role", "author": {"name": "Energy Desk"}},
        {"name": {"@value": "Energy Desk"}},
        {"@list": [{"name": "Energy Desk"}]},
        {"@id": f"{URL}#desk"},
        f"{URL}#desk",
    ],
)
def test_an_author_in_any_of_json_lds_forms(author):
    desk = script(json.dumps({"@id": f"{URL}#desk", "name": "Energy Desk"}))
    assert read(json_ld(author=author) + desk).authors == ("Energy Desk",)


def test_schema_org_names_with_a_prefix_or_as_addresses():
    page = {"@type": "schema:ItemPage", "isAccessibleForFree": {"@id": "https://schema.org/False"}}
    found = read(script(json.dumps(page | {"inLanguage": {"name": "German", "alternateName": "de"}})), language="")
    assert (found.paywalled, found.language) == (True, "de")
    marked = '<link itemprop="isAccessibleForFree" href="https://schema.org/False">'
    assert read(after=f'<div itemscope itemtype="https://schema.org/Report urn:other">{marked}</div>').paywalled


NAMES = st.sampled_from(
    [
        *("@id", "@graph", "name", "headline", "author", "datePublished", "description", "keywords", "hasPart", "url"),
        *("publisher", "inLanguage", "mainEntityOfPage", "articleBody", "isAccessibleForFree"),
    ]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=12),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES | st.just("@type"), inner, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(NAMES, VALUES))
def test_any_json_ld_leaves_a_source_for_each_value(properties):
    found = read(json_ld(**properties))
    assert {name for name in ("title", "published", "summary", "authors") if getattr(found, name)} <= set(found.sources)


def test_a_page_that_repeats_everything():
    head = (meta("author", "Test Author") + json_ld(headline=TITLE, datePublished="2024-03-01")) * 2000
    found = read(head, f"<h1>{TITLE}</h1><p>By Test Author, 1 March 2024</p>" * 2000)
    assert (found.title, found.published, found.authors) == (TITLE, date(2024, 3, 1), ("Test Author",))


def test_an_ordinary_page_needs_no_heavy_import():
    code = (
        "import sys; from themecrawl.ingest.extraction.metadata.reading import Page, read_metadata;"
        "read_metadata(Page(sys.argv[1])); print(*{'dateparser', 'htmldate', 'numpy'} & set(sys.modules))"
    )
    markup = f"<div itemscope itemtype='http://schema.org/Article'><h1 itemprop='headline'>{TITLE}</h1></div>"
    assert subprocess.check_output([sys.executable, "-c", code, markup], text=True).strip() == ""


@pytest.mark.parametrize(
    ("contents", "reserved"),
    [(["noai"], True), (["index, follow", "NoImageAI, NoAI"], True), (["noimageai"], False), (["noarchive"], False)],
)
def test_noai_reserves_mining(contents, reserved):
    head = "".join(f'<meta name="Robots" content="{content}">' for content in contents)
    assert read_metadata(Page(head)).mining_reserved is reserved


@pytest.mark.parametrize(
    "data",
    [
        {"type": "NewsArticle", "datePublished": "2024-03-01", "author": {"type": "Person", "name": "Test Author"}},
        {
            "@type": "schema:Article",
            "schema:datePublished": "2024-03-01",
            "schema:author": {"schema:name": "Test Author"},
        },
        [
            {"@type": "WebPage", "creator": {"@id": "#writer", "name": "Test Author"}},
            {"@type": "Article", "datePublished": {"@value": "2024-03-01"}, "author": [{"@id": "#writer"}]},
        ],
        {
            "@graph": [
                {"@type": "Article", "@id": "#a", "author": "Test Author"},
                {"@id": "#a", "datePublished": "2024-03-01"},
            ]
        },
    ],
)
def test_spellings_of_json_ld(data):
    found = read(script(json.dumps(data)))
    assert (found.published, found.authors) == (date(2024, 3, 1), ("Test Author",))


@pytest.mark.parametrize(
    "graph",
    [
        [{"@type": "Article", "isAccessibleForFree": {"@type": "Boolean", "@value": "false"}}],
        [{"@type": "Article", "hasPart": [{"@id": "#text"}]}, {"@id": "#text", "isAccessibleForFree": False}],
        [{"@type": "Article"}, {"@type": "WebPage", "hasPart": {"isAccessibleForFree": "https://schema.org/False"}}],
        [{"@type": "Article", "@id": "#a"}, {"@type": "NewsArticle", "@id": "#a", "isAccessibleForFree": False}],
    ],
)
def test_spellings_of_the_paywall_flag(graph):
    assert read(script(json.dumps({"@graph": graph}))).paywalled
    assert not read(script(json.dumps(graph).replace("false", "true").replace("False", "True"))).paywalled


def test_a_ticker_that_the_heading_leaves_unescaped_stays_in_the_title():
    title = "Harbour Power <HPW> opens a wind farm"
    assert read(f"<title>{title} | Example News</title>", f"<h1>{title}</h1>").title == title


def test_a_page_without_headings_names_its_title_and_shows_its_first_day_last():
    top = f'<div class="post-title">{TITLE}</div><div class="meta">Updated 2024-05-05</div>'
    found = read("<title>Example News</title>", top, '<div class="meta">2024-03-01</div>')
    assert (found.title, found.published) == (TITLE, date(2024, 3, 1))
