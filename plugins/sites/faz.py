from datetime import date

from themecrawl.ingest import Wrapper


class Faz(Wrapper):
    """faz.net since April 2024. Its pages reserve text and data mining."""

    domains = ("faz.net",)
    timezone = "Europe/Berlin"
    checked = {
        "2024-04": "title published summary topics paragraphs",
        "2025-04": "title published summary authors topics paragraphs",
    }

    theme_index = "https://www.faz.net/themen/"
    themes = "main a[href*='/thema/']"
    members = "//main//article[not(contains(@class, 'tsr-Base'))]//a | //main//a[article]"
    # Teasers link their authors, and shops have teasers too: under /kaufkompass/ and on hosts of their own.
    article_pattern = r"//www\.faz\.net/(?!kaufkompass/|redaktion/).*-\d{8,9}\.html"
    next_listing = "link[rel=next], a[rel=next]"

    title = "meta[property='og:title']"
    published = "article.article header time"
    summary = "[data-external-selector=header-teaser], .header-teaser"
    authors = "article.article header a[rel=author]"
    topics = "nav[aria-label='Themen in diesem Artikel'] a, .article-footer .footer-links a[href*='/thema/']"
    paragraphs = (
        "[data-selector=body-paragraph], [data-selector=body-elements-container] > h3",
        ".body-elements__paragraph, .body-elements__subheading",
    )
    next_page = "link[rel=next]"
    paywall = ".paywall, #paywall"


class Faz2024(Wrapper):
    domains = ("faz.net",)
    timezone = "Europe/Berlin"
    until = date(2024, 4, 15)
    checked = {
        "2020-01": "title published summary topics paragraphs next_page single_page",
        "2023-04": "title published summary authors topics paragraphs",
        "2024-04": "members",
    }

    members = "article.js-tsr-Base:not(.tsr-Favorite) a.js-hlp-LinkSwap"
    article_pattern = Faz.article_pattern
    next_listing = "link[rel=next], .nvg-Paginator_Item-to-next-page a"

    title = "meta[property='og:title']"
    published = "time.atc-MetaTime"
    summary = "p.atc-IntroText"
    authors = "a.atc-MetaAuthorLink"
    topics = "a.lst-LinksTopics_TopicsListLink"
    paragraphs = ".atc-Text > .atc-TextParagraph, .atc-Text > .atc-SubHeadline"
    next_page = "link[rel=next], .nvg-Paginator_Item-to-next-page a"
    single_page = "a[href*='printPagedArticle=true']"
    paywall = ".paywall, #paywall, .atc-ContainerPaywall"
