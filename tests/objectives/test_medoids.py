from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from scipy.spatial.distance import cdist

import permclust as pc
from naive import blobs, points, seeds
from permclust._support.arrays import frozen
from permclust.objectives.medoids.assignment import Assignment, assign, fill_removal_costs, swap
from permclust.objectives.medoids.swaps import Scratch, price


@given(points(least=6), seeds)
def test_a_swap_costs_its_price_and_keeps_the_two_nearest(X, seed):
    rng, n, k = np.random.default_rng(seed), len(X), 4
    matrix = frozen(cdist(X, X).astype(np.float32))
    weights = rng.integers(1, 4, n).astype(float)
    state, scratch = Assignment.empty(weights, k), Scratch.empty(n, k)
    state.medoids[:] = rng.permutation(n)[:k]
    assign(matrix, state)
    for _ in range(10):
        point, cluster = int(rng.choice(np.setdiff1d(np.arange(n), state.medoids))), int(rng.integers(k))
        before = weights @ state.to_first
        fill_removal_costs(state, scratch.removal_costs)
        price(matrix, state, scratch, point)
        swap(matrix, state, cluster, point)

        nearest = np.sort(matrix[state.medoids], axis=0)
        assert scratch.swap_costs[cluster] == pytest.approx(weights @ nearest[0] - before, abs=1e-9)
        assert np.array_equal([state.to_first, state.to_second], nearest[:2])
        assert np.array_equal(matrix[state.medoids[[state.first, state.second]], np.arange(n)], nearest[:2])
        assert (state.first != state.second).all()


@pytest.mark.parametrize("seed", range(3))
def test_finds_the_best_medoids_for_dissimilarities_that_are_no_metric(seed):
    upper = np.triu(np.random.default_rng(seed).integers(1, 100, (20, 20)), 1)
    matrix = upper + upper.T
    optimum = min(matrix[list(medoids)].min(axis=0).sum() for medoids in combinations(range(20), 4))
    assert pc.solve(pc.Problem(matrix, 4, "precomputed", objective="medoids"), seed=0).value == optimum


@pytest.mark.parametrize("memory_limit", [2**30, 4 * 60**2])
def test_the_result_names_the_medoids(memory_limit):
    X, _ = blobs([50, 40, 30], spacing=4)
    result = pc.solve(pc.Problem(X, 3, objective="medoids", memory_limit=memory_limit), seed=0)
    medoids = result.details["medoids"]
    assert result.labels[medoids].tolist() == [0, 1, 2]
    assert np.linalg.norm(X - X[medoids[result.labels]], axis=1).sum() == pytest.approx(result.value, 1e-12)
