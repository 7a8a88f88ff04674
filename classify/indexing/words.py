"""Cuts text into words."""

import re
import unicodedata

UNSPACED = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff"
"""The scripts that put no space between words."""
VOWEL_SIGNS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0981-\u0dff"
"""Marks that belong to a word, although `\\w` leaves them out."""

_ASCII_GAPS = bytes(code if chr(code).isalnum() else 32 for code in range(256))
_INVISIBLE = re.compile("[\xad\u200b-\u200d\u2060\ufeff]")
_WORD = re.compile(rf"[\w{VOWEL_SIGNS}]+")
_WORD_WITH_SYMBOLS = re.compile(rf"{_WORD.pattern}(?:\+\+|#(?!\w))?")
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")


def words(text: str, with_symbols: bool = False) -> list[str]:
    """The runs of letters and digits, in lower case. A script without spaces gives overlapping pairs of characters.

    `with_symbols` keeps the endings of "C++" and "C#". The index and saved models depend on what this returns.
    """
    if text.isascii() and not with_symbols:
        return text.lower().encode().translate(_ASCII_GAPS).decode().split()
    return _split(_normalised(text).replace("İ", "i").lower(), with_symbols)


def spelled_words(text: str, with_symbols: bool = False) -> list[str]:
    """The same words, in the letter case that they were written in."""
    return _split(_normalised(text), with_symbols)


def is_unspaced(word: str) -> bool:
    return bool(_UNSPACED_RUN.match(word))


def _normalised(text: str) -> str:
    return unicodedata.normalize("NFKC", _INVISIBLE.sub("", text))


def _split(text: str, with_symbols: bool) -> list[str]:
    word = _WORD_WITH_SYMBOLS if with_symbols else _WORD
    return word.findall(_UNSPACED_RUN.sub(_pairs, text.replace("_", " ")))


def _pairs(run: re.Match[str]) -> str:
    return f" {' '.join(run[0][start : start + 2] for start in range(max(1, len(run[0]) - 1)))} "
