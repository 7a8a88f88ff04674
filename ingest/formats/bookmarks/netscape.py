"""The HTML that every browser and service exports and imports."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from themecrawl.ingest.formats.bookmarks import fields
from themecrawl.ingest.formats.bookmarks.markup import Tag, note_text, scan
from themecrawl.ingest.records import Bookmark, storable

_ROLES = {"toolbar": "PERSONAL_TOOLBAR_FOLDER", "other": "UNFILED_BOOKMARKS_FOLDER"}
_INTERPRETED = frozenset({"HREF", "ADD_DATE", "TIME_ADDED", "TAGS", "PRIVATE", "TOREAD", "SHORTCUTURL"})
_FLAGS = {True: "1", False: "0", None: ""}
_POCKETS_LISTS = {"Unread": True, "Read Archive": False}
"""Whether the links under a heading are still to be read."""
_HEAD = """<!DOCTYPE NETSCAPE-Bookmark-file-1>
<META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset=UTF-8">
<TITLE>Bookmarks</TITLE>
<H1>Bookmarks</H1>
<DL><p>
"""


@dataclass(slots=True)
class _Section:
    """The tag of a bookmark or a folder, and what follows it up to the next."""

    opening: Tag
    is_term: bool = False
    """Whether a <DT> announced it, as it does in all but the sloppiest files."""
    note: list[Tag] = field(default_factory=list)
    lists: list[str] = field(default_factory=list)
    """Each "dl" and "/dl" outside the note."""
    in_note: bool = False
    lists_in_note: int = 0

    def take(self, tag: Tag) -> None:
        if tag.name == "dd" and not self.lists:
            self.in_note = True
        elif tag.name == "dl" and self.in_note and self.opening.name == "a":
            self.lists_in_note += 1
        elif tag.name == "/dl" and self.lists_in_note:
            self.lists_in_note -= 1
        elif tag.name in ("dl", "/dl"):
            self.lists.append(tag.name)
            self.in_note = False
        elif tag.name in ("dt", "/dd", "/body", "/html") and not self.lists_in_note:
            self.in_note = False
        if self.in_note:
            self.note.append(tag)


def read_netscape(data: bytes) -> Iterator[Bookmark]:
    open_folders: list[tuple[str, ...]] = [()]
    for section in _sections(scan(data)):
        entry = _entry(section.opening, open_folders[-1])
        if entry:
            yield replace(entry, note=note_text(section.note)) if section.note else entry
        # A list that a note leaves open was none of the note's.
        for position, name in enumerate(["dl"] * section.lists_in_note + section.lists):
            if name == "dl":
                open_folders.append(entry.folder if entry and position == 0 else open_folders[-1])
            elif len(open_folders) > 1:
                open_folders.pop()


def _sections(tags: Iterable[Tag]) -> Iterator[_Section]:
    """A link or a heading inside a note begins no section."""
    previous = Tag("", "", "")
    section = _Section(previous)
    for tag in tags:
        is_term = previous.name == "dt" and not previous.following.strip()
        if tag.name in ("a", "h3") and (is_term or not section.in_note or _ends_note(tag, previous, section)):
            yield section
            section = _Section(tag, is_term)
        else:
            section.take(tag)
        previous = tag
    yield section


def _ends_note(tag: Tag, previous: Tag, section: _Section) -> bool:
    """Whether this is an entry although no <DT> announces it: it has a date, or its file does without them."""
    begins_line = previous.name == "li" or previous.following.rstrip(" \t").endswith("\n")
    return "ADD_DATE" in tag.attributes() or (begins_line and not section.is_term)


def read_pocket_html(data: bytes) -> Iterator[Bookmark]:
    """Two lists of links: those still to be read, and the others."""
    to_read = None
    for tag in scan(data):
        entry = _entry(tag, ())
        if tag.name == "h1":
            to_read = _POCKETS_LISTS.get(tag.following.strip())
        elif entry:
            yield replace(entry, to_read=to_read)


def read_instapaper_html(data: bytes) -> Iterator[Bookmark]:
    """Lists of links, each under its folder's name."""
    folder: tuple[str, ...] = ()
    for tag in scan(data):
        entry = _entry(tag, folder)
        if tag.name == "h1":
            folder = fields.inside((), html.unescape(tag.following))
            yield Bookmark(folder=folder)
        elif entry and entry.url:
            yield replace(entry, to_read=fields.INSTAPAPERS_LISTS.get(folder))


def _entry(tag: Tag, folder: tuple[str, ...]) -> Bookmark | None:
    values = tag.attributes()
    title = html.unescape(re.split(r"(?i)</h3\s*>", tag.following)[0])
    added = fields.moment(values.get("ADD_DATE") or values.get("TIME_ADDED"))
    if tag.name == "h3":
        role = next((role for role, attribute in _ROLES.items() if attribute in values), "")
        return Bookmark(folder=fields.inside(folder, title), added=added, role=role)
    url = values.get("HREF", "").strip()
    if tag.name != "a" or not url:
        return None
    return Bookmark(
        url,
        fields.text(title),
        folder,
        fields.split_tags(values.get("TAGS")),
        added=added,
        private=fields.flag(values.get("PRIVATE")),
        to_read=fields.flag(values.get("TOREAD")),
        keyword=fields.text(values.get("SHORTCUTURL")),
        attributes=tuple((name, storable(value)) for name, value in values.items() if _is_kept(name, value)),
    )


def _is_kept(name: str, value: str) -> bool:
    # An export can be opened as a page, where an attribute such as ONCLICK would run.
    return bool(value) and name not in _INTERPRETED and not name.startswith("ON")


def netscape_lines(entries: Iterable[Bookmark]) -> Iterator[str]:
    """A file for browsers, from entries that list each folder directly before its contents."""
    yield _HEAD
    depth = 0
    for entry in entries:
        own_depth = len(entry.folder) - (not entry.url)
        yield from _closing(depth, own_depth)
        indent = "    " * (own_depth + 1)
        depth = len(entry.folder)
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
        **dict(entry.attributes),
        "SHORTCUTURL": entry.keyword,
        "PRIVATE": _FLAGS[entry.private],
        "TOREAD": _FLAGS[entry.to_read],
        "TAGS": ",".join(entry.tags),
    }
    if entry.role in _ROLES:
        values[_ROLES[entry.role]] = "true"
    attributes = "".join(f' {name}="{_escaped(value)}"' for name, value in values.items() if value)
    if entry.url:
        return f"<A{attributes}>{_escaped(entry.title)}</A>"
    return f"<H3{attributes}>{_escaped(entry.folder[-1])}</H3>"


def _escaped(text: str) -> str:
    # An entry stays on one line, and the apostrophe is written as browsers write it.
    return html.escape(text).replace("&#x27;", "&#39;").replace("\n", "&#10;").replace("\r", "&#13;")
