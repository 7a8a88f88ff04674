"""The words that a site puts around every theme's name, learned by comparing captions."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Self

from themecrawl.ingest.extraction.listings.spelling import is_word_boundary

_NUMBER = re.compile(r"\d+")
_YEAR = re.compile(r"(?:19|20)\d\d")
_UP_TO_PUNCTUATION = re.compile(r".*(?:[:：|｜#\"“”„«»‹›「『【《]|\s[-–—·•>/~]\s|\s['‘])\s*")
_FROM_PUNCTUATION = re.compile(r"\s*(?:[:：|｜\"“”«»‹›」』】》]|\s[-–—·•>/~]\s|['’](?:\s|$)).*")
_COUNT = re.compile(r"\s*[(（\[]\d[^()（）\[\]]{0,20}[)）\]]")
# "Crude oil" and "Palm oil" end alike by chance. So many names do not.
_MANY = 5
_MAX_COMPARED = 200


@dataclass(frozen=True, slots=True)
class Frame:
    """What stands before the name and after it. A number in it stands for any number."""

    before: str = ""
    after: str = ""

    @classmethod
    def learn(cls, examples: Sequence[tuple[str, str | None]]) -> Self | None:
        """From one caption on each of a site's pages, with the name where that is known. None if it holds no name."""
        examples = examples[:_MAX_COMPARED]
        texts = list(dict.fromkeys(_COUNT.sub("", text) for text, _ in examples))
        if len(texts) < 2 or 2 * len(texts) <= len(examples):
            return None
        known = [(_COUNT.sub("", text), name) for text, name in examples if name]
        shown = Counter(text.partition(name)[::2] for text, name in known if name in text)
        if shown:
            return cls(*shown.most_common(1)[0][0])
        # Dates and counts differ from page to page too.
        wordings = {_NUMBER.sub("0", text) for text in texts}
        is_numeric = 2 * len(wordings) <= len(texts) or all(_YEAR.search(text) for text in texts)
        return None if known or is_numeric else cls(_common_start(texts), _common_end(texts))

    def inside(self, text: str) -> str | None:
        """The name in a caption, if that has this frame."""
        before, after = (_NUMBER.sub(r"\\d+", re.escape(part)) for part in (self.before, self.after))
        found = re.fullmatch(f"{before}(.+?){after}", _COUNT.sub("", text))
        return found[1].strip() if found else None


def _shared_start(texts: Sequence[str]) -> str:
    columns = takewhile(lambda column: len(set(column)) == 1, zip(*texts, strict=False))
    return "".join(column[0] for column in columns)


def _common_start(texts: Sequence[str]) -> str:
    start = _shared_start(texts)
    if len(texts) < _MANY or start in texts:
        up_to_punctuation = _UP_TO_PUNCTUATION.match(start)
        return up_to_punctuation[0] if up_to_punctuation else ""
    while not all(is_word_boundary(text, len(start)) for text in texts):
        start = start[:-1]
    return start


def _common_end(texts: Sequence[str]) -> str:
    end = _shared_start([text[::-1] for text in texts])[::-1]
    if len(texts) < _MANY or end in texts:
        from_punctuation = _FROM_PUNCTUATION.search(end)
        return from_punctuation[0] if from_punctuation else ""
    while not all(is_word_boundary(text, len(text) - len(end)) for text in texts):
        end = end[1:]
    return end
