"""A post's own words as candidates for its tags."""

import numpy as np

from themecrawl.classify.recommending.arrays import Array
from themecrawl.classify.recommending.history import PAIR
from themecrawl.classify.recommending.tag_history import TagHistory, Wording
from themecrawl.classify.recommending.wording import MAX_CHARACTERS, filler_words, root, run_together, tag_key
from themecrawl.ingest.addresses import site_of

Phrases = dict[str, list[str]]
"""Runs of words as the post writes them, by their keys as tags."""

_MOST_PHRASES = 28
_FEW_POSTS = 200
_SAME_WORD = 100
"""Of the tags that share a word, the newest this many are considered."""


def phrases_of(known: TagHistory, wording: Wording) -> Phrases:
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
                key = join(run := folded[start : start + length])
                if known.is_in_use(key):
                    used.setdefault(key, source[start : start + length])
                elif length <= longest_new and len(key) > 1 and not key.isdigit() and fillers.isdisjoint(run):
                    unused.setdefault(key, source[start : start + length])
    return dict([*(used | unused).items()][:_MOST_PHRASES])


def named_shares(known: TagHistory, wording: Wording) -> Array:
    """For each tag, the share of its words that the post has, whatever their endings and order."""
    names = known.names
    tags = names.postings(set(names.known(wording.terms)[1]), _SAME_WORD)[0]
    tags = tags[known.uses.values[tags] > 0]
    return np.bincount(tags, 1 / names.terms.lengths(tags), len(known.keys) + 1).astype(float, copy=False)


def from_wording(known: TagHistory, wording: Wording, keys: list[str], phrases: Phrases) -> Array:
    """Where and how each candidate stands in the post, and how often standing there made it a tag."""
    title = wording.post.title[:MAX_CHARACTERS]
    texts = (in_title := tag_key(title), "".join(wording.address), site_of(wording.post.url), wording.keywords)
    whereabouts = np.array([[key in text for key in keys] for text in texts])
    looks, counts = np.zeros((len(keys), 8)), np.zeros((len(keys), 6))
    if rows := [row for row, key in enumerate(keys) if key in phrases]:
        looks[rows] = [_looks(keys[row], phrases[keys[row]], title, in_title) for row in rows]
        posts = len(known.history)
        counts[rows] = [_counts(known, posts, keys[row], phrases[keys[row]]) for row in rows]
    return np.concatenate([[np.log1p(list(map(len, keys)))], whereabouts, looks.T, np.log1p(counts.T)])


def _looks(key: str, phrase: list[str], title: str, in_title: str) -> tuple[float, ...]:
    position = in_title.find(key)
    is_name, has_inner_capital = all(word[0].isupper() for word in phrase), not phrase[0][1:].islower()
    place = (position == 0, position / (len(in_title) + 1), in_title.count(key) > 1)
    return 1, len(phrase) > 1, *place, is_name, has_inner_capital, " ".join(phrase) in title


def _counts(known: TagHistory, posts: int, key: str, phrase: list[str]) -> tuple[float, ...]:
    history, roots = known.history, [*map(root, map(str.casefold, phrase))]
    each = [*map(history.frequency, roots)]
    whole = each[0] if len(roots) == 1 else history.frequency(PAIR + " ".join(roots[:2]))
    uses = known.uses.values.item(known.numbers[key]) if key in known.numbers else 0
    most = max(each)
    commonness, cohesion = 1000 * most / (posts + 20), 10 * (whole + 0.5) / (min(each) + 1)
    return min(map(len, phrase)), whole, most, commonness, 10 * uses / (whole + 1), cohesion
