"""The Bookmarks file in the profile of Chrome, Edge, Brave, Opera and Vivaldi."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from themecrawl.ingest.formats.bookmarks import fields
from themecrawl.ingest.records import Bookmark

_SECONDS_FROM_1601_TO_1970 = 11_644_473_600


def read_chrome(document: Any) -> Iterator[Bookmark]:
    for key, root in _roots(document["roots"]):
        for entry in fields.walk([root], _entry, lambda node: node.get("children") or ()):
            is_root = not entry.url and len(entry.folder) == 1
            yield replace(entry, role="toolbar" if key == "bookmark_bar" else "other") if is_root else entry


def _roots(roots: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    # The toolbar comes first. Opera keeps further roots one level down, under "custom_root".
    for key, root in ({"bookmark_bar": None} | roots | roots.get("custom_root", {})).items():
        if isinstance(root, dict) and "children" in root:
            yield key, root


def _entry(node: Any, folder: tuple[str, ...]) -> Bookmark | None:
    added = fields.moment(max(0, int(node.get("date_added") or 0) // 10**6 - _SECONDS_FROM_1601_TO_1970))
    details = node.get("meta_info") or {}
    note = fields.note(details.get("Description"))
    url = (node.get("url") or "").strip()
    if url:
        keyword = fields.text(details.get("Nickname"))  # Vivaldi's word for it
        return Bookmark(url, fields.text(node.get("name")), folder, note=note, added=added, keyword=keyword)
    if node.get("type") == "url":
        return None
    return Bookmark(folder=fields.inside(folder, node.get("name")), note=note, added=added)
