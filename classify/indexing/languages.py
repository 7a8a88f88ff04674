"""Each language's stop words, and the language that a text's stop words point to.

py3langid was weighed for this. On 2,753 English and German texts it took 38 times as long for each, and 0.6 s to
load. It named a wrong language for 80. Stop words did so for 2, and left 169 to the library's usual language.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

# The published lists for these two hold subjects of the news, such as "interest", "bill", "fire" and "Recht".
# Personal pronouns stay in the index, since they tell a memoir from a manual.
_FUNCTION_WORDS = {
    "en": "about after all also an and any are as at be because been before being between both but by can could did "
    "do does for from had has have if in into is it its more most no nor not of on or other over should so some such "
    "than that the their them then there these they this those through to under until was were what when where which "
    "while who whom will with would",
    "de": "aber als am an auch auf aus bei beim bis da das dass daß dem den denn der des die dies diese diesem "
    "diesen dieser dieses doch durch ein eine einem einen einer eines es für haben hat hatte im in ins ist mit "
    "nach nicht noch nur ob oder sich sind so über um und unter vom von vor waren wenn werden wie wird wurde "
    "wurden zu zum zur",
}
_OPENING = 80
"""The words that are looked at."""


@cache
def stop_words(language: str) -> frozenset[str]:
    if language in _FUNCTION_WORDS:
        return frozenset(_FUNCTION_WORDS[language].split())
    import stopwordsiso

    return frozenset(stopwordsiso.stopwords(language))


def language_code(declared: str | None) -> str | None:
    """Such as "de" for "de-AT"."""
    code = (declared or "").replace("_", "-").partition("-")[0].strip().lower()
    return {"nb": "no", "nn": "no"}.get(code, code) if len(code) == 2 else None


def detect_language(words: Sequence[str]) -> str | None:
    """None if there are too few stop words to tell, as in a headline or a table."""
    opening = words[:_OPENING]
    distinct = set(opening)
    for language in _FUNCTION_WORDS:
        if len(distinct & stop_words(language)) >= max(4, len(distinct) // 6):
            return language
    votes: defaultdict[str, float] = defaultdict(float)
    found = [_speakers()[word] for word in sorted(distinct & _speakers().keys())]
    for speakers in found:
        vote = len(speakers) ** -0.5
        for language in speakers:
            votes[language] += vote
    best = max(votes, key=votes.__getitem__, default="")
    voters = sum(best in speakers for speakers in found)
    return best if voters >= max(3, len(distinct) // (12 if best in _FUNCTION_WORDS else 6)) else None


@cache
def _speakers() -> dict[str, list[str]]:
    import stopwordsiso

    speakers = defaultdict(list)
    for language in sorted(stopwordsiso.langs()):
        for word in stop_words(language):
            if len(word) > 1 and word.isalpha():
                speakers[word].append(language)
    return speakers
