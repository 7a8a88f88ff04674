"""Firefox's backups, plain and compressed, and the places.sqlite of a profile."""

import shutil
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import lz4.block

from themecrawl.ingest.formats.bookmarks import fields
from themecrawl.ingest.records import Bookmark

LZ4_MAGIC = b"mozLz40\0"

_DESCRIPTION = "bookmarkProperties/description"
_FOLDER, _TAGS = "text/x-moz-place-container", "tags________"
_ROOTS = {
    "menu________": ("menu", "Bookmarks Menu", "menu"),
    "toolbar_____": ("toolbar", "Bookmarks Toolbar", "toolbar"),
    "unfiled_____": ("unfiled", "Other Bookmarks", "other"),
    "mobile______": ("mobile", "Mobile Bookmarks", "mobile"),
}
"""For each of Firefox's own folders: the stand-in that it stores for a title, the title it shows, and the role."""
_ROWS = """
    SELECT b.id, b.parent, b.type, b.guid, b.title, b.dateAdded, p.url
    FROM moz_bookmarks b LEFT JOIN moz_places p ON p.id = b.fk ORDER BY b.position, b.id
"""
_NOTES = """
    SELECT item_id, content FROM moz_items_annos JOIN moz_anno_attributes a ON a.id = anno_attribute_id WHERE a.name = ?
"""
_KEYWORDS = "SELECT p.url, k.keyword, k.post_data FROM moz_keywords k JOIN moz_places p ON p.id = k.place_id"
_COPY_ATTEMPTS = 5


def decompress(data: bytes) -> bytes:
    block = data.removeprefix(LZ4_MAGIC)
    if int.from_bytes(block[:4], "little") > fields.MAX_BYTES:
        raise fields.MalformedError(f"it unpacks to more than {fields.MAX_BYTES >> 20} MB")
    try:
        return bytes(lz4.block.decompress(block))
    except lz4.block.LZ4BlockError:
        raise fields.MalformedError("its compressed data is damaged") from None


def read_firefox(root: Any) -> Iterator[Bookmark]:
    """Tags are an attribute of a bookmark or, in the database and in old backups, folders below a root of their own."""
    tags = defaultdict(list)
    tops = []
    for top in _children(root):
        if top.get("guid") != _TAGS and top.get("root") != "tagsFolder":
            tops.append(top)
            continue
        for tag in _children(top):
            for tagged in _children(tag):
                tags[tagged.get("uri")].append(tag.get("title"))
    return fields.walk(tops, lambda node, folder: _entry(node, folder, tags.get(node.get("uri"), [])), _children)


def _children(node: Any) -> Any:
    return node.get("children") or ()


def _entry(node: Any, folder: tuple[str, ...], tags: list[str]) -> Bookmark | None:
    title = node.get("title")
    added = fields.moment(int(node.get("dateAdded") or 0) // 10**6)
    note = fields.note(*(anno.get("value") for anno in node.get("annos") or () if anno.get("name") == _DESCRIPTION))
    url = (node.get("uri") or "").strip()
    if url:
        return Bookmark(
            url,
            fields.text(title),
            folder,
            fields.split_tags([node.get("tags"), *tags]),
            note,
            added,
            keyword=fields.text(node.get("keyword")),
            attributes=fields.attributes(
                ICON_URI=node.get("iconUri") or node.get("iconuri"),
                POST_DATA=node.get("postData"),
                LAST_CHARSET=node.get("charset"),
            ),
        )
    if node.get("type") != _FOLDER:
        return None
    stand_in, shown, role = _ROOTS.get(node.get("guid"), ("", "", ""))
    name = shown if not title or title == stand_in else title
    return Bookmark(folder=fields.inside(folder, name), note=note, added=added, role=role)


def read_places(path: Path) -> Iterator[Bookmark]:
    """Reads a copy: a running Firefox locks the database, and opening it could write to it."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, "places.sqlite")
        _copy_with_log(path.resolve(), copy)
        try:
            with closing(sqlite3.connect(copy)) as connection:
                root = _as_backup(connection)
        except sqlite3.Error as error:
            raise fields.MalformedError(str(error)) from None
    return read_firefox(root)


def _copy_with_log(source: Path, target: Path) -> None:
    """The newest bookmarks are only in the write-ahead log. The pair is whole if the database stood still meanwhile."""
    for _ in range(_COPY_ATTEMPTS):
        before = source.stat().st_mtime_ns
        shutil.copyfile(source, target)
        Path(f"{target}-wal").unlink(missing_ok=True)
        with suppress(FileNotFoundError):
            shutil.copyfile(f"{source}-wal", f"{target}-wal")
        if source.stat().st_mtime_ns == before:
            return
    raise fields.MalformedError("Firefox kept writing to it")


def _as_backup(connection: sqlite3.Connection) -> dict[str, Any]:
    """The database's tree, in the shape of a JSON backup."""
    tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
    if not tables >= {"moz_bookmarks", "moz_places"}:
        raise fields.MalformedError("it is an SQLite database without Firefox's bookmark tables")
    has_notes = tables >= {"moz_items_annos", "moz_anno_attributes"}
    notes = dict(connection.execute(_NOTES, [_DESCRIPTION])) if has_notes else {}
    children: dict[int, list[dict[str, Any]]] = defaultdict(list)
    keywords = _keywords(connection)
    rows = {row[0]: row for row in connection.execute(_ROWS)}  # A damaged table can repeat an id, and so form a circle.
    for number, parent, kind, guid, title, added, url in rows.values():
        node = {"type": _FOLDER if kind == 2 else "", "guid": guid, "title": title, "dateAdded": added, "uri": url}
        annos = [{"name": _DESCRIPTION, "value": notes.get(number)}]
        children[parent or 0].append(node | keywords.get(url, {}) | {"annos": annos, "children": children[number]})
    return {"children": [top for root in children[0] for top in root["children"]]}


def _keywords(connection: sqlite3.Connection) -> dict[str, dict[str, str]]:
    """For each address that has a keyword, what a backup says of it."""
    columns = {name for _, name, *_ in connection.execute("PRAGMA table_info(moz_keywords)")}
    if "place_id" not in columns:
        return {}
    return {url: {"keyword": keyword, "postData": data} for url, keyword, data in connection.execute(_KEYWORDS)}
