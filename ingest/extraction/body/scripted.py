"""The text of a page that scripts fill, from the data that they are given. No script is run."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from html import escape, unescape
from itertools import chain, islice
from typing import Any

import orjson

from themecrawl.ingest.extraction.dom import attribute
from themecrawl.ingest.extraction.metadata.json_ld import JSON_STRING
from themecrawl.ingest.extraction.metadata.ranking import letters
from themecrawl.ingest.extraction.metadata.reading import Metadata
from themecrawl.ingest.extraction.page import Page

Record = dict[str, Any]

_STRING = re.compile(JSON_STRING)
_ASSIGNED = re.compile(r"""[=(] ?(?=\{\s*"|"\{\\")""")
_PARAGRAPH = re.compile(r"<p[ >]")
_TAG = re.compile(r"</?[a-zA-Z][a-z0-9]*(?: [^<>]*=[^<>]*)?/?>")
_TITLE_KEYS = ("headline", "headlines", "title", "heading", "name")
_HEADER_KEYS = ("meta", "metadata", "seo", "header", "frontmatter")
_BODY_KEY = re.compile(r"body|content|text|blocks|paragraphs|html|story|article|sections|doc|json|render|root|children")
_TYPE_KEYS = ("type", "_type", "nodeType", "__typename", "kind", "component", "style", "tag")
_TEXT_KEYS = ("text", "html", "value", "content", "children", "items", "data", "body", "paragraph")
_WRAPPER_KEYS = ("model", "attrs", "attributes", "props", "fields")
_NO_TEXT = re.compile(r"image|photo|figure|caption|video|embed|related|teaser|promo|newsletter|advert|^ads?$|gallery")
_HEADING = re.compile(r"head|^h\d$")
_INLINE = re.compile(r"span|link|^(?:text|a|b|i|em|strong|bold|italic)$|^$")
_PAID_KEY = re.compile(r"(?:is_?)?(?:premium|paid|paywall(?:ed)?|locked|metered|subscribers?_?only)", re.IGNORECASE)
_SHORTEST_MARKUP = 500
_SHORTEST_BODY = 200
_OPENING = 30
_DEEPEST = 6
_MOST_RECORDS = 50_000


def article_body(metadata: Metadata) -> str:
    """The text in JSON-LD, as markup."""
    text = metadata.article_body
    return text if re.search("</?(?:p|div|br)[ />]", text) else "<p>" + text.replace("\n", "<p>")


def embedded_markup(page: Page, metadata: Metadata) -> str:
    """The story in the scripts' data, as markup.

    It must stand beside the headline or hold the summary's opening, as terms of use and other stories do not.
    """
    scripts = [script.text for script in page.dom.iter_elements("script") if "ld+json" not in attribute(script, "type")]
    scripts = [script for script in scripts if len(script) > _SHORTEST_BODY]
    title = letters(metadata.title)
    records = list(islice((record for script in scripts for record in _records(_data_in(script))), _MOST_RECORDS))
    opening = letters(metadata.summary)[:_OPENING]
    stories = [record for record in records if title and title in map(letters, _titles(record))]
    if any(map(_is_paid, stories)):
        return ""
    body = max((markup for story in stories for markup in _bodies(story)), key=len, default="")
    if len(body) > _SHORTEST_BODY:
        return body
    if len(opening) < _OPENING or any(map(_is_paid, records)):
        return ""
    block_lists = (value for record in records for value in record.values() if isinstance(value, list))
    markups = chain(_strings_of_paragraphs(scripts), ("".join(map(_block, blocks)) for blocks in block_lists))
    long = (markup for markup in markups if len(markup) > _SHORTEST_MARKUP)
    return max((markup for markup in long if _has_opening(markup, opening)), key=len, default="")


def _has_opening(markup: str, opening: str) -> bool:
    return opening in letters(unescape(_TAG.sub("", markup)))


def _data_in(script: str) -> list[object]:
    """The script as JSON, or else the objects that it assigns or parses."""
    with suppress(ValueError):
        return [orjson.loads(script)]
    found = []
    for start in islice(_ASSIGNED.finditer(script), 10):
        with suppress(ValueError, RecursionError):
            value, _ = json.JSONDecoder().raw_decode(script, start.end())
            found.append(orjson.loads(value) if isinstance(value, str) else value)
    return found


def _records(data: object) -> Iterator[Record]:
    waiting = [data]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict):
            yield value
            waiting += value.values()
        elif isinstance(value, list):
            waiting += value


def _titles(record: Record) -> Iterator[str]:
    """A title is a text or an object with several forms of it, and may stand in the record's header."""
    headers = [header for header in map(record.get, _HEADER_KEYS) if isinstance(header, dict)]
    for value in (holder.get(key) for holder in (record, *headers) for key in _TITLE_KEYS):
        forms = value.values() if isinstance(value, dict) else [value]
        yield from (unescape(form) for form in forms if isinstance(form, str))


def _is_paid(story: Record) -> bool:
    flagged = any(value is True and _PAID_KEY.fullmatch(key) for key, value in story.items())
    return flagged or story.get("isAccessibleForFree") is False


def _bodies(record: Record, depth: int = 0) -> Iterator[str]:
    """What a story has under keys such as "body", as markup. A record with a title of its own is another."""
    for key, value in record.items():
        if not _BODY_KEY.search(key.lower()) or _NO_TEXT.search(key.lower()):
            continue
        if isinstance(value, str):
            yield value if _PARAGRAPH.search(value) else "".join(map(_block, value.splitlines()))
        elif isinstance(value, list):
            yield "".join(_block(item) for item in value)
        elif isinstance(value, dict) and depth < _DEEPEST and not any(_titles(value)):
            yield from _bodies(value, depth + 1)


def _block(node: object, depth: int = 0) -> str:
    """A node of a rich-text tree as a paragraph or a heading. One with a title of its own is another story."""
    if isinstance(node, dict) and any(_titles(node)) and not _HEADING.search(_type_of(node)):
        return ""
    tag = "h2" if isinstance(node, dict) and _HEADING.search(_type_of(node)) else "div"
    return f"<{tag}>{_inline(node, depth)}</{tag}>"


def _inline(node: object, depth: int = 0) -> str:
    if isinstance(node, str):
        return node if _TAG.search(node) else escape(unescape(node))
    if depth > _DEEPEST:
        return ""
    if isinstance(node, list):
        parts = ((_inline if _is_inline(child) else _block)(child, depth + 1) for child in node)
        return ("<p>" if all(isinstance(child, str) for child in node) else "").join(parts)
    if not isinstance(node, dict) or _NO_TEXT.search(_type_of(node)):
        return ""
    return _inline(next(filter(None, map(node.get, _TEXT_KEYS + _WRAPPER_KEYS)), ""), depth + 1)


def _is_inline(node: object) -> bool:
    return not isinstance(node, dict) or _INLINE.search(_type_of(node)) is not None


def _type_of(node: Record) -> str:
    return " ".join(name for name in map(node.get, _TYPE_KEYS) if isinstance(name, str)).lower().removeprefix("block ")


def _strings_of_paragraphs(scripts: list[str]) -> Iterator[str]:
    """Whether the script around them is JSON or not."""
    strings = (found for script in scripts for found in _STRING.findall(script))
    texts = (_decoded(string) for string in strings if len(string) > _SHORTEST_MARKUP)
    return (text for text in texts if len(_PARAGRAPH.findall(text)) > 1)


def _decoded(string: str) -> str:
    with suppress(ValueError):
        text: str = orjson.loads(string)
        return text if "<p" in text else unescape(text)
    return ""
