"""Counts the sentences and paragraphs that recur on a site's pages. A wall is a text that stands at many addresses."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Self

from themecrawl.ingest.assembly.evidence import TEXT_READ
from themecrawl.ingest.records import Article

_SENTENCE_ENDS = (". ", "! ", "? ", "؟ ", "। ", "。", "！", "？")
_DIGIT = re.compile(r"\d")
_SERIAL_NUMBER = re.compile(r"\b(?=[\w-]{6})[\w-]*\d[\w-]*")

_REMEMBERED = 100_000
"""Sentences and paragraphs. When there are more, only the most frequent tenth is kept."""
_FEW_PARAGRAPHS = 3
_LITTLE = 0.4


@dataclass(frozen=True, slots=True)
class ComparedText:
    """An article's text without what a wall changes from page to page: the headline and serial numbers."""

    paragraphs: set[str]
    sentences: set[str]

    @classmethod
    def of(cls, article: Article) -> Self:
        text = "\n".join(article.paragraphs)[:TEXT_READ]
        if article.title:
            text = text.replace(article.title, "")
        text = "\n".join(_SERIAL_NUMBER.sub("", line) if _DIGIT.search(line) else line for line in text.split("\n"))
        return cls(_lines(text), _sentences(text))

    @property
    def length(self) -> int:
        return sum(map(len, self.sentences))


class RepeatedTexts:
    def __init__(self) -> None:
        self._pages: Counter[int] = Counter()
        self._headlines: Counter[int] = Counter()
        self._pairs: set[int] = set()

    def add(self, text: ComparedText, headline: str) -> None:
        if len(self._pairs) > _REMEMBERED:
            self._forget()
        pieces = {hash((piece, headline)): hash(piece) for piece in text.sentences | text.paragraphs}
        self._pages.update(pieces.values())
        self._headlines.update([piece for pair, piece in pieces.items() if pair not in self._pairs])
        self._pairs.update(pieces)

    def share_on_pages(self, text: ComparedText, pages: float) -> float:
        """How much of a text stands on at least so many pages."""
        return self._repeated_share(text, self._pages, pages)

    def share_under_headlines(self, text: ComparedText, headlines: float) -> float:
        """How much of a text stands under at least so many different headlines."""
        return self._repeated_share(text, self._headlines, headlines)

    def _repeated_share(self, text: ComparedText, counts: Counter[int], fewest: float) -> float:
        if self._has_own_paragraphs(text):
            return 0.0
        return share_of(text.sentences, lambda sentence: counts[hash(sentence)] >= fewest)

    def _has_own_paragraphs(self, text: ComparedText) -> bool:
        """Reports from a template share their sentences, as walls do, but put their paragraphs together anew."""
        if len(text.paragraphs) <= _FEW_PARAGRAPHS:
            return False
        return share_of(text.paragraphs, lambda paragraph: self._pages[hash(paragraph)] > 1) < _LITTLE

    def _forget(self) -> None:
        self._pages = Counter(dict(self._pages.most_common(_REMEMBERED // 10)))
        self._headlines = Counter({key: self._headlines[key] for key in self._pages if self._headlines[key] > 1})
        self._pairs.clear()


def share_of(sentences: Collection[str], is_counted: Callable[[str], bool]) -> float:
    """By their length."""
    total = sum(map(len, sentences))
    return sum(map(len, filter(is_counted, sentences))) / total if total else 0.0


def _sentences(text: str) -> set[str]:
    for ending in _SENTENCE_ENDS:
        text = text.replace(ending, f"{ending}\n")
    return _lines(text)


def _lines(text: str) -> set[str]:
    return set(map(str.strip, text.split("\n"))) - {""}
