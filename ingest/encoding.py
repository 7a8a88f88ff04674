"""Turns the bytes of a page or a feed into text."""

import logging

from bs4.dammit import UnicodeDammit
from w3lib.encoding import http_content_type_encoding

# On the web these names stand for Windows-1252, which has quotation marks where they have control characters.
_SUBSETS = ("ascii", "us-ascii", "iso-8859-1", "iso8859-1", "iso_8859-1", "latin1", "latin-1")
# chardet takes a page with a few curly quotes for one of these, as it spells them. No site uses them.
_FALSE_GUESSES = (
    *("iso8859-3", "iso8859-4", "iso8859-10", "iso8859-14", "iso8859-15", "iso8859-16"),
    *("cp437", "cp850", "cp858", "macroman", "maclatin2", "maciceland"),
)
_EXCLUDED = (*_SUBSETS, *_FALSE_GUESSES)

# It logs each undecodable byte string, which would reach the terminal for every picture served as a page.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


def decode(body: bytes, content_type: str | None = None) -> str:
    """The text in the first encoding that fits all the bytes."""
    return decoded(body, content_type).unicode_markup or ""


def decoded(body: bytes, content_type: str | None = None) -> UnicodeDammit:
    """Beautiful Soup tries the byte order mark, UTF-8, the response's charset, the document's, and chardet's guess."""
    encodings = ["utf-8", http_content_type_encoding(content_type) or "utf-8"]
    return UnicodeDammit(body, user_encodings=encodings, exclude_encodings=_EXCLUDED, is_html=True)
