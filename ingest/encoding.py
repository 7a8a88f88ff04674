"""Turns the bytes of a page or a feed into text."""

import logging
from typing import TYPE_CHECKING

from w3lib.encoding import html_body_declared_encoding, http_content_type_encoding

if TYPE_CHECKING:
    from bs4.dammit import UnicodeDammit

# On the web these names stand for Windows-1252, which has quotation marks where they have control characters.
_SUBSETS = ("ascii", "us-ascii", "iso-8859-1", "iso8859-1", "iso_8859-1", "latin1", "latin-1")
# chardet takes a page with a few curly quotes, or damaged UTF-8, for one of these, as it spells them.
_DOS = (437, 720, 737, 775, 850, 852, 855, 856, 857, 858, 860, 861, 862, 863, 864, 865, 869, 1006, 1125)
_EBCDIC = (273, 424, 500, 875, 1026, 1140)
_FALSE_GUESSES = (
    *("iso8859-3", "iso8859-4", "iso8859-10", "iso8859-14", "iso8859-15", "iso8859-16", "tis-620"),
    *("macroman", "maclatin2", "maciceland", "macgreek", "macturkish", "ibm855", "ibm866", "hp-roman8"),
    *(f"cp{number}" for number in (*_DOS, *_EBCDIC)),
)
_EXCLUDED = (*_SUBSETS, *_FALSE_GUESSES)

# It logs each undecodable byte string, which would reach the terminal for every picture served as a page.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


def decode(body: bytes, content_type: str | None = None) -> str:
    """The text in the first encoding that fits all the bytes, or else as UTF-8 with replacement characters."""
    return decoded(body, content_type).unicode_markup or ""


def decoded(body: bytes, content_type: str | None = None) -> "UnicodeDammit":
    """Beautiful Soup tries the byte order mark, UTF-8, the response's charset, the document's, and chardet's guess."""
    # It loads chardet too, which a process that only hands pages to its workers does not need.
    from bs4.dammit import UnicodeDammit

    # w3lib reads a name as browsers do, "gb2312" as GB 18030. With an underscore it is none of the false guesses.
    declared = filter(None, (http_content_type_encoding(content_type), html_body_declared_encoding(body)))
    encodings = ["utf-8", *(name.replace("iso8859-", "iso8859_") for name in declared)]
    return UnicodeDammit(body, user_encodings=encodings, exclude_encodings=_EXCLUDED, is_html=True)
