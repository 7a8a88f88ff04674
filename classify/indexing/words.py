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
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")


def words(text: str) -> list[str]:
    """The runs of letters and digits, in lower case. A script without spaces gives overlapping pairs of characters."""
    if text.isascii():
        return text.lower().encode().translate(_ASCII_GAPS).decode().split()
    text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).replace("İ", "i").lower().replace("_", " ")
    return _WORD.findall(_UNSPACED_RUN.sub(_pairs, text))


def is_unspaced(word: str) -> bool:
    return bool(_UNSPACED_RUN.match(word))


def _pairs(run: re.Match[str]) -> str:
    return f" {' '.join(run[0][start : start + 2] for start in range(max(1, len(run[0]) - 1)))} "
