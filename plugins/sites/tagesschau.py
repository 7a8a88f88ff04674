from datetime import date

from themecrawl.ingest import Wrapper


class Tagesschau(Wrapper):
    """tagesschau.de. It has no paywall, and its articles have one page."""

    domains = ("tagesschau.de",)
    timezone = "Europe/Berlin"
    checked = {
        "2023-01": "members",
        "2023-03": "members next_listing",
        "2023-04": "title published summary authors topics paragraphs",
    }

    theme_index = "https://www.tagesschau.de/thema"
    themes = "main a[href*='/thema/']"
    # The archive's teasers, its earlier ones, and a theme page's.
    members = "a.teaser-right__link, main a.teaser-xs__link, .teasergroup :is(.teaser, .teaser--small) a"
    # A teaser may lead to another broadcaster's site.
    article_pattern = r"\.html|//(?!www\.tagesschau\.de/)"
    next_listing = "ul.paginierung__liste li.next a"

    title = "meta[property='og:title']"
    published = "meta[name=date]"
    summary = "//article/p[contains(@class, 'textabsatz')][1]"
    authors = ".authorline__author a.authorline__link"
    topics = ".taglist__element a"
    paragraphs = "article > p.textabsatz, article > h2.meldung__subhead, article > p.textabsatz ~ ul"
    next_page = "link[rel=next]"


class Tagesschau2020(Wrapper):
    """Its date is the last change's, and so is left to the fallback."""

    domains = ("tagesschau.de",)
    until = date(2020, 12, 31)
    checked = {"2020-04": "title summary paragraphs"}

    title = ".meldungHead h1 .headline"
    summary = "(//div[contains(@class, 'modParagraph')]/p[contains(@class, 'text')])[1]"
    paragraphs = ".sectionArticle .modParagraph > p.text, .sectionArticle .modParagraph > h2.subtitle"
    next_page = "link[rel=next]"
