"""A theme's name as one page shows it. `template` improves on it by comparing the site's pages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from lxml.html import HtmlElement

from themecrawl.ingest.extraction.blocks import legible
from themecrawl.ingest.extraction.listings.captions import Caption, names_in_links
from themecrawl.ingest.extraction.listings.decoration import bare_name
from themecrawl.ingest.extraction.listings.spelling import find_mention, spelling
from themecrawl.ingest.extraction.listings.theme_addresses import slugs_of
from themecrawl.ingest.extraction.metadata.ranking import letters
from themecrawl.ingest.extraction.metadata.titles import SEPARATOR, names_site
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.extraction.pagination.pagers import address_parts

ABRIDGED = "heading and address"
"""The source of a name that was cut from a phrase. The site's other pages may show that the whole phrase is it."""


@dataclass(frozen=True, slots=True)
class ThemeName:
    text: str
    source: str
    is_confirmed: bool = False
    heading: HtmlElement | None = None
    """The main heading that shows it."""


def find_theme(page: Page, captions: Sequence[Caption], sites: set[str]) -> ThemeName | None:
    """The words of a caption that a link to the page or its address confirms; else the likeliest caption's."""
    if not page.absolute(page.url):
        return _likeliest(captions, sites)
    address = address_parts(page.url)
    if not address.path and not address.query:
        return None
    if query := next(filter(None, map(address.query.get, ("q", "query", "s"))), None):
        return ThemeName(legible(query), "address")
    linked = [name for name in map(bare_name, names_in_links(page)) if letters(name) not in sites]
    confirmed = next(_confirmed(captions, linked, slugs_of(page.url)), None)
    return confirmed or _shortened(_likeliest(captions, sites), slugs_of(page.url))


def name_in_title(title: str, url: str) -> ThemeName | None:
    """The name in a feed's title, which mostly holds the site's name too."""
    captions = [Caption(title, "feed title")]
    host = address_parts(url).site.partition(":")[0]
    sites = {letters(name) for name in (host, *host.split(".")[:-1])} - {""}
    return next(_confirmed(captions, [], slugs_of(url)), None) or _likeliest(captions, sites)


def _confirmed(captions: Sequence[Caption], linked: Sequence[str], slugs: Sequence[str]) -> Iterator[ThemeName]:
    """The best witnessed first. A link gives a whole name, while "trump" in an address may be the half of one."""
    spelled = {spelling(slug) for slug in slugs}
    prominent = [caption for caption in captions if caption.is_heading or caption.is_title]
    for name in sorted(linked, key=lambda name: (spelling(name) not in spelled, -len(name))):
        for caption in captions if spelling(name) in spelled else prominent:
            mention = find_mention(name, caption.text)
            if mention and (mention.stands_apart or caption in prominent):
                yield ThemeName(mention.name, caption.source, True, _heading(caption))
    for slug in slugs:
        for caption in prominent if slug.isdecimal() else captions:
            mention = find_mention(slug, caption.text)
            if mention and (mention.stands_apart or mention.name == bare_name(caption.text)):
                if slug.isdecimal() and len(slug) != 4:
                    continue
                yield ThemeName(mention.name, caption.source, True, _heading(caption))


def _likeliest(captions: Sequence[Caption], sites: set[str]) -> ThemeName | None:
    """The heading that agrees best with the titles, else a title without the site's name."""
    titles = [caption for caption in captions if caption.is_title]
    parts = [ThemeName(bare_name(part), title.source) for title in titles for part in SEPARATOR.split(title.text)]
    parts = [part for part in parts if letters(part.text) and not names_site(letters(part.text), sites)]
    in_titles = letters(" ".join(title.text for title in titles))
    best, best_fit = None, 1
    for heading in captions:
        name = bare_name(heading.text)
        if not heading.is_heading or not letters(name) or letters(name) in sites:
            continue
        mentions = (find_mention(part.text, name) for part in parts)
        shared = next((mention.name for mention in mentions if mention and mention.stands_apart), None)
        if letters(name) in in_titles:
            shared = shared and name
        fit = 2 * (heading.source == "h1") + (letters(name) in in_titles) + 2 * bool(shared)
        if fit > best_fit:
            best, best_fit = ThemeName(shared or name, heading.source, heading=heading.element), fit
    return best or next(iter(parts), None)


def _shortened(name: ThemeName | None, slugs: Sequence[str]) -> ThemeName | None:
    """ "Kaffee" from "Einträge über Kaffee" at /kaffee/, but not "Trump" from "Donald Trump" at /trump/."""
    for slug in slugs:
        mention = find_mention(slug, name.text) if name and not slug.isdecimal() else None
        if name and mention:
            before, _, after = (part.split() for part in name.text.partition(mention.name))
            neighbours = [*before[-1:], *after[:1]]
            is_phrase = len(before + after) > 1 and not any(word[0].isupper() for word in neighbours)
            return replace(name, text=mention.name, source=ABRIDGED) if is_phrase else name
    return name


def _heading(caption: Caption) -> HtmlElement | None:
    return caption.element if caption.is_heading else None
