"""What a link calls a theme, and the number of articles that it states."""

import re
from itertools import islice

from turbohtml import Element

from themecrawl.ingest.extraction.blocks import legible, one_line
from themecrawl.ingest.extraction.dom import attribute, next_element, subtree, text_after
from themecrawl.ingest.extraction.page import text_of

_NUMBER = re.compile(r"\d{1,3}(?:[.,]\d{3}){1,2}|\d{1,7}")
_COUNT = re.compile(rf"(?<=.)\s?[(\[（]({_NUMBER.pattern})(?: \w+)?[)\]）]$")


def link_name(link: Element) -> tuple[str, int | None]:
    """The name, and the count that stands in the link or right behind it."""
    text = _text_with_count(link) if link.select_one("*") else text_of(link)
    name = legible(text or one_line(attribute(link, "title")))
    if len(name) > 1:
        name = name.removeprefix("#").strip()
    name, count = without_count(name)
    return name, _count_behind(link) if count is None else count


def without_count(text: str) -> tuple[str, int | None]:
    """ "Energy" and 12 from "Energy (12)"."""
    counted = _COUNT.search(text)
    return (text[: counted.start()], int(re.sub(r"\D", "", counted[1]))) if counted else (text, None)


def _count_behind(link: Element) -> int | None:
    behind = text_after(link).strip()
    sibling = next_element(link)
    if not behind and sibling is not None and sibling.tag in ("span", "sup", "small", "em"):
        behind = text_of(sibling)
    number = _NUMBER.fullmatch(behind.strip("()[]（）"))
    return int(re.sub(r"\D", "", number[0])) if number else None


def _text_with_count(link: Element) -> str:
    """A number in an element of its own is a count, and is put in brackets."""
    # A card has a description below its name.
    named = next(subtree(link, "h2", "h3", "h4"), link)
    text = text_of(named)
    pieces = [piece.strip() for piece in islice(named.strings, 20) if not piece.isspace()]
    if len(pieces) > 1 and _NUMBER.fullmatch(pieces[-1]) and pieces[:-1] != ["#"]:
        return f"{text.removesuffix(pieces[-1]).strip()} ({pieces[-1]})"
    return text
