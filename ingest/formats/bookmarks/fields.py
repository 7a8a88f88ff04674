"""The values that all bookmark formats have, and the limits that all obey."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime, time
from typing import TypeVar

from themecrawl.ingest.dates import parse_date
from themecrawl.ingest.records import Bookmark, storable

Node = TypeVar("Node")

MAX_BYTES = 256 * 2**20
"""Of a file that is read whole, after decompression."""
MAX_DEPTH = 100
UNNAMED = "(unnamed)"
INSTAPAPERS_LISTS: dict[tuple[str, ...], bool | None] = {("Unread",): True, ("Archive",): False, ("Starred",): None}
"""Its own folders, and whether what they hold is still to be read."""
_FLAGS = dict.fromkeys(("1", "true", "yes"), True) | dict.fromkeys(("0", "false", "no"), False)


class MalformedError(ValueError):
    """The file is not what its beginning promised."""


def text(value: object) -> str:
    """One line, from a value that may be missing."""
    if isinstance(value, dict | list):
        raise MalformedError("a list or an object stands where text belongs")
    return "" if value is None else " ".join(storable(str(value)).split())


def note(*values: object) -> str:
    """Text that keeps its line breaks."""
    parts = (re.sub(r"\r\n?", "\n", storable(value)).strip() for value in values if isinstance(value, str))
    return "\n\n".join(dict.fromkeys(part for part in parts if part))


def split_tags(typed: object, separators: str = ",") -> tuple[str, ...]:
    """The tags of one string, or of a list of them: `a ,b, ,c` gives a, b and c."""
    strings = typed if isinstance(typed, list | tuple) else [typed]
    tags = (tag.strip() for string in strings for tag in re.split(f"[{separators}]", text(string)))
    return tuple(dict.fromkeys(tag for tag in tags if tag))


def flag(value: object) -> bool | None:
    """Yes or no, in any format's spelling; None if the value says neither."""
    return _FLAGS.get(text(value).lower())


def attributes(**values: object) -> tuple[tuple[str, str], ...]:
    """Those that have a value, for `Bookmark.attributes`."""
    return tuple((name, storable(value)) for name, value in values.items() if value and isinstance(value, str))


def moment(value: object, day_first: bool | None = None) -> datetime | None:
    """A date in any spelling, Unix time included. Without an offset it is taken as UTC."""
    found = value if isinstance(value, datetime) else parse_date(text(value), day_first=day_first)
    if found is None:
        return None
    if not isinstance(found, datetime):
        found = datetime.combine(found, time())
    # Browsers write the first day of their calendar for "unknown".
    return found.replace(tzinfo=found.tzinfo or UTC, microsecond=0) if 1970 < found.year < 9999 else None


def inside(folder: tuple[str, ...], name: object) -> tuple[str, ...]:
    """The path of a subfolder."""
    if len(folder) >= MAX_DEPTH:
        raise MalformedError(f"its folders are nested more than {MAX_DEPTH} deep")
    return (*folder, text(name) or UNNAMED)


def walk(
    nodes: Iterable[Node],
    read: Callable[[Node, tuple[str, ...]], Bookmark | None],
    children: Callable[[Node], Iterable[Node]],
    folder: tuple[str, ...] = (),
) -> Iterator[Bookmark]:
    """A tree's entries in their order. `read` gives a node's bookmark or folder, or None for a separator."""
    for node in nodes:
        entry = read(node, folder)
        if entry:
            yield entry
            if not entry.url:
                yield from walk(children(node), read, children, entry.folder)
