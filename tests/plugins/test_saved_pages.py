"""The built-in plugins on real pages of their sites."""

import gzip
import json

import pytest

from benchmarks.corpus import body_f1, has_body
from themecrawl import Article, NotAnArticle, Page, extract_article, extract_listing, load_registry
from themecrawl.ingest.addresses import address_key, site_of
from themecrawl.ingest.wrappers.base import SELECTORS
from themecrawl.ingest.wrappers.reading import FIELDS
from themecrawl.ingest.wrappers.registry import Registry

SITES = ("tagesschau.de", "spiegel.de", "faz.net", "zeit.de", "golem.de", "heise.de")


def saved(folder, site):
    rows = map(json.loads, (folder / "gold.jsonl").read_bytes().splitlines())
    wanted = (gold for gold in rows if site_of(gold["url"] or "") == site)
    return [(gold, gzip.decompress((folder / "pages" / f"{gold['id']}.html.gz").read_bytes())) for gold in wanted]


def extracted(gold, markup, plugins):
    try:
        return extract_article(markup, gold["url"], plugins)
    except NotAnArticle:
        return Article()


@pytest.mark.parametrize("site", SITES)
def test_the_newest_article(corpora, site):
    gold, markup = max(saved(corpora / "articles/train", site), key=lambda page: page[0].get("date", ""))
    article = extracted(gold, markup, True)
    assert (article.title, str(article.day), article.unmatched) == (gold["title"], gold["date"], ())
    assert article.sources["content"].startswith("plugin")
    assert body_f1(gold, article.text) >= 0.98


@pytest.mark.parametrize("site", SITES)
def test_no_article_is_clearly_worse_than_by_the_fallback(corpora, site):
    for gold, markup in saved(corpora / "articles/train", site) + saved(corpora / "multipage", site):
        ours, fallback = extracted(gold, markup, True), extracted(gold, markup, False)
        if has_body(gold):
            assert body_f1(gold, ours.text) >= body_f1(gold, fallback.text) - 0.02, gold["id"]
        else:
            assert len(ours.text) >= 0.9 * len(fallback.text), gold["id"]
        if "title" in gold and fallback.title == gold["title"]:
            assert ours.title == gold["title"]
        if str(fallback.day) == gold.get("date"):
            assert ours.day == fallback.day, gold["id"]
        if "next_url" in gold:
            assert (ours.next_url, ours.single_page_url) == (gold["next_url"], gold["single_page_url"])


@pytest.mark.parametrize("site", [site for site in SITES if site != "golem.de"])
def test_listings(corpora, site):
    pages = saved(corpora / "listings", site)
    assert pages
    for gold, markup in pages:
        listing = extract_listing(markup, gold["url"])
        found = set(map(address_key, listing.article_urls)) - set(map(address_key, gold["optional_urls"]))
        assert found == set(map(address_key, gold["article_urls"])), gold["id"]
        assert (listing.next_url, listing.unmatched) == (gold["next_url"], ())


@pytest.mark.parametrize("site", SITES)
def test_what_a_plugin_calls_checked_matches_on_a_saved_page_of_that_month(corpora, site):
    pages = [page for name in ("articles/train", "multipage", "listings") for page in saved(corpora / name, site)]
    for plugin in (plugin for plugin in load_registry().plugins if site in plugin.wrapper.domains):
        for month, names in plugin.wrapper.checked.items():
            of_month = (Page(markup, gold["url"]) for gold, markup in pages if gold.get("date", "").startswith(month))
            found = {field for page in of_month for field in Registry([plugin]).read(page, SELECTORS[:-1]).sources}
            assert {FIELDS.get(name, name) for name in names.split()} <= found, (plugin.wrapper, month)
