"""A label is a folder's path, written as one string."""

import re
import unicodedata
from collections.abc import Iterable

SEPARATOR = " > "

# A ">" that stands alone inside a name gains a backslash, so it cannot be taken for the separator.
_LONE_ARROW = re.compile(r"(?<![^ ])(\\*>)(?![^ ])")
_ESCAPED_ARROW = re.compile(r"(?<![^ ])\\(\\*>)(?![^ ])")


def join_label(path: Iterable[str]) -> str:
    return SEPARATOR.join(_LONE_ARROW.sub(r"\\\1", name) for name in path)


def split_label(label: str) -> tuple[str, ...]:
    names = (_ESCAPED_ARROW.sub(r"\1", name).strip() for name in label.split(SEPARATOR))
    return tuple(name for name in names if name)


def fold(name: str) -> str:
    """The form in which two spellings of a theme's name compare equal."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
