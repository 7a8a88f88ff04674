"""From words to stems, with nltk's Snowball."""

from collections.abc import Callable
from functools import cache, lru_cache

from themecrawl.classify.indexing.languages import stop_words
from themecrawl.classify.indexing.words import is_unspaced

STEMMED = ""
"""Stands for the language of a text that came as stems."""
LONGEST_WORD = 48

SNOWBALL_LANGUAGES = {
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


@cache
def stemmer(language: str) -> Callable[[str], str]:
    """Gives a word's stem, or "" for a word that is not indexed. A language that Snowball lacks keeps its words."""
    if language == STEMMED:
        return lambda word: word if len(word) <= LONGEST_WORD else ""
    from nltk.stem.snowball import SnowballStemmer  # Importing nltk takes about a second.

    stopped = stop_words(language)
    snowball = SnowballStemmer(SNOWBALL_LANGUAGES[language]) if language in SNOWBALL_LANGUAGES else None

    @lru_cache(2**18)
    def stem(word: str) -> str:
        if word in stopped or len(word) > LONGEST_WORD or (len(word) == 1 and not is_unspaced(word)):
            return ""
        return snowball.stem(word) if snowball and word.isalpha() else word

    return stem
