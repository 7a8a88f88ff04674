"""Finds a query's words in a text, and the passage that shows them best."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from themecrawl.classify.searching.query import Phrase
from themecrawl.classify.searching.terms import WORD, word_terms

EXCERPT_LENGTH = 220
_LEAD_IN = 50
"""The characters that an excerpt shows before its first match."""


@dataclass(frozen=True, slots=True)
class Occurrence:
    start: int
    end: int
    phrase: Phrase


class Highlighter:
    """Matches words as the index does, in any of these languages."""

    def __init__(self, phrases: Iterable[Phrase], languages: tuple[str, ...]) -> None:
        self._languages = languages
        self._wanted = {phrase: [_terms(word, languages) for word in phrase.words] for phrase in phrases}

    def occurrences(self, text: str) -> list[Occurrence]:
        found_words = list(WORD.finditer(text))
        terms = [_terms(match[0], self._languages) for match in found_words]
        found = []
        for phrase, wanted in self._wanted.items():
            starts: Iterable[int] = range(len(terms) - len(wanted) + 1)
            for offset, wanted_terms in enumerate(wanted):
                starts = [start for start in starts if not wanted_terms.isdisjoint(terms[start + offset])]
            for start in starts:
                last = found_words[start + len(wanted) - 1]
                found.append(Occurrence(found_words[start].start(), last.end(), phrase))
        return sorted(found, key=lambda occurrence: occurrence.start)


@lru_cache(2**16)
def _terms(word: str, languages: tuple[str, ...]) -> frozenset[tuple[str, str]]:
    return frozenset((language, term) for language in languages for term in word_terms(word, language))


def excerpt(text: str, occurrences: Sequence[Occurrence]) -> str:
    """The first passage with the most different parts of the query, cut between words."""

    def variety(first: int) -> int:
        limit = occurrences[first].start + EXCERPT_LENGTH - _LEAD_IN
        return len({one.phrase for one in occurrences[first : first + EXCERPT_LENGTH] if one.end <= limit})

    start = end_of_match = 0
    if occurrences:
        best = occurrences[max(range(len(occurrences)), key=variety)]
        end_of_match = best.end
        if best.start > _LEAD_IN:
            start = text.find(" ", best.start - _LEAD_IN, best.start) + 1 or best.start - _LEAD_IN
    end = start + EXCERPT_LENGTH
    if end >= len(text):
        return "… " * bool(start) + text[start:]
    space = text.rfind(" ", max(end_of_match, end - _LEAD_IN), end)
    return "… " * bool(start) + text[start : space if space > 0 else end] + " …"
