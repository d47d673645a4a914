from itertools import product

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import naive
import permclust as pc
from permclust._support import partitions


@given(
    naive.points(least=12),
    st.sampled_from(naive.OBJECTIVES),
    st.sampled_from([None, 3]),
    st.integers(1, 3),
    naive.seeds,
)
def test_a_climb_gains_and_knows_its_exact_score(X, objective, k, floor, seed):
    assume(len(np.unique(X, axis=0)) >= 3)
    problem = pc.Problem(X, k, min_cluster_size=floor, objective=objective, decoder=pc.Separators())
    assume(not len(problem.outliers))
    start = problem.cut(np.random.default_rng(seed).permutation(problem.n_genes))
    climber = problem.scorer().climber()
    climber.start(start.copy())
    for _ in range(3):
        score = climber.sweep(pc.Effort(10**6, 2, True, False), np.random.default_rng(seed)).score
    labels = climber.labels
    assert score == pytest.approx(naive.score(X, labels, objective), abs=1e-6)
    assert score >= naive.score(X, start, objective) - 1e-6
    assert problem.limits.allow(np.bincount(partitions.numbered(labels)[0]))


@pytest.mark.parametrize("objective", naive.OBJECTIVES)
@pytest.mark.parametrize("seed", range(3))
def test_the_search_finds_the_optimum_of_a_tiny_problem(objective, seed):
    X = np.random.default_rng(seed).normal(size=(8, 2))
    problem = pc.Problem(X, min_cluster_size=1, max_clusters=3, objective=objective, decoder=pc.Separators())
    best = max(problem.score([0, *labels]) for labels in product(range(3), repeat=7))
    assert pc.solve(problem, stop=pc.Stop(1500), seed=0).score == pytest.approx(best)


@pytest.mark.parametrize("k", [None, 3])
def test_a_users_objective_is_climbed_by_full_evaluations(k):
    X, truth = naive.blobs([20, 15, 25], spacing=10)
    calls = []

    def tightness(labels, problem):
        calls.append(1)
        spread = sum(problem.points[labels == c].var(axis=0).sum() * (labels == c).sum() for c in set(labels))
        return -spread - 100 * labels.max()

    result = pc.solve(
        pc.Problem(X, k, objective=tightness, decoder=pc.Separators()), stop=pc.Stop(400), seed=0
    )
    assert result.labels.tolist() == truth.tolist()
    assert result.counts.trial_moves == 0 and result.band is None
    assert k is None or len(calls) <= 400


@pytest.mark.parametrize("seed", range(3))
def test_after_a_restart_no_single_move_helps(seed):
    X = np.random.default_rng(seed).normal(size=(60, 2))
    problem = pc.Problem(X, 5, min_cluster_size=1, decoder=pc.Separators())
    result = pc.solve(problem, pc.TabuSearch(restart_after=1), pc.Stop(patience=6), seed=0)
    moved = [np.where(np.arange(60) == point, c, result.labels) for point in range(60) for c in range(5)]
    assert max(problem.score(labels) for labels in moved if len(set(labels)) == 5) <= result.score + 1e-9
