import numpy as np
import pytest
from scipy.spatial.distance import cdist

import naive
import permclust as pc


def test_the_raw_problem_rewards_an_outlier_and_the_default_sets_it_aside():
    X = [0, 1, 2, 10, 11, 12, 100]
    raw = pc.solve(pc.Problem(X, min_cluster_size=1), seed=0)
    assert (raw.labels.tolist(), raw.score) == ([0] * 6 + [1], pytest.approx(0.7973906))
    safe = pc.solve(pc.Problem(X), seed=0)
    assert (safe.labels.tolist(), safe.outliers.tolist()) == ([0, 0, 0, 1, 1, 1, -1], [6])


@pytest.mark.parametrize("k", [None, 3])
@pytest.mark.parametrize("metric", ["euclidean", "precomputed", "shape"])
@pytest.mark.parametrize(
    "typos", [[1e3], [1e3, 1001, 1002, 1003], [1e3, 2500], [-1e4, 1e3, 3e3, 9e3, 1e5, 1e30]]
)
def test_typos_are_set_aside(typos, metric, k):
    X, truth = naive.blobs([100] * 3)
    X[5 : 5 + len(typos), 1], truth[5 : 5 + len(typos)] = typos, -1
    problem = pc.Problem(cdist(X, X) if metric == "precomputed" else X, k, metric)
    assert pc.solve(problem, seed=0).labels.tolist() == truth.tolist()


def test_labels_given_to_outliers_are_scored():
    X, labels = [0, 1, 2, 10, 11, 12, 100], [0, 0, 0, 1, 1, 1, 1]
    assert pc.Problem(X).score(labels) == pytest.approx(naive.score(X, labels))


def test_a_group_that_the_size_limit_allows_is_kept():
    X, _ = naive.blobs([100, 3], spacing=500)
    assert len(pc.Problem(X).outliers) == len(pc.Problem(X, min_cluster_size=4).outliers) == 3
    assert pc.solve(pc.Problem(X, min_cluster_size=3), seed=0).sizes.tolist() == [100, 3]


@pytest.mark.parametrize("draw", ["normal", "exponential", "uniform", "poisson"])
def test_the_tail_of_a_cluster_is_no_outlier(draw):
    rng = np.random.default_rng(0)
    for shape in [(100, 1), (100, 2), (500, 2), (200, 30)]:
        assert not len(pc.Problem(getattr(rng, draw)(size=shape)).outliers)


@pytest.mark.parametrize("k", [None, 3])
@pytest.mark.parametrize("place", [-100, -25, 50])
@pytest.mark.parametrize("columns", [2, 10])
def test_a_small_isolated_group_is_a_cluster(k, place, columns):
    X, truth = naive.blobs([1000, 1000, 10], spacing=100, columns=columns)
    X[-10:, 0] += place - 200
    assert pc.solve(pc.Problem(X, k), seed=0).labels.tolist() == truth.tolist()


def test_a_sparse_cluster_far_from_a_dense_one_is_kept():
    X, truth = naive.blobs([1000, 50], spacing=0)
    X[-50:] = 1000 + 50 * X[-50:]
    assert pc.solve(pc.Problem(X), seed=0).labels.tolist() == truth.tolist()


def test_unrelated_points_are_never_a_default_cluster():
    X, _ = naive.blobs([75, 75], spacing=12)
    raw = pc.solve(pc.Problem(X, 3, min_cluster_size=1, decoder=pc.Separators()), stop=pc.Stop(2000), seed=0)
    assert raw.sizes.min() <= 2
    safe = pc.solve(pc.Problem(X, 3, decoder=pc.Separators()), stop=pc.Stop(2000), seed=0)
    values = pc.silhouette_samples(X, safe.labels)
    assert safe.sizes.min() >= 5 and min(values[members].mean() for members in safe.members) >= 0
