"""An article's own links to its themes, told from the menu, the tag cloud and other stories' tags."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile

from lxml.html import HtmlElement

from themecrawl.ingest.addresses import address_key, site_of, without_tracking
from themecrawl.ingest.extraction.blocks import HEADINGS, inner_text, legible
from themecrawl.ingest.extraction.listings.captions import link_name
from themecrawl.ingest.extraction.listings.theme_addresses import (
    THEME_WORDS,
    has_theme_word,
    is_default_category,
    may_be_theme,
)
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.labels import fold
from themecrawl.ingest.records import Article, Theme

# A tag box stands by the headline or the text's end, so only so many links around those are looked at.
_BEFORE, _AFTER = 12, 45
_MAX_THEMES = 30
_MAX_NAME = 60
_THEME_ADDRESS = re.compile(rf"(?:^|[/?&])(?:{THEME_WORDS})(?:_name|_id)?[/=].")
_TAG_BOX = re.compile(r"(?<![a-z])(?:tags?|topics?|keywords?|categor(?:y|ies)|taxonomy|terms|themen|schlagw)")
_BREADCRUMBS = re.compile(r"bread-?_?crumb")
_FURNITURE = re.compile(
    r"cloud|side-?_?bar|(?<![a-z])(?:menu|nav|navbar|navigation|widget-area)(?![a-z])|trending|popular|recommend|teaser"
    r"|related[-_]*(?:post|article|stor|content|news)|(?<![a-z])(?:prev|next)(?![a-z])"
)
_NOT_A_NAME = re.compile(r"(?<!\S)(?:has|with|no|is|tag|category)-(?!cloud|list|link|box|item)\S+")
_LANDMARKS = frozenset({"navigation", "complementary", "contentinfo", "banner", "dialog", "menu"})


@dataclass(frozen=True, slots=True)
class _Story:
    """Where the article stands on its page."""

    headline: HtmlElement
    end: HtmlElement
    """The box of its last paragraph."""
    around: frozenset[HtmlElement]
    """The elements that hold the headline or the last paragraph."""
    outside: frozenset[HtmlElement]
    """Those of them that hold much more than the article."""


def read_theme_links(page: Page, article: Article) -> tuple[Theme, ...]:
    """The themes in the article's tag boxes and breadcrumbs. Its title and text say where those can stand."""
    story = _locate(page, article)
    if story is None:
        return ()
    keywords = {fold(topic) for topic in article.topics}
    boxes: dict[HtmlElement, list[HtmlElement]] = defaultdict(list)
    for link in _links_near(page, story):
        if _is_candidate(link, keywords):
            boxes[_box_of(link, story)].append(link)
    themes: dict[str, Theme] = {}
    for box, links in boxes.items():
        for theme in _themes_in(page, story, box, links, keywords):
            key = address_key(theme.url)
            if key not in themes or theme.parents:
                themes[key] = theme
    themes.pop(address_key(page.url), None)
    return tuple(theme for theme in themes.values() if not is_default_category(theme))


def _locate(page: Page, article: Article) -> _Story | None:
    layout = page.layout
    last_words = {paragraph.text[:40] for paragraph in article.content[-3:]} or {article.summary[:40]}
    ends = (block for block in reversed(layout.blocks) if legible(block.text[:60])[:40] in last_words)
    last = next(ends, None)
    titled = [layout.boxes[block.box] for block in layout.blocks if article.title and article.title in block.text]
    headings = (box for tag in ("h1", "h2") for box in titled if box.tag == tag)
    headline = next(headings, titled[0] if titled else next(page.tree.iter("h1"), None))
    end = layout.boxes[last.box] if last else headline
    if end is None:
        return None
    if headline is None:
        headline = end
    above_headline = {headline, *headline.iterancestors()}
    above_end = [end, *end.iterancestors()]
    shared = [box for box in above_end if box in above_headline]
    # The tag box may stand just behind the element that holds headline and text.
    reach = next((depth for depth, box in enumerate(shared[:4]) if box.tag == "article"), 0) + 2
    outside = {*shared[reach:], *(box for box in shared if box.tag in ("body", "html"))}
    return _Story(headline, end, frozenset(above_headline.union(above_end)), frozenset(outside))


def _links_near(page: Page, story: _Story) -> list[HtmlElement]:
    marks = (story.headline, story.end)
    order = list(page.tree.iter("a", str(story.headline.tag), str(story.end.tag)))
    near: dict[HtmlElement, None] = {}
    for mark in marks:
        place = order.index(mark)
        before = (element for element in reversed(order[:place]) if element.tag == "a")
        after = (element for element in order[place:] if element.tag == "a")
        near |= dict.fromkeys(reversed(list(islice(before, _BEFORE))))
        near |= dict.fromkeys(islice(after, _AFTER if mark is story.end else _MAX_THEMES))
    return list(near)


def _is_candidate(link: HtmlElement, keywords: Collection[str]) -> bool:
    href = link.get("href", "")
    if not href or "#" in href:
        return False
    if _is_marked(link) or _THEME_ADDRESS.search(href[:200].lower()):
        return True
    names = " ".join(_names(box) for box in (link, *islice(link.iterancestors(), 3)))
    return bool(_BREADCRUMBS.search(names) or _TAG_BOX.search(names)) or fold(link.text or "") in keywords


def _is_marked(link: HtmlElement) -> bool:
    return not {"tag", "category"}.isdisjoint(link.get("rel", "").split())


def _names(element: HtmlElement) -> str:
    """What the site calls an element, without classes such as "tag-oil" that tell of its content."""
    names = f"{element.get('class', '')} {element.get('id', '')} {element.get('aria-label', '')}".lower()
    return _NOT_A_NAME.sub("", names[:300])


def _box_of(link: HtmlElement, story: _Story) -> HtmlElement:
    """The list or the line that a link stands in."""
    box = link
    for outer in islice(link.iterancestors(), 3):
        if outer in story.around and outer is not story.end:
            break
        box = outer
        if (len(outer) > 1 and outer.tag != "li") or (outer.text or "").strip() or outer.tag in ("ul", "ol", "p"):
            break
    return box


def _themes_in(
    page: Page, story: _Story, box: HtmlElement, links: Sequence[HtmlElement], keywords: Collection[str]
) -> Iterator[Theme]:
    upwards = [box, *box.iterancestors()]
    branch = list(takewhile(lambda element: element not in story.around, upwards))
    joint = upwards[len(branch)]
    is_trail = any(_BREADCRUMBS.search(_names(element)) for element in (links[0], *branch[:4]))
    if not is_trail and (_is_furniture(branch, joint, story) or _is_prose(box) or _is_teaser(page, branch)):
        return
    named = [(link, theme) for link in links if (theme := _theme_of(page, link))]
    if is_trail:
        yield from _nested([theme for _, theme in named])
        return
    if len(named) > _MAX_THEMES or any(
        theme.count is not None or "font-size" in link.get("style", "") for link, theme in named
    ):
        return
    is_tag_box = any(_TAG_BOX.search(_names(element)) for element in (links[0], *branch[:3]))
    all_declared = all(fold(theme.name) in keywords for _, theme in named)
    if joint in story.outside and not all_declared:
        return
    for link, theme in named:
        if _is_marked(link) or has_theme_word(theme.url) or fold(theme.name) in keywords or is_tag_box:
            yield theme


def _theme_of(page: Page, link: HtmlElement) -> Theme | None:
    url = page.absolute(link.get("href"))
    if not url or site_of(url) != site_of(page.url) or not may_be_theme(url) or "author" in link.get("rel", ""):
        return None
    name, count = link_name(link)
    name = name.rstrip(",، ")
    is_name = 0 < len(name) <= _MAX_NAME and len(name.split()) <= 6
    return Theme(name, without_tracking(url), count) if is_name else None


def _nested(trail: Sequence[Theme]) -> Iterator[Theme]:
    """A trail's last step is the article's theme, and the steps before it are the parents of that."""
    if trail:
        yield Theme(trail[-1].name, trail[-1].url, parents=tuple(step.name for step in trail[:-1]))


def _is_furniture(branch: Sequence[HtmlElement], joint: HtmlElement, story: _Story) -> bool:
    in_article = joint.tag == "article" or next(joint.iterancestors("article"), None) is not None
    for element in branch:
        names = _names(element)
        if element.tag == "article" or (
            _FURNITURE.search(names) and not (in_article and _TAG_BOX.search(names) and "cloud" not in names)
        ):
            return True
        is_landmark = element.tag in ("nav", "aside") or element.get("role") in _LANDMARKS
        if is_landmark and not in_article and not _TAG_BOX.search(names):
            return True
    return False


def _is_prose(box: HtmlElement) -> bool:
    """A theme that a sentence mentions need not be the article's."""
    unlinked = len(box.text or "") + sum(len(child.tail or "") for child in box if len((child.tail or "").strip()) > 3)
    return unlinked > 60 and len(" ".join(inner_text(box).split())) > 100 and _own_words(box) > 60


def _own_words(box: HtmlElement) -> int:
    return sum(len((text or "").strip(" \n\t\r,|·/")) for text in (box.text, *(child.tail for child in box)))


def _is_teaser(page: Page, branch: Sequence[HtmlElement]) -> bool:
    """Whether the links stand in a small box with another story's headline."""
    for element in branch[:4]:
        links = list(islice(element.iter("a"), 13))
        if len(links) > 12:
            break
        for link in links:
            is_headline = (
                next(link.iterancestors(*HEADINGS), None) is not None or next(link.iter(*HEADINGS), None) is not None
            )
            url = page.absolute(link.get("href")) if is_headline else None
            if url and not has_theme_word(url) and not _is_marked(link):
                return True
    return False
