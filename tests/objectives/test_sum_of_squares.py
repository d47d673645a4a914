import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris

import naive
import permclust as pc

IRIS_OPTIMA = [152.348, 78.8514, 57.2285, 46.4462, 39.0400, 34.2982, 29.9889, 27.7861, 25.8341]
X, TRUTH = naive.blobs([20, 15, 25])


def problem_of(X, k, **settings):
    return pc.Problem(X, k, objective="sum_of_squares", **settings)


@given(naive.points(least=12), st.integers(1, 4), st.integers(1, 3), naive.seeds)
def test_the_climber_knows_its_value_and_ends_where_no_move_helps(X, k, floor, seed):
    assume(len(np.unique(X, axis=0)) >= k)
    problem, rng = problem_of(X, k, min_cluster_size=floor), np.random.default_rng(seed)
    climber = problem.scorer().climber()
    score = climber.start(problem.cut(rng.permutation(problem.n_genes)))
    for _ in range(4):
        sweep = climber.sweep(pc.Effort(10**6, 5, True, False), rng)
        assert sweep.score >= score - 1e-9
        score = sweep.score
        assert -score == pytest.approx(naive.sum_of_squares(X, problem.row_labels(climber.labels)), abs=1e-9)
    labels = climber.labels
    sizes = np.bincount(labels)
    assert len(sizes) == k and sizes.min() >= floor
    for point in np.flatnonzero(sizes[labels] > floor):
        for cluster in range(k):
            moved = np.where(np.arange(len(labels)) == point, cluster, labels)
            assert naive.sum_of_squares(X, problem.row_labels(moved)) >= -score - 1e-7


@pytest.mark.parametrize(("k", "optimum"), list(enumerate(IRIS_OPTIMA, start=2)))
def test_a_default_run_finds_the_proved_optimum_of_iris(k, optimum):
    assert pc.solve(problem_of(load_iris().data, k), seed=0).value == pytest.approx(optimum, rel=5e-6)


@pytest.mark.parametrize("search", [pc.GeneticAlgorithm(), pc.TabuSearch(), pc.ParticleSwarm()])
def test_each_search_beats_kmeans_with_no_matrix_and_no_sample(search):
    points = np.random.default_rng(0).normal(size=(800, 3))
    problem = problem_of(points, 25, memory_limit=1000)
    result = pc.solve(problem, search, seed=0)
    assert "distances" not in vars(problem.space) and not problem.sampled
    assert result.value < KMeans(25, n_init=10, random_state=0).fit(points).inertia_
    assert result.value == -result.score == pytest.approx(naive.sum_of_squares(points, result.labels))
    assert (problem.decode(result.permutation) == result.labels).all()


@pytest.mark.parametrize("decoder", [None, pc.LongEdges()])
@pytest.mark.parametrize("search", [pc.TabuSearch.paper(), pc.KMeans(), pc.Linkage(), pc.Construction()])
def test_other_methods_and_decoders_serve(search, decoder):
    result = pc.solve(problem_of(X, 3, decoder=decoder), search, pc.Stop(200), seed=0)
    assert result.value == pytest.approx(naive.sum_of_squares(X, result.labels))


@pytest.mark.parametrize(("scale", "shift"), [(1e-30, 0), (1e30, 0), (1, 1e12)])
def test_units_and_origin_do_not_matter(scale, shift):
    result = pc.solve(problem_of(X * scale + shift, 3), seed=0)
    assert result.labels.tolist() == TRUTH.tolist()
    assert result.value == pytest.approx(naive.sum_of_squares(X, TRUTH) * scale**2, rel=1e-4, abs=0)


def test_nothing_is_set_aside_and_a_point_may_stand_alone():
    result = pc.solve(problem_of([0, 1, 2, 10, 11, 12, 1e9], 3), seed=0)
    assert (result.labels.tolist(), result.value) == ([0, 0, 0, 1, 1, 1, 2], pytest.approx(4))


def test_labels_of_minus_one_are_left_out_of_the_value():
    problem = problem_of([0, 2, 10, 14, 99], 2)
    assert (problem.value([0, 0, 1, 1, -1]), problem.score(["a", "a", "b", "b", "c"])) == (10, -10)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: problem_of(X, None), "give n_clusters"),
        (lambda: problem_of(X, 3, metric="cosine"), "needs coordinates and Euclidean distance"),
        (lambda: problem_of(1 - np.eye(4), 2, metric="precomputed"), "not the metric 'precomputed'"),
        (lambda: pc.solve(problem_of(X * 1e200, 3)), "too large"),
    ],
)
def test_what_it_lacks_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
