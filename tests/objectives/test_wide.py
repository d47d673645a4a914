import numpy as np
import pytest
from scipy.spatial.distance import cdist

import permclust as pc
from permclust.objectives.sum_of_squares import wide


@pytest.fixture(autouse=True)
def small_data_is_wide(monkeypatch):
    monkeypatch.setattr(wide, "_FEWEST_STEPS", 0)


@pytest.mark.parametrize("apart", [0, 1, 1e6])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_products_in_float32_hide_no_move_and_leave_the_value_exact(apart, is_weighted):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 70)) + apart * rng.normal(size=(3, 70))[np.arange(400) % 3]
    weights = rng.integers(1, 5, 400) if is_weighted else np.ones(400)
    problem = pc.Problem(X, 12, objective="sum_of_squares", sample_weight=weights)
    result = pc.solve(problem, seed=0)

    means = np.array([np.average(X[rows], 0, weights[rows]) for rows in result.members])
    squares, own = cdist(X, means, "sqeuclidean"), (np.arange(400), result.labels)
    assert result.n_clusters == 12 and result.value == pytest.approx(weights @ squares[own], rel=1e-9)
    masses = np.bincount(result.labels, weights)
    savings = squares[own] * masses[result.labels] / (masses[result.labels] - weights).clip(0.5)
    costs = squares * masses / (masses + weights[:, None])
    costs[own] = np.inf
    assert (savings <= costs.min(axis=1) * (1 + 1e-6)).all()


def test_wide_rows_keep_a_users_rules():
    X = np.random.default_rng(0).normal(size=(120, 64))
    problem = pc.Problem(X, 6, objective="sum_of_squares", max_cluster_size=20, cannot_link=[(0, 1)])
    result = pc.solve(problem, seed=0)
    assert result.feasible and set(result.sizes) == {20}
