"""The HTML that every browser and service exports and imports."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from w3lib.encoding import html_to_unicode

from themecrawl.ingest.formats.bookmarks import fields
from themecrawl.ingest.records import Bookmark

# The format is tag soup whose meaning lies in the order of its tags, and an HTML parser would rearrange them.
# Every ending is optional, so no input makes the scan go back.
_TAG = re.compile(
    r"""<!--.*?(?:-->|\Z)|<(/?(?:a|h1|h3|dl|dt|dd|hr|li|body|html))(?=[\s>/])"""
    r"""((?:=\s*+"[^"]*+"?|=\s*+'[^']*+'?|[^>])*+)>?""",
    re.IGNORECASE | re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""([\w-]++)(?:\s*+=\s*+(?:"([^"]*+)"?|'([^']*+)'?|(\S*+)))?""")
_ENTITY = re.compile(r"&(?:amp|quot|apos|lt|gt|#\d{1,7}|#x[\da-f]{1,6});", re.IGNORECASE)
_BREAK = re.compile(r"<br ?/?>\n?|</?p>", re.IGNORECASE)
_ROLES = {"toolbar": "PERSONAL_TOOLBAR_FOLDER", "other": "UNFILED_BOOKMARKS_FOLDER"}
_HEAD = """<!DOCTYPE NETSCAPE-Bookmark-file-1>
<META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset=UTF-8">
<TITLE>Bookmarks</TITLE>
<H1>Bookmarks</H1>
<DL><p>
"""


def read_netscape(data: bytes) -> Iterator[Bookmark]:
    """Also reads Pocket's plain list of links."""
    lists: list[tuple[str, ...]] = [()]
    entry = None
    for name, attributes, following in _tags(data):
        if name == "dd" and entry:
            entry = replace(entry, note=fields.note(html.unescape(_BREAK.sub("\n", following))))
        elif name in ("a", "h3", "dl", "/dl"):
            if entry:
                yield entry
            if name == "dl":
                lists.append(entry.folder if entry else lists[-1])
            elif name == "/dl" and len(lists) > 1:
                lists.pop()
            entry = _entry(name, attributes, following, lists[-1])
    if entry:
        yield entry


def read_instapaper_html(data: bytes) -> Iterator[Bookmark]:
    """Lists of links, each under its folder's name."""
    folder: tuple[str, ...] = ()
    for name, attributes, following in _tags(data):
        if entry := _entry("h3" if name == "h1" else name, attributes, following, folder if name == "a" else ()):
            folder = entry.folder
            yield entry


def _tags(data: bytes) -> Iterator[tuple[str, str, str]]:
    """Each tag that matters: its name, its attributes, and the text up to the next."""
    parts = _TAG.split(html_to_unicode(None, data)[1])
    name, attributes, following = "", "", ""
    for index in range(1, len(parts), 3):
        if parts[index]:
            yield name, attributes, following
            name, attributes, following = parts[index].lower(), parts[index + 1], parts[index + 2]
    yield name, attributes, following


def _entry(name: str, attributes: str, following: str, folder: tuple[str, ...]) -> Bookmark | None:
    if name not in ("a", "h3"):
        return None
    values = {key.upper(): "".join(value) for key, *value in _ATTRIBUTE.findall(attributes)}
    title = html.unescape(re.split(r"(?i)</h3\s*>", following)[0])
    added = fields.moment(values.get("ADD_DATE") or values.get("TIME_ADDED"))
    if name == "h3":
        role = next((role for role, attribute in _ROLES.items() if attribute in values), "")
        return Bookmark(folder=fields.inside(folder, title), added=added, role=role)
    # Browsers leave "&" bare in an address, where "&region=" must not become "®ion=".
    if not (url := _ENTITY.sub(lambda entity: html.unescape(entity[0]), values.get("HREF", "")).strip()):
        return None
    return Bookmark(
        url, fields.text(title), folder, fields.split_tags(html.unescape(values.get("TAGS", ""))), "", added
    )


def netscape_lines(entries: Iterable[Bookmark]) -> Iterator[str]:
    """A file for browsers, from entries that list each folder directly before its contents."""
    yield _HEAD
    depth = 0
    for entry in entries:
        own_depth = len(entry.folder) - (not entry.url)
        yield from _closing(depth, own_depth)
        indent, depth = "    " * (own_depth + 1), len(entry.folder)
        yield f"{indent}<DT>{_element(entry)}\n"
        if entry.note:
            yield f"{indent}<DD>{html.escape(entry.note)}\n"
        if not entry.url:
            yield f"{indent}<DL><p>\n"
    yield from _closing(depth, -1)


def _closing(depth: int, remaining: int) -> Iterator[str]:
    return ("    " * level + "</DL><p>\n" for level in range(depth, remaining, -1))


def _element(entry: Bookmark) -> str:
    values = {
        "HREF": entry.url,
        "ADD_DATE": str(int(entry.added.timestamp())) if entry.added else "",
        "TAGS": ",".join(entry.tags),
    } | ({_ROLES[entry.role]: "true"} if entry.role in _ROLES else {})
    attributes = "".join(f' {name}="{_escaped(value)}"' for name, value in values.items() if value)
    name, title = ("A", entry.title) if entry.url else ("H3", entry.folder[-1])
    return f"<{name}{attributes}>{_escaped(title)}</{name}>"


def _escaped(text: str) -> str:
    # An entry stays on one line, and the apostrophe is written as browsers write it.
    return html.escape(text).replace("&#x27;", "&#39;").replace("\n", "&#10;").replace("\r", "&#13;")
