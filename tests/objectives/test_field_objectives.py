"""Medoids, Calinski-Harabasz, Davies-Bouldin and Dunn: what holds for them all."""

from itertools import product

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.metrics import calinski_harabasz_score, davies_bouldin_score

import permclust as pc
from naive import blobs, numbered, points, seeds
from permclust.objectives.ratios import HIGHEST_RATIO

INDICES = ["calinski_harabasz", "davies_bouldin", "dunn"]
OBJECTIVES = ["medoids", *INDICES]


def naive_value(objective, X, labels, metric="euclidean"):
    D = squareform(pdist(X, metric))
    clusters = [labels == c for c in np.unique(labels)]
    if objective == "medoids":
        return sum(D[np.ix_(inside, inside)].sum(axis=0).min() for inside in clusters)
    if objective == "dunn":
        together = labels[:, None] == labels
        return D[~together].min() / D[together].max()
    if objective == "calinski_harabasz":
        return calinski_harabasz_score(X, labels)
    centres = np.array([X[inside].mean(axis=0) for inside in clusters])
    spreads = np.array([cdist(X[inside], [c]).mean() for inside, c in zip(clusters, centres, strict=True)])
    gaps = cdist(centres, centres) + np.diag(np.full(len(centres), np.inf))
    return ((spreads[:, None] + spreads) / gaps).max(axis=1).mean()


def raw(X, k, objective, **settings):
    return pc.Problem(X, k, objective=objective, **{"min_cluster_size": 1} | settings)


def even_labels(n, k, rng):
    return np.array(numbered(rng.permutation(n) % k))


@pytest.mark.parametrize("objective", OBJECTIVES)
@given(seed=seeds, k=st.integers(2, 6), columns=st.integers(1, 40))
def test_value_is_the_naive_one(objective, seed, k, columns):
    rng = np.random.default_rng(seed)
    X, labels = rng.normal(size=(30, columns)), even_labels(30, k, rng)
    problem = raw(X, k, objective)
    assert problem.value(labels) == pytest.approx(naive_value(objective, X, labels), rel=1e-11)
    labels[:3] = -1
    assert problem.value(labels) == pytest.approx(naive_value(objective, X[3:], labels[3:]), rel=1e-11)


def test_davies_bouldin_is_scikit_learns():
    X, labels = blobs([20, 30, 10], spacing=2)
    assert raw(X, 3, "davies_bouldin").value(labels) == pytest.approx(davies_bouldin_score(X, labels))


@pytest.mark.parametrize("objective", OBJECTIVES)
@given(X=points(least=12), seed=seeds, k=st.integers(2, 4), floor=st.integers(1, 3), thorough=st.booleans())
def test_each_incremental_score_is_the_full_one(objective, X, seed, k, floor, thorough):
    assume(len(np.unique(X, axis=0)) >= k)
    rng, n = np.random.default_rng(seed), len(X)
    problem = raw(X, k, objective, min_cluster_size=floor)
    assume(problem.n_points == n)
    climber, labels = problem.objective.climber(problem), even_labels(n, k, rng)
    score = climber.start(labels.copy())
    assert score == pytest.approx(problem.score(labels), rel=1e-9)
    for allowance in n, 3 * n, 1000 * n, 1000 * n:
        sweep = climber.sweep(pc.Effort(allowance, 4, True, thorough), rng)
        assert sweep.score == pytest.approx(problem.score(climber.labels), rel=1e-9)
        assert sweep.score >= score - 1e-9 * abs(score)
        assert 0 <= sweep.trial_moves <= allowance
        assert problem.limits.allow(np.bincount(climber.labels))
        score = sweep.score


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize(("seed", "floor"), [(0, 1), (1, 1), (2, 3)])
def test_finds_the_optimum_of_a_tiny_problem(objective, seed, floor):
    X = np.random.default_rng(seed).random((10, 2))
    labelings = (np.array([0, *rest]) for rest in product(range(2), repeat=9))
    allowed = (labels for labels in labelings if np.bincount(labels, minlength=2).min() >= floor)
    values = [naive_value(objective, X, labels) for labels in allowed]
    result = pc.solve(raw(X, 2, objective, min_cluster_size=floor), stop=pc.Stop(iterations=10), seed=0)
    assert result.value == pytest.approx(min(values) if result.minimised else max(values), rel=1e-9)


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("decoder", [None, pc.LongEdges()])
@pytest.mark.parametrize(
    "algorithm", [pc.GeneticAlgorithm(), pc.TabuSearch(), pc.ParticleSwarm(), pc.Linkage("average")], ids=type
)
def test_every_search_finds_blobs(objective, decoder, algorithm):
    X, truth = blobs([20, 20, 20])
    problem = pc.Problem(X, 3 if objective == "medoids" else None, objective=objective, decoder=decoder)
    result = pc.solve(problem, algorithm, pc.Stop(evaluations=1000), seed=0)
    assert result.labels.tolist() == truth.tolist()
    assert result.value == pytest.approx(naive_value(objective, X, truth), rel=1e-11)
    assert result.evaluations <= 1000


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_a_sampled_problem_has_the_exact_value_of_all_rows(objective):
    X, truth = blobs([100, 100, 100])
    problem = pc.Problem(X, 3, objective=objective, memory_limit=4 * 80**2)
    result = pc.solve(problem, stop=pc.Stop(evaluations=300), seed=0)
    assert problem.sampled
    assert result.labels.tolist() == truth.tolist()
    assert result.value == pytest.approx(naive_value(objective, X, truth), rel=1e-11)


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize(("scale", "shift"), [(1e-200, 0), (1e200, 0), (1, 2**30)])
def test_value_is_in_the_datas_own_units(objective, scale, shift):
    X, truth = blobs([10, 10, 10])
    X = np.round(X * 1024) / 1024  # So that the shift loses nothing.
    result = pc.solve(pc.Problem(X * scale + shift, 3, objective=objective), stop=pc.Stop(300), seed=0)
    unit = scale if objective == "medoids" else 1
    assert result.value / unit == pytest.approx(naive_value(objective, X, truth), rel=1e-11)


@pytest.mark.parametrize("objective", ["medoids", "dunn"])
@pytest.mark.parametrize("metric", ["cityblock", "cosine", "correlation", "seuclidean"])
def test_other_metrics_and_their_matrices(objective, metric):
    X, labels = blobs([10, 15, 10], spacing=3, columns=3)
    matrix = squareform(pdist(X, metric))
    expected = naive_value(objective, X, labels, metric)
    assert raw(X, 3, objective, metric=metric).value(labels) == pytest.approx(expected, rel=1e-11)
    assert raw(matrix, 3, objective, metric="precomputed").value(labels) == pytest.approx(expected, rel=1e-11)


@pytest.mark.parametrize(
    ("objective", "value"),
    [("medoids", 0), ("calinski_harabasz", HIGHEST_RATIO), ("davies_bouldin", 0), ("dunn", HIGHEST_RATIO)],
)
def test_clusters_of_copies_are_perfect(objective, value):
    X = np.repeat([[0.0, 0], [1, 0], [5, 5]], 10, axis=0)
    result = pc.solve(pc.Problem(X, 3 if objective == "medoids" else None, objective=objective), seed=0)
    assert result.sizes.tolist() == [10, 10, 10]
    assert result.value == value


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_identical_points_are_one_cluster_of_value_zero(objective):
    result = pc.solve(pc.Problem(np.ones((12, 2)), 1, objective=objective), seed=0)
    assert (result.n_clusters, result.value) == (1, 0)


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_every_point_may_be_a_cluster(objective):
    result = pc.solve(raw(np.arange(5.0)[:, None], 5, objective), seed=0)
    assert result.n_clusters == 5
    assert np.isfinite(result.value)


def test_clusters_with_one_centre_are_the_worst_for_davies_bouldin():
    X = np.array([[-1.0], [1], [-5], [5]])
    assert raw(X, 2, "davies_bouldin").value([0, 0, 1, 1]) == HIGHEST_RATIO


@pytest.mark.parametrize("objective", ["davies_bouldin", "dunn"])
def test_a_climb_from_a_feasible_start_stays_feasible(objective):
    X = np.random.default_rng(0).lognormal(size=(200, 2))
    problem = pc.Problem(X, 2, objective=objective)
    sums = problem.points.sum(axis=1)
    climber, rng = problem.objective.climber(problem), np.random.default_rng(0)
    climber.start(np.array(numbered(sums > np.median(sums))))
    for _ in range(4):
        climber.sweep(pc.Effort(10**7, 32, True, True), rng)
    assert problem.is_feasible(problem.row_labels(climber.labels))


def test_what_is_lacking_is_named():
    X, _ = blobs([10, 10])
    with pytest.raises(ValueError, match="medoids cannot choose k"):
        pc.Problem(X, objective="medoids")
    for objective in "calinski_harabasz", "davies_bouldin":
        with pytest.raises(ValueError, match=f"{objective} needs coordinates"):
            pc.Problem(cdist(X, X), metric="precomputed", objective=objective)


@pytest.mark.parametrize("objective", ["medoids", "dunn"])
@pytest.mark.parametrize("scale", [1, 1e-30])
def test_sparse_rows_keep_their_units(objective, scale):
    X, truth = blobs([10, 10, 10])
    result = pc.solve(pc.Problem(csr_array(X * scale), 3, objective=objective), stop=pc.Stop(300), seed=0)
    unit = scale if objective == "medoids" else 1
    assert result.value / unit == pytest.approx(naive_value(objective, X, truth), rel=1e-6)
