import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import naive
import permclust as pc
from permclust._support import partitions
from permclust.clusters import silhouettes as scoring


@given(naive.points(), st.sampled_from(naive.OBJECTIVES), naive.seeds, st.booleans())
def test_a_run_of_updates_matches_the_naive_score(X, objective, seed, incremental):
    rng, n = np.random.default_rng(seed), len(X)
    scorer = pc.Problem(X, min_cluster_size=1, objective=objective).scorer(incremental)
    scorer.table.reserve(4)
    labels = rng.integers(0, 4, n)
    for _ in range(8):
        moved = rng.random(n) < rng.choice([0.05, 0.3, 1])
        labels = rng.permutation(4)[np.where(moved, rng.integers(0, rng.integers(1, 5), n), labels)]
        assert scorer.score(labels) == pytest.approx(naive.score(X, labels, objective), abs=1e-6)
        assert naive.numbered(scorer.table.table.labels) == naive.numbered(labels)


@given(naive.points(least=8), st.sampled_from(naive.OBJECTIVES), naive.seeds)
def test_each_level_of_merges_matches_the_naive_score(X, objective, seed):
    labels = np.concatenate([np.arange(6), np.random.default_rng(seed).integers(0, 6, len(X) - 6)])
    merges = np.array([[0, 3], [1, 2], [3, 2], [5, 0]])
    scorer = pc.Problem(X, min_cluster_size=1, objective=objective).scorer()
    scorer.table.reserve(6)
    scores = scorer.score_levels(labels, merges)
    expected = [naive.score(X, partitions.merged(labels, merges[:i])[0], objective) for i in range(5)]
    assert scores == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(("before", "after"), [([0, 1, 1], [0, 0, 1]), ([0, 1, 2], [0, 0, 2])])
def test_a_trial_move_that_makes_or_removes_a_singleton(before, after):
    sums = pc.Problem([0, 2, 10], min_cluster_size=1).scorer().table
    table, fit = sums.assign(np.array(before)), scoring.Fit.empty(3)
    scoring.measure(table, fit, scoring.PLAIN)
    a, b = table.labels[1], table.labels[0]
    scoring.focus(table, fit, a, b)
    table.labels[1] = b
    fit.moving[:] = sums.distances[1]
    found = scoring.trial(table, fit, scoring.PLAIN, a, b, scoring.Load(1, 1.0))
    assert naive.numbered(table.labels) == naive.numbered(after)
    assert found == pytest.approx(0.5166667)


def test_a_huge_distance_does_not_swallow_the_small_ones():
    X, labels = [*range(20), 30, 31, 1e25], np.array([0] * 20 + [1, 1, 2])
    assert pc.Problem(X, min_cluster_size=1).score(labels) == pytest.approx(naive.score(X, labels), abs=1e-6)


def test_threads_do_not_change_a_score():
    X, labels = naive.blobs([700] * 4, spacing=2)
    with pc.threads.limit(1):
        alone = pc.Problem(X).score(labels)
    assert pc.Problem(X).score(labels) == alone == pytest.approx(pc.silhouette_score(X, labels), abs=1e-7)
