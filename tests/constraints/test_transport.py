import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

import naive
from permclust.constraints.transport import transport


def least_cost(costs, lower, upper):
    """By SciPy: a column for each place in a cluster, with a reward for filling the first ``lower``."""
    clusters = np.repeat(np.arange(len(costs)), upper)
    is_needed = np.concatenate([np.arange(high) < low for low, high in zip(lower, upper, strict=True)])
    points, places = linear_sum_assignment(costs[clusters].T - 1000 * is_needed)
    return costs[clusters[places], points].sum()


@settings(max_examples=200)
@given(st.integers(1, 7), st.integers(1, 40), st.integers(0, 6), st.booleans(), st.booleans(), naive.seeds)
def test_the_cost_is_least_whatever_the_first_prices(k, n, slack, ties, guess, seed):
    rng = np.random.default_rng(seed)
    costs = rng.integers(3, size=(k, n)).astype(float) if ties else rng.random((k, n)) + rng.random((k, 1))
    sizes = np.bincount(rng.integers(k, size=n), minlength=k)
    lower = np.maximum(sizes - rng.integers(slack + 1, size=k), 0)
    upper = sizes + rng.integers(slack + 1, size=k)
    prices = rng.normal(size=k) * guess
    labels = transport(costs, lower, upper, prices)
    found = np.bincount(labels, minlength=k)
    assert (lower <= found).all() and (found <= upper).all()
    assert costs[labels, np.arange(n)].sum() == pytest.approx(least_cost(costs, lower, upper))
    priced = costs + prices[:, None]
    assert priced[labels, np.arange(n)] == pytest.approx(priced.min(axis=0))


def test_large_clusters_get_their_prices_from_a_sample_and_are_still_exact():
    costs = np.random.default_rng(0).random((2, 20_000)) + [[0.0], [0.7]]
    halves = np.full(2, 10_000)
    labels = transport(costs, halves, halves, np.zeros(2))
    gain = costs[0] - costs[1]
    assert (labels == (gain > np.median(gain))).all()


@settings(max_examples=100)
@given(st.integers(2, 6), naive.seeds)
def test_a_crowded_cluster_has_room_for_points_that_pass_through(k, seed):
    rng = np.random.default_rng(seed)
    costs, prices = rng.random((k, 10 * k)), rng.normal(size=k) / 4
    lower, upper = np.full(k, 2), np.full(k, 12)
    labels = transport(costs, lower, upper, prices)
    assert costs[labels, range(10 * k)].sum() == pytest.approx(least_cost(costs, lower, upper))
