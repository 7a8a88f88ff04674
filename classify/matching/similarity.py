"""How alike two labels' articles are: 1 if they are drawn from one theme, and 0 if they have nothing in common."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, diags_array

from themecrawl.classify.arrays import Array, Sparse

_MOST_STEMS = 16_384
_TRANSLATION = 0.8
"""The cosine of two names that are taken for translations of each other."""
_TRANSLATION_BONUS = 0.15
_FEWEST_LABELS = 3
"""With fewer on a site, its standing words cannot be told from its themes' words."""


def stem_similarity(prominence: Sparse, truth: Sparse, sites: Sequence[str]) -> Array:
    """By TF-IDF, with more weight on the stems that tell labels apart. `sites` has each label's main site."""
    features = csr_array((np.log1p(prominence.data), prominence.indices, prominence.indptr), prominence.shape)
    frequencies = np.bincount(features.indices, minlength=features.shape[1])
    idf = np.log((1 + features.shape[0]) / (1 + frequencies)) + 0.1
    is_useful = (frequencies > 1) & ~_standing_words(features, truth, sites)
    features = _unit_rows(features @ diags_array(idf * is_useful))
    weights = _stem_weights(features, truth)
    kept = np.argsort(-weights, kind="stable")[:_MOST_STEMS]
    features = _unit_rows(features[:, kept] @ diags_array(weights[kept])).astype(np.float32)
    return _centroid_cosines((truth.T @ features).toarray(), truth)


def embedding_similarity(vectors: Array, truth: Sparse, languages: Sequence[str], name_vectors: Array) -> Array:
    """By sentence embeddings, less the direction that a language's labels share, and by the labels' names."""
    centroids = _label_means(truth) @ vectors.astype(np.float32)
    centred = vectors - centroids.mean(axis=0) * (len(languages) >= _FEWEST_LABELS)
    for language in set(languages):
        labels = np.flatnonzero(np.array(languages) == language)
        if len(labels) >= _FEWEST_LABELS:
            rows = truth[:, labels].sum(axis=1) > 0
            centred[rows] = vectors[rows] - centroids[labels].mean(axis=0)
    centred /= np.linalg.norm(centred, axis=1, keepdims=True).clip(min=1e-9)
    # Two countries' papers write about one theme less alike than two papers of one country. The root makes up for it.
    similarity = np.cbrt(_centroid_cosines(truth.T @ centred, truth).clip(min=0))
    names = name_vectors.astype(np.float32)
    return np.asarray(similarity + _TRANSLATION_BONUS * (names @ names.T >= _TRANSLATION))


def _centroid_cosines(sums: Array, truth: Sparse) -> Array:
    """The cosine between the centroids that the labels would have with endless articles.

    It is estimated from the mean cosine of two different articles, across the labels and within each. The plain
    cosine of two small labels' centroids is low even where they mean the same.
    """
    shared = (truth.T @ truth).toarray()
    sizes = np.diag(shared)
    pairs = np.outer(sizes, sizes) - shared
    mean_cosines = (sums @ sums.T - shared) / pairs.clip(min=1)
    coherence = np.diag(mean_cosines)
    # Chance can make a few articles look unrelated, and dividing by that would make their label resemble any other.
    lengths = np.sqrt(coherence.clip(min=max(np.median(coherence) / 4, 1e-6)))
    # A theme and its subtheme point the same way, but the subtheme's articles are closer to each other.
    breadth_ratios = np.minimum.outer(lengths, lengths) / np.maximum.outer(lengths, lengths)
    return np.asarray(mean_cosines / np.outer(lengths, lengths) * np.cbrt(breadth_ratios))


def _standing_words(features: Sparse, truth: Sparse, sites: Sequence[str]) -> Array:
    """The stems that some site puts in most articles, whatever their theme, such as its own name."""
    shares = _label_means(truth) @ features.astype(bool)
    is_standing = np.zeros(features.shape[1], bool)
    names = np.array(sites, object)
    for site in set(sites):
        labels = np.flatnonzero(names == site)
        if len(labels) >= _FEWEST_LABELS:
            is_standing |= (shares[labels] > 0.5).sum(axis=0) > 0.8 * len(labels)
    return is_standing


def _stem_weights(features: Sparse, truth: Sparse) -> Array:
    """The root of the share of each stem's variance that lies between the labels, damped for rare stems."""
    centroids = _label_means(truth) @ features
    between = centroids.power(2).mean(axis=0) - centroids.mean(axis=0) ** 2
    total = features.power(2).mean(axis=0)
    if truth.shape[1] < _FEWEST_LABELS or not total.any():
        return np.asarray(total > 0, float)
    return np.asarray(np.sqrt(between.clip(min=0) / (total + 3 * total.mean())))


def _label_means(truth: Sparse) -> Sparse:
    """Multiplied with documents, it gives each label's mean."""
    return csr_array(diags_array(1 / truth.sum(axis=0)) @ truth.T)


def _unit_rows(matrix: Sparse) -> Sparse:
    lengths = np.sqrt(matrix.power(2).sum(axis=1))
    return csr_array(diags_array(1 / lengths.clip(min=1e-9)) @ matrix)
