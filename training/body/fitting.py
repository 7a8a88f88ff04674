"""Fits the model's parts. The forest and the network learn from what the linear models say about unseen sites."""

from collections.abc import Sequence
from typing import Any

import lightgbm
import numpy as np
from sklearn.neural_network import MLPClassifier

from themecrawl.ingest.extraction.body.features import block_table
from themecrawl.ingest.extraction.body.forest import Forest
from themecrawl.ingest.extraction.body.model import BodyModel
from themecrawl.ingest.extraction.body.network_inputs import inputs_of
from themecrawl.ingest.extraction.body.outline import Flags, Floats, Table
from themecrawl.ingest.network import Network
from training.body.examples import FOLDS, LabelledPage, fold_of
from training.body.linear import name_models, word_models

FOREST = {
    "objective": "binary",
    "num_iterations": 150,
    "learning_rate": 0.08,
    "num_leaves": 24,
    "feature_fraction": 0.25,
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
NETWORK = {"hidden_layer_sizes": 64, "alpha": 0.3, "batch_size": 512, "learning_rate_init": 0.002}
_EPOCHS = 10
_DROPOUT = 0.1


def fit(examples: Sequence[LabelledPage]) -> list[BodyModel]:
    """A model without each fold, and last the one that has seen them all."""
    folds = [fold_of(example.site) for example in examples]
    real = [example for example in examples if example.is_real]
    names, words = name_models(real), word_models(real)
    tables = [block_table(e.vocabulary, e.metadata, names[n], words[n]) for e, n in zip(examples, folds, strict=True)]
    table, row_folds = np.concatenate(tables), np.repeat(folds, [len(table) for table in tables])
    is_body = np.concatenate([example.labels.is_body for example in examples])
    weights = np.concatenate([example.weights for example in examples])
    models = []
    for fold in range(FOLDS + 1):
        rows = (row_folds != fold) & (weights > 0)
        training_rows = table[rows], is_body[rows], weights[rows]
        models.append(BodyModel(names[fold], words[fold], _forest(*training_rows), _network(*training_rows)))
    return models


def _network(table: Table, is_body: Flags, weights: Floats) -> Network:
    """The mean of the later steps, which is as steady as several networks. The inputs' scaling is folded in."""
    random = np.random.default_rng(0)
    inputs = inputs_of(table)
    mean = inputs.mean(axis=0)
    spread = inputs.std(axis=0) + 0.15
    inputs = (inputs - mean) / spread
    shares = (weights / weights.mean()).astype(np.float32)
    learner = MLPClassifier(**NETWORK, random_state=np.random.RandomState(0))
    steps = []
    for _ in range(_EPOCHS):
        for rows in np.array_split(random.permutation(len(inputs)), 4):
            kept = random.random(inputs[rows].shape, np.float32) > _DROPOUT
            learner.partial_fit(inputs[rows] * kept / (1 - _DROPOUT), is_body[rows], shares[rows], [False, True])
            steps.append([part.copy() for part in (*learner.coefs_, *learner.intercepts_)])
    later = zip(*steps[len(steps) // 3 :], strict=True)
    hidden, outputs, biases, intercept = (np.mean(parts, axis=0) for parts in later)
    return Network([hidden, outputs], [biases, intercept]).with_scaling(mean, spread)


def _forest(table: Table, is_body: Flags, weights: Floats) -> Forest:
    return forest_of(lightgbm.train(FOREST, lightgbm.Dataset(table, is_body, weight=weights, params=FOREST)))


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
