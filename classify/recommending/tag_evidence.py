"""What speaks for each tag: the post's own words, what went with them before, and the user's habits."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from themecrawl.classify.recommending.arrays import Array, best, maxima, stacked
from themecrawl.classify.recommending.history import (
    ADDRESS,
    DOMAIN,
    NOBODY,
    PAIR,
    SECTION,
    SITE,
    WORD,
    History,
    kinds_of,
)
from themecrawl.classify.recommending.posts import Post
from themecrawl.classify.recommending.tag_history import Habits, TagHistory, Wording
from themecrawl.classify.recommending.tag_wording import Phrases, from_wording, named_shares, phrases_of

_REMEMBERED = 36
"""Candidates that come from earlier posts, beside those that stand in the post."""
_SCANNED, _POSTINGS = 10_000, 100
"""Among a term's newest `_SCANNED` posts, the user's own newest `_POSTINGS` count, and as many of other users'."""
_LATEST = 200
_FADING = np.array([[1], [0.4], [0.1], [0.015]]) * np.array([[0], [0.6], [0.9], [0.985]]) ** np.arange(_LATEST)
_LATELY = 0.75 ** np.arange(_POSTINGS)
_ROUGH_RECENCY = np.array([0, 0.15, 0.2, 1, 0, 0, 0])
_NEIGHBOURS = 20
_NEVER = (0, -9999, -9999)


@dataclass(frozen=True, slots=True)
class Evidence:
    """One entry, or one row, for each candidate."""

    keys: list[str]
    features: Array
    phrases: Phrases
    on_address: Array
    on_site: Array
    by_word: Array
    posts_ago: Array


@dataclass(frozen=True, slots=True)
class _Pairs:
    """A term of the post with a tag of an earlier post that had the term, once for each such post."""

    terms: Array
    tags: Array
    posts: Array
    age: Array
    """How many posts of the term came after."""
    totals: Array
    """For each term, its posts."""


class _Shares(NamedTuple):
    """For each candidate, the share of earlier posts that had it, among those with a term of this post."""

    word: Array
    second_word: Array
    all_terms: Array
    word_lately: Array
    proven_word: Array
    pair: Array
    pair_lately: Array
    domain: Array
    site: Array
    site_lately: Array
    section: Array
    address: Array
    site_posts: Array
    word_posts: Array


def weigh_up(known: TagHistory, post: Post) -> Evidence:
    history, habits, wording = known.history, known.habits.get(post.user) or Habits(), known.read(post)
    names, terms = history.known(wording.terms)
    kinds, rarity = kinds_of(names), history.rarity(history.frequencies.values[terms])
    own_pairs, other_pairs = _pairs(history, terms, history.user_numbers.get(post.user, NOBODY))
    phrases, named = phrases_of(known, wording), named_shares(known, wording)
    recent, recency = _recency(known, post)
    similar, rows = np.unique(own_pairs.posts, return_inverse=True)
    votes = _votes(known, similar, np.bincount(rows, rarity[own_pairs.terms] ** 2), rarity)

    rough = 0.3 * (votes[0] + named**2) + np.sqrt(np.bincount(recent, _ROUGH_RECENCY @ recency, len(named)))
    for pairs, weight in ((own_pairs, 1.0), (other_pairs, 0.4)):
        rough += np.bincount(pairs.tags, weight / (pairs.totals[pairs.terms] + 2), len(rough))
    remembered = (known.keys[tag] for tag in best(rough, _REMEMBERED).tolist() if rough[tag])
    keys = list(dict.fromkeys([*remembered, *phrases]))
    # The last number, which is no tag's, stands for every phrase that nobody has used as a tag.
    tags = np.array([known.numbers.get(key, len(known.keys)) for key in keys], np.intp)
    # A tag's column among the candidates; one more column takes all other tags.
    columns = np.full(len(named), len(tags))
    columns[tags] = np.arange(len(tags))

    own, others = (_from_terms(pairs, columns, len(tags), kinds, rarity) for pairs in (own_pairs, other_pairs))
    uses, first, last = np.array([habits.uses.get(key, _NEVER) for key in keys]).reshape(-1, 3).T
    contested = np.array([own.word, own.second_word, own.all_terms, own.word_lately, own.proven_word, *votes[:, tags]])
    groups: list[Any] = [
        own,
        [others.word, others.second_word, others.all_terms, others.pair, others.site, others.address],
        votes[:, tags],
        contested - contested.max(axis=1, keepdims=True, initial=0),
        np.sqrt([np.bincount(columns[recent], weights, len(tags) + 1)[:-1] for weights in recency]),
        _from_company(rows, columns[own_pairs.tags], own.word * (1 + named[tags])),
        [named[tags], named[tags] > 0.99, np.log1p((np.append(known.uses.values, 0)[tags] - uses).clip(0))],
        [uses > 0, np.log1p(uses), np.log(habits.posts - first), np.log(habits.posts - last)],
        [np.log((uses + 0.3) / (habits.posts + 3))],
        from_wording(known, wording, keys, phrases),
        _of_the_user(habits, wording)[:, None].repeat(len(keys), 1),
    ]
    features, on_address = stacked(*groups), np.maximum(own.address, others.address)
    return Evidence(keys, features, phrases, on_address, own.site, own.word, habits.posts - last)


def _pairs(history: History, terms: list[int], user: int) -> list[_Pairs]:
    """Those of the user, and those of everybody else."""
    posts, positions = history.postings(terms, _SCANNED if len(history.user_numbers) > 1 else _POSTINGS)
    is_own = history.users.values.take(posts) == user
    return [_newest_pairs(history, posts[chosen], positions[chosen], len(terms)) for chosen in (is_own, ~is_own)]


def _newest_pairs(history: History, posts: Array, positions: Array, terms: int) -> _Pairs:
    totals = np.bincount(positions, minlength=terms)
    if not len(posts):
        return _Pairs(posts, posts, posts, posts, totals)
    age = totals.cumsum()[positions] - 1 - np.arange(len(posts))
    kept = np.flatnonzero(age < _POSTINGS)
    tags, rows = history.labels.gather(posts[kept])
    rows = kept[rows]
    return _Pairs(positions[rows], tags, posts[rows], age[rows], np.minimum(totals, _POSTINGS))


def _recency(known: TagHistory, post: Post) -> tuple[Array, Array]:
    """The tags of the user's latest posts, each with weights on several scales; the last is ACT-R's activation."""
    posts, seconds = known.history.latest(post, _LATEST)
    tags, ago = known.history.labels.gather(posts)
    by_time = [np.exp(-seconds / 600), 0.3 * np.exp(-seconds / 86_400), 10 / np.sqrt(seconds + 60)]
    return tags, np.concatenate([_FADING[:, : len(posts)], by_time]).take(ago, axis=1)


def _votes(known: TagHistory, posts: Array, shared: Array, rarity: Array) -> Array:
    """For each tag, the votes of the user's most similar posts, the closest one's, and those of recent ones."""
    history, size = known.history, len(known.keys) + 1
    shared = shared / history.labels.lengths(posts)  # Each of a post's tags has counted its terms.
    likeness = shared / np.sqrt(((rarity**2).sum() + 50) * history.terms.lengths(posts)) / history.rarity(3)
    near = best(likeness, _NEIGHBOURS)
    tags, positions = history.labels.gather(posts[near])
    closeness, freshness = likeness[near][positions], (len(history) - posts[near][positions]) ** -0.5
    return np.array(
        [
            np.bincount(tags, closeness**2, size) / ((likeness[near] ** 2).sum() + 0.01),
            maxima(tags, closeness, size),
            np.bincount(tags, closeness**2 * freshness, size) ** 0.5,
        ]
    )


def _from_terms(pairs: _Pairs, columns: Array, width: int, kinds: Array, rarity: Array) -> _Shares:
    if not len(pairs.tags):
        return _Shares(*np.zeros((len(_Shares._fields), width)))
    cells, totals = pairs.terms * (width + 1) + columns[pairs.tags], pairs.totals[:, None]
    counts, fading_counts = (
        np.bincount(cells, weights, len(kinds) * (width + 1)).reshape(len(kinds), -1)[:, :-1]
        for weights in (None, _LATELY[pairs.age])
    )
    shares, lately = counts / (totals + 1.5), fading_counts / (4 * (1 - 0.75**totals) + 1)
    rows = {kind: kinds == kind for kind in (WORD, PAIR, DOMAIN, SITE, SECTION, ADDRESS)}
    ranked = np.sort(np.concatenate([shares[rows[WORD]], np.zeros((2, width))]), axis=0)

    def highest(values: Array, kind: str) -> Array:
        found: Array = values[rows[kind]].max(axis=0, initial=0)
        return found

    found = _Shares(
        word=ranked[-1],
        second_word=ranked[-2],
        all_terms=rarity @ shares / (rarity.sum() + 5),
        word_lately=highest(lately, WORD),
        proven_word=highest(shares * counts / (counts.max(axis=0) + 2), WORD),
        pair=highest(shares, PAIR),
        pair_lately=highest(lately, PAIR),
        domain=highest(shares, DOMAIN),
        site=highest(shares, SITE),
        site_lately=highest(lately, SITE),
        section=highest(shares, SECTION),
        address=highest(shares, ADDRESS),
        site_posts=np.full(width, np.log1p(pairs.totals[rows[SITE]].sum())),
        word_posts=np.log1p(highest(counts, WORD)),
    )
    return _Shares(*np.sqrt(found))


def _from_company(rows: Array, columns: Array, strength: Array) -> Array:
    """How often each candidate was used together with the strongest others, given each use's post and candidate."""
    tagged = np.zeros((rows.max(initial=0) + 1, len(strength) + 1), np.float32)
    tagged[rows, columns] = 1
    leaders = best(strength, 4)
    together = tagged[:, leaders].T @ tagged[:, :-1]
    counts = together[np.arange(len(leaders)), leaders]
    together[np.arange(len(leaders)), leaders] = 0
    company = strength[leaders, None] * together / (counts[:, None] + 2)
    return np.sqrt([company.max(axis=0, initial=0), company.sum(axis=0)])


def _of_the_user(habits: Habits, wording: Wording) -> Array:
    return np.array(
        [
            np.log1p(habits.posts),
            np.log(habits.share("tags", "posts", 2.5) + 0.1),
            habits.share("new", "tags", 0.4),
            habits.share("copied", "tags", 0.4),
            habits.share("coined", "posts", 0.3) ** 0.5,
            habits.share("phrases", "tags", 0.1),
            habits.share("coined phrases", "coined", 0.1),
            np.log1p(len(wording.title)),
            wording.post.title.istitle(),
        ]
    )
