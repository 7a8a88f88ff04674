import tarfile
from datetime import date

import pytest

from themecrawl import Page, ThemecrawlError, load_registry

MARKUP = """<h1>Title</h1><b class=by>Test Author</b><span id=day>2026-03-01</span>
<div id=text class=lead-story><p>One.</p><p class="x ad">no</p><p>Two.</p>
<p id=top-promo-1>no</p><p><i>no</i>Three.</p></div>
<a id=next href=?p=2>2</a><a id=all href=?all>all</a>"""

RULES = """\ufeff# A comment
http_header(User-Agent): Googlebot
requires_login: yes
title: //h1[
title: //h1
body: //div[no-such-function()]
body: //div[@id='earlier']
body : //div[@id="text"]
date: substring-after(concat('x', //span), 'x')
author: //b
strip: //*[broken(
strip: //i
strip_id_or_class: ad
strip_id_or_class: 'promo'
next_page_link: //a[@id='next']
single_page_link: //a[@id='all']/@href
"""


def read(folder, url="https://www.news.example/a"):
    return load_registry(rules=folder).read_article(Page(MARKUP, url))


def test_rules_read_a_page_and_a_bad_one_costs_only_itself(tmp_path):
    (tmp_path / "news.example.txt").write_bytes(RULES.replace("\n", "\r\n").encode())
    reading = read(tmp_path)
    assert (reading.title, reading.published, reading.authors) == ("Title", date(2026, 3, 1), ("Test Author",))
    assert [paragraph.text for paragraph in reading.content] == ["One.", "Two.", "Three."]
    assert (reading.next_url[-4:], reading.single_page_url[-4:], reading.errors) == ("?p=2", "?all", {})
    assert "Googlebot" not in str(load_registry(rules=tmp_path).rules)


@pytest.mark.parametrize(("rules", "kept"), [("", []), ("prune: no", ["Share", "Sport"])])
def test_a_body_is_pruned_unless_the_file_says_no(tmp_path, rules, kept):
    (tmp_path / "news.example.txt").write_text(f"body: //article\n{rules}")
    text = "The harbour reopened on Tuesday."
    markup = f"<article><p>{text}</p><div class=share-bar>Share</div><ul><li><a href=/s>Sport</a></ul></article>"
    reading = load_registry(rules=tmp_path).read_article(Page(markup, "https://news.example/a"))
    assert [paragraph.text for paragraph in reading.content] == [text, *kept]


def test_a_link_rule_can_have_a_condition(tmp_path):
    rules = "next_page_link: //a[@id='next']\nif_page_contains: //h1\nsingle_page_link: //a\nif_page_contains: //h6"
    (tmp_path / "news.example.txt").write_text(rules)
    assert (read(tmp_path).next_url, read(tmp_path).single_page_url) == ("https://www.news.example/a?p=2", None)


def test_a_host_has_its_own_file_or_its_parents_wildcard(tmp_path):
    for name in ("news.example", ".blogs.example", "spiegel.de"):
        (tmp_path / f"{name}.txt").write_text("title: //h1")
    hosts = ("NEWS.example", "sport.news.example", "me.blogs.example", "spiegel.de")
    assert [read(tmp_path, f"https://{host}/a").wrapper for host in hosts] == [
        "news.example.txt",
        None,
        ".blogs.example.txt",
        "Spiegel",
    ]


@pytest.mark.parametrize(
    ("rules", "first"),
    [
        ("find_string: One.\nreplace_string: Uno.", "Uno."),
        ("replace_string(<p>One.): <p>Uno: 1", "Uno: 1"),
        ("find_string: One\nfind_string: .</p>\nreplace_string: Uno\nreplace_string:", "Uno"),
        ("find_string: One\nfind_string: Two\nreplace_string: Uno", "One."),
    ],
)
def test_strings_are_replaced_before_parsing(tmp_path, rules, first):
    (tmp_path / "news.example.txt").write_text(f"body: //div\n{rules}")
    assert read(tmp_path).content[0].text == first


@pytest.mark.parametrize(
    ("own", "authors", "left"),
    [("title: //h1", ("Test Author",), False), ("", ("Test Author",), False), ("autodetect_on_failure: no", (), True)],
)
def test_the_global_file_follows_a_hosts_own(tmp_path, own, authors, left):
    (tmp_path / "global.txt").write_text("author: //b\nstrip_id_or_class: promo\nreplace_string(Two): Dos")
    (tmp_path / "news.example.txt").write_text(own)
    reading = read(tmp_path)
    remainder = reading.remainder(Page(MARKUP)).markup
    assert (reading.authors, "promo" in remainder, "Two" in remainder) == (authors, left, left)


def test_a_folder_without_rules_is_refused(tmp_path):
    with pytest.raises(ThemecrawlError, match="holds no rule files"):
        load_registry(rules=tmp_path)


def test_every_file_of_the_real_collection_loads_and_runs(corpora, tmp_path):
    with tarfile.open(corpora / "ftr-site-config.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    registry = load_registry(False, rules=tmp_path / "ftr-site-config")
    readings = [registry.read_article(Page(MARKUP, f"https://{name.lstrip('.')}/a")) for name in registry.rules]
    assert len(readings) > 2000
    assert sum(bool(reading.wrapper) for reading in readings) > 1900
    assert not [reading for reading in readings if reading.errors]
