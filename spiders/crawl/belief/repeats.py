"""Counts the sentences that recur on a site's pages. A wall is a text that stands at many addresses."""

from collections import Counter
from collections.abc import Callable, Collection

_REMEMBERED = 100_000
"""Sentences. When there are more, only the most frequent tenth is kept."""


class RepeatedSentences:
    def __init__(self) -> None:
        self._pages: Counter[int] = Counter()
        self._headlines: Counter[int] = Counter()
        self._pairs: set[int] = set()

    def add(self, sentences: Collection[str], headline: str) -> None:
        if len(self._pairs) > _REMEMBERED:
            self._forget()
        for sentence in sentences:
            self._pages[hash(sentence)] += 1
            pair = hash((sentence, headline))
            if pair not in self._pairs:
                self._pairs.add(pair)
                self._headlines[hash(sentence)] += 1

    def share_on_pages(self, sentences: Collection[str], pages: float) -> float:
        """How much of a text stands on at least so many pages."""
        return share_of(sentences, lambda sentence: self._pages[hash(sentence)] >= pages)

    def share_under_headlines(self, sentences: Collection[str], headlines: float) -> float:
        """How much of a text stands under at least so many different headlines."""
        return share_of(sentences, lambda sentence: self._headlines[hash(sentence)] >= headlines)

    def _forget(self) -> None:
        self._pages = Counter(dict(self._pages.most_common(_REMEMBERED // 10)))
        self._headlines = Counter({key: self._headlines[key] for key in self._pages if self._headlines[key] > 1})
        self._pairs.clear()


def share_of(sentences: Collection[str], is_counted: Callable[[str], bool]) -> float:
    """By their length."""
    total = sum(map(len, sentences))
    return sum(map(len, filter(is_counted, sentences))) / total if total else 0.0
