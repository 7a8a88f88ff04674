from themecrawl.ingest import Wrapper


class Computerwoche(Wrapper):
    """computerwoche.de, inferred from its addresses and from cio.com, a sister site. No page of it was seen."""

    domains = ("computerwoche.de",)

    # No index is known. On the sister site, teasers link their themes.
    theme_index = "https://www.computerwoche.de/"
    themes = "a.tag"

    theme = "main h1"
    members = "//main//a[contains(@href, '/article/')][not(ancestor::aside | ancestor::nav)]"
    next_listing = "link[rel=next], a[rel=next], a.next.page-numbers"

    title = "h1"
    published = "meta[property='article:published_time']"
    paragraphs = ".article__main :is(p, h2, h3, li)"
    strip = ".article__main aside, .article__main figure"
    # In WordPress a bare rel=next can be the next post.
    next_page = "link[rel=next][href*='page='], .post-page-numbers.current + a"
