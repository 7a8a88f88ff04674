"""Finds the bookmarks that resemble a post, and what they say about its folder."""

from dataclasses import dataclass

import numpy as np

from themecrawl.classify.recommending.arrays import Array, Features, best, maxima
from themecrawl.classify.recommending.folder_history import FolderHistory
from themecrawl.classify.recommending.history import NOBODY, kinds_of
from themecrawl.classify.recommending.posts import Post

_NEIGHBOURS = 40
_POSTINGS = 200
"""Only a term's newest posts count, which bounds the work and lets old habits fade."""
_RIDGE = 0.5


@dataclass(frozen=True, slots=True)
class Matches:
    """The known terms of a post, and the earlier posts that share them."""

    names: list[str]
    kinds: Array
    terms: Array
    posts: Array
    positions: Array
    """For each of `posts`, which of the terms it shares."""
    length: float
    similarity: Array
    """The cosine with every earlier post."""


def match(tree: FolderHistory, post: Post, overlooked: Array) -> Matches:
    history = tree.history
    all_names = tree.terms(post)
    names, numbers = history.known(all_names)
    terms = np.array(numbers, np.intp)
    posts, positions = history.postings(numbers, _POSTINGS)
    if len(overlooked):
        kept = ~np.isin(posts, overlooked)
        posts = posts[kept]
        positions = positions[kept]
    emphasis = np.fromiter(map(all_names.get, names), float, len(names))
    squares = tree.weights.values[terms] ** 2 * emphasis
    length = np.sqrt(squares @ emphasis + 0.2 * (len(all_names) - len(names)) * history.rarity(1) ** 2 + 1)
    similarity = np.bincount(posts, squares[positions], len(history)) / (length * tree.lengths.values)
    return Matches(names, kinds_of(names), terms, posts, positions, length, np.minimum(similarity, 1))


def neighbour_features(tree: FolderHistory, similarity: Array, sizes: Array) -> Features:
    """For every folder. The ridge regression sees the nearest posts alone, and counts near-duplicates only once."""
    history = tree.history
    size = len(tree.labels)
    near = best(similarity, _NEIGHBOURS)
    near = near[similarity[near] > 0]
    closeness = similarity[near]
    coefficients = np.linalg.solve(_kernel(tree, near), closeness)
    folders, positions = history.labels.gather(near)
    filed = (closeness * (history.users.values[near] != NOBODY))[positions]
    freshness = (len(history) - near[positions]) ** -0.5
    totals = np.bincount(history.labels.items.values, history.labels.spread(similarity), size)
    return {
        "ridge": np.bincount(folders, coefficients[positions], size),
        "closest bookmark": maxima(folders, filed, size),
        "votes": np.bincount(folders, filed**2, size) ** 0.5,
        "recent votes": np.bincount(folders, filed**2 * freshness, size) ** 0.5,
        "centroid": totals / (sizes + 3) ** 0.7,
        "mean similarity": totals / (sizes + 2),
    }


def _kernel(tree: FolderHistory, posts: Array) -> Array:
    """The cosines among posts, with the ridge. Only terms that two of them share need a column."""
    terms, rows = tree.history.terms.gather(posts)
    weights = tree.weights.values[terms]
    weights /= np.sqrt(np.bincount(rows, weights**2, len(posts)) + 1)[rows]
    # One occurrence stands for all of its term, which groups them without sorting.
    occurrence = np.empty(len(tree.weights), np.intp)
    occurrence[terms] = np.arange(len(terms))
    groups = occurrence[terms]
    shared = (np.bincount(groups) > 1).nonzero()[0]
    # All other terms fall into one more column, which is left out.
    columns = np.full(len(terms), len(shared))
    columns[shared] = np.arange(len(shared))
    vectors = np.zeros((len(posts), len(shared) + 1), np.float32)
    vectors.ravel()[rows * vectors.shape[1] + columns[groups]] = weights.astype(np.float32)
    kernel: Array = vectors[:, :-1] @ vectors[:, :-1].T
    kernel.ravel()[:: len(posts) + 1] = 1 + _RIDGE
    return kernel
