from themecrawl.ingest import Wrapper


class Zeit(Wrapper):
    """zeit.de. The date that it shows is the last change's, and so is left to the fallback."""

    domains = ("zeit.de",)
    checked = {
        "2019-10": "title summary authors paragraphs next_page paywall",
        "2020-01": "title summary topics paragraphs next_page single_page",
        "2023-04": "title topics paragraphs",
        "2026-03": "theme members next_listing",
    }

    theme_index = "https://www.zeit.de/thema/index"
    themes = "ul.zon-topicpage-list a"
    more_themes = "ol.alphabetpager a, a[href*='/thema/register/']"

    theme = "(//*[@class='breadcrumbs__item'][not(starts-with(normalize-space(), 'Seite '))])[last()]"
    # The accordion ranks the most-read stories.
    members = """//main//article[not(ancestor::section[contains(@class, 'z-accordion')])]
        //a[contains(@class, 'zon-teaser__link') or contains(@class, '__combined-link')]"""
    # Jobs, courses and subscription offers have the same teasers, but no year in their address.
    article_pattern = r"zeit\.de/(.*/)?\d{4}[-/]\d\d/"
    next_listing = ("link[rel=next]", "//*[contains(@class, 'pager')]/a[contains(., 'chste Seite')]")

    title = "h1.article-heading"
    summary = ".article__intro .summary, .article__item > .summary"
    authors = ".byline a[rel=author]"
    topics = "a.article-tags__link:not([href$='/thema/index'])"
    paragraphs = ".article-page > :is(p, h2, ul, ol)"
    strip = "//p[starts-with(., '© dpa')]"
    # The pager with "?page=2" is that of the comments.
    next_page = (
        "link[rel=next][href*='/seite-']",
        "a[class*=article-pagination__][href*='/seite-']:contains('Nächste')",
    )
    single_page = ".article-pager__all a, a.article-pagination__all-pages, .article-toc a[href$='/komplettansicht']"
    paywall = ".gate, #paywall"
