"""The JSON that a page hands to its scripts."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, TypeAlias

from themecrawl.ingest.extraction.dom import attribute, xpath_texts
from themecrawl.ingest.extraction.page import Page

Json: TypeAlias = Any

MAX_DEPTH = 40

# An object or a list that is assigned or passed, or the string given to JSON.parse.
_LITERAL = re.compile(r"""[=(]\s*(?=\{\s*"|\[\s*[{\d])|JSON\.parse\(\s*(?=")""")
_MOST_LITERALS = 200
_NEXT_CHUNK = "self.__next_f.push("
_NEXT_ROW = re.compile(r"^[0-9a-f]+:(?=[\[{])", re.MULTILINE)
_JSON_ATTRIBUTES = """//@*[starts-with(., '{"') or starts-with(., '[{"')]"""
_PLAIN_KEY = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_DECODER = json.JSONDecoder()


def embedded_documents(page: Page) -> list[Json]:
    """From JSON scripts, assignments in scripts, attributes, and the streams of Next.js and Nuxt."""
    documents: list[Json] = []
    next_stream = ""
    for script in page.dom.iter_elements("script"):
        text = script.text
        if script.attr("id") == "__NUXT_DATA__":
            documents.append(_from_nuxt(parsed(text)))
        elif "json" in attribute(script, "type"):
            documents.append(parsed(text))
        elif text.startswith(_NEXT_CHUNK):
            next_stream += _next_chunk(text)
        else:
            documents.extend(_literals(text))
    documents.extend(parsed(next_stream, row.end()) for row in islice(_NEXT_ROW.finditer(next_stream), _MOST_LITERALS))
    documents.extend(map(parsed, xpath_texts(page.dom, _JSON_ATTRIBUTES)))
    return [document for document in documents if isinstance(document, dict | list)]


def parsed(text: str, start: int = 0) -> Json:
    """The JSON value that begins at this place, whatever follows it; None if there is none."""
    with suppress(ValueError, RecursionError):
        return _DECODER.raw_decode(text if start else text.lstrip(), start)[0]
    return None


def nodes(document: Json, path: str = "", depth: int = 0) -> Iterator[tuple[str, Json]]:
    """Every value in a document, with its JMESPath. The document's own is empty."""
    yield path, document
    if depth == MAX_DEPTH:
        return
    if isinstance(document, dict):
        for key, value in document.items():
            name = key if _PLAIN_KEY.fullmatch(key) else json.dumps(key)
            yield from nodes(value, f"{path}.{name}" if path else name, depth + 1)
    elif isinstance(document, list):
        for index, value in enumerate(document):
            yield from nodes(value, f"{path}[{index}]", depth + 1)


def _literals(script: str) -> Iterator[Json]:
    place = 0
    for _ in range(_MOST_LITERALS):
        opening = _LITERAL.search(script, place)
        if not opening:
            return
        place = opening.end()
        with suppress(ValueError, RecursionError):
            value, place = _DECODER.raw_decode(script, place)
            yield parsed(value) if isinstance(value, str) else value


def _next_chunk(script: str) -> str:
    match parsed(script, len(_NEXT_CHUNK)):
        case [1, str(chunk)]:
            return chunk
    return ""


def _from_nuxt(table: Json) -> Json:
    """Nuxt stores all values in one list, and objects and lists hold their places in it."""
    if not isinstance(table, list):
        return None
    resolved: set[int] = set()

    def value_at(place: Json, depth: int) -> Json:
        if not isinstance(place, int) or not 0 <= place < len(table):
            return None
        value = table[place]
        if not isinstance(value, dict | list):
            return value
        # An object that is referred to twice stands only in its first place, so the result is a tree of bounded size.
        if place in resolved or depth == MAX_DEPTH:
            return None
        resolved.add(place)
        match value:
            case dict():
                return {key: value_at(inner, depth + 1) for key, inner in value.items()}
            case ["Date", moment]:
                return moment
            case [str(), inner]:
                return value_at(inner, depth + 1)
        return [value_at(inner, depth + 1) for inner in value]

    return value_at(0, 0)
