"""A post's own words as candidates for its tags."""

from typing import NamedTuple

import numpy as np

from themecrawl.classify.recommending.arrays import Array, Features
from themecrawl.classify.recommending.history import PAIR
from themecrawl.classify.recommending.tag_history import PostWords, TagHistory
from themecrawl.classify.recommending.wording import MAX_CHARACTERS, filler_words, root, run_together, tag_key
from themecrawl.ingest.addresses import site_of

Phrases = dict[str, list[str]]
"""Runs of words as the post writes them, by their keys as tags."""

_MOST_PHRASES = 28
_FEW_POSTS = 200
_SAME_WORD = 100
"""Of the tags that share a word, the newest this many are considered."""


def phrases_of(known: TagHistory, wording: PostWords) -> Phrases:
    """Those that somebody has used as tags, then those that could be new ones."""
    used: Phrases = {}
    unused: Phrases = {}
    # Later on, its frequency gives such a word away.
    fillers = filler_words() if len(known.history) < _FEW_POSTS else frozenset()
    for source, longest_new in ((wording.spelled, 2), (wording.keywords, 0), (wording.address, 1)):
        folded = [word.casefold() for word in source]
        join = "".join if "".join(folded).isascii() else run_together
        for length in (1, 2, 3):
            for start in range(len(source) - length + 1):
                run = folded[start : start + length]
                key = join(run)
                if known.is_in_use(key):
                    used.setdefault(key, source[start : start + length])
                elif length <= longest_new and len(key) > 1 and not key.isdigit() and fillers.isdisjoint(run):
                    unused.setdefault(key, source[start : start + length])
    return dict([*(used | unused).items()][:_MOST_PHRASES])


def named_shares(known: TagHistory, wording: PostWords) -> Array:
    """For each tag, the share of its words that the post has, whatever their endings and order."""
    names = known.names
    tags = names.postings(set(names.known(wording.terms)[1]), _SAME_WORD)[0]
    tags = tags[known.uses.values[tags] > 0]
    return np.bincount(tags, 1 / names.terms.lengths(tags), len(known.keys) + 1).astype(float, copy=False)


def wording_features(known: TagHistory, wording: PostWords, keys: list[str], phrases: Phrases) -> Features:
    """Where and how each candidate stands in the post, and how often standing there made it a tag."""
    title = wording.post.title[:MAX_CHARACTERS]
    title_key = tag_key(title)
    address = "".join(wording.address)
    site = site_of(wording.post.url)
    features: Features = {
        "log length": np.log1p([len(key) for key in keys]),
        "in title": [key in title_key for key in keys],
        "in address": [key in address for key in keys],
        "in site": [key in site for key in keys],
        "among keywords": [key in wording.keywords for key in keys],
    }
    forms = np.zeros((len(keys), len(_Form._fields)))
    counts = np.zeros((len(keys), len(_Counts._fields)))
    rows = [row for row, key in enumerate(keys) if key in phrases]
    if rows:
        forms[rows] = [_form(keys[row], phrases[keys[row]], title, title_key) for row in rows]
        counts[rows] = [_counts(known, keys[row], phrases[keys[row]]) for row in rows]
    features |= zip(_Form._fields, forms.T, strict=True)
    features |= zip(_Counts._fields, np.log1p(counts.T), strict=True)
    return features


class _Form(NamedTuple):
    is_phrase: bool
    has_several_words: bool
    begins_title: bool
    place_in_title: float
    recurs_in_title: bool
    is_capitalised: bool
    has_inner_capital: bool
    is_verbatim: bool


def _form(key: str, phrase: list[str], title: str, title_key: str) -> _Form:
    position = title_key.find(key)
    return _Form(
        is_phrase=True,
        has_several_words=len(phrase) > 1,
        begins_title=position == 0,
        place_in_title=position / (len(title_key) + 1),
        recurs_in_title=title_key.count(key) > 1,
        is_capitalised=all(word[0].isupper() for word in phrase),
        has_inner_capital=not phrase[0][1:].islower(),
        is_verbatim=" ".join(phrase) in title,
    )


class _Counts(NamedTuple):
    shortest_word: int
    phrase_frequency: int
    word_frequency: int
    commonness: float
    uses_by_occurrence: float
    cohesion: float


def _counts(known: TagHistory, key: str, phrase: list[str]) -> _Counts:
    history = known.history
    roots = [root(word.casefold()) for word in phrase]
    frequencies = [history.frequency(word) for word in roots]
    whole = frequencies[0] if len(roots) == 1 else history.frequency(PAIR + " ".join(roots[:2]))
    uses = known.uses.values.item(known.numbers[key]) if key in known.numbers else 0
    return _Counts(
        shortest_word=min(map(len, phrase)),
        phrase_frequency=whole,
        word_frequency=max(frequencies),
        commonness=1000 * max(frequencies) / (len(history) + 20),
        uses_by_occurrence=10 * uses / (whole + 1),
        cohesion=10 * (whole + 0.5) / (min(frequencies) + 1),
    )
