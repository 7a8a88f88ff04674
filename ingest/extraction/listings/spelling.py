"""Finds a name within a longer text, however an address or a link spells it."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

_QUOTES = "\"'“”„‘’‚«»‹›「」『』【】《》〈〉[]"
_ENDS_APART = re.compile(rf"(?:^|[:：|｜#{re.escape(_QUOTES)}]|(?:^|\s)[-–—·•>/~]+\s)\s*$")
_STARTS_APART = re.compile(rf"\s*(?:$|[:：|｜{re.escape(_QUOTES)}]|[(（]\d|(?<=\s)[-–—·•>/~]+(?:\s|$))")
_NOT_OF_A_NAME = frozenset(_QUOTES + ":：|｜,，、 \xa0")
_UNACCENTED = {"ø": "o", "æ": "ae", "œ": "oe", "ł": "l", "đ": "d", "ı": "i", "þ": "th", "ð": "d"}
_UMLAUTS = {"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"}
# Publishing systems differ in how they write these in an address.
_CONVENTIONS: tuple[dict[str, str], ...] = ({}, _UMLAUTS, {"&": "and"}, _UMLAUTS | {"&": "und"})


@dataclass(frozen=True, slots=True)
class NameInText:
    """A name as a text shows it."""

    name: str
    stands_apart: bool
    """Only punctuation or the text's ends border on it, so it is not the half of a longer name."""


def spelling(text: str) -> str:
    """The letters and digits alone, in lower case and without accents."""
    return "".join(map(_plain, text))


def find_mention(name: str, text: str) -> NameInText | None:
    """The words of a text that spell a name: "Öl & Gas" in "Tag: Öl & Gas" for "oel-gas"."""
    wanted = spelling(name)
    mentions: list[NameInText | None] = []
    for convention in _CONVENTIONS:
        if convention and convention.keys().isdisjoint(text.lower()):
            continue
        spelled = [convention.get(character.lower()) or _plain(character) for character in text]
        joined = "".join(spelled)
        if not wanted or wanted not in joined:
            continue
        origins = [place for place, letters in enumerate(spelled) for _ in letters]
        spans = (found.span() for found in re.finditer(re.escape(wanted), joined))
        mentions += (_mention(text, origins[start], origins[end - 1] + 1) for start, end in spans)
    return max(filter(None, mentions), key=lambda mention: mention.stands_apart, default=None)


def is_word_boundary(text: str, place: int) -> bool:
    """In scripts that are written without spaces, a word may end anywhere."""
    pair = text[max(place - 1, 0) : place + 1]
    return place in (0, len(text)) or not all(map(_is_spaced_letter, pair))


def _mention(text: str, start: int, end: int) -> NameInText | None:
    while end < len(text) and unicodedata.category(text[end]).startswith("M"):
        end += 1
    if not is_word_boundary(text, start) or not is_word_boundary(text, end):
        return None
    # Addresses leave out the marks of "C++", ".NET" and "Congo (DRC)".
    while start and _is_mark(text[start - 1]) and text[start - 1] != "#":
        start -= 1
    while end < len(text) and _is_mark(text[end]) and text[end] not in "(（":
        end += 1
    stands_apart = _ENDS_APART.search(text, 0, start) and _STARTS_APART.match(text, end)
    return NameInText(text[start:end], bool(stands_apart))


def _is_mark(character: str) -> bool:
    return not character.isalnum() and character not in _NOT_OF_A_NAME


def _is_spaced_letter(character: str) -> bool:
    return (
        character.isalnum() and unicodedata.east_asian_width(character) != "W" and not "\u0e00" < character < "\u1100"
    )


@lru_cache(maxsize=4096)
def _plain(character: str) -> str:
    lower = character.casefold()
    return _UNACCENTED.get(lower) or "".join(filter(str.isalnum, unicodedata.normalize("NFKD", lower))).lower()
