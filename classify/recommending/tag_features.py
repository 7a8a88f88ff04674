"""What speaks for each tag: the post's own words, what went with them before, and the user's habits."""

from dataclasses import dataclass

import numpy as np

from themecrawl.classify.recommending.arrays import Array, Features, below_best, best, maxima, of_rows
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
from themecrawl.classify.recommending.tag_history import Habits, PostWords, TagHistory
from themecrawl.classify.recommending.tag_wording import Phrases, named_shares, phrases_of, wording_features

_REMEMBERED = 36
"""Candidates that come from earlier posts, beside those that stand in the post."""
_SCANNED = 10_000
_POSTINGS = 100
"""Among a term's newest `_SCANNED` posts, this many of the user's own count, and as many of other users'."""
_LATEST = 200
_NEIGHBOURS = 20
_NEVER_USED = (0, -9999, -9999)
_LATELY = 0.75 ** np.arange(_POSTINGS)
_FADING = {
    "on last post": 0.0 ** np.arange(_LATEST),
    "share of last 2": 0.4 * 0.6 ** np.arange(_LATEST),
    "share of last 10": 0.1 * 0.9 ** np.arange(_LATEST),
    "share of last 70": 0.015 * 0.985 ** np.arange(_LATEST),
}
"""The weight of each of the user's latest posts, the newest first."""
_SHARES = (
    *("best word", "second word", "all terms", "word lately", "proven word", "pair", "pair lately"),
    *("domain", "site", "site lately", "section", "address", "log site's posts", "log word's posts"),
)
_OTHERS_SHARES = ("best word", "second word", "all terms", "pair", "site", "address")


@dataclass(frozen=True, slots=True)
class TagCandidates:
    keys: list[str]
    features: Features
    phrases: Phrases


@dataclass(frozen=True, slots=True)
class _Cooccurrences:
    """A term of the post with a tag of an earlier post that had the term, once for each such post."""

    terms: Array
    tags: Array
    posts: Array
    age: Array
    """How many posts of the term came after."""
    totals: Array
    """For each term, its posts."""


def tag_candidates(known: TagHistory, post: Post) -> TagCandidates:
    history = known.history
    habits = known.habits.get(post.user) or Habits()
    wording = known.read(post)
    names, terms = history.known(wording.terms)
    rarity = history.rarity(history.frequencies.values[terms])
    own, others = _cooccurrences(history, terms, history.user_numbers.get(post.user, NOBODY))
    similar_posts, rows = np.unique(own.posts, return_inverse=True)
    votes = _votes(known, similar_posts, np.bincount(rows, rarity[own.terms] ** 2), rarity)
    recent_tags, recent_weights = _recent_uses(known, post)
    named = named_shares(known, wording)

    lately = 0.15 * recent_weights["share of last 2"] + 0.2 * recent_weights["share of last 10"]
    lately += recent_weights["share of last 70"]
    rough = 0.3 * (votes["votes"] + named**2) + np.sqrt(np.bincount(recent_tags, lately, len(named)))
    for found, weight in ((own, 1.0), (others, 0.4)):
        rough += np.bincount(found.tags, weight / (found.totals[found.terms] + 2), len(rough))
    remembered = [known.keys[tag] for tag in best(rough, _REMEMBERED).tolist() if rough[tag]]
    phrases = phrases_of(known, wording)
    keys = list(dict.fromkeys([*remembered, *phrases]))
    # The last number, which is no tag's, stands for every phrase that nobody has used as a tag.
    tags = np.array([known.numbers.get(key, len(known.keys)) for key in keys], np.intp)
    # A tag's column among the candidates; one more column takes all other tags.
    columns = np.full(len(named), len(tags))
    columns[tags] = np.arange(len(tags))

    kinds = kinds_of(names)
    features = _shares(own, columns, len(tags), kinds, rarity) | of_rows(votes, tags)
    features |= below_best({name: features[name] for name in (*_SHARES[:5], *votes)})
    of_others = _shares(others, columns, len(tags), kinds, rarity)
    features |= {f"{name} for others": of_others[name] for name in _OTHERS_SHARES}
    recent_columns = columns[recent_tags]
    for name, weights in recent_weights.items():
        features[name] = np.sqrt(np.bincount(recent_columns, weights, len(tags) + 1)[:-1])
    features |= _company_features(rows, columns[own.tags], features["best word"] * (1 + named[tags]))
    features["share of name in post"] = named[tags]
    features["whole name in post"] = named[tags] > 0.99
    features |= _use_features(habits, keys, np.append(known.uses.values, 0)[tags])
    features |= wording_features(known, wording, keys, phrases)
    features |= _habit_features(habits, wording)
    return TagCandidates(keys, features, phrases)


def _cooccurrences(history: History, terms: list[int], user: int) -> list[_Cooccurrences]:
    """Those of the user, and those of everybody else."""
    posts, positions = history.postings(terms, _SCANNED if len(history.user_numbers) > 1 else _POSTINGS)
    is_own = history.users.values.take(posts) == user
    return [_newest(history, posts[chosen], positions[chosen], len(terms)) for chosen in (is_own, ~is_own)]


def _newest(history: History, posts: Array, positions: Array, terms: int) -> _Cooccurrences:
    totals = np.bincount(positions, minlength=terms)
    if not len(posts):
        return _Cooccurrences(posts, posts, posts, posts, totals)
    age = totals.cumsum()[positions] - 1 - np.arange(len(posts))
    kept = np.flatnonzero(age < _POSTINGS)
    tags, rows = history.labels.gather(posts[kept])
    rows = kept[rows]
    return _Cooccurrences(positions[rows], tags, posts[rows], age[rows], np.minimum(totals, _POSTINGS))


def _recent_uses(known: TagHistory, post: Post) -> tuple[Array, Features]:
    """The tags of the user's latest posts, and each use's weight on several time scales."""
    posts, seconds = known.history.latest(post, _LATEST)
    tags, posts_ago = known.history.labels.gather(posts)
    by_time = {
        "uses in ten minutes": np.exp(-seconds / 600),
        "uses today": 0.3 * np.exp(-seconds / 86_400),
        "ACT-R activation": 10 / np.sqrt(seconds + 60),
    }
    return tags, of_rows(_FADING | by_time, posts_ago)


def _votes(known: TagHistory, posts: Array, shared: Array, rarity: Array) -> Features:
    """For each tag, what the user's most similar posts say."""
    history = known.history
    size = len(known.keys) + 1
    shared = shared / history.labels.lengths(posts)  # Each of a post's tags has counted its terms.
    similarity = shared / np.sqrt(((rarity**2).sum() + 50) * history.terms.lengths(posts)) / history.rarity(3)
    near = best(similarity, _NEIGHBOURS)
    tags, positions = history.labels.gather(posts[near])
    closeness = similarity[near][positions]
    freshness = (len(history) - posts[near][positions]) ** -0.5
    return {
        "votes": np.bincount(tags, closeness**2, size) / ((similarity[near] ** 2).sum() + 0.01),
        "closest post": maxima(tags, closeness, size),
        "recent votes": np.bincount(tags, closeness**2 * freshness, size) ** 0.5,
    }


def _shares(found: _Cooccurrences, columns: Array, width: int, kinds: Array, rarity: Array) -> Features:
    """For each candidate, the root of the share of earlier posts that had it, among those with a term of this post."""
    if not len(found.tags):
        return dict.fromkeys(_SHARES, np.zeros(width))
    cells = found.terms * (width + 1) + columns[found.tags]
    totals = found.totals[:, None]
    counts = np.bincount(cells, None, len(kinds) * (width + 1)).reshape(len(kinds), -1)[:, :-1]
    fading_counts = np.bincount(cells, _LATELY[found.age], len(kinds) * (width + 1)).reshape(len(kinds), -1)[:, :-1]
    shares = counts / (totals + 1.5)
    lately = fading_counts / (4 * (1 - 0.75**totals) + 1)
    rows = {kind: kinds == kind for kind in (WORD, PAIR, DOMAIN, SITE, SECTION, ADDRESS)}
    ranked = np.sort(np.concatenate([shares[rows[WORD]], np.zeros((2, width))]), axis=0)

    def highest(values: Array, kind: str) -> Array:
        maximum: Array = values[rows[kind]].max(axis=0, initial=0)
        return maximum

    features = {
        "best word": ranked[-1],
        "second word": ranked[-2],
        "all terms": rarity @ shares / (rarity.sum() + 5),
        "word lately": highest(lately, WORD),
        "proven word": highest(shares * counts / (counts.max(axis=0) + 2), WORD),
        "pair": highest(shares, PAIR),
        "pair lately": highest(lately, PAIR),
        "domain": highest(shares, DOMAIN),
        "site": highest(shares, SITE),
        "site lately": highest(lately, SITE),
        "section": highest(shares, SECTION),
        "address": highest(shares, ADDRESS),
        "log site's posts": np.log1p(found.totals[rows[SITE]].sum()),
        "log word's posts": np.log1p(highest(counts, WORD)),
    }
    return {name: np.sqrt(features[name]) for name in _SHARES}


def _company_features(rows: Array, columns: Array, strength: Array) -> Features:
    """How often each candidate was used together with the strongest others, given each use's post and candidate."""
    tagged = np.zeros((rows.max(initial=0) + 1, len(strength) + 1), np.float32)
    tagged[rows, columns] = 1
    leaders = best(strength, 4)
    together = tagged[:, leaders].T @ tagged[:, :-1]
    counts = together[np.arange(len(leaders)), leaders]
    together[np.arange(len(leaders)), leaders] = 0
    company = strength[leaders, None] * together / (counts[:, None] + 2)
    return {"best companion": np.sqrt(company.max(axis=0, initial=0)), "all companions": np.sqrt(company.sum(axis=0))}


def _use_features(habits: Habits, keys: list[str], everybodys_uses: Array) -> Features:
    uses, first, last = np.array([habits.uses.get(key, _NEVER_USED) for key in keys]).reshape(-1, 3).T
    return {
        "log uses by others": np.log1p((everybodys_uses - uses).clip(0)),
        "was used": uses > 0,
        "log uses": np.log1p(uses),
        "log posts since first use": np.log(habits.posts - first),
        "log posts since last use": np.log(habits.posts - last),
        "log share of posts": np.log((uses + 0.3) / (habits.posts + 3)),
    }


def _habit_features(habits: Habits, wording: PostWords) -> Features:
    return {
        "log user's posts": np.log1p(habits.posts),
        "log tags a post": np.log(habits.share("tags", "posts", 2.5) + 0.1),
        "rate of new tags": habits.share("new", "tags", 0.4),
        "rate of tags from titles": habits.share("copied", "tags", 0.4),
        "rate of new tags from titles": habits.share("coined", "posts", 0.3) ** 0.5,
        "rate of phrases": habits.share("phrases", "tags", 0.1),
        "rate of new phrases": habits.share("coined phrases", "coined", 0.1),
        "log title's words": np.log1p(len(wording.title)),
        "title is in title case": wording.post.title.istitle(),
    }
