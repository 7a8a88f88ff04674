"""Reads the rule files of ftr-site-config as wrappers."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from lxml import etree
from lxml.html import HtmlElement

from themecrawl.ingest.addresses import site_of
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.wrappers.base import Wrapper
from themecrawl.ingest.wrappers.selecting import Matches

_SELECTORS = {
    "title": "title",
    "date": "published",
    "author": "authors",
    "body": "paragraphs",
    "next_page_link": "next_page",
    "single_page_link": "single_page",
}
# Headers, cookies and logins are not among these: they would have us pose as a search engine or consent for the user.
_DIRECTIVES = (
    *_SELECTORS,
    *("strip", "strip_id_or_class", "if_page_contains", "prune", "autodetect_on_failure"),
    *("find_string", r"replace_string(?:\(.*?\))?"),
)
_RULE = re.compile(rf"^[ \t]*({'|'.join(_DIRECTIVES)})[ \t]*:[ \t]*(.*)", re.MULTILINE)
_GLOBAL = "global"
_STANDS_ALONE = re.compile(r"autodetect_on_failure[ \t]*:[ \t]*(?:no|false)")
_CLUTTER = re.compile(
    r"share|social|related|newsletter|caption|credit|byline|author|\bmeta|\bdate|tags\b|promo|teaser|comment|breadcrumb",
    re.IGNORECASE,
)


def read_rules(folder: Path) -> dict[str, str]:
    """The rules that we use, by the name of their file without ".txt"."""
    files = sorted(path for path in folder.glob("*.txt") if path.is_file())
    if not files:
        raise ThemecrawlError(f"{folder} holds no rule files. Name a checkout of ftr-site-config with --rules.")
    texts = {path.name.removesuffix(".txt").lower(): path.read_text("utf-8-sig", "replace") for path in files}
    return {name: "\n".join(rule[0] for rule in _RULE.finditer(text)) for name, text in texts.items()}


def rule_wrapper(rules: Mapping[str, str], url: str) -> type[Wrapper] | None:
    """The wrapper from the host's own file, or else from its parent's wildcard file, followed by global.txt."""
    host = site_of(url).partition(":")[0]
    name = next((name for name in (host, f".{host.partition('.')[2]}", f".{host}") if rules.get(name)), None)
    if name is None:
        return _wrapper(_GLOBAL, "", rules[_GLOBAL]) if rules.get(_GLOBAL) else None
    return _wrapper(name, rules[name], "" if _STANDS_ALONE.search(rules[name]) else rules.get(_GLOBAL, ""))


@lru_cache(maxsize=256)
def _wrapper(name: str, own_text: str, global_text: str) -> type[Wrapper]:
    rules = _by_directive(own_text)
    for directive, values in _by_directive(global_text).items():
        # The fallback reads the meta tags too, and takes the site's name out of a title.
        rules[directive] += [value for value in values if directive == "strip" or not value.startswith("//meta")]
    selectors = {field: _first_of(rules[directive]) for directive, field in _SELECTORS.items() if rules[directive]}
    names = {value.strip("'\"") for value in rules["strip_id_or_class"]} - {""}
    prunes = not {"no", "false"} & set(rules["prune"])
    attributes = {
        "domains": (name.lstrip("."),),
        "strip": _stripping(rules["strip"], names, rules["body"], prunes),
        "replacements": (*_replacements(own_text), *_replacements(global_text)),
    }
    return type(f"{name}.txt", (Wrapper,), attributes | selectors)


def _by_directive(text: str) -> defaultdict[str, list[str]]:
    rules: defaultdict[str, list[str]] = defaultdict(list)
    for directive, value in _RULE.findall(text):
        links = rules["single_page_link"] or rules["next_page_link"]
        if directive == "if_page_contains" and links:
            links[-1] = f"({links[-1]})[{value}]"
        elif value.strip():
            rules[directive].append(value.strip())
    return rules


def _replacements(text: str) -> list[tuple[str, str]]:
    """The nth find_string goes with the nth replace_string. If their numbers differ, nobody knows which."""
    old, new = [], []
    for directive, value in _RULE.findall(text):
        if directive == "find_string":
            old.append(value.strip())
        elif directive.startswith("replace_string"):
            new.append(value.strip())
            if directive.endswith(")"):
                old.append(directive.removeprefix("replace_string(").removesuffix(")"))
    return list(zip(old, new, strict=True)) if len(old) == len(new) else []


def _first_of(expressions: list[str]) -> Callable[[Wrapper, Page], Matches]:
    return lambda _, page: next(filter(None, _evaluated(expressions, page)), [])


def _stripping(
    expressions: list[str], names: set[str], body_rules: list[str], prunes: bool
) -> Callable[[Wrapper, Page], Matches]:
    def strip(_: Wrapper, page: Page) -> Matches:
        matches = next(filter(None, _evaluated(body_rules, page)), [])
        bodies = [match for match in matches if isinstance(match, HtmlElement)]
        clutter = [element for body in bodies for element in _clutter(body)] if prunes else []
        selected = [match for found in _evaluated(expressions, page) for match in found]
        return [*_named(page, names, bodies), *clutter, *selected]

    return strip


def _named(page: Page, names: set[str], bodies: list[HtmlElement]) -> Iterator[HtmlElement]:
    """The elements with one of the names anywhere in their class or id.

    "ad" is also in "lead-story", so a box around the body or the headline goes only if a whole name matches.
    """
    kept = (*bodies, *page.tree.iter("h1"))
    holders = {holder for element in kept for holder in (element, *element.iterancestors())}
    for element in page.tree.iter("*") if names else ():
        own = _names(element)
        searched = own if element in holders else " ".join(own)
        if own and any(name in searched for name in names):
            yield element


def _clutter(body: HtmlElement) -> Iterator[HtmlElement]:
    """Unless a file says `prune: no`, its body rule counts on us to drop bylines, captions and lists of links."""
    size = len(body.text_content())
    for element in body.iterdescendants("div", "section", "header", "figure", "ul", "p", "h1"):
        length = len(element.text_content().strip())
        if 3 * length < size and (
            element.tag in ("header", "figure", "h1")
            or _CLUTTER.search(" ".join(_names(element)))
            or (element.tag != "p" and 2 * sum(len(link.text_content().strip()) for link in element.iter("a")) > length)
        ):
            yield element


def _names(element: HtmlElement) -> list[str]:
    return f"{element.get('class', '')} {element.get('id', '')}".split()


def _evaluated(expressions: list[str], page: Page) -> Iterator[Matches]:
    for expression in expressions:
        try:
            yield [match for match in page.select(f"({expression})") if match != ""]
        except (etree.XPathError, ValueError):
            continue
