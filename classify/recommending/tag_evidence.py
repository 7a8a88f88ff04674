"""What speaks for each tag: the post's own words, what went with them before, and the user's habits."""

from dataclasses import dataclass

import numpy as np

from themecrawl.classify.recommending.arrays import Array, best, maxima
from themecrawl.classify.recommending.history import ADDRESS, DOMAIN, NOBODY, PAIR, SECTION, SITE, WORD, kinds_of
from themecrawl.classify.recommending.posts import Post
from themecrawl.classify.recommending.tag_history import Habits, TagHistory, post_terms
from themecrawl.classify.recommending.wording import (
    MAX_CHARACTERS,
    address_words,
    filler_words,
    root,
    run_together,
    spelled_words,
    tag_key,
)
from themecrawl.ingest.addresses import site_of

CANDIDATES = 64
_PHRASES = 28
_SCANNED, _POSTINGS = 10_000, 100
"""Among a term's newest `_SCANNED` posts, the user's own newest `_POSTINGS` count, and as many of other users'."""
_LATEST = 200
_FADING = np.array([[1], [0.4], [0.1], [0.015]]) * np.array([[0], [0.6], [0.9], [0.985]]) ** np.arange(_LATEST)
_LATELY = 0.75 ** np.arange(_POSTINGS)
_FEW_POSTS = 200
_NEIGHBOURS = 20


@dataclass(frozen=True, slots=True)
class Evidence:
    """One entry, or one row, for each candidate."""

    keys: list[str]
    features: Array
    phrases: dict[str, list[str]]
    """The candidates that stand in the post, as they are written there."""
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


def weigh_up(known: TagHistory, post: Post) -> Evidence:
    history, habits = known.history, known.habits.get(post.user) or Habits()
    spelled, address, keywords = spelled_words(post.title), address_words(post.url), known.keywords(post)
    title = [word.casefold() for word in spelled]
    names = [name for name in post_terms(post, title, address, keywords) if name in history.vocabulary]
    terms = [history.vocabulary[name] for name in names]
    rarity = history.rarity(history.frequencies.values[terms])
    own, others = _pairs(known, terms, history.user_numbers.get(post.user, NOBODY))
    phrases = _phrases(known, spelled, address, keywords)
    named = _named(known, [*title, *address, *keywords])
    recent, recency = _recency(known, post)
    similar, rows = np.unique(own.posts, return_inverse=True)
    votes = _votes(known, similar, np.bincount(rows, rarity[own.terms] ** 2), rarity)

    rough = 0.3 * (votes[0] + named**2) + np.sqrt(np.bincount(recent, (0, 0.15, 0.2, 1, 0, 0, 0) @ recency, len(named)))
    for pairs, weight in ((own, 1.0), (others, 0.4)):
        rough += np.bincount(pairs.tags, weight / (pairs.totals[pairs.terms] + 2), len(rough))
    likeliest = best(rough, CANDIDATES - _PHRASES)
    keys = list(dict.fromkeys([*(known.keys[tag] for tag in likeliest.tolist() if rough[tag]), *phrases]))
    # The last number, which is no tag's, stands for every phrase that nobody has used as a tag.
    tags = np.array([known.numbers.get(key, len(known.keys)) for key in keys], np.intp)
    # A tag's column among the candidates; one more column takes all other tags.
    columns = np.full(len(named), len(tags))
    columns[tags] = np.arange(len(tags))

    kinds = kinds_of(names)
    from_own, from_others = (_from_terms(pairs, columns, len(tags), kinds, rarity) for pairs in (own, others))
    use = np.array([habits.uses.get(key, (0, -9999, -9999)) for key in keys]).reshape(-1, 3).T
    contested = np.vstack([from_own[:5], votes[:, tags]])
    groups = [
        from_own,
        from_others[[0, 1, 2, 5, 8, 11]],
        votes[:, tags],
        contested - contested.max(axis=1, keepdims=True, initial=0),
        np.sqrt([np.bincount(columns[recent], weights, len(tags) + 1)[:-1] for weights in recency]),
        _from_company(rows, columns[own.tags], from_own[0] * (1 + named[tags])),
        [named[tags], named[tags] > 0.99, np.log1p((np.append(known.uses.values, 0)[tags] - use[0]).clip(0))],
        [use[0] > 0, np.log1p(use[0]), *np.log(habits.posts - use[1:]), np.log((use[0] + 0.3) / (habits.posts + 3))],
        _from_wording(known, post, keys, phrases, title, address, keywords),
        _of_the_user(habits, post, title)[:, None].repeat(len(keys), 1),
    ]
    features = np.vstack(groups).T.astype(np.float32)
    on_address = np.maximum(from_own[11], from_others[11])
    return Evidence(keys, features, phrases, on_address, from_own[8], from_own[0], habits.posts - use[2])


def _pairs(known: TagHistory, terms: list[int], user: int) -> list[_Pairs]:
    """Those of the user, and those of everybody else."""
    history, found = known.history, []
    all_posts, all_terms = history.postings(terms, _SCANNED if len(history.user_numbers) > 1 else _POSTINGS)
    is_own = history.users.values[all_posts] == user
    for chosen in (is_own, ~is_own):
        posts, positions = all_posts[chosen], all_terms[chosen]
        totals = np.bincount(positions, minlength=len(terms))
        age = totals.cumsum()[positions] - 1 - np.arange(len(posts))
        kept = np.flatnonzero(age < _POSTINGS)
        tags, rows = history.labels.gather(posts[kept])
        rows = kept[rows]
        found.append(_Pairs(positions[rows], tags, posts[rows], age[rows], np.minimum(totals, _POSTINGS)))
    return found


def _phrases(known: TagHistory, title: list[str], address: list[str], keywords: list[str]) -> dict[str, list[str]]:
    """Words and runs of words that could be tags, by their keys: those that somebody has used, then the likeliest."""
    used: dict[str, list[str]] = {}
    unused: dict[str, list[str]] = {}
    # Later on, its frequency gives such a word away.
    fillers = filler_words() if len(known.history) < _FEW_POSTS else frozenset()
    for source, longest_new in ((title, 2), (keywords, 0), (address, 1)):
        folded = [word.casefold() for word in source]
        join = "".join if "".join(folded).isascii() else run_together
        for length in (1, 2, 3):
            for start in range(len(source) - length + 1):
                key = join(run := folded[start : start + length])
                if key in known.numbers:
                    used.setdefault(key, source[start : start + length])
                elif length <= longest_new and len(key) > 1 and not key.isdigit() and fillers.isdisjoint(run):
                    unused.setdefault(key, source[start : start + length])
    return dict([*(used | unused).items()][:_PHRASES])


def _named(known: TagHistory, found: list[str]) -> Array:
    """For each tag, the share of its words that the post has, whatever their endings and order."""
    names = known.names
    terms = {names.vocabulary[stem] for stem in map(root, found) if stem in names.vocabulary}
    tags = names.postings(terms, _POSTINGS)[0]
    return np.bincount(tags, 1 / names.terms.lengths(tags), len(known.keys) + 1).astype(float)


def _recency(known: TagHistory, post: Post) -> tuple[Array, Array]:
    """The tags of the user's latest posts, each with weights on several scales; the last is ACT-R's activation."""
    posts, seconds = known.history.latest(post, _LATEST)
    tags, ago = known.history.labels.gather(posts)
    by_time = [np.exp(-seconds / 600), 0.3 * np.exp(-seconds / 86_400), 10 / np.sqrt(seconds + 60)]
    return tags, np.vstack([_FADING[:, : len(posts)], by_time]).take(ago, axis=1)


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


def _from_terms(pairs: _Pairs, columns: Array, width: int, kinds: Array, rarity: Array) -> Array:
    """How often each candidate went with the post's words, pairs of words, site and address."""
    if not len(pairs.tags):
        return np.zeros((14, width))
    shape, totals = (len(kinds), width + 1), pairs.totals[:, None]
    cells = pairs.terms * shape[1] + columns[pairs.tags]
    counts, lately = (
        np.bincount(cells, weights, shape[0] * shape[1]).reshape(shape)[:, :-1]
        for weights in (None, _LATELY[pairs.age])
    )
    shares, lately, is_word = counts / (totals + 1.5), lately / (4 * (1 - 0.75**totals) + 1), kinds == WORD
    ranked = np.sort(np.vstack([shares[is_word], np.zeros((2, width))]), axis=0)

    def highest(values: Array, kind: str) -> Array:
        found: Array = values[kinds == kind].max(axis=0, initial=0)
        return found

    return np.sqrt(
        [
            ranked[-1],
            ranked[-2],
            rarity @ shares / (rarity.sum() + 5),
            highest(lately, WORD),
            highest(shares * counts / (counts.max(axis=0) + 2), WORD),
            highest(shares, PAIR),
            highest(lately, PAIR),
            highest(shares, DOMAIN),
            highest(shares, SITE),
            highest(lately, SITE),
            highest(shares, SECTION),
            highest(shares, ADDRESS),
            np.full(width, np.log1p(pairs.totals[kinds == SITE].sum())),
            np.log1p(highest(counts, WORD)),
        ]
    )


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


def _from_wording(
    known: TagHistory,
    post: Post,
    keys: list[str],
    phrases: dict[str, list[str]],
    title: list[str],
    address: list[str],
    keywords: list[str],
) -> Array:
    """Where and how each candidate stands in the post, and how often standing there made it a tag."""
    history, rows = known.history, []
    in_title, in_address, site = tag_key(post.title[:MAX_CHARACTERS]), "".join(address), site_of(post.url)

    def frequency(term: str) -> int:
        return int(history.frequencies.values[history.vocabulary[term]]) if term in history.vocabulary else 0

    for key in keys:
        position = in_title.find(key)
        row: list[float] = [len(key), position >= 0, key in in_address, key in site, key in keywords]
        if phrase := phrases.get(key):
            roots = [root(word.casefold()) for word in phrase]
            counts = [frequency(stem) for stem in roots]
            whole = counts[0] if len(roots) == 1 else frequency(PAIR + " ".join(roots[:2]))
            uses = int(known.uses.values[known.numbers[key]]) if key in known.numbers else 0
            row += [1, len(phrase) > 1, position == 0, position / (len(in_title) + 1), in_title.count(key) > 1]
            row += [
                all(word[0].isupper() for word in phrase),
                not phrase[0][1:].islower(),
                " ".join(phrase) in post.title,
            ]
            row += [min(map(len, phrase)), whole, max(counts), 1000 * max(counts) / (len(history) + 20)]
            row += [10 * uses / (whole + 1), 10 * (whole + 0.5) / (min(counts) + 1)]
        rows.append(row + [0] * (19 - len(row)))
    features = np.array(rows, float).reshape(-1, 19).T
    features[0], features[13:] = np.log1p(features[0]), np.log1p(features[13:])
    return features


def _of_the_user(habits: Habits, post: Post, title: list[str]) -> Array:
    return np.array(
        [
            np.log1p(habits.posts),
            np.log(habits.share("tags", "posts", 2.5) + 0.1),
            habits.share("new", "tags", 0.4),
            habits.share("copied", "tags", 0.4),
            habits.share("coined", "posts", 0.3) ** 0.5,
            habits.share("phrases", "tags", 0.1),
            habits.share("coined phrases", "coined", 0.1),
            np.log1p(len(title)),
            post.title.istitle(),
        ]
    )
