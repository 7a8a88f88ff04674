from datetime import date

from themecrawl.ingest import Wrapper


class Golem(Wrapper):
    """golem.de since August 2025. Only a cookie gives a single-page view, and we send none."""

    domains = ("golem.de",)
    timezone = "Europe/Berlin"
    checked = {"2025-09": "title published summary authors topics paragraphs"}

    theme_index = "https://www.golem.de/specials/"
    # Authors have pages under /specials/ too, and each letter has one.
    themes = """//a[not(ancestor::header | ancestor::footer | ancestor::nav)][not(contains(@href, '/autor-'))]
        [string-length(substring-after(@href, '/specials/')) > 2]"""
    more_themes = "//a[string-length(substring-after(@href, '/specials/')) = 2]"

    members = "//a[contains(@class, 'go-teaser__link')][not(ancestor::aside)]"
    article_pattern = r"golem\.de/news/"
    next_listing = ".go-pagination__item--next a, a.go-pagination__link:contains('Nächste')"

    title = ".go-article-header h1"
    published = ".go-article-header time"
    summary = ".go-article-header__intro"
    authors = "a.go-article-header__author"
    topics = ".go-tag-list__tags a.go-tag"
    paragraphs = "article.go-article p, article.go-article > h2, article.go-article > h3, article.go-article > ul"
    strip = "p .go-vh, .go-info-box__content, .go-teaser-block, .go-alink-list, article figure"
    next_page = ".go-pagination__item--next a"
    paywall = ".go-paywall, #paywall"


class Golem2025(Wrapper):
    domains = ("golem.de",)
    until = date(2025, 8, 1)
    checked = {
        "2022-06": "title published summary authors topics paragraphs next_page",
        "2024-04": "title published summary authors topics paragraphs",
    }

    members = "ol.list-articles > li a"
    article_pattern = Golem.article_pattern
    next_listing = "link[rel=next], a#jtoc_next"

    title = ".cluster-header h1"
    published = "time.authors__pubdate"
    summary = ".cluster-header p"
    authors = ".authors__name"
    topics = "article .tags__list a"
    paragraphs = "article .formatted :is(p, h2, h3)"
    strip = ".formatted aside, .formatted figure, .supplementary, .toc, .gbox_affiliate"
    next_page = "a#jtoc_next"
