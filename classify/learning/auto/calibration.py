"""Trains the small network, shared by all labels, that turns a candidate's features into a probability."""

import warnings
from collections.abc import Sequence

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from themecrawl.classify.arrays import Array
from themecrawl.classify.blas import one_core
from themecrawl.classify.learning.auto.classifier import with_linear_term
from themecrawl.classify.learning.examples import sigmoid
from themecrawl.ingest.network import Network

_PRIOR = {"score": 5.0, "gap to the best": 4.0, "name's words": 2.0, "bias": -1.5}
"""The logistic regression's weights before any data. They let two documents a label be enough."""
_PRIOR_STRENGTH = 1.5
_FEWEST_POSITIVES = 300
"""Below this, a hidden layer would learn only noise."""
_MANY_CANDIDATES = 20_000
_UNITS = 48
_BATCH = 512
_WEIGHT_DECAY = 6.0
_SCHEDULE = ((0.01, 600), (0.002, 150))
"""Adam's learning rate, and about how many steps it takes at it."""
_MOST_EPOCHS = 30


@one_core()
def fit_calibration(features: Array, names: Sequence[str], truth: Array) -> Network:
    """A logistic regression and, with enough data, a hidden layer beside it. A row of `features` is a candidate."""
    prior = np.array([_PRIOR.get(name, 0) for name in names], np.float32)
    rows, weights = _informative_sample(features, truth, prior)
    linear = _fit_logistic(features[rows], truth[rows], weights, prior)
    examples = float(min(truth.sum(), (1 - truth).sum()))
    if examples < _FEWEST_POSITIVES:
        return Network([linear[:, None]], [np.zeros(1, np.float32)])
    # On texts unlike its training data a small network is erratic, so the regression keeps a say.
    share = examples / (examples + _FEWEST_POSITIVES)
    network = _fit_network(features[rows], truth[rows], weights)
    scaled = Network([network.weights[0], share * network.weights[1]], [network.biases[0], share * network.biases[1]])
    return with_linear_term(scaled, (1 - share) * linear)


def _informative_sample(features: Array, truth: Array, prior: Array) -> tuple[Array, Array]:
    """Rows and their weights. Most candidates are plainly wrong, and a sample of those says as much as all of them."""
    if len(features) <= _MANY_CANDIDATES:
        return np.arange(len(features)), np.ones(len(features), np.float32)
    some = slice(None, None, len(features) // _MANY_CANDIDATES + 1)
    rough = _fit_logistic(features[some], truth[some], np.ones(1, np.float32), prior)
    chance = np.where(truth > 0, 1, (30 * sigmoid(features @ rough)).clip(0.05, 1))
    rows = np.flatnonzero(np.random.default_rng(0).random(len(features)) < chance)
    return rows, (1 / chance[rows]).astype(np.float32)


def _fit_logistic(features: Array, truth: Array, weights: Array, prior: Array) -> Array:
    """Newton's method. scikit-learn's penalty can only pull towards zero, and this one pulls towards `prior`."""

    def loss(coefficients: Array) -> float:
        log_odds = features @ coefficients
        misfit = (weights * (np.logaddexp(0, log_odds) - truth * log_odds)).sum(dtype=np.float64)
        return float(misfit + _PRIOR_STRENGTH / 2 * ((coefficients - prior) ** 2).sum())

    coefficients = prior
    for _ in range(30):
        probability = sigmoid(features @ coefficients)
        gradient = features.T @ (weights * (probability - truth)) + _PRIOR_STRENGTH * (coefficients - prior)
        hessian = (features.T * (weights * probability * (1 - probability))) @ features
        step = np.linalg.solve(hessian + _PRIOR_STRENGTH * np.eye(len(prior)), gradient).astype(np.float32)
        before = loss(coefficients)
        while loss(coefficients - step) > before and np.abs(step).max() > 1e-4:
            step /= 2
        coefficients = coefficients - step
        if loss(coefficients) > before * (1 - 1e-4):
            break
    return coefficients


def _fit_network(features: Array, truth: Array, weights: Array) -> Network:
    mean = features.mean(axis=0)
    spread = features.std(axis=0).clip(0.05)
    standardised = (features - mean) / spread
    batch_share = _BATCH / len(features)
    network = MLPClassifier(
        (_UNITS,), alpha=_WEIGHT_DECAY * batch_share, batch_size=_BATCH, tol=0, warm_start=True, random_state=0
    )
    for rate, steps in _SCHEDULE:
        epochs = int(np.clip(steps * batch_share, 1, _MOST_EPOCHS))
        network.set_params(learning_rate_init=rate, max_iter=epochs, n_iter_no_change=2 * _MOST_EPOCHS)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            # scikit-learn would swallow a Ctrl-C and hand back a half-trained network, with this warning.
            warnings.filterwarnings("error", "Training interrupted")
            try:
                network.fit(standardised, truth, sample_weight=weights)
            except UserWarning:
                raise KeyboardInterrupt from None
    return Network(network.coefs_, network.intercepts_).with_scaling(mean, spread)
