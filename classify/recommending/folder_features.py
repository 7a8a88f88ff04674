"""What speaks for each folder: similar bookmarks, its name, the site, recent use, and its neighbours in the tree."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from themecrawl.classify.recommending.arrays import Array, Features, below_best, best, maxima, of_rows
from themecrawl.classify.recommending.folder_history import FolderHistory
from themecrawl.classify.recommending.folder_neighbours import Matches, match, neighbour_features
from themecrawl.classify.recommending.history import ADDRESS, DOMAIN, PAIR, SECTION, SITE, WORD
from themecrawl.classify.recommending.posts import Post

CANDIDATES = 32
_LATEST = 100
_PLACES = {"site": SITE, "domain": DOMAIN, "section": SECTION}


@dataclass(frozen=True, slots=True)
class FolderCandidates:
    folders: Array
    features: Features
    words: list[str]
    """Those of the post that earlier posts have too."""
    word_strengths: Array
    """How strongly each word, in a row, points to each candidate."""


def folder_candidates(tree: FolderHistory, post: Post, allowed: Array, as_if_new: bool) -> FolderCandidates:
    """The likeliest of the allowed folders. With `as_if_new`, earlier posts of this address are overlooked."""
    history = tree.history
    own_posts = history.posts_of(post.url)
    overlooked = own_posts if as_if_new else own_posts[:0]
    sizes = tree.sizes.values - np.bincount(history.labels.gather(overlooked)[0], minlength=len(tree.labels))
    matches = match(tree, post, overlooked)

    # These are computed for every folder, and choose the candidates.
    content = neighbour_features(tree, matches.similarity, sizes) | _name_features(tree, matches)
    content |= _family_features(tree, content, sizes)
    recency, habits = _recency_features(tree, post, matches.similarity)
    rough = 3 * content["smoothed ridge"] + 0.5 * content["closest bookmark"] + content["name similarity"]
    rough += 0.5 * recency["recency"] + 0.02 * np.log1p(sizes)
    if len(own_posts) and not as_if_new:
        rough[history.labels.gather(own_posts)[0]] += 10
    folders = np.flatnonzero(allowed)
    folders = folders[best(rough[folders], CANDIDATES)]

    counts = _term_counts(tree, matches, folders)
    is_word = matches.kinds == WORD
    features = of_rows(content, folders) | _word_features(tree, matches, counts, sizes[folders])
    features |= below_best(features)
    features |= _place_features(matches.kinds, counts)
    features |= of_rows(recency, folders)
    features |= _tree_features(tree, content | recency, sizes, folders)
    smoothed = features["smoothed ridge"]
    features["log smoothed ridge"] = np.log(smoothed.clip(0) + 0.01)
    features["log rank"] = np.log((-smoothed).argsort().argsort() + 1)
    features |= habits
    features["log bookmarks"] = np.log1p(sizes.sum())
    features["log known words"] = np.log1p(is_word.sum())
    strengths = counts.inside[is_word] ** 1.25 / (counts.totals[is_word] + 2)
    return FolderCandidates(folders, features, list(compress(matches.names, is_word.tolist())), strengths)


def _name_features(tree: FolderHistory, matches: Matches) -> Features:
    terms, folders, shares = tree.names()
    in_post = np.zeros(len(tree.weights), bool)
    in_post[matches.terms] = True
    found = np.flatnonzero(in_post[terms])
    contained = np.bincount(folders[found], shares[found], len(tree.labels)).astype(float)
    return {
        "name similarity": contained * tree.lengths.values[tree.name_posts.values] / matches.length,
        "share of name in post": contained,
    }


def _family_features(tree: FolderHistory, content: Features, sizes: Array) -> Features:
    """The scores of a folder's siblings together, and those of its whole branch."""
    branches = tree.branches()
    families = np.where(branches == np.arange(len(branches)), branches, tree.parents.values)
    ridge = content["ridge"]
    votes = content["votes"] ** 2
    features = {
        "siblings' ridge": np.bincount(families, ridge)[families],
        "branch's ridge": np.bincount(branches, ridge)[branches],
        "siblings' votes": np.bincount(families, votes)[families] ** 0.5,
        "branch's votes": np.bincount(branches, votes)[branches] ** 0.5,
        "share of branch's name in post": content["share of name in post"][branches],
    }
    relatives = features["siblings' ridge"] + features["branch's ridge"]
    features["smoothed ridge"] = ridge + 0.3 * content["centroid"] + 0.1 * relatives + 0.008 * np.log1p(sizes)
    return features


def _recency_features(tree: FolderHistory, post: Post, similarity: Array) -> tuple[Features, Features]:
    """How lately each folder was used, and how much that means to this user."""
    posts, seconds = tree.history.latest(post, _LATEST)
    folders, posts_ago = tree.history.labels.gather(posts)
    size = len(tree.labels)
    ages = seconds[posts_ago]
    recency = maxima(folders, 1 / (1 + posts_ago), size)
    of_folders = {
        "used last": recency == 1,
        "recency": recency,
        "log recency": np.log(recency + 1 / _LATEST),
        "recency in time": maxima(folders, np.maximum(0, 1 - np.log1p(ages) / 18), size),
        "share of last 2": np.bincount(folders, 0.5**posts_ago / 2, size) ** 0.5,
        "share of last 7": np.bincount(folders, 0.85**posts_ago * 0.15, size) ** 0.5,
        "share of last 30": np.bincount(folders, 0.97**posts_ago * 0.03, size) ** 0.5,
        "uses this hour": np.log1p(np.bincount(folders, np.exp(-ages / 3600), size)),
        "uses this week": np.log1p(np.bincount(folders, np.exp(-ages / 604_800), size)),
        "similarity to recent posts": maxima(folders, similarity[posts[posts_ago]] * 0.7**posts_ago, size),
    }
    # What a program filed in one go, folder by folder, is no habit.
    by_hand = np.abs(np.diff(ages)) > 1
    repeats = (folders[1:] == folders[:-1])[by_hand]
    habits = {
        "has dated posts": len(posts) > 0,
        "log seconds since last post": np.log1p(seconds[0]) if len(posts) else 10,
        "repeat rate": (repeats.sum() + 0.4) / (len(repeats) + 2),
        "repeat rate lately": (repeats[:10].sum() + 0.4) / (len(repeats[:10]) + 2),
        "variety of folders": np.count_nonzero(recency) / (len(folders) + 1),
    }
    return of_folders, habits


@dataclass(frozen=True, slots=True)
class _TermCounts:
    """A row for each of the post's known terms."""

    inside: Array
    """How often it occurs in each candidate."""
    totals: Array
    """How often in all folders, as one column."""


def _term_counts(tree: FolderHistory, matches: Matches, folders: Array) -> _TermCounts:
    # One more column takes all other folders.
    width = len(folders) + 1
    columns = np.full(len(tree.labels), len(folders))
    columns[folders] = np.arange(len(folders))
    labels, positions = tree.history.labels.gather(matches.posts)
    cells = matches.positions[positions] * width + columns[labels]
    counts = np.bincount(cells, minlength=len(matches.names) * width).reshape(-1, width)
    return _TermCounts(counts[:, :-1], counts.sum(axis=1, keepdims=True))


def _word_features(tree: FolderHistory, matches: Matches, counts: _TermCounts, sizes: Array) -> Features:
    """A word's share is the part of its bookmarks that lie in a folder; its coverage, the part of the folder's."""
    is_word = matches.kinds == WORD
    all_shares = counts.inside / (counts.totals + 2)
    shares = all_shares[is_word]
    coverage = counts.inside[is_word] / (sizes + 3)
    lift = counts.inside / (counts.totals + 1) * len(tree.history) / (sizes + 10)
    weights = tree.weights.values[matches.terms]
    rarity = weights[is_word]
    ranked = np.sort(np.concatenate([shares, np.zeros((2, len(sizes)))]), axis=0)
    return {
        "best word's share": ranked[-1],
        "second word's share": ranked[-2],
        "all words' shares": np.sqrt((shares**2).sum(axis=0)),
        "best pair's share": all_shares[matches.kinds == PAIR].max(axis=0, initial=0),
        "most typical word": (shares * coverage).max(axis=0, initial=0) ** 0.5,
        "words' coverage": rarity @ coverage / 10,
        "words' lift": np.log1p(lift[is_word]).sum(axis=0) / 10,
        "naive Bayes": weights @ np.log1p(lift / 3) / (weights.sum() + 1),
        "words seen in folder": rarity @ (shares > 0) / (rarity.sum() + 1),
    }


def _place_features(kinds: Array, counts: _TermCounts) -> Features:
    features = {}
    for place, kind in _PLACES.items():
        count = counts.inside[kinds == kind].sum(axis=0)
        total = counts.totals[kinds == kind].sum()
        features[f"share of {place}"] = count / (total + 1)
        features[f"log count from {place}"] = np.log1p(count)
        features[f"log total from {place}"] = np.log1p(total)
    features["holds address"] = counts.inside[kinds == ADDRESS].any(axis=0)
    return features


def _tree_features(tree: FolderHistory, scores: Features, sizes: Array, folders: Array) -> Features:
    """A folder's size, and the scores of its parent, its siblings and its children."""
    # Numbers are shifted by one here, so that 0 stands for the top of the tree.
    parents = tree.parents.values + 1
    own_parents = parents[folders]
    has_parent = tree.branches()[folders] != folders
    length = len(parents) + 1
    own_sizes = sizes[folders]
    children_sizes = np.bincount(parents, sizes, length)[folders + 1]
    features = {
        "has parent": has_parent,
        "has children": np.bincount(parents, minlength=length)[folders + 1] > 0,
        "is empty": own_sizes == 0,
        "log size": np.log1p(own_sizes),
        "log share of bookmarks": np.log((own_sizes + 0.5) / (sizes.sum() + 1)),
        "children's share": children_sizes / (own_sizes + children_sizes + 1),
    }
    for name in ("ridge", "share of name in post", "recency"):
        positive = np.maximum(scores[name], 0)
        inside = np.bincount(parents, positive, length)
        features[f"{name} of parent"] = scores[name][own_parents - 1] * has_parent
        features[f"{name} of siblings"] = np.tanh(inside[own_parents] - positive[folders]) * has_parent
        features[f"{name} of children"] = np.tanh(inside[folders + 1])
    return features
