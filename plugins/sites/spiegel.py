from themecrawl.ingest import Wrapper


class Spiegel(Wrapper):
    """spiegel.de. Its articles have one page."""

    domains = ("spiegel.de",)
    checked = {"2023-04": "title published summary paragraphs", "2026-03": "theme members next_listing"}

    theme_index = "https://www.spiegel.de/thema/"
    themes = "main a[href*='/thema/']:not([href*='/thema/index-'])"
    more_themes = "a[href*='/thema/index-']"

    theme = "body[data-area^='topic:'] h1, body[data-area^='channel:'] h1"
    members = "main article header a"
    # The next page is no link, but a script: window.location.href='…/p2/'
    next_listing = """substring-before(substring-after(//*[@title="Ältere Artikel"]/@onclick, "'"), "'")"""

    title = "meta[property='og:title']"
    published = "meta[name=date]"
    summary = "header[data-area=intro] .leading-loose"
    paragraphs = (
        "[data-area=body] [data-area=text] .RichText",
        "[data-article-el=body] .word-wrap",
        "[data-area=body] .RichText",
    )
    strip = "[data-area=paywall], [data-area=related_articles]"
    next_page = "link[rel=next]"
    paywall = "[data-area=paywall]"
