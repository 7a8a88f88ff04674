"""Reads one page of a site's theme index: by its plugin, or else by what indexes have in common."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from urllib.parse import urlsplit

from turbohtml import Element

from themecrawl.ingest.addresses import address_key, site_of, without_tracking
from themecrawl.ingest.extraction.blocks import HEADINGS
from themecrawl.ingest.extraction.dom import ancestors, attribute, enclosing, subtree
from themecrawl.ingest.extraction.listings.link_names import link_name, without_count
from themecrawl.ingest.extraction.listings.members import Landmarks, find_members
from themecrawl.ingest.extraction.listings.teasers import Strength, find_teasers
from themecrawl.ingest.extraction.listings.theme_addresses import (
    THEME_WORDS,
    has_theme_word,
    is_story_shaped,
    may_be_theme,
    names_an_index,
    shape_of,
    spells,
)
from themecrawl.ingest.extraction.page import Page, text_of
from themecrawl.ingest.extraction.pagination.next_pages import next_listing_page
from themecrawl.ingest.labels import fold
from themecrawl.ingest.records import Theme
from themecrawl.ingest.wrappers.registry import Registry

_LETTER = re.compile(r"[^\W\d_](?: ?[-–/] ?[^\W\d_])?|0 ?[-–] ?9|#|123|XYZ", re.IGNORECASE)
_PAGER = re.compile(
    r"\d{1,2}|\W+|\W*(?:all|alle|next|previous|prev|weiter|zurück|nächste|vorherige)(?: page| seite)?\W*"
)
_KIND_OF_THEME = re.compile(rf"\b(?:{THEME_WORDS})\b")
_MAX_WORDS = 8
_MIN_LETTERS = 4
# The characters that an index may have on each theme, and in its introduction.
_DESCRIPTION = 200
_INTRODUCTION = 800


@dataclass(frozen=True, slots=True)
class ThemeIndex:
    themes: tuple[Theme, ...] = ()
    more_urls: tuple[str, ...] = ()
    """The index's other pages: its letters, and its next page."""


@dataclass(frozen=True, slots=True)
class _Link:
    name: str
    url: str
    place: str
    is_furniture: bool
    count: int | None
    anchor: Element


def read_index(page: Page, registry: Registry | None = None) -> ThemeIndex:
    """The themes that a page lists, and where its index goes on. An empty page has neither."""
    reading = (registry or Registry()).read_index(page)
    links = list(_links(page))
    letters = reading.more_urls or _letters(links)
    own = {address_key(url) for url in (page.url, *letters)}
    themes = reading.themes or _themes(
        [link for link in links if address_key(link.url) not in own], page, bool(letters)
    )
    next_url, _ = (next_listing_page(page) if themes else None) or (None, None)
    more = {address_key(url): url for url in (*letters, next_url) if url}
    more.pop(address_key(page.url), None)
    distinct: dict[str, Theme] = {}
    for theme in themes:
        if (key := address_key(theme.url)) not in own and key not in more and not _PAGER.fullmatch(theme.name.lower()):
            distinct.setdefault(key, _counted(theme))
    if len({theme.name for theme in distinct.values()}) == 1 < len(distinct):
        distinct.clear()  # One word for all, such as "More", names none.
    return ThemeIndex(tuple(distinct.values()), tuple(more.values()))


def is_index(page: Page, index: ThemeIndex) -> bool:
    """False for an article, and for a list of stories such as a front page, even if they have a tag cloud."""
    if not index.themes and not index.more_urls:
        return False
    # Such an index may show a few stories under each theme.
    if names_an_index(page.url) and index.themes and all(has_theme_word(theme.url) for theme in index.themes):
        return True
    themes = {address_key(theme.url) for theme in index.themes}
    teasers = find_members(page, list(find_teasers(page)), Landmarks())
    stories = {teaser.key for teaser in teasers if teaser.strength is Strength.HEADLINE or teaser.story_shaped} - themes
    prose = sum(len(block.text) for block in page.layout.blocks if len(block.text) - block.linked > _DESCRIPTION)
    return len(stories) < 3 and prose < _INTRODUCTION + 20 * len(themes)


def linked_themes(page: Page) -> list[Theme]:
    """The links on any page whose address calls them a theme's: in its menu, its tag cloud or its teasers."""
    links = [link for link in _links(page) if has_theme_word(link.url) and _may_be_theme(link)]
    # Words such as "More" lead to several themes.
    targets = Counter(name for name, _ in {(link.name, address_key(link.url)) for link in links})
    spelled = {link for link in links if spells(link.url, link.name)}
    themes: dict[str, Theme] = {}
    for link in sorted(links, key=lambda link: (link not in spelled, link.count is None)):
        if link in spelled or (targets[link.name] == 1 and not _PAGER.fullmatch(link.name.lower())):
            themes.setdefault(address_key(link.url), Theme(link.name, link.url, link.count))
    return list(themes.values())


def _counted(theme: Theme) -> Theme:
    """A plugin gives a link's whole text, such as "Energy (12)"."""
    name, count = without_count(theme.name)
    return theme if count is None or theme.count is not None else replace(theme, name=name, count=count)


def _may_be_theme(link: _Link) -> bool:
    is_name = len(link.name.split()) <= _MAX_WORDS
    return is_name and may_be_theme(link.url) and not is_story_shaped(link.url) and not names_an_index(link.url)


def _links(page: Page) -> Iterator[_Link]:
    site = site_of(page.url)
    for anchor in page.dom.iter_elements("a"):
        href = attribute(anchor, "href")
        if not href.startswith("#") and (url := page.absolute(href)) and site_of(url) == site:
            name, count = link_name(anchor)
            if name:
                yield _Link(name, without_tracking(url), _place(anchor), _is_furniture(anchor), count, anchor)


def _letters(links: Sequence[_Link]) -> tuple[str, ...]:
    """The links of the letter bar. The theme "X" is no part of it."""
    bars: dict[str, dict[str, None]] = defaultdict(dict)
    for link in links:
        if _LETTER.fullmatch(link.name):
            bars[link.place][link.url] = None
    place = max(bars, key=lambda place: len(bars[place]), default="")
    is_bar = len(bars[place]) >= _MIN_LETTERS or 2 * len(bars[place]) > sum(link.place == place for link in links)
    return tuple(bars[place]) if is_bar else ()


def _themes(links: Sequence[_Link], page: Page, has_letters: bool) -> tuple[Theme, ...]:
    """The links whose addresses look most like themes'. Menus count only if nothing else does."""
    short = [link for link in links if _may_be_theme(link)]
    content = [link for link in short if not link.is_furniture]
    best = _best_shape(content, page, has_letters) or ([] if has_letters else _best_shape(short, page, strict=True))
    parents = _parents(best)
    return tuple(Theme(link.name, link.url, link.count, parents[link.anchor]) for link in best)


def _parents(links: Sequence[_Link]) -> dict[Element, tuple[str, ...]]:
    """As the lists are nested, or else as headings group them."""
    names: dict[Element | None, str] = {}
    for link in links:
        names.setdefault(enclosing(link.anchor, "li"), link.name)
    nested = {}
    for link in links:
        outer_items = [box for box in ancestors(link.anchor) if box.tag == "li"][:0:-1]
        nested[link.anchor] = tuple(names[item] for item in outer_items if item in names)
    return nested if not links or any(nested.values()) else _grouped(links)


def _grouped(links: Sequence[_Link]) -> dict[Element, tuple[str, ...]]:
    """Headings are parents only if they share the themes out among them, and are neither letters nor "Popular tags"."""
    themes = {link.anchor: link for link in links}
    groups: dict[Element, tuple[str, ...]] = {}
    heading = ""
    for element in subtree(ancestors(links[0].anchor)[-1], "a", *HEADINGS):
        if element in themes:
            groups[element] = (heading,)
        elif element.tag != "a" and themes.keys().isdisjoint([*subtree(element, "a"), *ancestors(element, 3)]):
            heading = without_count(text_of(element))[0]
    headings = {name for (name,) in groups.values()}
    are_names = all(name and not _LETTER.fullmatch(name) and not _KIND_OF_THEME.search(fold(name)) for name in headings)
    is_shared_out = len({address_key(link.url) for link in links}) == len(links) >= 1.5 * len(headings)
    is_one_kind = len({(shape_of(link.url), link.place) for link in links}) == 1
    return groups if len(headings) > 1 and are_names and is_shared_out and is_one_kind else dict.fromkeys(themes, ())


def _best_shape(links: Sequence[_Link], page: Page, strict: bool) -> list[_Link]:
    index = urlsplit(page.url).path.rstrip("/")
    below = [link for link in links if index and urlsplit(link.url).path.rstrip("/").rpartition("/")[0] == index]
    worded = [link for link in links if has_theme_word(link.url)]
    if below or worded:
        return max(worded, below, key=len)
    # The addresses say nothing, so the themes are the longest kind of list, with a bonus for alphabetical order.
    lists: dict[str, list[_Link]] = defaultdict(list)
    for link in links:
        lists[link.place].append(link)
    plausible = [found for found in lists.values() if _order(found) >= 0.9 or (not strict and _has_short_names(found))]
    best = max(plausible, key=lambda found: len(found) * (1 + _order(found)), default=[])
    return best if len(best) >= 3 or (strict and len({link.name[0] for link in best}) == 1) else []


def _place(anchor: Element) -> str:
    """Equal for the entries of one list, and of its like."""
    around = ancestors(anchor)
    return " ".join(
        f"{element.tag}.{attribute(element, 'class') * (depth == 1)}" for depth, element in enumerate(around)
    )


def _is_furniture(anchor: Element) -> bool:
    frame = enclosing(anchor, "header, footer, nav, aside")
    return frame is not None and (frame.tag == "aside" or enclosing(frame, "main") is None)


def _order(links: Sequence[_Link]) -> float:
    """The share of neighbours whose first letters are in alphabetical order."""
    steps = [before <= after for before, after in pairwise(fold(link.name)[:1] for link in links)]
    return sum(steps) / len(steps) if steps else 1.0


def _has_short_names(links: Sequence[_Link]) -> bool:
    return sum(len(link.name.split()) for link in links) <= 3 * len(links)
