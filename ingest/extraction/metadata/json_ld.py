"""Reads a page's JSON-LD, however it is spelled, as things with plain schema.org keys."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

import orjson

Thing = Mapping[str, Any]
"""A schema.org item, in the shape of JSON-LD."""

MAX_THINGS = 200

_DEEPEST = 4
_VOCABULARY = re.compile(r".*[/:#]")
_ALIASES = {"type": "@type", "id": "@id", "graph": "@graph"}
_OTHER_SPELLING = re.compile(r""""(?:type|id|graph|schema:\w+|https?:[\\/]+schema\.org[\\/]+\w+)" ?:""")
_WRAPPING = re.compile(r"^\s*(?://\s*|/\*\s*)?<!\[CDATA\[(?:\s*\*/)?|(?://|/\*)? ?\]\]>(?: ?\*/)?\s*$|;\s*$")
# Both match strings as well, to leave what is inside them alone.
JSON_STRING = r'("(?:[^"\\]++|\\.)*+"?)'
_COMMENT = re.compile(rf"{JSON_STRING}|//.*|/\*(?s:.*?)(?:\*/|\Z)|<!--.*?(?:-->|(?m:$))")
_TRAILING_COMMA = re.compile(rf"{JSON_STRING}|,(?=\s*+[]}}])")


def read_json_ld(scripts: Iterable[str]) -> list[Thing]:
    """The top-level things and their main entities. Those with one `@id` are merged, as they are one thing."""
    things: list[Thing] = []
    for text in scripts:
        if len(things) < MAX_THINGS:
            data = _parsed(text)
            things += _things(_with_plain_keys(data) if _OTHER_SPELLING.search(text) else data)
    return _merged(things)


def nested_things(value: object, depth: int = 0) -> Iterator[Thing]:
    """Every thing within a value, however it is attached."""
    for item in listed(value)[:MAX_THINGS] if depth <= _DEEPEST else ():
        if isinstance(item, dict):
            yield item
            for inner in item.values():
                if isinstance(inner, dict | list):
                    yield from nested_things(inner, depth + 1)


def types_of(thing: Thing) -> list[str]:
    return [term(kind) for kind in listed(thing.get("@type")) if isinstance(kind, str)]


def term(name: str) -> str:
    """A schema.org name in lower case, whether written "False", "schema:False" or as an address."""
    return (name if name.isalpha() else _VOCABULARY.sub("", name.strip())).lower()


def listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _parsed(text: str) -> object:
    with suppress(ValueError):
        return orjson.loads(text)
    with suppress(ValueError, RecursionError):
        return json.loads(_WRAPPING.sub("", text.strip()), strict=False)
    if '"headline"' not in text:
        return None
    with suppress(ValueError, RecursionError):
        return json.loads(_TRAILING_COMMA.sub(r"\1", _COMMENT.sub(r"\1", text)), strict=False)
    return None


def _things(value: object, depth: int = 0) -> Iterator[Thing]:
    for item in listed(value)[:MAX_THINGS] if depth < _DEEPEST else ():
        if isinstance(item, dict):
            yield item
            for inner in ("@graph", "mainEntity"):
                if inner in item:
                    yield from _things(item[inner], depth + 1)
        elif isinstance(item, list):
            yield from _things(item, depth + 1)


def _with_plain_keys(value: object, depth: int = 0) -> object:
    """With "@type" for its alias "type", and "headline" for "schema:headline"."""
    if depth > 3 * _DEEPEST:
        return None
    if isinstance(value, list):
        return [_with_plain_keys(item, depth + 1) for item in value[:MAX_THINGS]]
    if not isinstance(value, dict):
        return value
    plain: dict[str, object] = {}
    for key, inner in value.items():
        name = _VOCABULARY.sub("", key) if "schema" in key else key
        alias = _ALIASES.get(name)
        plain[alias if alias and alias not in value else name] = _with_plain_keys(inner, depth + 1)
    return plain


def _merged(things: list[Thing]) -> list[Thing]:
    """Sites also give one `@id` to a page and its article, so parts merge only where their types do not differ."""
    merged: list[Thing] = []
    places: dict[str, list[int]] = {}
    for thing in things:
        reference = thing.get("@id")
        known = places.setdefault(reference, []) if reference and isinstance(reference, str) else []
        place = next((place for place in known if _may_be_one(merged[place], thing)), None)
        if place is None:
            known.append(len(merged))
            merged.append(thing)
        else:
            merged[place] = {**thing, **merged[place]}
    return merged


def _may_be_one(one: Thing, other: Thing) -> bool:
    return "@type" not in one or "@type" not in other or types_of(one) == types_of(other)
