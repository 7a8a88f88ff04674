"""The names of themes of which a sitemap gives only the addresses, in as few requests as the site allows."""

from collections.abc import Sequence
from dataclasses import replace

from themecrawl.ingest.addresses import address_key
from themecrawl.ingest.extraction.identity import is_same_site
from themecrawl.ingest.extraction.listings.indexes import linked_themes, read_index
from themecrawl.ingest.extraction.listings.reading import read_listing
from themecrawl.ingest.extraction.listings.spelling import spelling
from themecrawl.ingest.extraction.listings.template import SiteTemplate
from themecrawl.ingest.extraction.listings.theme_addresses import names_an_index, slugs_of, spells
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.records import Listing, Theme
from themecrawl.spiders.crawl.discovery.index_pages import index_links
from themecrawl.spiders.crawl.discovery.visit import Visit
from themecrawl.spiders.download.failures import Failure, Missing

MAX_LOOKUPS = 100
"""Theme pages that are fetched for their names. A crawl reads the other names when it gets to those themes."""

_MAX_INDEXES = 4


async def named_themes(visit: Visit, urls: Sequence[str], indexes: Sequence[str]) -> list[Theme]:
    """Named by the links on the front page and on the indexes, and then by the themes' own pages."""
    own = {address_key(url): url for url in urls if is_same_site(url, visit.url)}
    names = _Names(own)
    if visit.front_page:
        names.note_links(visit.front_page)
        indexes = [*indexes, *filter(names_an_index, index_links(visit.front_page))]
    # Even where the front page has named them all, only an index has counts and nesting.
    for index in list({address_key(url): url for url in indexes}.values())[:_MAX_INDEXES]:
        if page := await visit.page_if_any(index):
            names.note_index(read_index(page, visit.registry).themes)
    await _look_up(visit, names)
    themes = [names.known.get(key) or _guessed(url) for key, url in names.urls.items()]
    return sorted(themes, key=lambda theme: spelling(theme.name))


class _Names:
    def __init__(self, urls: dict[str, str]) -> None:
        self.urls = urls
        self.known: dict[str, Theme] = {}

    def missing(self) -> list[str]:
        return [url for key, url in self.urls.items() if key not in self.known]

    def note_index(self, themes: Sequence[Theme]) -> None:
        for theme in themes:
            if (key := address_key(theme.url)) in self.urls:
                self.known[key] = replace(theme, url=self.urls[key])

    def note_links(self, page: Page) -> None:
        """A link may say "More" or abridge a name, so it counts only where the address spells what it says."""
        for theme in linked_themes(page):
            key = address_key(theme.url)
            if key in self.urls and key not in self.known and spells(theme.url, theme.name):
                self.known[key] = replace(theme, url=self.urls[key])

    def drop(self, url: str) -> None:
        self.urls.pop(address_key(url), None)


async def _look_up(visit: Visit, names: _Names) -> None:
    waiting = sorted(names.missing(), key=lambda url: not visit.is_wanted(_guessed(url).name))
    if visit.before_crawl:
        # A parent's name is part of its children's labels, so it is needed before them.
        above = {key.rsplit("/", depth)[0] for key in names.urls for depth in range(1, key.count("/"))}
        waiting = [url for url in waiting if address_key(url) in above]
    listings: dict[str, Listing] = {}
    lookups = 0
    for url in waiting:
        if lookups == MAX_LOOKUPS:
            break
        if address_key(url) in names.known or address_key(url) not in names.urls:
            continue
        lookups += 1
        visit.on_progress(lookups, min(len(waiting), MAX_LOOKUPS))
        try:
            page = await visit.page(url)
        except Missing:
            names.drop(url)
        except Failure:
            # The theme is still listed, under the name that its address suggests.
            continue
        else:
            listings[url] = read_listing(page, visit.registry)
            names.note_links(page)
    template = SiteTemplate.learn(list(listings.values()))
    for url, listing in listings.items():
        refined = template.refine(listing)
        # A notice of maintenance has a heading too, but nothing backs it, and it lists nothing.
        name = refined.theme if refined.name_is_confirmed or refined.article_urls else None
        if not listing.article_urls and _is_article(listings, url):
            names.drop(url)
        elif name:
            known = names.known.get(address_key(url), Theme(name, url))
            names.known[address_key(url)] = replace(known, name=name)


def _is_article(listings: dict[str, Listing], url: str) -> bool:
    """Whether a page without members is some theme's member, as /topics/energy/story may be."""
    key = address_key(url)
    return any(key == address_key(member) for listing in listings.values() for member in listing.article_urls)


def _guessed(url: str) -> Theme:
    slug = next(iter(slugs_of(url)), url)
    return Theme(" ".join(slug.replace("_", "-").split("-")), url, name_is_guessed=True)
