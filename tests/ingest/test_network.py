import numpy as np
import pytest
from scipy.special import expit
from sklearn.neural_network import MLPClassifier

from themecrawl import ThemecrawlError
from themecrawl.ingest.network import Network, check_features


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("layers", [(), (5,), (5, 3)])
def test_a_stored_network_scores_raw_features_as_scikit_learn_scores_scaled_ones(layers):
    features = np.random.default_rng(0).normal(3, 2, (60, 4))
    mean, spread = features.mean(axis=0), features.std(axis=0)
    scaled = (features - mean) / spread
    learner = MLPClassifier(layers, max_iter=20, random_state=0).fit(scaled, scaled[:, 0] > 0)
    stored = Network(learner.coefs_, learner.intercepts_).with_scaling(mean, spread).arrays("tags ")
    network = Network.from_arrays(stored | {"other": np.zeros(1)}, "tags ")
    assert expit(network.log_odds(features)) == pytest.approx(learner.predict_proba(scaled)[:, 1])


@pytest.mark.parametrize(("computed", "named"), [(["size", "bold"], "bold, links"), (["links", "size"], "order")])
def test_weights_for_other_features_are_refused(computed, named):
    with pytest.raises(ThemecrawlError, match=named):
        check_features(["size", "links"], computed, "Train again.")
