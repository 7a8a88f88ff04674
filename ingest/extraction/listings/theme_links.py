"""An article's own links to its themes, told from the menu, the tag cloud and other stories' tags."""

import re
from collections.abc import Collection, Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import islice, takewhile

from turbohtml import Element, Text

from themecrawl.ingest.addresses import site_of, without_tracking
from themecrawl.ingest.extraction.blocks import HEADINGS
from themecrawl.ingest.extraction.dom import ancestors, attribute, children, enclosing, leading_text, parent_of, subtree
from themecrawl.ingest.extraction.identity import is_same_site
from themecrawl.ingest.extraction.listings.link_names import link_name
from themecrawl.ingest.extraction.listings.story_place import StoryPlace, locate_story
from themecrawl.ingest.extraction.listings.theme_addresses import (
    THEME_WORDS,
    is_default_category,
    is_listing_address,
    may_be_theme,
    names_an_index,
)
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.records import Article, Theme

_MAX_NAME = 60
_MAX_WORDS = 6
_MAX_LINKS = 60
# So many links that nothing else vouches for are a list of all the site's themes.
_MANY_CATEGORIES, _MANY_TAGS = 9, 20
_HEADLINE_WORDS = 5
_THEME_ADDRESS = re.compile(rf"[/?&](?:{THEME_WORDS})(?:(?:_name|_id)?[/=:].|\d+$)")
# The folder of all stories, which breadcrumbs name as if it were a theme.
_ALL_STORIES = re.compile(
    r"(?:^|/)(?:posts?|blogs?|articles?|artikel|stories|news|archives?|archiv|\w*home\w*|start\w*|all|(?:19|20)\d\d|[a-z]{2})"
    r"(?:/(?:index\.html?)?|\.html?)?$"
)
_TAG_BOX = re.compile(r"(?<![a-z])(?:tags?(?![a-z])|topic|keyword|categor|taxonom|terms(?![a-z])|themen|schlagw)")
_NEIGHBOUR = re.compile(r"(?<![a-z])(?:prev|previous|next)(?![a-z])")
_ABOUT_OTHERS = re.compile(
    r"cloud|trending|popular|recommend|teaser|related[-_]*(?:post|article|stor|content|news)|filter"
    rf"|{_NEIGHBOUR.pattern}"
)
_FURNITURE = re.compile(r"side-?_?bar|(?<![a-z])(?:menu|nav|navbar|navigation|widget-area)(?![a-z])")
_OF_CONTENT = re.compile(r"(?<!\S)(?:has|with|no|is|tag|category)-(?!cloud|list|link|box|item)\S+")
_LANDMARKS = frozenset({"navigation", "complementary", "contentinfo", "banner", "dialog", "menu"})


class _Role(IntEnum):
    """What an element's class or id calls it."""

    NONE = 0
    TAG_BOX = 1
    BREADCRUMBS = 2
    FURNITURE = 3
    ABOUT_OTHERS = 4


def read_theme_links(page: Page, article: Article) -> tuple[Theme, ...]:
    """The themes in the article's tag boxes and breadcrumbs. Its title and text say where those can stand."""
    story = locate_story(page, article)
    if story is None:
        return ()
    keywords = {topic.casefold() for topic in article.topics}
    themes: dict[str, Theme] = {}
    for box, links in _boxes(page, story, keywords):
        for theme in _themes_in(page, story, box, links, keywords):
            if theme.url not in themes or theme.parents:
                themes[theme.url] = theme
    return tuple(theme for theme in themes.values() if not is_default_category(theme))


def _boxes(page: Page, story: StoryPlace, keywords: Collection[str]) -> Iterator[tuple[Element, list[Element]]]:
    """Each box near the article that has links to themes, with all of those, however far it reaches."""
    site = site_of(page.url)
    named_boxes: dict[Element, bool] = {}

    def is_candidate(link: Element) -> bool:
        href = link.attr("href")
        if not href or "#" in href or (href.startswith(("http", "//")) and site not in href[:100]):
            return False
        if _is_called_theme(link):
            return True
        if href.count("-") >= _HEADLINE_WORDS:
            return False
        return leading_text(link).strip().casefold() in keywords or _is_in_named_box(link, named_boxes)

    seen: set[Element] = set()
    for link in story.nearby_links():
        if link not in seen and is_candidate(link):
            box = _box_of(link, story)
            links = [other for other in subtree(box, "a") if other not in seen]
            seen.update(links)
            if len(links) <= _MAX_LINKS:
                yield box, [other for other in links if other is link or is_candidate(other)]


def _is_called_theme(link: Element) -> bool:
    relations = attribute(link, "rel").split()
    is_marked = "tag" in relations or "category" in relations
    return is_marked or _THEME_ADDRESS.search("/" + attribute(link, "href")[:150].lower()) is not None


def _is_in_named_box(element: Element, known: dict[Element, bool], levels: int = 3) -> bool:
    """By the nearest name that says anything. Links share their boxes, so the answers are kept in `known`."""
    if element not in known:
        role = _role(element)
        outer = parent_of(element)
        if role or outer is None or not levels:
            known[element] = role in (_Role.TAG_BOX, _Role.BREADCRUMBS)
        else:
            known[element] = _is_in_named_box(outer, known, levels - 1)
    return known[element]


def _role(element: Element) -> _Role:
    return _role_of(element.attr("class") or element.attr("id") or element.attr("aria-label") or "")


@lru_cache(maxsize=4096)
def _role_of(names: str) -> _Role:
    names = names[:200].lower()
    if "crumb" in names:
        return _Role.BREADCRUMBS
    # Classes such as "tag-oil" and "has-sidebar" tell of an element's content.
    names = _OF_CONTENT.sub("", names) if "-" in names else names
    if _ABOUT_OTHERS.search(names):
        return _Role.ABOUT_OTHERS
    if _FURNITURE.search(names):
        return _Role.FURNITURE
    return _Role.TAG_BOX if _TAG_BOX.search(names) else _Role.NONE


def _box_of(link: Element, story: StoryPlace) -> Element:
    """The list or the line that a link stands in."""
    box = link
    for outer in ancestors(link, 3):
        if outer in story.around and outer is not story.end:
            break
        box = outer
        holds_more = len(children(outer, 2)) > 1 or bool(leading_text(outer).strip())
        if outer.tag in ("ul", "ol", "p") or (holds_more and outer.tag != "li"):
            break
    return box


def _themes_in(
    page: Page, story: StoryPlace, box: Element, links: Sequence[Element], keywords: Collection[str]
) -> list[Theme]:
    """The box's branch is what lies between it and the elements that hold the article."""
    branch = list(takewhile(lambda element: element not in story.around, _upwards(box)))
    joint = parent_of(branch[-1]) if branch else box
    roles = [_role(element) for element in (links[0], *branch)]
    if _Role.BREADCRUMBS in roles[:5]:
        return _last_step(_themes_of(page, links))
    if joint is None or _is_furniture(branch, joint, roles) or _is_prose(box) or _is_teaser(page, branch):
        return []
    if any("font-size" in attribute(link, "style") for link in links):
        return []
    if _Role.TAG_BOX not in roles[:4]:
        links = [link for link in links if _is_called_theme(link) or link_name(link)[0].casefold() in keywords]
    themes = _themes_of(page, links)
    if all(theme.name.casefold() in keywords for theme in themes):
        return themes
    is_index = len(themes) >= (_MANY_TAGS if "tag" in themes[0].url.lower() else _MANY_CATEGORIES)
    has_counts = any(theme.count is not None for theme in themes)
    is_the_sites = joint in story.outside or ((is_index or has_counts) and not _is_in_article(joint))
    return [] if is_the_sites else themes


def _upwards(element: Element) -> Iterator[Element]:
    yield element
    yield from ancestors(element)


def _themes_of(page: Page, links: Sequence[Element]) -> list[Theme]:
    themes = []
    for link in links:
        url = page.absolute(link.attr("href"))
        if not url or not _may_lead_to_theme(page, link, url):
            continue
        name, count = link_name(link)
        name = name.strip(",، ")
        if 0 < len(name) <= _MAX_NAME and name.count(" ") < _MAX_WORDS and name[0] not in "<‹«←":
            themes.append(Theme(name, without_tracking(url), count))
    return themes


def _may_lead_to_theme(page: Page, link: Element, url: str) -> bool:
    if "author" in attribute(link, "rel") or url.rstrip("/") == page.url.rstrip("/") or not may_be_theme(url):
        return False
    has_same_origin = url.split("/", 3)[:3] == page.url.split("/", 3)[:3]
    if not (has_same_origin or is_same_site(url, page.url)) or names_an_index(url):
        return False
    return _is_called_theme(link) or not _ALL_STORIES.search(url.lower())


def _last_step(trail: Sequence[Theme]) -> list[Theme]:
    """A trail's last step is the article's theme, and the steps before it are the parents of that."""
    if not trail:
        return []
    *above, last = trail
    parents = dict.fromkeys(step.name for step in above if step.name != last.name)
    return [Theme(last.name, last.url, parents=tuple(parents))]


def _is_in_article(element: Element) -> bool:
    return element.tag == "article" or enclosing(element, "article") is not None


def _is_furniture(branch: Sequence[Element], joint: Element, roles: Sequence[_Role]) -> bool:
    """An article may keep its tags in a <nav> or an <aside> of its own, but the site's are not its own."""
    if _Role.ABOUT_OTHERS in roles or _Role.FURNITURE in roles:
        return True
    for element, role in zip(branch, roles[1:], strict=True):
        if element.tag == "article":
            return True
        is_landmark = element.tag in ("nav", "aside") or element.attr("role") in _LANDMARKS
        if is_landmark and role is not _Role.TAG_BOX and not _is_in_article(joint):
            return True
    return False


def _is_prose(box: Element) -> bool:
    """A theme that a sentence mentions need not be the article's."""
    texts = (node.data for node in box if isinstance(node, Text))
    return sum(len(text.strip(" \n\t\r,|·/")) for text in texts) > 60


def _is_teaser(page: Page, branch: Sequence[Element]) -> bool:
    """Whether the links stand in a small box with another story's headline."""
    for element in branch[:4]:
        if next(islice(subtree(element, "a"), 12, None), None) is not None:
            break
        for heading in subtree(element, *HEADINGS):
            link = next(subtree(heading, "a"), None)
            link = enclosing(heading, "a") if link is None else link
            if link is not None and _is_teaser_link(page, link, element):
                return True
    return False


def _is_teaser_link(page: Page, link: Element, box: Element) -> bool:
    """The box of an article's tags may also hold its author, its comments and the links to its neighbours."""
    url = page.absolute(link.attr("href"))
    if not url or "#" in url or not is_same_site(url, page.url) or _is_called_theme(link) or is_listing_address(url):
        return False
    within_box = takewhile(lambda element: element is not box, _upwards(link))
    return not any(_NEIGHBOUR.search(f"{element.attr('rel')} {element.attr('class')}") for element in within_box)
