"""A theme's name as one page shows it. `template` improves on it by comparing the site's pages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, product

from turbohtml import Element

from themecrawl.ingest.extraction.blocks import legible
from themecrawl.ingest.extraction.listings.captions import Caption, names_in_links
from themecrawl.ingest.extraction.listings.decoration import bare_name
from themecrawl.ingest.extraction.listings.spelling import NameInText, find_mention
from themecrawl.ingest.extraction.listings.theme_addresses import has_theme_word, slugs_of, with_folders
from themecrawl.ingest.extraction.metadata.ranking import letters
from themecrawl.ingest.extraction.metadata.titles import SEPARATOR, names_site
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.extraction.pagination.pagers import address_parts

FEED_TITLE = "feed title"
ABRIDGED = "heading and address"
"""The source of a name that was cut from a phrase. The site's other pages may show that the whole phrase is it."""


@dataclass(frozen=True, slots=True)
class ThemeName:
    text: str
    source: str
    is_confirmed: bool = False
    heading: Element | None = None
    """The main heading that shows it."""


def find_theme(page: Page, captions: Sequence[Caption], sites: set[str]) -> ThemeName | None:
    """The words of a caption that a link to the page or its address confirms; else the likeliest caption's."""
    if not page.absolute(page.url):
        return _likeliest(captions, sites)
    address = address_parts(with_folders(page.url))
    if not address.path and not address.query:
        return None
    if query := next(filter(None, map(address.query.get, ("q", "query", "s"))), None):
        return ThemeName(legible(query), "address")
    slugs = slugs_of(page.url)
    linked = [name for name in map(bare_name, names_in_links(page)) if letters(name) not in sites]
    linked.sort(key=len, reverse=True)
    # A link gives a whole name, while "trump" in an address may be the half of one. But a link may also say "Latest".
    spelled = [name for name in linked if any(find_mention(slug, name) for slug in slugs)]
    witnessed = chain(_in_any(spelled, captions), _spelled_out(slugs, captions), _in_main(linked, captions))
    return next(witnessed, None) or _shortened(_likeliest(captions, sites), slugs)


def name_in_title(title: str, url: str) -> ThemeName:
    """The name in the title of a theme's feed, which mostly holds the site's name too."""
    slugs = slugs_of(url)
    if confirmed := next(_spelled_out(slugs, [Caption(title, FEED_TITLE)]), None):
        return confirmed
    parts = [bare_name(part) for part in SEPARATOR.split(title)]
    likely = [part for part in parts if any(find_mention(slug, part) for slug in slugs)]
    if not likely and has_theme_word(url):
        likely = [part for part in parts if letters(part) not in letters(address_parts(url).site)]
    name = ThemeName(likely[0] if likely else title, FEED_TITLE)
    return _shortened(name, slugs) or name


def _in_any(names: Sequence[str], captions: Sequence[Caption]) -> Iterator[ThemeName]:
    """For names on which a link and the address agree."""
    for name, caption in product(names, captions):
        mention = find_mention(name, caption.text)
        if mention and (mention.stands_apart or caption.is_heading or caption.is_title):
            yield _confirmed(mention, caption)


def _spelled_out(slugs: Sequence[str], captions: Sequence[Caption]) -> Iterator[ThemeName]:
    for slug, caption in product(slugs, captions):
        is_year = len(slug) == 4 and (caption.source == "h1" or caption.is_title)
        mention = find_mention(slug, caption.text) if is_year or not slug.isdecimal() else None
        if mention and (mention.stands_apart or mention.name == bare_name(caption.text)):
            yield _confirmed(mention, caption)


def _in_main(names: Sequence[str], captions: Sequence[Caption]) -> Iterator[ThemeName]:
    """For names that only a link gives. Where a heading and the title agree, the name must be in that heading."""
    titles = [caption for caption in captions if caption.is_title]
    headings = [caption for caption in captions if caption.is_heading]
    in_titles = letters(" ".join(title.text for title in titles))
    agreeing = [heading for heading in headings if heading.source == "h1" and letters(heading.text) in in_titles]
    for name, caption in product(names, agreeing or [*headings, *titles]):
        mention = find_mention(name, caption.text)
        if mention and (mention.stands_apart or (caption.is_heading and not _adjoins_capital(mention, caption.text))):
            yield _confirmed(mention, caption)


def _confirmed(mention: NameInText, caption: Caption) -> ThemeName:
    return ThemeName(mention.name, caption.source, True, caption.element if caption.is_heading else None)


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
    if name is None:
        return None
    mentions = (find_mention(slug, name.text) for slug in slugs if not slug.isdecimal())
    mention = next(filter(None, mentions), None)
    if mention is None or _adjoins_capital(mention, name.text):
        return name
    is_phrase = len(name.text.replace(mention.name, " ").split()) > 1
    return replace(name, text=mention.name, source=ABRIDGED) if is_phrase else name


def _adjoins_capital(mention: NameInText, text: str) -> bool:
    """Whether a neighbouring word may be part of the same name."""
    before, _, after = text.partition(mention.name)
    return any(word[0].isupper() for word in (*before.split()[-1:], *after.split()[:1]))
