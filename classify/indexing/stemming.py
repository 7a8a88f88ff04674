"""From words to stems, with nltk's Snowball."""

import sys
import threading
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

from themecrawl.classify.indexing.languages import detect_language, language_code, stop_words
from themecrawl.classify.indexing.words import is_unspaced, words

STEMMED = ""
"""Stands for the language of a text that came as stems."""
LONGEST_WORD = 48

_SNOWBALL = {
    "ar": "arabic",
    "da": "danish",
    "de": "german",
    "en": "english",
    "es": "spanish",
    "fi": "finnish",
    "fr": "french",
    "hu": "hungarian",
    "it": "italian",
    "nl": "dutch",
    "no": "norwegian",
    "pt": "portuguese",
    "ro": "romanian",
    "ru": "russian",
    "sv": "swedish",
}
_IMPORTING = threading.Lock()


def stems(text: str, language: str | None = None) -> list[str]:
    """The stems of the text's words, in order and without stop words."""
    found = words(text)
    return [*filter(None, map(stemmer(language_code(language) or detect_language(found) or "en"), found))]


@cache
def stemmer(language: str) -> Callable[[str], str]:
    """Gives a word's stem, or "" for a word that is not indexed. A language that Snowball lacks keeps its words."""
    if language == STEMMED:
        return lambda word: word if len(word) <= LONGEST_WORD else ""
    stopped, snowball = stop_words(language), None
    if language in _SNOWBALL:
        with _IMPORTING:
            snowball = _snowball_class()(_SNOWBALL[language])

    @lru_cache(2**18)
    def stem(word: str) -> str:
        if word in stopped or len(word) > LONGEST_WORD or (len(word) == 1 and not is_unspaced(word)):
            return ""
        return snowball.stem(word) if snowball and word.isalpha() else word

    return stem


class _Unavailable:
    """An import hook that hides nltk's optional dependencies from one thread."""

    def __init__(self) -> None:
        self._thread = threading.get_ident()

    def find_spec(self, name: str, *_: object) -> None:
        if name in ("sklearn", "scipy.stats") and threading.get_ident() == self._thread:
            raise ModuleNotFoundError(name)


@cache
def _snowball_class() -> Any:
    """Importing nltk takes five times as long if it finds scikit-learn and scipy.stats, which no stemmer needs."""
    hook, before = _Unavailable(), set(sys.modules)
    sys.meta_path.insert(0, hook)
    try:
        from nltk.stem.snowball import SnowballStemmer
    finally:
        sys.meta_path = [finder for finder in sys.meta_path if finder is not hook]
    # Whoever imports nltk next gets the whole of it.
    for name in set(sys.modules) - before:
        if name.partition(".")[0] == "nltk":
            del sys.modules[name]
    return SnowballStemmer
