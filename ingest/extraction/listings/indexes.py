"""Reads one page of a site's theme index: by its plugin, or else by what indexes have in common."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from urllib.parse import parse_qsl, urlsplit

from lxml.html import HtmlElement

from themecrawl.ingest.addresses import address_key, site_of, without_tracking
from themecrawl.ingest.extraction.listings.reading import read_listing
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.labels import fold
from themecrawl.ingest.records import Theme
from themecrawl.ingest.wrappers.paragraphs import line_of
from themecrawl.ingest.wrappers.registry import Registry

_LETTER = re.compile(r"[^\W\d_](?: ?[-–/] ?[^\W\d_])?|0 ?[-–] ?9|#|123|XYZ", re.IGNORECASE)
_PAGER = re.compile(
    r"\d{1,2}|\W+|\W*(?:all|alle|next|previous|prev|weiter|zurück|nächste|vorherige)(?: page| seite)?\W*"
)
_COUNT = re.compile(r"(?<=.)\s*[(\[]\d[\d.,]*(?: \w+)?[)\]]$")
_THEME_WORD = re.compile(
    r"th?em[ae][ns]?|temi|topics?|tags?|dossiers?|specials?|schlagwort\w*|stichwort\w*|schwerpunkte?|sujets?|subjects?"
    r"|[ck]ategor\w+|keywords?|argoment[io]|onderwerp(?:en)?|etiquetas?|rubriques?|temat\w*|cat",
    re.IGNORECASE,
)
_MAX_WORDS = 8
_MIN_LETTERS = 4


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


def read_index(page: Page, registry: Registry | None = None) -> ThemeIndex:
    """The themes that a page lists, and where its index goes on. An empty page has neither."""
    reading = (registry or Registry()).read_index(page)
    links = list(_links(page))
    letters = reading.more_urls or _letters(links)
    own = {address_key(url) for url in (page.url, *letters)}
    themes = reading.themes or _themes(
        [link for link in links if address_key(link.url) not in own], page, bool(letters)
    )
    next_url = read_listing(page).next_url if themes else None
    more = {address_key(url): url for url in (*letters, next_url) if url}
    more.pop(address_key(page.url), None)
    distinct: dict[str, Theme] = {}
    for theme in themes:
        if (key := address_key(theme.url)) not in own and key not in more and not _PAGER.fullmatch(theme.name.lower()):
            distinct.setdefault(key, Theme(_COUNT.sub("", theme.name), theme.url))
    return ThemeIndex(tuple(distinct.values()), tuple(more.values()))


def _links(page: Page) -> Iterator[_Link]:
    site = site_of(page.url)
    for anchor in page.tree.iter("a"):
        href = anchor.get("href", "")
        if not href.startswith("#") and (url := page.absolute(href)) and site_of(url) == site:
            # A card has a description below its name.
            named = next(anchor.iter("h2", "h3", "h4"), anchor)
            if name := line_of(named) or line_of(anchor.get("title", "")):
                yield _Link(name, without_tracking(url), _place(anchor), _is_furniture(anchor))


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
    """The links of the address shape that looks most like themes'. Menus count only if nothing else does."""
    short = [link for link in links if len(link.name.split()) <= _MAX_WORDS and urlsplit(link.url)[2:4] != ("/", "")]
    content = [link for link in short if not link.is_furniture]
    best = _best_shape(content, page, has_letters) or ([] if has_letters else _best_shape(short, page, strict=True))
    return tuple(Theme(link.name, link.url) for link in best)


def _best_shape(links: Sequence[_Link], page: Page, strict: bool) -> list[_Link]:
    shapes: dict[str, list[_Link]] = defaultdict(list)
    for link in links:
        shapes[_shape(link.url)].append(link)
    index = urlsplit(page.url).path.rstrip("/")
    if telling := [
        found for shape, found in shapes.items() if _THEME_WORD.fullmatch(shape) or (index and shape == index)
    ]:
        return max(telling, key=len)
    # The addresses say nothing, so the themes are the longest kind of list, with a bonus for alphabetical order.
    lists: dict[str, list[_Link]] = defaultdict(list)
    for link in links:
        lists[link.place].append(link)
    plausible = [found for found in lists.values() if _order(found) >= 0.9 or (not strict and _has_short_names(found))]
    best = max(plausible, key=lambda found: len(found) * (1 + _order(found)), default=[])
    return best if len(best) >= 3 or (strict and len({link.name[0] for link in best}) == 1) else []


def _shape(url: str) -> str:
    """The word for "theme" in an address, or else its folder."""
    parts = urlsplit(url)
    folder = parts.path.rstrip("/").rpartition("/")[0]
    words = (*folder.split("/"), *(name for name, _ in parse_qsl(parts.query)))
    return next((word for word in words if _THEME_WORD.fullmatch(word)), folder)


def _place(anchor: HtmlElement) -> str:
    """Equal for the entries of one list, and of its like."""
    around = list(anchor.iterancestors())
    return " ".join(
        f"{element.tag!s}.{element.get('class', '') * (depth == 1)}" for depth, element in enumerate(around)
    )


def _is_furniture(anchor: HtmlElement) -> bool:
    frame = next(anchor.iterancestors("header", "footer", "nav", "aside"), None)
    return frame is not None and (frame.tag == "aside" or next(frame.iterancestors("main"), None) is None)


def _order(links: Sequence[_Link]) -> float:
    """The share of neighbours whose first letters are in alphabetical order."""
    steps = [before <= after for before, after in pairwise(fold(link.name)[:1] for link in links)]
    return sum(steps) / len(steps) if steps else 1.0


def _has_short_names(links: Sequence[_Link]) -> bool:
    return sum(len(link.name.split()) for link in links) <= 3 * len(links)
