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
_DIRECTIVES = (*_SELECTORS, "strip", "strip_id_or_class", "if_page_contains", "prune")
_RULE = re.compile(rf"^[ \t]*({'|'.join(_DIRECTIVES)})[ \t]*:[ \t]*(\S.*)", re.MULTILINE)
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
    """The wrapper from the host's own file, or else from its parent's wildcard file."""
    host = site_of(url).partition(":")[0]
    name = next((name for name in (host, f".{host.partition('.')[2]}", f".{host}") if rules.get(name)), None)
    return _wrapper(name, rules[name]) if name else None


@lru_cache(maxsize=256)
def _wrapper(name: str, text: str) -> type[Wrapper]:
    rules: dict[str, list[str]] = defaultdict(list)
    for directive, value in _RULE.findall(text):
        if directive != "if_page_contains":
            rules[directive].append(value.strip())
        elif links := rules["single_page_link"] or rules["next_page_link"]:
            links[-1] = f"({links[-1]})[{value}]"
    selectors = {field: _first_of(rules[directive]) for directive, field in _SELECTORS.items() if rules[directive]}
    tokens = {value.strip("'\"") for value in rules["strip_id_or_class"]}
    prunes = not {"no", "false"} & set(rules["prune"])
    strip = _all_of(rules["strip"], tokens, rules["body"] if prunes else [])
    return type(f"{name}.txt", (Wrapper,), {"domains": (name.lstrip("."),), "strip": strip, **selectors})


def _first_of(expressions: list[str]) -> Callable[[Wrapper, Page], Matches]:
    return lambda _, page: next(filter(None, _evaluated(expressions, page)), [])


def _all_of(expressions: list[str], tokens: set[str], pruned_bodies: list[str]) -> Callable[[Wrapper, Page], Matches]:
    def strip(_: Wrapper, page: Page) -> Matches:
        named = [element for element in page.tree.iter("*") if not tokens.isdisjoint(_names(element))] if tokens else []
        bodies = next(filter(None, _evaluated(pruned_bodies, page)), [])
        clutter = [element for body in bodies if isinstance(body, HtmlElement) for element in _clutter(body)]
        return named + clutter + [match for matches in _evaluated(expressions, page) for match in matches]

    return strip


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
