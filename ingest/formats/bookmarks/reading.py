"""Tells a bookmark file by its content, and reads it."""

import codecs
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import orjson
from w3lib.encoding import html_to_unicode

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats.bookmarks import fields, firefox, netscape, services, spreadsheets
from themecrawl.ingest.formats.bookmarks.challenge import read_challenge
from themecrawl.ingest.formats.bookmarks.chrome import read_chrome
from themecrawl.ingest.formats.bookmarks.safari import read_safari
from themecrawl.ingest.formats.bookmarks.xbel import read_xbel
from themecrawl.ingest.formats.files import reading
from themecrawl.ingest.formats.layout import USUAL_NAMES
from themecrawl.ingest.records import Bookmark

_HEAD = 2**16
_MAGIC = {b"SQLite format 3\0": "Firefox places", firefox.LZ4_MAGIC: "Firefox jsonlz4", b"bplist00": "Safari plist"}
_SIGNATURES = {
    "<": {
        "Netscape HTML": r"<!doctype\s+netscape-bookmark",
        "XBEL": r"<xbel[\s>]",
        "Safari plist": r"<plist[\s>]",
        "Pinboard XML": r"<posts[\s>][^<]{0,999}<post\s",
        "Instapaper HTML": r"<title>\s*instapaper: export",
        "Pocket HTML": r"<title>\s*pocket export|<a\s[^<>]{0,4000}\btime_added=",
        "bookmark HTML": r"<dt>\s*<(?:h3[\s>]|a\s[^<>]{0,4000}\badd_date=)",
    },
    "{": {"Firefox JSON": r'"type"\s*:\s*"text/x-moz-place', "Chrome": r'"(?:roots|bookmark_bar)"\s*:\s*\{'},
}
_TAS_ROW = re.compile(r"\d+\t[^\t]*\t\d+\t[12]\t\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\r?$", re.MULTILINE)


def _bytes(path: Path) -> bytes:
    with reading(path) as file:
        data = file.read(fields.MAX_BYTES + 1)
    if len(data) > fields.MAX_BYTES:
        raise fields.MalformedError(f"it holds more than {fields.MAX_BYTES >> 20} MB")
    return data


def _json(path: Path) -> Any:
    return orjson.loads(_bytes(path).removeprefix(codecs.BOM_UTF8))


_READERS: dict[str, Callable[[Path], Iterator[Bookmark]]] = {
    "Netscape HTML": lambda path: netscape.read_netscape(_bytes(path)),
    "bookmark HTML": lambda path: netscape.read_netscape(_bytes(path)),
    "Pocket HTML": lambda path: netscape.read_pocket_html(_bytes(path)),
    "Instapaper HTML": lambda path: netscape.read_instapaper_html(_bytes(path)),
    "Chrome": lambda path: read_chrome(_json(path)),
    "Firefox JSON": lambda path: firefox.read_firefox(_json(path)),
    "Firefox jsonlz4": lambda path: firefox.read_firefox(orjson.loads(firefox.decompress(_bytes(path)))),
    "Firefox places": firefox.read_places,
    "Safari plist": lambda path: read_safari(_bytes(path)),
    "XBEL": lambda path: read_xbel(_bytes(path)),
    "Pinboard JSON": lambda path: services.read_pinboard(_json(path)),
    "Pinboard XML": lambda path: services.read_pinboard_xml(_bytes(path)),
    "Delicious JSON": lambda path: services.read_delicious(_json(path)),
    "Discovery Challenge": read_challenge,
    "challenge-part": lambda path: iter(()),  # `bookmark` and `bibtex` are read with the `tas` beside them.
}


def recognise(path: Path, encoding: str | None = None) -> str | None:
    """The name of the file's format; None if it is no bookmark file. `encoding` is that of a CSV file."""
    if path.is_dir():
        return "Discovery Challenge" if (path / "tas").is_file() else None
    if path.name in ("bookmark", "bibtex") and path.with_name("tas").is_file():
        return "challenge-part"
    with reading(path) as file:
        data = file.read(_HEAD)
    for magic, name in _MAGIC.items():
        if data.startswith(magic):
            return name
    head = html_to_unicode(None, data)[1].lstrip()
    if head[:1] in _SIGNATURES:
        patterns = _SIGNATURES[head[0]].items()
        return next((name for name, pattern in patterns if re.search(pattern, head, re.IGNORECASE)), None)
    if head.startswith("["):
        return _service_json(set(re.findall(r'"(\w+)"\s*:', head)))
    if _TAS_ROW.match(head):
        return "Discovery Challenge"
    return _service_csv(path, encoding) if re.search(r"(?i)\burl\b", head[:4096]) else None


def _service_json(keys: set[str]) -> str | None:
    if not keys.isdisjoint((*USUAL_NAMES["text"], "labels")):
        return None
    if "href" in keys and keys & {"extended", "description", "tags"}:
        return "Pinboard JSON"
    return "Delicious JSON" if keys >= {"url", "tags"} else None


def _service_csv(path: Path, encoding: str | None) -> str | None:
    try:
        service = spreadsheets.service_of(spreadsheets.open_table(path, encoding).columns)
    except ThemecrawlError:  # The reader of corpora says what is wrong with it.
        return None
    return service and f"{service} CSV"


def read_bookmarks(path: Path, encoding: str | None = None) -> Iterator[Bookmark]:
    """Every entry in the file's order, with each folder before its contents."""
    name = recognise(path, encoding)
    if not name:
        raise ThemecrawlError(f"{path} is no bookmark file. Export the bookmarks as HTML, and import that.")
    try:
        yield from spreadsheets.read_spreadsheet(path, encoding) if name.endswith("CSV") else _READERS[name](path)
    except ValueError as error:
        raise ThemecrawlError(f"Cannot read {path} ({name}): {error}. Export it again, or as HTML.") from None
    # JSON and property lists can hold a value of any type anywhere.
    except (TypeError, AttributeError, LookupError, OverflowError, RecursionError):
        raise ThemecrawlError(f"{path} only begins like a {name} file. Export it again, or as HTML.") from None
