"""A listing's own teasers, told from its navigation, adverts, rankings and the site's top stories."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import islice
from urllib.parse import unquote, urljoin

from lxml import etree
from lxml.html import HtmlElement

from themecrawl.ingest.addresses import address_key, is_web, without_tracking
from themecrawl.ingest.dates import day_of, parse_date
from themecrawl.ingest.extraction.blocks import HEADINGS, legible
from themecrawl.ingest.extraction.listings.places import path_to, rank, signature
from themecrawl.ingest.extraction.listings.theme_addresses import theme_key
from themecrawl.ingest.extraction.metadata.ranking import naming
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.extraction.pagination import pagers
from themecrawl.ingest.extraction.pagination.pagers import Address

MAX_TEASERS = 10_000
"""Links that look like teasers. The ones after these are not looked at."""

_log = logging.getLogger(__name__)
_NO_STORY = re.compile(
    r"/(?:tags?|categor(?:y|ies|ia|ie)|kategorien?|authors?|autor(?:en|es)?|auteurs?|thema|themen|topics?|temas?|label"
    r"|profile?|users?|search|suche)/[^/]*(?:/page/\d+)?/?$|/category/\D+$|/(?:feed|login|signin|register|cart)/?$"
    r"|\.(?:jpe?g|png|gif|webp|svg|pdf|mp[34]|zip|xml|rss|ics)$|/(?:19|20)\d\d(?:/\d\d?){0,2}/?$"
)
_NO_STORY_QUERY = re.compile(r"(?:^|&)(?:cat|tag|author|m|s|q|share|replytocom|add-to-cart|redirect\w*)=")
_STORY_SHAPE = re.compile(
    r"\d{5}|(?:19|20)\d\d[-/]\d\d?[-/]|[^\W_](?:[-_+][^\W_]+){3}|[^\x00-\x7f]{6}|/(?=[a-z]*\d)[a-z\d]{9,}/?$"
)
_NUMBERED = re.compile(r"\d{3}|(?=[a-z]*\d[a-z]+\d|[a-z]+\d)[a-z\d]{8}")
_NAMED_HEADLINE = re.compile(r"title|headline|heading|titel|titre|titulo|(?<![a-z])hed(?![a-z])", re.IGNORECASE)
_NAMED_BOX = re.compile(
    r"side-?_?bar|(?<![a-z])(?:aside|footer|rail|mega-?menu|menu|nav|navbar)(?![a-z])|(?:right|left)[-_]?col"
    r"|^secondary$|most[-_]?(?:read|popular|viewed|shared|commented|watched)|meist|popular|trending|ranking"
    r"|col(?:umn)?[-_]?right|widget-area|recent-(?:posts|comments)|recent_entries|off-?canvas|outbrain|taboola"
)
# These names also turn up on what merely holds such a thing, as "container-with-ads" does.
_NAMED_EXTRA = re.compile(
    r"(?<![a-z])(?:ads?|dropdown|ticker|promoted)(?![a-z])|advert|sponsor|anzeige|breadcrumb|navigation|cookie|consent"
    r"|modal|breaking|top-?(?:stories|news|list)"
)
_NOT_A_NAME = re.compile(r"(?:has|with|no|is|tag|category|layout|content|js-has)[-_]|.*[:\[]|.*(?:with|has|no)-side")
_ADVERT = (
    r"anzeigen?|werbung|advertisement|advertorial|sponsored(?: content| post| by .*)?|paid (?:content|post)|promoted"
    r"|verlagsangebot|publicité|sponsorisé|publicidad|patrocinado|pubblicità|advertentie|annons|reklama"
    r"|реклама|広告|广告|pr"
)
_ADVERT_LABEL = re.compile(rf"\W*(?:{_ADVERT})\W*")
_ADVERT_TEASER = re.compile(rf"(?:{_ADVERT}) ?:", re.IGNORECASE)
_BOX_HEADING = re.compile(
    r"\W*(?:(?:the )?most[- ]\w+.*|(?:\w+ )?(?:popular|trending)(?: \w+){{0,2}}|top[- ]?(?:\d+|artikel|themen|reads)"
    r"|editor\W?s?\W? (?:picks?|choice)|recommended.*|you (?:may|might) .*|don\Wt miss|related \w+"
    r"|(?:more )?from our .*|(?:am |die )?meist.*|beliebte.*|(?:unsere )?empfehlungen.*|das könnte .*"
    r"|auch interessant|stellen(?:markt|angebote)|(?:\w+ )?les plus \w+|(?:\w+ ){1,2}más (?:le[ií]d|vist"
    r"|popular)\w*|(?:\w+ )?più lett\w|(?:as )?mais lid\w+|meest gelezen.*|mest l[äæe]st\w*|luetuimmat"
    r"|najczęściej .*|najpopularniejsze|nejčtenější.*|(?:en )?çok okunan\w*|(?:самое )?(?:популярн"
    r"|читаем)\w+.*|terpopuler|الأكثر \w+|.*ランキング|人気.*|.*排行榜?|热门.*|많이 본.*)\W*"
)
_TOP_STORIES = re.compile(r"\W*(?:top[- ]?(?:stories|news|meldungen|nachrichten|headlines)|schlagzeilen|à la une)\W*")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_DEPTH = 60
_LANDMARKS = frozenset({"navigation", "complementary", "contentinfo", "banner", "dialog", "menu", "search"})
_MAIN = etree.XPath("(//main | //*[@role='main' or @id='main'])[1] | (//a[@rel='prev'])[1]")
_DATE_ATTRIBUTE = re.compile(r"data-\w*-?(?:date|time|timestamp|published)$")


@dataclass(frozen=True, slots=True)
class Teaser:
    url: str
    key: str
    link: HtmlElement
    strength: int
    """3 for a headline, 2 for a link of many words that stands alone, 1 for any other."""
    story_shaped: bool
    """The address has a date, a long number or a title in it."""


def find_members(page: Page, heading: HtmlElement | None, pager: HtmlElement | None) -> list[Teaser]:
    """The teasers of the list that the page is about, in reading order. A story may have several."""
    teasers = _stories(list(_teasers(page)))
    own = _without_furniture(page, teasers, [anchor for anchor in (heading, pager) if anchor is not None])
    own = _without_boxes(page, own, heading)
    own = _main_list(page, own, heading, pager)
    spellings = {teaser.key: teaser.url for teaser in _alike(_distinct(own))}
    return [replace(teaser, url=spellings[teaser.key]) for teaser in own if teaser.key in spellings]


def teaser_titles(teasers: Sequence[Teaser]) -> dict[str, str]:
    """The headline of each teaser that marks one as such."""
    titles: dict[str, str] = {}
    for teaser in teasers:
        if teaser.strength == 3 and teaser.url not in titles:
            titles[teaser.url] = legible(_text(next(teaser.link.iter(*HEADINGS), teaser.link)))
    return {url: title for url, title in titles.items() if title}


def teaser_boxes(teasers: Sequence[Teaser]) -> dict[str, tuple[str, ...]]:
    """The stories by their place. Lists with the same markup are told apart by their order."""
    counts = _counts(teasers)
    steps = {
        box: f"{signature(box)}{rank(box) or ''}" if count > 1 else signature(box) for box, count in counts.items()
    }
    boxes: dict[str, dict[str, None]] = defaultdict(dict)
    for teaser in teasers:
        place = " ".join(steps[box] for box in path_to(teaser.link)[1:])
        boxes[place][teaser.url] = None
    return {place: tuple(urls) for place, urls in boxes.items()}


def teaser_days(teasers: Sequence[Teaser], language: str | None) -> dict[str, date]:
    """The day that each teaser states, if it does."""
    shared = _counts(teasers)
    days = ((teaser.url, _stated_day(_box(teaser, shared), language)) for teaser in _distinct(teasers))
    return {url: day for url, day in days if day}


def teasers_for(page: Page, urls: Iterable[str]) -> list[Teaser]:
    """The links to members that a plugin found."""
    wanted = set(urls)
    links = ((link, without_tracking(page.absolute(link.get("href")) or "")) for link in page.tree.iter("a"))
    return _distinct([Teaser(url, url, link, 1, True) for link, url in links if url in wanted])


def _teasers(page: Page) -> Iterator[Teaser]:
    strong = ((link, strength) for link in page.tree.iter("a") if (strength := _strength(link)) > 1)
    first = islice(strong, MAX_TEASERS)
    links = [(link, strength, url) for link, strength in first if (url := page.absolute(link.get("href")))]
    if next(strong, None):
        _log.warning(
            "%s has over %d teasers, and only the first were read. A plugin can read all.", page.url, MAX_TEASERS
        )
    if not links:
        return
    here = pagers.address_parts(page.url if is_web(page.url) else urljoin(links[len(links) // 2][2], "/"))
    for link, strength, url in links:
        url = without_tracking(url)
        there, query = pagers.address_parts(url), unquote(url.partition("?")[2][:500])
        text = _text(link)
        if _may_be_story(here, there, text) and not _NO_STORY_QUERY.search(query) and not _ADVERT_TEASER.match(text):
            shaped = _STORY_SHAPE.search(f"{there.path} {query}".strip())
            yield Teaser(url, address_key(url), link, strength, bool(shaped))


def _may_be_story(here: Address, there: Address, text: str) -> bool:
    """It is the publisher's, and no theme, file, section above this one or other page of it."""
    if there == here or not _same_publisher(here.site, there.site) or _NO_STORY.search(there.path):
        return False
    if not there.query and (not there.path or (there.site == here.site and here.path.startswith(f"{there.path}/"))):
        return False
    step = pagers.step_between(here, there)
    if not step or not step.named or step.new >= 1000:
        return True
    # "?p=4" is a page on some sites and a post on others. A page keeps the theme's parameters, and has no headline.
    return "p" in there.query and (not here.query.keys() - {"p"} <= there.query.keys() or len(text.encode()) > 22)


def _same_publisher(site: str, other: str) -> bool:
    """The site itself, the one above it, or one beside it."""
    labels = site.split(".")
    domain = ".".join(labels[-3:] if len(labels) > 2 and len(labels[-2]) <= 3 and len(labels[-1]) == 2 else labels[-2:])
    return other == site or (f".{other}".endswith(f".{domain}") and not labels[-1][:1].isdigit())


def _strength(link: HtmlElement) -> int:
    around = list(islice(link.iterancestors(), 2))
    inside = list(islice(link.iterdescendants(), 40))
    text = _text(link)
    if text and any(element.tag in HEADINGS for element in (*around, *inside)):
        return 3
    if not text:
        # A link that is stretched over a card has no words of its own.
        card = around[0]
        covers = not inside and not card[8:9] and next(card.iter(*HEADINGS), None) is not None
        return 2 if covers or (not inside and len(link.get("aria-label") or link.get("title") or "") > 20) else 1
    beside = len((link.tail or "").strip()) + (len((around[0].text or "").strip()) if around else 0)
    if (
        len(text) > 8
        and beside < 40
        and any(_NAMED_HEADLINE.search(naming(box)) for box in (link, *around[:1], *inside[:12]))
    ):
        return 3
    return 2 if len(text.encode()) > 22 and beside < len(text) else 1


def _text(element: HtmlElement) -> str:
    return " ".join("".join(map(str, islice(element.itertext(), 60)))[:2000].split())


def _stories(teasers: list[Teaser]) -> list[Teaser]:
    """Links in the same markup are judged together, so a story with a short address stays, and a menu goes whole."""
    groups: dict[object, list[Teaser]] = defaultdict(list)
    for teaser in teasers:
        groups[_markup(teaser.link), teaser.strength].append(teaser)
    kept = {teaser.link for group in groups.values() for teaser in _stories_of(group)}
    stories = [teaser for teaser in teasers if teaser.link in kept]
    return stories or [teaser for teaser in teasers if teaser.strength == 3]


def _stories_of(group: list[Teaser]) -> list[Teaser]:
    strength, shaped = group[0].strength, sum(teaser.story_shaped for teaser in group) / len(group)
    carded = all(_in_card(teaser.link) for teaser in group[:5])
    if strength == 3 and carded and len(_distinct(group)) > 0.7 * len(group):
        return group
    if strength > 1 and (shaped >= 0.5 or (carded and shaped > 0.2)):
        return [teaser for teaser in group if teaser.story_shaped or len(group) > 2]
    wordy = sum(len(_text(teaser.link).encode()) for teaser in group[:50]) > 25 * len(group[:50])
    return group if len(group) > 2 and wordy and (strength == 3 or (strength == 2 and _numbered(group))) else []


def _numbered(teasers: list[Teaser]) -> list[Teaser]:
    return [teaser for teaser in teasers if _NUMBERED.search(teaser.url.split("/", 3)[-1])]


def _markup(link: HtmlElement) -> tuple[object, ...]:
    return tuple(
        (box.tag, re.sub(r"\d+| .*", "", box.get("class", ""))) for box in (link, *islice(link.iterancestors(), 2))
    )


def _in_card(link: HtmlElement) -> bool:
    return any(
        box.tag == "article" or "post" in box.get("class", "").split() for box in islice(link.iterancestors(), 4)
    )


def _counts(teasers: Sequence[Teaser]) -> Counter[HtmlElement]:
    """How many different stories each element holds."""
    held = {(box, teaser.url) for teaser in teasers for box in islice(teaser.link.iterancestors(), _DEPTH)}
    return Counter(box for box, _ in held)


def _distinct(teasers: Sequence[Teaser]) -> list[Teaser]:
    found: dict[str, Teaser] = {}
    for teaser in teasers:
        found.setdefault(teaser.key, teaser)
    return list(found.values())


def _box(teaser: Teaser, counts: Counter[HtmlElement]) -> HtmlElement:
    """The largest element around a teaser's link that holds no other story."""
    box = teaser.link
    for outer in islice(box.iterancestors(), 8):
        if counts[outer] > 1 or box.tag in ("article", "li") or outer.tag in ("main", "body"):
            break
        box = outer
    return box


def _without_furniture(page: Page, teasers: list[Teaser], anchors: Sequence[HtmlElement]) -> list[Teaser]:
    """Without what the markup sets apart. A name like "sidebar-layout" does not count around the main content."""
    landmarks = [*anchors, *_MAIN(page.tree)]
    central = {box for anchor in landmarks for box in (anchor, *anchor.iterancestors())} | {
        page.tree,
        page.tree.find("body"),
    }
    counts = _counts(teasers)
    levels = {box: _apartness(box, counts[box] > max(4, counts[page.tree] / 4)) for box in counts.keys() - central}
    levels |= {box: 0 for box in levels if counts[box] == 1 and _is_lead_story(page, box)}

    def apartness(teaser: Teaser) -> int:
        boxes = islice(teaser.link.iterancestors(), _DEPTH)
        return max(_apartness(teaser.link, large=False), *(levels.get(box, 0) for box in boxes))

    judged = [(teaser, apartness(teaser)) for teaser in teasers]
    named = [teaser for teaser, level in judged if level < 2]
    return [teaser for teaser, level in judged if not level] or (named if len(_distinct(named)) > 5 else [])


def _is_lead_story(page: Page, box: HtmlElement) -> bool:
    """Some sites set the newest member apart in an <aside>. Its own tags show that it belongs."""
    if box.tag != "aside" or len(box) != 1 or box[0].tag != "article":
        return False
    urls = (page.absolute(link.get("href")) for link in islice(box.iter("a"), 200))
    return any(url and theme_key(url) == theme_key(page.url) for url in urls)


def _apartness(box: HtmlElement, large: bool) -> int:
    """2 by its tag or role, 1 by its name."""
    if box.tag in ("aside", "nav", "template", "dialog") or box.get("role") in _LANDMARKS:
        return 2
    if box.tag in ("header", "footer"):
        inner = next(box.iterancestors("article", "main", "section", "li"), None) is not None
        heads_teaser = box.tag == "header" and len(list(islice(box.iter("a"), 7))) < 7
        return 0 if inner or heads_teaser else 2
    names = f"{naming(box)} {box.get('data-component', '')} {box.get('data-area', '')} {box.get('rel', '')}"
    words = [word for word in _CAMEL.sub("-", names).lower().split() if not _NOT_A_NAME.match(word)]
    return int(any(_NAMED_BOX.search(word) or (not large and _NAMED_EXTRA.search(word)) for word in words))


def _without_boxes(page: Page, teasers: list[Teaser], heading: HtmlElement | None) -> list[Teaser]:
    """Without what a heading such as "Most read" or a label such as "Advertisement" stands over."""
    counts, layout = _counts(teasers), page.layout
    central = set() if heading is None else {heading, *heading.iterancestors()}
    barred: set[HtmlElement] = set()
    links = {teaser.link for teaser in teasers}
    for block in islice((block for block in layout.blocks if len(block.text) < 45), MAX_TEASERS):
        label, text = layout.boxes[block.box], block.text.lower()
        if label in central or not (_BOX_HEADING.fullmatch(text) or _TOP_STORIES.fullmatch(text)):
            continue
        inner = below = label
        for box in islice(label.iterancestors(), 6):
            if counts[inner]:
                break
            inner, below = box, inner
        if not counts[inner] or not links.isdisjoint(block.links):
            continue
        if block.linked and label.tag not in HEADINGS:
            continue
        if inner not in central and counts[inner] <= max(10, counts[page.tree] / 3) and _opens(inner, label, counts):
            barred.add(inner)
        elif label.tag in HEADINGS and not counts[label] and (following := below.getnext()) is not None:
            barred.update([following] if 1 < counts[following] <= 10 else [])
    kept = [teaser for teaser in teasers if barred.isdisjoint(islice(teaser.link.iterancestors(), _DEPTH))]
    return [teaser for teaser in kept if not _is_advert(_box(teaser, counts))] or teasers


def _is_advert(box: HtmlElement) -> bool:
    labels = (element.text.strip().lower() for element in islice(box.iter(), 60) if element.text)
    return any(len(label) < 45 and _ADVERT_LABEL.fullmatch(label) for label in labels)


def _opens(box: HtmlElement, label: HtmlElement, counts: Counter[HtmlElement]) -> bool:
    """Whether no story in the box comes before the label."""
    if box is label:
        return True
    branch = next(outer for outer in (label, *label.iterancestors()) if outer.getparent() is box)
    return not any(counts[earlier] for earlier in islice(branch.itersiblings(preceding=True), 50))


def _main_list(
    page: Page, teasers: list[Teaser], heading: HtmlElement | None, pager: HtmlElement | None
) -> list[Teaser]:
    """Without what lies outside the main element, above the theme's name or below its pager, unless that is most."""
    order: dict[HtmlElement | None, int] = {
        element: place for place, element in enumerate(page.tree.iter("a", "h1", "h2", "span", "button", "div"))
    }
    first, last = order.get(heading, -1), order.get(pager, len(order))
    tests: tuple[Callable[[Teaser], bool], ...] = (
        lambda teaser: order[teaser.link] < last,
        lambda teaser: order[teaser.link] > first,
        lambda teaser: next(teaser.link.iterancestors("main"), None) is not None,
    )
    for test, share in zip(tests, (0.25, 0.25, 0.5), strict=True):
        kept = list(filter(test, teasers))
        if len(_distinct(kept)) >= share * len(_distinct(teasers)):
            teasers = kept
    return teasers


def _alike(teasers: list[Teaser]) -> list[Teaser]:
    """Where nearly every address has a number or a date, the others are shops, series and sections."""
    numbered = _numbered(teasers)
    return numbered if len(numbered) >= max(6, 0.7 * len(teasers)) else teasers


def _stated_day(box: HtmlElement, language: str | None) -> date | None:
    """From an attribute or a short text: a date in a headline or a summary tells of an event."""
    elements = list(islice(box.iter(), 80))
    attributes = (
        str(value)
        for element in elements
        for name, value in element.items()
        if name == "datetime" or _DATE_ATTRIBUTE.match(name) or (name == "content" and "datePub" in naming(element))
    )
    headline = {inner for element in elements if element.tag in HEADINGS for inner in islice(element.iter(), 20)}
    pieces = (text for e in elements if e not in headline and e.tag != "script" for text in (e.text, e.tail) if text)
    short = (text for text in map(str.strip, pieces) if 5 < len(text) < 50 and not text.isdigit())
    stated = (parse_date(text[:60], language) for source in (attributes, short) for text in source)
    return next((day_of(moment) for moment in stated if moment and moment.year > 1970), None)
