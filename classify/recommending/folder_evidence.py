"""What speaks for each folder: similar bookmarks, its name, the site, recent use, and its neighbours in the tree."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from themecrawl.classify.recommending.arrays import Array, best, maxima, stacked
from themecrawl.classify.recommending.folder_history import FolderHistory
from themecrawl.classify.recommending.folder_neighbours import Matches, from_neighbours, match
from themecrawl.classify.recommending.history import ADDRESS, DOMAIN, GRAM, PAIR, SECTION, SITE, WORD
from themecrawl.classify.recommending.posts import Post

CANDIDATES = 32
_LATEST = 100


@dataclass(frozen=True, slots=True)
class Evidence:
    """One entry, or one row, for each candidate."""

    folders: Array
    features: Array
    holds_address: Array
    site_share: Array
    from_site: Array
    """How many bookmarks of the post's site it holds."""
    named: Array
    """How much of its name the post contains."""
    posts_ago: Array
    likeness: Array
    words: list[str]
    """The post's word that points to it most."""
    word_strength: Array
    wording: Array
    """How strongly all the post's words together point to it."""


def weigh_up(tree: FolderHistory, post: Post, allowed: Array, as_if_new: bool) -> Evidence:
    """The likeliest of the allowed folders. With `as_if_new`, earlier posts of this address are overlooked."""
    own = tree.history.posts_of(post.url) if as_if_new else np.zeros(0, np.intp)
    sizes = tree.sizes.values - np.bincount(tree.history.labels.gather(own)[0], minlength=len(tree.labels))
    matches = match(tree, post, own)
    ridge, likeness, votes, fresh_votes = from_neighbours(tree, matches.similarity)
    name_likeness, named = _from_names(tree, matches)
    posts_ago, recency, habits = _from_recency(tree, post, matches.similarity)
    shared_ridge, shared_votes = _from_relatives(tree, ridge), _from_relatives(tree, votes) ** 0.5
    smoothed = ridge + 0.1 * shared_ridge.sum(axis=0) + 0.008 * np.log1p(sizes)
    rough = 3 * smoothed + 0.5 * likeness + name_likeness + 0.5 / posts_ago + 0.02 * np.log1p(sizes)
    if not as_if_new and ADDRESS in matches.kinds:
        rough[tree.history.labels.gather(tree.history.posts_of(post.url))[0]] += 10
    folders = np.flatnonzero(allowed)
    folders = folders[best(rough[folders], CANDIDATES)]

    counts, totals = _counts(tree, matches, folders)
    is_word = matches.kinds == WORD
    by_word, from_terms = _from_terms(tree, matches, counts, totals, sizes[folders], is_word)
    from_places = _from_places(matches.kinds, counts, totals)
    words = ["", *compress(matches.names, is_word.tolist())]
    scores = [ridge, likeness, votes**0.5, fresh_votes**0.5, name_likeness, named, smoothed]
    contested = np.concatenate([np.concatenate([scores, shared_ridge, shared_votes])[:, folders], from_terms])
    groups = [
        contested,
        contested - contested.max(axis=1, keepdims=True, initial=0),
        from_places,
        [np.log(smoothed[folders].clip(0) + 0.01), np.log((-smoothed[folders]).argsort().argsort() + 1)],
        [named[tree.tops.values[folders]]],
        recency[:, folders],
        _from_tree(tree, np.array([ridge, named, 1 / posts_ago]), folders),
        [np.log1p(sizes[folders]), sizes[folders] == 0, np.log((sizes[folders] + 0.5) / (sizes.sum() + 1))],
        np.array([*habits, np.log1p(sizes.sum()), np.log1p(is_word.sum())])[:, None].repeat(len(folders), 1),
    ]
    return Evidence(
        folders,
        stacked(*groups),
        holds_address=from_places[-1] > 0,
        site_share=from_places[0],
        from_site=np.expm1(from_places[1]),
        named=named[folders],
        posts_ago=posts_ago[folders],
        likeness=likeness[folders],
        words=[words[position] for position in by_word.argmax(axis=0).tolist()],
        word_strength=by_word.max(axis=0),
        wording=from_terms[2],
    )


def _from_names(tree: FolderHistory, matches: Matches) -> tuple[Array, Array]:
    """For each folder, the likeness of its name to the post, and how much of the name the post contains."""
    terms, folders, shares = tree.names()
    in_post = np.zeros(len(tree.weights), bool)
    in_post[matches.terms] = True
    found = np.flatnonzero(in_post[terms])
    contained = np.bincount(folders[found], shares[found], len(tree.labels)).astype(float)
    return contained * tree.lengths.values[tree.name_posts.values] / matches.length, contained


def _counts(tree: FolderHistory, matches: Matches, folders: Array) -> tuple[Array, Array]:
    """How often each term occurs in each candidate, and in all folders."""
    columns = np.full(len(tree.labels), len(folders))
    columns[folders] = np.arange(len(folders))
    kept = (matches.kinds != GRAM)[matches.positions]
    labels, positions = tree.history.labels.gather(matches.posts[kept])
    shape = (len(matches.names), len(folders) + 1)
    cells = matches.positions[kept][positions] * shape[1] + columns[labels]
    counts = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
    return counts[:, :-1], counts.sum(axis=1, keepdims=True)


def _from_terms(
    tree: FolderHistory, matches: Matches, counts: Array, totals: Array, sizes: Array, is_word: Array
) -> tuple[Array, Array]:
    """How strongly each word, after a row for none, points to each candidate; and what the words say together."""
    is_pair = matches.kinds == PAIR
    shares = counts / (totals + 2)
    by_word, rarity = shares[is_word], tree.weights.values[matches.terms[is_word]]
    coverage = counts[is_word] / (sizes + 3)
    lift = np.log1p(counts[is_word] / (totals[is_word] + 1) * len(tree.history) / (sizes + 10))
    ranked = np.sort(np.concatenate([by_word, np.zeros((2, len(sizes)))]), axis=0)
    return np.concatenate([np.zeros((1, len(sizes))), by_word * counts[is_word] ** 0.25]), np.array(
        [
            ranked[-1],
            ranked[-2],
            np.sqrt((by_word**2).sum(axis=0)),
            shares[is_pair].max(axis=0, initial=0),
            (by_word * coverage).max(axis=0, initial=0) ** 0.5,
            rarity @ coverage / 10,
            lift.sum(axis=0) / 10,
            rarity @ (by_word > 0) / (rarity.sum() + 1),
        ]
    )


def _from_recency(tree: FolderHistory, post: Post, similarity: Array) -> tuple[Array, Array, list[float]]:
    """Posts since each folder's last use, its other marks of recency, and how much recency means to this user."""
    posts, seconds = tree.history.latest(post, _LATEST)
    folders, ago = tree.history.labels.gather(posts)
    size, ages = len(tree.labels), seconds[ago]
    nearness = maxima(folders, 1 / (1 + ago), size)
    fading = [0.5**ago / 2, 0.85**ago * 0.15, 0.97**ago * 0.03, np.exp(-ages / 3600), np.exp(-ages / 604_800)]
    recency = [
        nearness == 1,
        nearness,
        np.log(nearness + 1 / _LATEST),
        maxima(folders, np.maximum(0, 1 - np.log1p(ages) / 18), size),
        *(np.bincount(folders, weights, size) ** 0.5 for weights in fading[:3]),
        *(np.log1p(np.bincount(folders, weights, size)) for weights in fading[3:]),
        maxima(folders, similarity[posts[ago]] * 0.7**ago, size),
    ]
    # What a program filed in one go, folder by folder, is no habit.
    by_hand = np.abs(np.diff(ages)) > 1
    repeats = (folders[1:] == folders[:-1])[by_hand]
    habits = [
        len(posts) > 0,
        np.log1p(seconds[0]) if len(posts) else 10,
        (repeats.sum() + 0.4) / (len(repeats) + 2),
        (repeats[:10].sum() + 0.4) / (len(repeats[:10]) + 2),
        np.count_nonzero(nearness) / (len(folders) + 1),
    ]
    return 1 / (nearness + 1e-9), np.array(recency), habits


def _from_relatives(tree: FolderHistory, scores: Array) -> Array:
    """For each folder, the scores of its siblings together, and those of its whole branch."""
    parents, tops = tree.parents.values, tree.tops.values
    families = np.where(tops == np.arange(len(tops)), tops, parents)
    return np.array([np.bincount(groups, scores)[groups] for groups in (families, tops)])


def _from_tree(tree: FolderHistory, scores: Array, folders: Array) -> Array:
    """For each kind of score: the parent's, the best sibling's and the best child's."""
    parents, size = tree.parents.values + 1, len(tree.labels) + 1
    above = parents[folders]
    found = [above > 0, np.bincount(parents, minlength=size)[folders + 1] > 0]
    for score in scores:
        inside = np.bincount(parents, np.maximum(score, 0), size)
        siblings = (inside[above] - np.maximum(score[folders], 0)) * (above > 0)
        found += [np.append(0, score)[above], np.tanh(siblings), np.tanh(inside[folders + 1])]
    return np.array(found)


def _from_places(kinds: Array, counts: Array, totals: Array) -> Array:
    """For the site, the domain and the section: the folder's share, its count, and the total. Then the address."""
    features = []
    for kind in (SITE, DOMAIN, SECTION):
        count, total = counts[kinds == kind].sum(axis=0), totals[kinds == kind].sum()
        features += [count / (total + 1), np.log1p(count), np.full(len(count), np.log1p(total))]
    return np.array([*features, counts[kinds == ADDRESS].any(axis=0)])
