"""Addresses, folders and tags as people type them."""

import re
from collections.abc import Collection as Container
from collections.abc import Iterable

from themecrawl.ingest.addresses import is_web
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats.bookmarks import fields
from themecrawl.ingest.labels import split_label
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.bookmarks.folders import make_folder, revive_folder
from themecrawl.ingest.library.browsing.typed_labels import TypedLabel, match_label
from themecrawl.ingest.library.tree import Folder
from themecrawl.ingest.records import Collection, storable

LONGEST_TAG = 500

_SCHEME = re.compile(r"[a-zA-Z][\w+.-]*:(?!\d+(?:/|$))")
_HOST = re.compile(r"(?:[\w-]+\.)+[\w-]+(?:[:/?#]|$)|localhost\b")


def completed_address(typed: str) -> str:
    """As in a browser's address bar, "https://" may be left out."""
    url = storable(typed).strip()
    return f"https://{url}" if _HOST.match(url) and not _SCHEME.match(url) else url


def valid_address(typed: str) -> str:
    url = completed_address(typed)
    if not _SCHEME.match(url) or (url.lower().startswith(("http:", "https:")) and not is_web(url)):
        raise ThemecrawlError(f"{typed[:200]!r} is not an address. Write it as https://example.org/page.")
    return url


def listed(values: str | Iterable[str]) -> list[str]:
    """One value or several, without the blank ones."""
    return [value for value in ([values] if isinstance(values, str) else values) if value.strip()]


def typed_tags(typed: str | Iterable[str], known: Container[str] = ()) -> tuple[str, ...]:
    """Commas part tags, except in a known one."""
    tags: list[str] = []
    for value in listed(typed):
        tags += [value] if value in known else fields.split_tags(value)
    for tag in tags:
        if len(tag) > LONGEST_TAG and tag not in known:
            raise ThemecrawlError(f"The tag {tag[:40]!r}… has over {LONGEST_TAG} characters. Part tags with commas.")
    return tuple(dict.fromkeys(tags))


def match_folder(library: Library, typed: str) -> TypedLabel:
    """What a label could mean, unless it could mean several folders."""
    match = match_label(library, typed, Collection.BOOKMARKS)
    if match.is_ambiguous:
        choices = " or ".join(folder.label for folder in match.candidates[:5])
        raise ThemecrawlError(f"{typed!r} could be {choices}. Give its path.")
    return match


def typed_folders(library: Library, typed: str | Iterable[str]) -> list[Folder]:
    """The folders that are meant. Those that are missing, or were deleted, are made."""
    return list(dict.fromkeys(_folder(library, label) for label in listed(typed)))


def _folder(library: Library, typed: str) -> Folder:
    match = match_folder(library, typed)
    if match.is_removed:
        revive_folder(library, match.label)
        return _folder(library, typed)
    if match.folder:
        return match.folder
    path = [fields.text(name) for name in split_label(match.label)]
    if len(path) > fields.MAX_DEPTH:
        raise ThemecrawlError(f"A folder can be at most {fields.MAX_DEPTH} levels deep. Choose a shorter path.")
    return make_folder(library, path)
