"""Fits the linear models of names and of words: one without each fold, and last one on them all."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, vstack
from sklearn.linear_model import Ridge

from themecrawl.ingest.extraction.body.bags import BUCKET_BITS, Bags, buckets_of
from themecrawl.ingest.extraction.body.outline import Flags, Floats, Table
from themecrawl.ingest.extraction.body.words import Keys
from training.body.examples import FOLDS, LabelledPage, fold_of

_BUCKETS = 1 << BUCKET_BITS
_FEWEST_SITES = 4

Target = tuple[Floats, Floats]
"""A value and a weight for each row."""


def name_models(examples: Sequence[LabelledPage]) -> list[Table]:
    bags = [example.vocabulary.name_bags() for example in examples]
    matrices = [_matrix(bag)[example.vocabulary.box_names] for bag, example in zip(bags, examples, strict=True)]
    return _models(examples, bags, matrices, [_name_targets(example) for example in examples])


def word_models(examples: Sequence[LabelledPage]) -> list[Table]:
    bags = [example.vocabulary.word_bags() for example in examples]
    return _models(examples, bags, [_matrix(bag) for bag in bags], [_word_targets(example) for example in examples])


def _near_body(example: LabelledPage) -> Flags:
    """The blocks in and around the article, where the hard choices are."""
    first, last = np.flatnonzero(example.labels.is_body)[[0, -1]]
    return np.array((first - 6 <= example.outline.order) & (example.outline.order <= last + 10))


def _word_targets(example: LabelledPage) -> list[Target]:
    is_body, weights = example.labels.is_body, example.weights
    # Measured from the rule that long blocks are body, so that a word is not rewarded for being in a long one.
    surprise = is_body - np.minimum(example.outline.size / 200, 0.8)
    return [(is_body - 0.3, weights), (surprise, weights * _near_body(example))]


def _name_targets(example: LabelledPage) -> list[Target]:
    outline, is_body = example.outline, example.labels.is_body
    known = outline.size * np.minimum(example.labels.trust, 1)
    body, size = outline.total(known * is_body), outline.total(known)
    purity = body / (size + 1e-9)
    # A name that a page uses a hundred times is one witness, not a hundred.
    uses = Counter(zip(outline.tags, outline.classes, strict=True))
    weights = np.array([uses[name] ** -0.7 for name in zip(outline.tags, outline.classes, strict=True)])
    weights *= np.minimum(size / 100, 1) ** 0.5
    is_near = outline.total(_near_body(example)) == outline.held
    return [(purity - 0.25, weights), (purity - 0.6, weights * is_near)]


def _matrix(bags: Bags) -> csr_array:
    return csr_array((bags.scale[bags.rows], (bags.rows, buckets_of(bags.keys))), (bags.count, _BUCKETS))


def _models(
    examples: Sequence[LabelledPage],
    bags: Sequence[Bags],
    matrices: Sequence[csr_array],
    targets: Sequence[list[Target]],
) -> list[Table]:
    matrix, columns = vstack(matrices), np.concatenate(targets, axis=2)
    folds = np.repeat([fold_of(example.site) for example in examples], [part.shape[0] for part in matrices])
    by_site = defaultdict(list)
    for example, bag in zip(examples, bags, strict=True):
        by_site[example.site].append(bag.keys)
    used = {site: np.unique(np.concatenate(keys)) for site, keys in by_site.items()}
    models = []
    for fold in range(FOLDS + 1):
        common = np.unique(buckets_of(_common([keys for site, keys in used.items() if fold_of(site) != fold])))
        known, model = matrix[:, common], np.zeros((_BUCKETS, len(columns)), np.float16)
        for column, (values, weights) in enumerate(columns):
            rows = (folds != fold) & (weights > 0)
            ridge = Ridge(alpha=4, fit_intercept=False, solver="sparse_cg", tol=1e-3)
            model[common, column] = ridge.fit(known[rows], values[rows], weights[rows]).coef_
        models.append(model.astype(np.float32))
    return models


def _common(keys_of_sites: Sequence[Keys]) -> Keys:
    keys, sites = np.unique(np.concatenate(keys_of_sites), return_counts=True)
    common: Keys = keys[sites >= _FEWEST_SITES]
    return common
