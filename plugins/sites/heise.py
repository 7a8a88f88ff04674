from datetime import date

from themecrawl.ingest import Wrapper


class Heise(Wrapper):
    """heise.de."""

    domains = ("heise.de",)
    timezone = "Europe/Berlin"
    checked = {
        "2024-04": "title published summary authors topics paragraphs",
        "2026-03": "theme members next_listing more_themes",
    }

    theme_index = "https://www.heise.de/thema"
    themes = (
        "//a[contains(@href, '/thema/')][not(ancestor::header | ancestor::footer | ancestor::nav | ancestor::article)]"
    )
    more_themes = "[data-component=TopicIndex] a[href*='/thema?p=']"

    theme = ("substring-after(//h1, 'Alles zu ')", "h1.archive__header-title")
    # The same teasers inside GroupModule are the site-wide top stories.
    members = (
        """//*[@data-component='TeasersModule'][not(ancestor::*[@data-component='GroupModule'])]
        //article[@data-component='TeaserContainer']//a[@data-component='TeaserLinkContainer']""",
        ".archive__day a.a-article-teaser__link",
    )
    next_listing = "a[data-component=PaginationPager]:contains('Nächste'), a.a-pagination__link[rel=next]"

    title = ".a-article-header__title"
    published = ("meta[name=date]", ".a-article-header time")
    summary = ".a-article-header__lead"
    authors = ".creator__name"
    topics = ".article-footer__topics a[href*='/thema/']"
    paragraphs = ".article-content > :is(p, h2, h3, ul, ol, blockquote)"
    strip = ".redakteurskuerzel"
    # A bare rel=next can be the next news item.
    next_page = "link[rel=next][href*='seite='], a[rel=next][href*='seite=']"
    single_page = "a#pagination-all-on-one-page, article a[href$='?seite=all'][class*=pagination]"
    paywall = "a-paid-content-teaser, #purchase"


class Heise2015(Wrapper):
    domains = ("heise.de",)
    until = date(2015, 12, 31)
    checked = {"2011-04": "title paragraphs", "2015-04": "title paragraphs"}

    title = "#mitte_news h1"
    paragraphs = ".meldung_wrapper > p:not(.meldung_anrisstext)"
    next_page = Heise.next_page


class Telepolis(Wrapper):
    """The magazine, while it was a part of heise.de."""

    domains = ("heise.de",)
    paths = ("/tp/",)
    checked = {"2020-11": "members next_listing"}

    members = "main .topteaser-container a.the_content_url, main article.news > a"
    next_listing = "a.seite_weiter"
