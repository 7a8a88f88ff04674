"""Safari's Bookmarks.plist."""

import plistlib
from collections.abc import Iterator
from typing import Any
from xml.parsers.expat import ExpatError

from themecrawl.ingest.formats.bookmarks import fields
from themecrawl.ingest.records import Bookmark

_ROOTS = {
    "BookmarksBar": ("Favorites", "toolbar"),
    "BookmarksMenu": ("Bookmarks Menu", "menu"),
    "com.apple.ReadingList": ("Reading List", "reading list"),
}


def read_safari(data: bytes) -> Iterator[Bookmark]:
    seen: set[int] = set()

    def children(node: Any) -> Any:
        # A binary property list can name one folder many times, and so describe a tree of any size.
        found = node.get("Children")
        if found and id(found) in seen:
            raise fields.MalformedError("a folder occurs in several places")
        seen.add(id(found))
        return found or ()

    try:
        root = plistlib.loads(data)
    except ExpatError as error:
        raise fields.MalformedError(str(error)) from None
    if "WebBookmarkType" not in root:
        raise fields.MalformedError("it is a property list without bookmarks")
    return fields.walk(children(root), _entry, children)


def _entry(node: Any, folder: tuple[str, ...]) -> Bookmark | None:
    url = (node.get("URLString") or "").strip()
    if url:
        reading = node.get("ReadingList") or {}
        title = fields.text((node.get("URIDictionary") or {}).get("title"))
        note = fields.note(reading.get("PreviewText"), node.get("previewText"))
        added = fields.moment(reading.get("DateAdded"))
        to_read = "DateLastViewed" not in reading if reading else None
        return Bookmark(url, title, folder, note=note, added=added, to_read=to_read)
    if node.get("WebBookmarkType") != "WebBookmarkTypeList":
        return None
    title = fields.text(node.get("Title"))
    name, role = (title, "") if folder else _ROOTS.get(title, (title, ""))
    return Bookmark(folder=fields.inside(folder, name), role=role)
