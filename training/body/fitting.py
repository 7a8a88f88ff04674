"""Fits the model's parts. Each part learns from what the parts before it say about sites that they never saw."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import lightgbm
import numpy as np
from scipy.sparse import csr_array, vstack
from sklearn.linear_model import Ridge

from themecrawl.ingest.extraction.body.bags import BUCKETS, Bags
from themecrawl.ingest.extraction.body.features import context_features, lexical_features, table_of
from themecrawl.ingest.extraction.body.forest import Forest, Table
from themecrawl.ingest.extraction.body.model import BodyModel, in_question
from themecrawl.ingest.extraction.body.outline import Flags, Floats
from training.body.examples import FOLDS, Example, fold_of

ROUGH = {"num_iterations": 50, "learning_rate": 0.2, "num_leaves": 24, "feature_fraction": 0.4}
FINE = {"num_iterations": 200, "learning_rate": 0.06, "num_leaves": 24, "feature_fraction": 0.25}
_COMMON = {
    "objective": "binary",
    "min_data_in_leaf": 60,
    "min_sum_hessian_in_leaf": 3,
    "lambda_l2": 20,
    "max_bin": 63,
    "use_missing": False,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}
_FEWEST_SITES = 4

Target = tuple[Floats, Floats]
"""A value and a weight for each bag."""


def fit(examples: Sequence[Example]) -> list[BodyModel]:
    """A model without each fold, and last the one that has seen them all."""
    folds = [fold_of(example.site) for example in examples]
    real = [example for example in examples if example.is_real]
    names = _linear_models(real, lambda example: example.names, _name_targets)
    words = _linear_models(real, lambda example: example.words, _word_targets)
    tables = [
        table_of(e.plain | lexical_features(e.outline, e.names.scores(names[fold]), e.words.scores(words[fold])))
        for e, fold in zip(examples, folds, strict=True)
    ]
    rough = _forests(examples, tables, [example.weights > 0 for example in examples], ROUGH)
    chances = [rough[fold].probabilities(table) for table, fold in zip(tables, folds, strict=True)]
    tables = [
        np.hstack([table, table_of(context_features(example.outline, chance))])
        for example, table, chance in zip(examples, tables, chances, strict=True)
    ]
    fine = _forests(examples, tables, [in_question(chance) for chance in chances], FINE)
    return [BodyModel(*parts) for parts in zip(names, words, rough, fine, strict=True)]


def _near_body(example: Example) -> Flags:
    """The blocks in and around the article, where the hard choices are."""
    first, last = np.flatnonzero(example.labels.is_body)[[0, -1]]
    return np.array((first - 6 <= example.outline.order) & (example.outline.order <= last + 10))


def _word_targets(example: Example) -> list[Target]:
    is_body, weights = example.labels.is_body, example.weights
    # Measured from the rule that long blocks are body, so that a word is not rewarded for being in a long one.
    surprise = is_body - np.minimum(example.outline.size / 200, 0.8)
    return [(is_body - 0.3, weights), (surprise, weights * _near_body(example))]


def _name_targets(example: Example) -> list[Target]:
    outline, is_body = example.outline, example.labels.is_body
    known = outline.size * np.minimum(example.labels.trust, 1)
    body, size = outline.total(known * is_body), outline.total(known)
    purity, coverage = body / (size + 1e-9), body / (body[0] + 1e-9)
    near = _near_body(example)
    # A name that a page uses a hundred times is one witness, not a hundred.
    uses = Counter(zip(outline.tags, outline.classes, strict=True))
    weights = np.array([uses[name] ** -0.7 for name in zip(outline.tags, outline.classes, strict=True)])
    weights *= np.minimum(size / 100, 1) ** 0.5
    is_near = outline.total(near) == outline.ends - outline.starts
    opened = example.weights * near
    return [
        (np.r_[purity - 0.25, is_body], np.r_[weights, 0 * opened]),
        (np.r_[purity, is_body] - 0.6, np.r_[weights * is_near, opened]),
        (np.r_[2 * purity * coverage / (purity + coverage + 1e-9), is_body], np.r_[weights, 0 * opened]),
    ]


def _linear_models(
    examples: Sequence[Example], bags_of: Callable[[Example], Bags], targets_of: Callable[[Example], list[Target]]
) -> list[Floats]:
    bags = [bags_of(example) for example in examples]
    matrix = vstack([csr_array((b.scale[b.rows], (b.rows, b.buckets)), (len(b.sizes), BUCKETS)) for b in bags])
    folds = np.repeat([fold_of(example.site) for example in examples], [len(bag.sizes) for bag in bags])
    targets = np.concatenate([targets_of(example) for example in examples], axis=2)
    used = {
        (example.site, bucket) for example, bag in zip(examples, bags, strict=True) for bucket in bag.buckets.tolist()
    }
    models = []
    for fold in range(FOLDS + 1):
        sites = np.bincount([bucket for site, bucket in used if fold_of(site) != fold], minlength=BUCKETS)
        common, model = sites >= _FEWEST_SITES, np.zeros((len(targets), BUCKETS))
        for row, (values, weights) in zip(model, targets, strict=True):
            rows = (folds != fold) & (weights > 0)
            ridge = Ridge(alpha=4, fit_intercept=False, solver="sparse_cg", tol=1e-3)
            row[common] = ridge.fit(matrix[rows][:, common], values[rows], weights[rows]).coef_
        models.append(model.astype(np.float16).astype(float))
    return models


def _forests(
    examples: Sequence[Example], tables: Sequence[Table], chosen: Sequence[Flags], settings: dict[str, Any]
) -> list[Forest]:
    rows = np.concatenate(chosen)
    folds = np.repeat([fold_of(example.site) for example in examples], [len(table) for table in tables])[rows]
    is_body = np.concatenate([example.labels.is_body for example in examples])[rows]
    weights = np.concatenate([example.weights for example in examples])[rows]
    data = lightgbm.Dataset(np.concatenate(tables)[rows], is_body, weight=weights, params=_COMMON)
    parts = (data.subset(np.flatnonzero(folds != fold).tolist()) for fold in range(FOLDS + 1))
    return [forest_of(lightgbm.train(_COMMON | settings, part)) for part in parts]


def forest_of(booster: lightgbm.Booster) -> Forest:
    """LightGBM's trees as the arrays that the package evaluates."""
    trees = booster.dump_model()["tree_info"]
    width = max(tree["num_leaves"] for tree in trees)
    tests = (width - 1, len(trees))
    forest = Forest(
        np.zeros(tests, np.intp),
        np.zeros(tests, np.float32),
        np.zeros(tests, np.uint32),
        np.zeros((len(trees), width), np.float32),
    )

    def lay_out(node: dict[str, Any], tree: int, first_leaf: int) -> int:
        """Returns the number of the leaf after this node's."""
        if "leaf_value" in node:
            forest.leaves[tree, first_leaf] = node["leaf_value"]
            return first_leaf + 1
        middle, test = lay_out(node["left_child"], tree, first_leaf), (node["split_index"], tree)
        forest.features[test], forest.thresholds[test] = node["split_feature"], node["threshold"]
        forest.ruled_out[test] = (1 << middle) - (1 << first_leaf)
        return lay_out(node["right_child"], tree, middle)

    for number, tree in enumerate(trees):
        lay_out(tree["tree_structure"], number, 0)
    return forest
