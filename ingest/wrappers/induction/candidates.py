"""The selectors that could name an element: short, with no position, and with no name that a build would change."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from lxml.html import HtmlElement

_PLAIN = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{1,48}")
_PLAIN_VALUE = re.compile(r"[A-Za-z][A-Za-z0-9_:. -]{1,48}")
_PLAIN_TAG = re.compile(r"[a-z][a-z0-9-]*")
_GENERATED = re.compile(
    r"^(?:css|sc|jsx|svelte|emotion|styled|astro|ng|dcr|jss)-|^_|^[a-z]?[0-9a-f]{7,}$|\d.*\d|\d[a-zA-Z]|[A-Z]{2}[a-z]|[a-z][A-Z]{2}"
    r"|[A-Z][a-z]?[A-Z]|^[a-z][A-Z]|[a-z][A-Z][a-z]?$|(?<![a-zA-Z])[b-df-hj-np-tv-xz]{5}"
)
# CSS modules write Component_part__hash.
_MODULE = re.compile(r"([A-Za-z][A-Za-z-]+_{1,2}[A-Za-z-]{3,}?)_{1,3}[A-Za-z0-9_-]{5,8}")
# These say how something looks, or what state it is in, but not what it is.
_PRESENTATIONAL = re.compile(
    r"(?:[mp][trblxyse]?|[wh]|col|row|grid|gap|flex|d|u|z|bg|font|leading|tracking|justify|items|align|max|min|is|has"
    r"|border|rounded|overflow|order|float|pull|space|tw|category|tag|status|format)-.*|.*\d"
    r"|text-(?!content|body|block|container|wrap).*|group|row|col|grid|flex|block|relative|clearfix"
    r"|dark|hidden|active|first|last|odd|even|left|right|inline"
)
_MEANINGFUL = re.compile(
    r"art[ií][ck]|body|content|story|text|entry|post|para|head|title|lead|teaser|result|list", re.IGNORECASE
)
_TELLING_ATTRIBUTE = re.compile(
    r"itemprop|property|name|rel|role|data-(?:[a-z]+-)*(?:testid|test|qa|cy|component|area|selector|type|name|module|el|role|block)"
)
_TAG_SET = re.compile(r":is\(.*?\)")
_LANDMARKS = frozenset({"article", "main", "header", "aside", "figure", "nav", "footer"})
_MAX_ANCESTORS = 10


def steps(element: HtmlElement) -> list[str]:
    """The simple selectors that match an element by one of its own names, without its tag."""
    found = []
    for name in element.get("class", "").split()[:8]:
        if is_stable(name):
            found.append(f".{name}")
        elif (module := _MODULE.fullmatch(name)) and is_stable(module[1]):
            found.append(f"[class*='{module[1]}']")
    if is_stable(element.get("id", "")):
        found.append(f"#{element.get('id')}")
    for attribute, value in element.items():
        if _TELLING_ATTRIBUTE.fullmatch(attribute) and _PLAIN_VALUE.fullmatch(value) and not _GENERATED.search(value):
            found.append(f"[{attribute}='{value}']")
    return found


def is_stable(name: str) -> bool:
    return bool(_PLAIN.fullmatch(name)) and not _GENERATED.search(name) and not _PRESENTATIONAL.fullmatch(name)


def tag_of(element: HtmlElement) -> str:
    return str(element.tag) if _PLAIN_TAG.fullmatch(str(element.tag)) else "*"


def names(element: HtmlElement) -> list[str]:
    """The element's own names, and its tag where that means something."""
    return [*steps(element), *([tag_of(element)] if element.tag in _LANDMARKS else [])]


def anchors(element: HtmlElement) -> Iterator[str]:
    """The names of the element's ancestors, the nearest first."""
    for ancestor in islice(element.iterancestors(), _MAX_ANCESTORS):
        if ancestor.tag not in ("html", "body"):
            yield from names(ancestor)


def selectors_for(elements: Iterable[HtmlElement]) -> list[str]:
    """Every way to name one of the elements, the best to read first."""
    found: set[str] = set()
    for element in elements:
        tag = tag_of(element)
        parent = element.getparent()
        own = [tag + step for step in steps(element)]
        found.update(own, [tag] if tag in ("h1", "time") else [])
        tails = [tag, *own]
        if tag == "a" and parent is not None and parent.tag in ("h2", "h3", "h4", "li"):
            tails.append(f"{tag_of(parent)} a")
        found.update(f"{anchor} {tail}" for anchor in anchors(element) for tail in tails)
        found.update(f"{name} > {tag}" for name in (names(parent) if parent is not None else ()))
    return sorted(found, key=cost)


def cost(selector: str) -> tuple[float, str]:
    """Short is good. So is a name that says what the element is: after a redesign, bare tags go on matching wrongly."""
    parts = len(re.findall(r" (?:> )?", _TAG_SET.sub("p", selector))) + 1
    vague = 0.5 * (not _MEANINGFUL.search(selector)) + 2 * (not is_named(selector) and selector != "h1")
    return parts + len(selector) / 60 + vague - 0.3 * ("itemprop" in selector), selector


def is_named(selector: str) -> bool:
    return any(mark in selector for mark in ".#[")
