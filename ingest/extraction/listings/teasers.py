"""The links on a page that look like teasers of stories."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import chain, islice
from urllib.parse import unquote, urljoin

from turbohtml import Element

from themecrawl.ingest.addresses import address_key, is_web, without_tracking
from themecrawl.ingest.dates import find_dates
from themecrawl.ingest.extraction.blocks import HEADINGS
from themecrawl.ingest.extraction.dom import (
    ancestors,
    attribute,
    children,
    earlier_siblings,
    later_siblings,
    leading_text,
    parent_of,
    subtree,
    text_after,
)
from themecrawl.ingest.extraction.listings.theme_addresses import follows_theme_word, with_folders
from themecrawl.ingest.extraction.metadata.ranking import naming
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.extraction.pagination import pagers
from themecrawl.ingest.extraction.pagination.pagers import LinkAddress

MAX_TEASERS = 10_000
"""Links that look like teasers. The ones after these are not looked at."""
DEPTH = 60

_log = logging.getLogger(__name__)
_NO_STORY = re.compile(
    r"/(?:tags?|categor(?:y|ies|ia|ie)|kategorien?|authors?|autor(?:en|es)?|auteurs?|thema|themen|topics?|temas?|label"
    r"|profile?|users?|search|suche)/[^/]*(?:/page/\d+)?/?$|/category/\D+$|/(?:feed|archives?|login|signin|register|cart)/?$"
    r"|\.(?:jpe?g|png|gif|webp|svg|pdf|mp[34]|zip|xml|rss|ics)$|/(?:19|20)\d\d(?:/\d\d?){0,2}/?$"
)
_NO_STORY_QUERY = re.compile(r"(?:^|&)(?:cat|tag|author|m|s|q|share|replytocom|add-to-cart|redirect\w*)=")
_STORY_SHAPE = re.compile(
    r"\d{5}|(?:19|20)\d\d[-/]\d\d?[-/]|[^\W_](?:[-_+][^\W_]+){3}|[^\x00-\x7f]{6}|/(?=[a-z]*\d)[a-z\d]{9,}/?$"
)
_DATED_STORY = re.compile(r"/(?:19|20)\d\d/\d\d?/(?:\d\d?/)?+(?!page/|index\.)[^/?#]")
_NUMBERED = re.compile(r"\d{3}|(?=[a-z]*\d[a-z]+\d|[a-z]+\d)[a-z\d]{8}")
NAMED_HEADLINE = re.compile(r"title|headline|heading|titel|titre|titulo|(?<![a-z])hed(?![a-z])", re.IGNORECASE)
ADVERT = (
    r"anzeigen?|werbung|advertisement|advertorial|sponsored(?: content| post| by .*)?|paid (?:content|post)|promoted"
    r"|verlagsangebot|publicité|sponsorisé|publicidad|patrocinado|pubblicità|advertentie|annons|reklama"
    r"|реклама|広告|广告|pr"
)
_ADVERT_TEASER = re.compile(rf"(?:{ADVERT}) ?:", re.IGNORECASE)
# In bytes, since a character of Chinese or Japanese says as much as three letters.
_MANY_WORDS = 22
_LINES = ("li", "article", "dd", "p", "div")


class Strength(IntEnum):
    """How much a link looks like a teaser."""

    NONE = 1
    STANDS_ALONE = 2
    """It has many words or a date, and little else around it."""
    HEADLINE = 3


@dataclass(frozen=True, slots=True)
class Teaser:
    url: str
    key: str
    link: Element
    strength: Strength
    story_shaped: bool
    """The address has a date, a long number or a title in it, or the link has a date beside it."""


def find_teasers(page: Page) -> Iterator[Teaser]:
    """In reading order, wherever they stand. A story may have several."""
    links = _strong_links(page)
    if not links:
        return
    _, _, some_url = links[len(links) // 2]
    here = pagers.address_parts(with_folders(page.url) if is_web(page.url) else urljoin(some_url, "/"))
    for link, strength, url in links:
        there = pagers.address_parts(with_folders(url))
        query = unquote(url.partition("?")[2][:500])
        text = short_text(link)
        if (
            not _may_be_story(here, there, text, strength)
            or _NO_STORY_QUERY.search(query)
            or _ADVERT_TEASER.match(text)
        ):
            continue
        if strength is Strength.HEADLINE or not follows_theme_word(url):
            is_shaped = bool(_STORY_SHAPE.search(f"{there.path} {query}".strip())) or _is_dated(link)
            yield Teaser(url, address_key(url), link, strength, is_shaped)


def teasers_for(page: Page, urls: Iterable[str]) -> list[Teaser]:
    """The links to members that a plugin found."""
    wanted = set(urls)
    links = ((link, without_tracking(page.absolute(link.attr("href")) or "")) for link in page.dom.iter_elements("a"))
    return distinct([Teaser(url, url, link, Strength.NONE, True) for link, url in links if url in wanted])


def likely_stories(teasers: Sequence[Teaser]) -> list[Teaser]:
    """Links in the same markup are judged together, so a story with a short address stays, and a menu goes whole."""
    groups: dict[object, list[Teaser]] = defaultdict(list)
    for teaser in teasers:
        groups[markup_of(teaser.link), teaser.strength].append(teaser)
    kept = {teaser.link for group in groups.values() for teaser in _stories_of(group)}
    return [teaser for teaser in teasers if teaser.link in kept]


def story_counts(teasers: Sequence[Teaser]) -> Counter[Element]:
    """How many different stories each element holds."""
    holders: dict[str, set[Element]] = defaultdict(set)
    for teaser in teasers:
        holders[teaser.url].update(ancestors(teaser.link, DEPTH))
    return Counter(chain.from_iterable(holders.values()))


def distinct(teasers: Sequence[Teaser]) -> list[Teaser]:
    found: dict[str, Teaser] = {}
    for teaser in teasers:
        found.setdefault(teaser.key, teaser)
    return list(found.values())


def teaser_box(teaser: Teaser, counts: Counter[Element]) -> Element:
    """The largest element around a teaser's link that holds no other story."""
    box = teaser.link
    for outer in ancestors(box, 8):
        if counts[outer] > 1 or box.tag in ("article", "li") or outer.tag in ("main", "body"):
            break
        box = outer
    return box


def numbered_teasers(teasers: list[Teaser]) -> list[Teaser]:
    return [teaser for teaser in teasers if _NUMBERED.search(teaser.url.split("/", 3)[-1])]


def markup_of(link: Element) -> tuple[object, ...]:
    return tuple((box.tag, re.sub(r"\d+| .*", "", attribute(box, "class"))) for box in (link, *ancestors(link, 2)))


def short_text(element: Element) -> str:
    return " ".join("".join(islice(element.strings, 60))[:2000].split())


def _strong_links(page: Page) -> list[tuple[Element, Strength, str]]:
    """A short headline is known by having the markup of the long ones."""
    strengths: dict[Element, Strength] = {}
    strong = 0
    for link in page.dom.iter_elements("a"):
        strengths[link] = _strength(link)
        strong += strengths[link] > Strength.NONE
        if strong > MAX_TEASERS:
            del strengths[link]
            message = "%s has over %d teasers, and only the first were read. A plugin can read all."
            _log.warning(message, page.url, MAX_TEASERS)
            break
    if len(strengths) <= MAX_TEASERS:
        strengths |= _like_their_neighbours(strengths)
    urls = {link: page.absolute(link.attr("href")) for link in strengths if strengths[link] > Strength.NONE}
    return [(link, strengths[link], without_tracking(url)) for link, url in urls.items() if url]


def _like_their_neighbours(strengths: Mapping[Element, Strength]) -> dict[Element, Strength]:
    """The weak links of each list in which most links stand alone."""
    lists: dict[object, list[Element]] = defaultdict(list)
    for link in strengths:
        item = parent_of(link)
        if item is not None and len(children(item, 5)) < 5 and _is_only_link(link) and short_text(link):
            lists[parent_of(item), item.tag, link.attr("class")].append(link)
    promoted: dict[Element, Strength] = {}
    for links in lists.values():
        weak = [link for link in links if strengths[link] is Strength.NONE]
        if 2 * len(weak) <= sum(strengths[link] is Strength.STANDS_ALONE for link in links):
            promoted |= dict.fromkeys(weak, Strength.STANDS_ALONE)
    return promoted


def _may_be_story(here: LinkAddress, there: LinkAddress, text: str, strength: Strength) -> bool:
    """It is the publisher's, and no theme, file, section above this one or other page of it."""
    if there == here or not _same_publisher(here.site, there.site) or _NO_STORY.search(there.path):
        return False
    if not there.query and (not there.path or (there.site == here.site and here.path.startswith(f"{there.path}/"))):
        return False
    step = pagers.step_between(here, there)
    if not step or not step.named or step.new >= 1000:
        return True
    # "?p=4" is a page on some sites and a post on others. A page keeps the theme's parameters, and has no headline.
    keeps_parameters = here.query.keys() - {"p"} <= there.query.keys()
    is_headline = len(text.encode()) > _MANY_WORDS or (strength is Strength.HEADLINE and not text.isdecimal())
    return "p" in there.query and (is_headline or not keeps_parameters)


def _same_publisher(site: str, other: str) -> bool:
    """The site itself, the one above it, or one beside it."""
    labels = site.split(".")
    domain = ".".join(labels[-3:] if len(labels) > 2 and len(labels[-2]) <= 3 and len(labels[-1]) == 2 else labels[-2:])
    return other == site or (f".{other}".endswith(f".{domain}") and not labels[-1][:1].isdigit())


def _strength(link: Element) -> Strength:
    around = ancestors(link, 2)
    inside = list(islice(link.iter_elements(), 40))
    text = short_text(link)
    if text and any(element.tag in HEADINGS for element in (*around, *inside)):
        return Strength.HEADLINE
    if not text:
        # A link that is stretched over a card has no words of its own.
        card = around[0]
        is_covering = len(children(card, 9)) < 9 and next(subtree(card, *HEADINGS), None) is not None
        if is_covering and not inside and card.tag == "article":
            return Strength.HEADLINE
        is_labelled = len(link.attr("aria-label") or link.attr("title") or "") > 20
        return Strength.STANDS_ALONE if not inside and (is_covering or is_labelled) else Strength.NONE
    beside = len(text_after(link).strip()) + len(leading_text(around[0]).strip())
    if beside < 40 and any(NAMED_HEADLINE.search(naming(box)) for box in (link, around[0], *inside[:12])):
        return Strength.HEADLINE
    is_alone = len(text.encode()) > _MANY_WORDS and beside < len(text)
    return Strength.STANDS_ALONE if is_alone or (beside < 40 and _is_dated(link)) else Strength.NONE


def _is_dated(link: Element) -> bool:
    """Whether it is a story's permalink, or the only link of a line with a date, as in a plain list of posts."""
    if link.attr("rel") == "bookmark" or next(subtree(link, "time"), None) is not None:
        return True
    line = parent_of(link)
    if line is None or len(children(line, 5)) == 5 or line.tag not in _LINES or not _is_only_link(link):
        return False
    if next(subtree(line, "time"), None) is not None or _DATED_STORY.search(attribute(link, "href")):
        return True
    return bool(find_dates(short_text(line).replace(short_text(link), " ")[:100], day_first=True))


def _is_only_link(link: Element) -> bool:
    others = chain(earlier_siblings(link), later_siblings(link))
    return all(next(subtree(other, "a"), None) is None for other in others)


def _stories_of(group: list[Teaser]) -> list[Teaser]:
    is_headline = group[0].strength is Strength.HEADLINE
    shaped = sum(teaser.story_shaped for teaser in group) / len(group)
    carded = all(_in_card(teaser.link) for teaser in group[:5])
    if is_headline and carded and len(distinct(group)) > 0.7 * len(group):
        return group
    if shaped >= 0.5 or (carded and shaped > 0.2):
        return [teaser for teaser in group if teaser.story_shaped or is_headline or len(group) > 2]
    wordy = sum(len(short_text(teaser.link).encode()) for teaser in group[:50]) > 25 * len(group[:50])
    return group if len(group) > 2 and wordy and (is_headline or numbered_teasers(group)) else []


def _in_card(link: Element) -> bool:
    return any(box.tag == "article" or "post" in attribute(box, "class").split() for box in ancestors(link, 4))
