"""A listing's own teasers, told from its navigation, adverts, rankings and the site's top stories."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

from turbohtml import Element

from themecrawl.ingest.addresses import is_web
from themecrawl.ingest.extraction.blocks import HEADINGS
from themecrawl.ingest.extraction.dom import (
    ancestors,
    attribute,
    children,
    earlier_siblings,
    enclosing,
    leading_text,
    next_element,
    parent_of,
    subtree,
)
from themecrawl.ingest.extraction.identity import is_front_page
from themecrawl.ingest.extraction.listings.teasers import (
    ADVERT,
    DEPTH,
    MAX_TEASERS,
    Strength,
    Teaser,
    distinct,
    likely_stories,
    markup_of,
    numbered_teasers,
    short_text,
    story_counts,
    teaser_box,
)
from themecrawl.ingest.extraction.listings.theme_addresses import is_first_page, theme_key
from themecrawl.ingest.extraction.metadata.ranking import naming
from themecrawl.ingest.extraction.page import Page

_NAMED_BOX = re.compile(
    r"side-?_?bar|(?<![a-z])(?:aside|footer|rail|mega-?menu|menu|nav|navbar)(?![a-z])|(?:right|left)[-_]?col"
    r"|^secondary$|most[-_]?(?:read|popular|viewed|shared|commented|watched)|meist|popular|trending|ranking"
    r"|col(?:umn)?[-_]?right|widget-area|recent-(?:posts|comments)|recent_entries|off-?canvas|outbrain|taboola"
)
# These names also turn up on what merely holds such a thing, as "container-with-ads" does.
_NAMED_EXTRA = re.compile(
    r"(?<![a-z\d])ads?\d*(?![a-z\d])"  # Not within a generated name, such as "css-1ad3f".
    r"|(?<![a-z])(?:dropdown|ticker|promoted)(?![a-z])|advert|sponsor|anzeige|breadcrumb|navigation|cookie|consent"
    r"|modal|breaking|top-?(?:stories|news|list)"
)
_NOT_A_NAME = re.compile(r"(?:has|with|no|is|tag|category|layout|content|js-has)[-_]|.*[:\[]|.*(?:with|has|no)-side")
_ADVERT_LABEL = re.compile(rf"\W*(?:{ADVERT})\W*")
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
_ENDS_IN_NUMBER = re.compile(r"[-_/=]\d\d?(?:/|\.\w+)?$")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_LANDMARKS = frozenset({"navigation", "complementary", "contentinfo", "banner", "dialog", "menu", "search"})
_MAIN = ("main, [role=main], #main", "a[rel=prev]")
# More characters than any teaser has.
_WHOLE_ARTICLE = 600
# More characters than a headline and a date have.
_SUMMARY = 150


@dataclass(frozen=True, slots=True)
class Landmarks:
    """What marks the list that a page is about."""

    heading: Element | None = None
    pager: Element | None = None
    """The link to the next page."""
    is_heading_sure: bool = False


def find_members(page: Page, teasers: Sequence[Teaser], landmarks: Landmarks) -> list[Teaser]:
    """Those of a page's teasers that make up its own list, in reading order. A story may have several."""
    own = _without_furniture(page, teasers, landmarks)
    own = _without_boxes(page, own, landmarks.heading)
    own = _without_links_in_articles(own)
    own = _main_list(page, own, landmarks)
    spellings = {teaser.key: teaser.url for teaser in _alike(distinct(own))}
    return [replace(teaser, url=spellings[teaser.key]) for teaser in own if teaser.key in spellings]


def _without_furniture(page: Page, teasers: Sequence[Teaser], landmarks: Landmarks) -> list[Teaser]:
    """Without what the markup sets apart."""
    stories = likely_stories(teasers)
    levels = _levels(page, stories, landmarks)
    if own := [teaser for teaser in stories if not levels[teaser]]:
        return own
    # A last page may have too few members to show what they have in common.
    headlines = [teaser for teaser in teasers if teaser.strength is Strength.HEADLINE]
    levels |= _levels(page, headlines, landmarks)
    named = [teaser for teaser in dict.fromkeys([*stories, *headlines]) if levels[teaser] == 1]
    return _misnamed_list(page, named, landmarks) or [teaser for teaser in headlines if not levels[teaser]]


def _misnamed_list(page: Page, teasers: Sequence[Teaser], landmarks: Landmarks) -> list[Teaser]:
    """A main list in a box with a name such as "recent-posts". The sidebar of an empty theme is not taken for one."""
    counts = story_counts(teasers)
    lists: dict[object, list[Teaser]] = defaultdict(list)
    for teaser in teasers:
        lists[markup_of(teaser.link)].append(teaser)
    longest_first = sorted(lists.values(), key=len, reverse=True)
    pager = _link_back(page) if landmarks.pager is None else landmarks.pager
    around_pager = set() if pager is None else set(ancestors(pager, 3))
    for found in longest_first:
        if any(next_element(box) in around_pager for box in ancestors(found[-1].link, 8)):
            return found
        boxes = [teaser_box(teaser, counts) for teaser in found[:10]]
        # The box of a story that is alone in a sidebar takes in the tag cloud.
        if (len(boxes) > 1 or len(boxes[0].select("a")) < 8) and all(_links_to_theme(page, box) for box in boxes):
            return found
    rich = [found for found in longest_first if any(_has_summary(teaser_box(teaser, counts)) for teaser in found[:10])]
    if not rich and landmarks.pager is not None:
        rich = longest_first[:1]
    chosen = {teaser for found in rich for teaser in found}
    return [teaser for teaser in teasers if teaser in chosen] if len(distinct(list(chosen))) > 5 else []


def _has_summary(box: Element) -> bool:
    return len(short_text(box)) > _SUMMARY


def _links_to_theme(page: Page, box: Element) -> bool:
    """Whether a teaser's own tags name the theme of the page that it stands on."""
    urls = (
        page.absolute(link.attr("href"))
        for link in islice(subtree(box, "a"), 200)
        if "#" not in attribute(link, "href")
    )
    return any(url and theme_key(url) == theme_key(page.url) for url in urls)


def _levels(page: Page, teasers: Sequence[Teaser], landmarks: Landmarks) -> dict[Teaser, int]:
    """How far apart each teaser stands. A name like "sidebar-layout" does not count around the main content."""
    anchors = [
        anchor
        for anchor in (landmarks.heading, landmarks.pager, *map(page.dom.select_one, _MAIN))
        if anchor is not None
    ]
    central = {box for anchor in anchors for box in (anchor, *ancestors(anchor))}
    central |= {page.dom, *page.dom.select("body")}
    counts = story_counts(teasers)
    large = max(4, counts[page.dom] / 4)
    levels = {box: _apartness(box, counts[box] > large) for box in counts.keys() - central}
    levels |= {box: 0 for box in levels if counts[box] == 1 and _is_lead_story(page, box)}

    def level(teaser: Teaser) -> int:
        boxes = ancestors(teaser.link, DEPTH)
        return max(_apartness(teaser.link, large=False), *(levels.get(box, 0) for box in boxes))

    return {teaser: level(teaser) for teaser in teasers}


def _is_lead_story(page: Page, box: Element) -> bool:
    """Some sites set the newest member apart in an <aside>. On a theme's page, its own tags show that it belongs."""
    if box.tag != "aside" or [child.tag for child in children(box, 2)] != ["article"]:
        return False
    return (is_web(page.url) and is_front_page(page.url)) or _links_to_theme(page, box)


def _apartness(box: Element, large: bool) -> int:
    """2 by its tag or role, 1 by its name."""
    if box.tag in ("aside", "nav", "template", "dialog") or box.attr("role") in _LANDMARKS:
        return 2
    if box.tag in ("header", "footer"):
        inner = enclosing(box, "article, main, section, li") is not None
        heads_teaser = box.tag == "header" and len(list(islice(subtree(box, "a"), 7))) < 7
        return 0 if inner or heads_teaser else 2
    names = f"{naming(box)} {box.attr('data-component', '')} {box.attr('data-area', '')} {box.attr('rel', '')}"
    words = [word for word in _CAMEL.sub("-", names).lower().split() if not _NOT_A_NAME.match(word)]
    return int(any(_NAMED_BOX.search(word) or (not large and _NAMED_EXTRA.search(word)) for word in words))


def _without_boxes(page: Page, teasers: list[Teaser], heading: Element | None) -> list[Teaser]:
    """Without what a heading such as "Most read" or a label such as "Advertisement" stands over."""
    counts, layout = story_counts(teasers), page.layout
    central = set() if heading is None else {heading, *ancestors(heading)}
    barred: set[Element] = set()
    links = {teaser.link for teaser in teasers}
    for block in islice((block for block in layout.blocks if len(block.text) < 45), MAX_TEASERS):
        label, text = layout.boxes[block.box], block.text.lower()
        if label in central or not (_BOX_HEADING.fullmatch(text) or _TOP_STORIES.fullmatch(text)):
            continue
        inner = below = label
        for box in ancestors(label, 6):
            if counts[inner]:
                break
            inner, below = box, inner
        if not counts[inner] or not links.isdisjoint(block.links):
            continue
        if block.linked and label.tag not in HEADINGS:
            continue
        if inner not in central and counts[inner] <= max(10, counts[page.dom] / 3) and _opens(inner, label, counts):
            barred.add(inner)
        elif label.tag in HEADINGS and not counts[label] and (following := next_element(below)) is not None:
            barred.update([following] if 1 < counts[following] <= 10 else [])
    kept = [teaser for teaser in teasers if barred.isdisjoint(ancestors(teaser.link, DEPTH))]
    return [teaser for teaser in kept if not _is_advert(teaser_box(teaser, counts))] or teasers


def _is_advert(box: Element) -> bool:
    labels = (leading_text(element).strip().lower() for element in islice(subtree(box), 60))
    return any(len(label) < 45 and _ADVERT_LABEL.fullmatch(label) for label in labels)


def _opens(box: Element, label: Element, counts: Counter[Element]) -> bool:
    """Whether no story in the box comes before the label."""
    if box is label:
        return True
    branch = next(outer for outer in (label, *ancestors(label)) if parent_of(outer) is box)
    return not any(counts[earlier] for earlier in earlier_siblings(branch, 50))


def _without_links_in_articles(teasers: list[Teaser]) -> list[Teaser]:
    """Where a listing shows whole articles, the stories that their texts link to are no members."""
    cards: dict[Element, list[Teaser]] = defaultdict(list)
    for teaser in teasers:
        boxes = ancestors(teaser.link, 8)
        card = next((box for box in boxes if box.tag == "article" or "post" in attribute(box, "class").split()), None)
        if card is not None:
            cards[card].append(teaser)
    cited: set[Element] = set()
    for card, (first, *others) in cards.items():
        others = [teaser for teaser in others if teaser.key != first.key]
        if not others or first.strength is not Strength.HEADLINE:
            continue
        is_list = any(markup_of(teaser.link) == markup_of(first.link) for teaser in others)
        prose = sum(len(paragraph.text) for paragraph in islice(subtree(card, "p"), 100))
        if not is_list and prose > _WHOLE_ARTICLE + 100 * len(others) and len(others) < 10:
            cited.update(teaser.link for teaser in others)
    return [teaser for teaser in teasers if teaser.link not in cited]


def _main_list(page: Page, teasers: list[Teaser], landmarks: Landmarks) -> list[Teaser]:
    """Without what lies above the theme's name, below its pager or outside the main element, unless that is most."""
    elements = page.dom.iter_elements(("a", "h1", "h2", "span", "button", "div"))
    order: dict[Element | None, int] = {element: place for place, element in enumerate(elements)}
    start = order.get(landmarks.heading, -1)
    below_heading = [teaser for teaser in teasers if order[teaser.link] > start]
    teasers = _if_enough(below_heading, teasers, 0.05 if landmarks.is_heading_sure else 0.25)
    # A last page may have one member, and its pager leads only back.
    is_last = landmarks.pager is None
    end = order.get(_link_back(page) if is_last else landmarks.pager, len(order))
    above_pager = [teaser for teaser in teasers if order[teaser.link] < end]
    teasers = _if_enough(above_pager, teasers, 0.05 if is_last else 0.25)
    in_main = [teaser for teaser in teasers if enclosing(teaser.link, "main") is not None]
    has_heading = landmarks.heading is not None and enclosing(landmarks.heading, "main") is not None
    return _if_enough(in_main, teasers, 0.05 if has_heading and landmarks.is_heading_sure else 0.5)


def _if_enough(some: list[Teaser], teasers: list[Teaser], share: float) -> list[Teaser]:
    return some if len(distinct(some)) >= share * len(distinct(teasers)) else teasers


def _link_back(page: Page) -> Element | None:
    """On a later page, the last link of the pager."""
    if not page.absolute(page.url) or is_first_page(page.url):
        return None
    for link in reversed(list(islice(page.dom.iter_elements("a"), MAX_TEASERS))):
        if link.attr("rel") == "prev" or short_text(link).isdecimal():
            url = page.absolute(link.attr("href"))
            if url and theme_key(url) == theme_key(page.url):
                return link
    return None


def _alike(teasers: list[Teaser]) -> list[Teaser]:
    """Where nearly every address has a number or a date, the others are shops, series and sections.

    A site's first stories have numbers too, but short ones.
    """
    numbered = set(numbered_teasers(teasers))
    if len(numbered) < max(6, 0.7 * len(teasers)):
        return teasers
    markups = {markup_of(teaser.link) for teaser in numbered}
    early = {teaser for teaser in teasers if _ENDS_IN_NUMBER.search(teaser.url) and markup_of(teaser.link) in markups}
    return [teaser for teaser in teasers if teaser in numbered or teaser in early]
