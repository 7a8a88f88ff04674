"""The text of a page that scripts fill, from the data that they are given. No script is run."""

import html
import re
from contextlib import suppress

import orjson

from themecrawl.ingest.extraction.metadata.declared import JSON_STRING
from themecrawl.ingest.extraction.metadata.ranking import letters
from themecrawl.ingest.extraction.metadata.reading import Metadata
from themecrawl.ingest.extraction.page import Page

_STRING = re.compile(JSON_STRING)
_PARAGRAPH = re.compile(r"<p[ >]")
_SHORTEST, _OPENING = 500, 30


def article_body(metadata: Metadata) -> str:
    """The text in JSON-LD, as markup."""
    text = metadata.article_body
    return text if re.search("</?(?:p|div|br)[ />]", text) else "<p>" + text.replace("\n", "<p>")


def embedded_markup(page: Page, metadata: Metadata) -> str:
    """The longest string of paragraphs in a script that holds the summary's opening, as terms of use do not."""
    if len(opening := letters(metadata.summary)[:_OPENING]) < _OPENING:
        return ""
    strings = (found for script in page.tree.iter("script") for found in _STRING.findall(script.text or ""))
    texts = (_decoded(string) for string in strings if len(string) > _SHORTEST)
    markups = (text for text in texts if len(_PARAGRAPH.findall(text)) > 1)
    return max((text for text in markups if opening in letters(re.sub("<[^<>]*>", "", text))), key=len, default="")


def _decoded(string: str) -> str:
    with suppress(ValueError):
        text: str = orjson.loads(string)
        return text if "<p" in text else html.unescape(text)
    return ""
