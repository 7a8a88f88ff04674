from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.sparse import csr_array, random_array

from themecrawl.classify.learning.auto import features, ridge
from themecrawl.classify.learning.auto.features import Design, normalised
from themecrawl.ingest.workers.progress import unwatched

RANDOM = np.random.default_rng(0)
WEIGHTS, EXPANSION = (
    normalised(random_array(shape, density=0.05, rng=RANDOM).tocsr()) for shape in ((150, 300), (300, 900))
)
DESIGN = Design(WEIGHTS, EXPANSION, np.full((150, 1), 0.2, "f4"), 300)
MATRIX = np.hstack(((WEIGHTS @ EXPANSION).toarray(), DESIGN.dense))
TRUTH = (RANDOM.random((150, 3)) < 0.3).astype("f4")


def fitted(unknown=None):
    with ThreadPoolExecutor(1) as pool:
        return ridge.fit_ridge(DESIGN, csr_array(TRUTH), unknown, np.arange(150), pool, unwatched)


def refitted(rows):
    part = MATRIX[rows]
    return part.T @ np.linalg.solve(part @ part.T + ridge.PENALTY * np.eye(len(part)), TRUTH[rows])


def left_out(rows):
    return np.array([MATRIX[row] @ refitted(np.setdiff1d(rows, row)) for row in range(0, 150, 10)])


@pytest.mark.parametrize(("limit", "tolerance"), [(150, 1e-4), (0, 0.15)])
def test_both_solvers_give_the_ridge_and_its_leave_one_out_scores(limit, tolerance, monkeypatch):
    monkeypatch.setattr(ridge, "EXACT_UP_TO", limit)
    result = fitted()
    assert DESIGN.times(result.coefficients) == pytest.approx(MATRIX @ refitted(np.arange(150)), abs=0.02)
    assert result.held_out[::10] == pytest.approx(left_out(np.arange(150)), abs=tolerance)


def test_a_masked_target_is_fitted_on_its_known_documents_alone():
    unknown = (np.arange(150) < 90) & (TRUTH[:, 1] == 0)
    result, known = fitted(lambda target: unknown & (target == 1)), np.flatnonzero(~unknown)
    scores = MATRIX @ result.coefficients
    assert scores[:, 1] == pytest.approx(MATRIX @ refitted(known)[:, 1], abs=0.02)
    assert scores[:, 0] == pytest.approx(MATRIX @ refitted(np.arange(150))[:, 0], abs=0.02)
    assert result.held_out[::10, 1] == pytest.approx(left_out(known)[:, 1], abs=0.08)


@pytest.mark.parametrize("most", [1, 10**6])
def test_stored_coefficients_score_the_same_however_many_are_read_at_a_time(most, monkeypatch):
    monkeypatch.setattr(features, "_MOST_READ", most)
    coefficients = fitted().coefficients
    assert DESIGN.times_stored(coefficients) == pytest.approx(MATRIX @ coefficients, abs=1e-5)
