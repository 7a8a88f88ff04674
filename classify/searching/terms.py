"""From text to the terms that search compares.

Unlike learning, search keeps every word, as "U.S." and "to be or not" are made of those that learning drops.
"""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

from themecrawl.classify.indexing.stemming import LONGEST_WORD, SNOWBALL_LANGUAGES
from themecrawl.classify.indexing.words import UNSPACED, VOWEL_SIGNS

_INVISIBLE = "\xad\u200c\u200d\u2060"
_LETTER = rf"(?:[^\W\d_{UNSPACED}]|[{VOWEL_SIGNS}])"

WORD = re.compile(rf"[{UNSPACED}]|\d+|{_LETTER}+(?:[{_INVISIBLE}]{_LETTER}+)*")
"""Letters, or digits, so that "G7" reads like "G-7". In a script without spaces each character is a word."""

_ACCENTS = re.compile(rf"[\u0300-\u036f{_INVISIBLE}]")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_PLAIN_LETTERS = str.maketrans({"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i"})


def normalised(text: str) -> str:
    """Full-width letters, ligatures and composed accents, each in its usual form."""
    return unicodedata.normalize("NFKC", text)


@lru_cache(2**18)
def word_terms(word: str, language: str) -> tuple[str, ...]:
    """The word's term. Some have a second one: "Zürich" is found as "Zuerich" and as "Zurich"."""
    word = word.lower()[:LONGEST_WORD]
    stem = _stemmer(language)
    if word.isascii():
        return (stem(word),)
    spelled_out = _without_accents(word.translate(_UMLAUTS))
    terms = (stem(spelled_out), _without_accents(stem(word)))
    return tuple(term for term in dict.fromkeys(terms) if term)


def text_terms(text: str, language: str) -> tuple[str, str]:
    """The terms of a text's words in order, and their second terms. Both are separated by spaces."""
    chunks = normalised(text).split()
    first = " ".join(map(_chunk_reader(language, 0), chunks))
    second = "" if text.isascii() else " ".join(filter(None, map(_chunk_reader(language, 1), chunks)))
    return first, second


@cache
def _stemmer(language: str) -> Callable[[str], str]:
    """tantivy's Snowball, as importing nltk's would take longer than the rest of a search."""
    if language not in SNOWBALL_LANGUAGES:
        return str
    analyzer = TextAnalyzerBuilder(Tokenizer.raw()).filter(Filter.stemmer(SNOWBALL_LANGUAGES[language])).build()
    return lambda word: "".join(analyzer.analyze(word)) or word


@cache
def _chunk_reader(language: str, position: int) -> Callable[[str], str]:
    """Most of what stands between two spaces has been seen before, and looking it up is quicker than cutting it."""

    @lru_cache(2**17)
    def read(chunk: str) -> str:
        each_words = (word_terms(word, language) for word in WORD.findall(chunk))
        return " ".join(terms[position] for terms in each_words if len(terms) > position)

    return read


def _without_accents(word: str) -> str:
    letters = _ACCENTS.sub("", unicodedata.normalize("NFD", word))
    return unicodedata.normalize("NFC", letters).translate(_PLAIN_LETTERS)
