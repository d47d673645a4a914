import gc
import pickle
import weakref
from itertools import combinations, pairwise

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

import naive
import permclust as pc
from permclust.decoders.split_cuts import Sizes, split_each
from permclust.decoders.split_embedding import embedding
from permclust.operators import farthest_insertion


def squares(X, k, **settings):
    return pc.Problem(X, k, objective="sum_of_squares", **{"decoder": pc.Split()} | settings)


def best_cut(X, path, k, floor=1, ceiling=np.inf):
    allowed = [
        cuts
        for cuts in combinations(range(1, len(path)), k - 1)
        if all(floor <= stop - start <= ceiling for start, stop in pairwise([0, *cuts, len(path)]))
    ]
    options = [naive.labels_from_cuts(path, cuts) for cuts in allowed]
    return min(options, key=lambda labels: naive.sum_of_squares(X, labels))


@pytest.mark.parametrize(("k", "floor"), [(1, 1), (2, 1), (3, 1), (3, 3), (4, 2), (4, 3), (12, 1)])
def test_a_short_path_gets_the_best_of_all_cuts(k, floor):
    rng = np.random.default_rng(k + floor)
    for columns in (1, 2, 5):
        X, path = rng.normal(size=(12, columns)), rng.permutation(12)
        labels = squares(X, k, min_cluster_size=floor).decode(path)
        assert labels.tolist() == best_cut(X, path, k, floor).tolist()


@pytest.mark.parametrize(("floor", "ceiling"), [(1, 4), (2, 5), (3, 4)])
def test_the_kernel_keeps_a_ceiling(floor, ceiling):
    rng = np.random.default_rng(ceiling)
    X, paths = rng.random((13, 2)), np.array([rng.permutation(13) for _ in range(5)])
    X.flags.writeable = False
    labels = np.empty((5, 1, 13), dtype=np.int64)
    split_each(X, np.ones(13), paths, Sizes(4, 4, floor, ceiling), 13, labels)
    for path, (found,) in zip(paths, labels, strict=True):
        assert naive.numbered(found) == best_cut(X, path, 4, floor, ceiling).tolist()


def test_places_none_is_exact_on_a_long_path():
    rng = np.random.default_rng(0)
    X, path = rng.random((70, 2)), rng.permutation(70)
    assert squares(X, 3, decoder=pc.Split(None)).decode(path).tolist() == best_cut(X, path, 3).tolist()


@pytest.mark.parametrize("k", [3, 10, 30])
def test_a_few_places_come_near_the_exact_cut(k):
    X, rng = np.random.default_rng(k).random((600, 2)), np.random.default_rng(0)
    quick, exact = squares(X, k), squares(X, k, decoder=pc.Split(None))
    tours = [farthest_insertion(quick, rng) for _ in range(10)]
    ratios = [quick.evaluate(tour) / exact.evaluate(tour) for tour in tours]
    assert min(ratios) > 1 - 1e-6 and np.mean(ratios) < 1.02


@pytest.mark.parametrize(("n", "k", "floor"), [(300, 3, 100), (301, 7, 42), (500, 40, 12), (200, None, 30)])
def test_tight_limits_hold_on_any_path(n, k, floor):
    rng = np.random.default_rng(n)
    problem = pc.Problem(rng.random((n, 2)), k, min_cluster_size=floor, decoder=pc.Split())
    for path in rng.permutation(n), farthest_insertion(problem, rng):
        assert problem.limits.allow(np.bincount(problem.decode(path)))


@pytest.mark.parametrize(("n", "k", "ceiling"), [(150, 3, 50), (301, 7, 44), (300, None, 40)])
def test_max_cluster_size_holds_on_any_path(n, k, ceiling):
    rng = np.random.default_rng(n)
    problem = pc.Problem(rng.random((n, 2)), k, max_cluster_size=ceiling, decoder=pc.Split())
    for path in rng.permutation(n), farthest_insertion(problem, rng):
        assert np.bincount(problem.decode(path)).max() <= ceiling


def test_with_k_free_the_objective_chooses_among_the_best_cuts():
    rng = np.random.default_rng(0)
    for _ in range(5):
        X, path = rng.random((11, 2)), rng.permutation(11)
        problem = pc.Problem(X, min_cluster_size=1, max_clusters=5, decoder=pc.Split())
        best = max(naive.score(X, best_cut(X, path, k)) for k in range(2, 6))
        assert problem.evaluate(path) == pytest.approx(best, abs=1e-6)


@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "minimax", "shape", "precomputed"])
@pytest.mark.parametrize("k", [4, None])
def test_any_metric_is_cut_between_its_clusters(metric, k):
    X, truth = naive.blobs([20, 50, 30, 40])
    problem = pc.Problem(cdist(X, X) if metric == "precomputed" else X, k, metric, decoder=pc.Split())
    assert problem.decode(np.arange(len(X))).tolist() == truth.tolist()


@pytest.mark.parametrize("objective", ["medoids", "calinski_harabasz", "davies_bouldin", "dunn"])
def test_every_objective_gets_its_clusters(objective):
    X, truth = naive.blobs([20, 50, 30])
    problem = pc.Problem(X, 3 if objective == "medoids" else None, objective=objective, decoder=pc.Split())
    assert problem.decode(np.arange(100)).tolist() == truth.tolist()


def test_a_function_can_be_the_objective():
    X, truth = naive.blobs([20, 20, 20])
    problem = pc.Problem(X, objective=lambda labels, problem: -abs(labels.max() - 2), decoder=pc.Split())
    assert problem.decode(np.arange(60)).tolist() == truth.tolist()


def test_a_euclidean_matrix_is_embedded_without_distortion():
    X = np.random.default_rng(0).random((200, 3))
    points = embedding(pc.Problem(cdist(X, X), 2, "precomputed", min_cluster_size=1))
    ratios = pdist(points) / pdist(X)
    assert points.shape == X.shape and ratios == pytest.approx(ratios[0], rel=1e-4)


def test_clusters_within_far_groups_are_told_apart():
    centres = np.array([[0, 0], [0, 20], [5000, 0], [5000, 20]])
    truth = np.repeat(np.arange(4), [20, 50, 45, 25])
    problem = pc.Problem(np.random.default_rng(0).normal(centres[truth]), 4, decoder=pc.Split())
    assert problem.decode(np.arange(140)).tolist() == truth.tolist()


@pytest.mark.parametrize("objective", ["silhouette", "sum_of_squares"])
@pytest.mark.parametrize(("scale", "shift"), [(1e-30, 0), (1e30, 0), (1, 1e9)])
def test_units_and_origin_do_not_matter(objective, scale, shift):
    X, truth = naive.blobs([30, 70, 50])
    problem = pc.Problem(X * scale + shift, 3, objective=objective, decoder=pc.Split())
    assert problem.decode(np.arange(150)).tolist() == truth.tolist()


def test_copies_of_one_point_are_one_cluster():
    assert pc.Problem(np.ones((9, 2)), decoder=pc.Split()).decode(np.arange(9)).tolist() == [0] * 9


@pytest.mark.parametrize("k", [2, 8, 30])
def test_it_encodes_clusters_that_touch(k):
    problem = squares(np.random.default_rng(k).random((600, 2)), k)
    labels = pc.solve(problem, pc.KMeans(restarts=1), seed=0).labels
    assert problem.decode(problem.encode(labels)).tolist() == labels.tolist()


def test_clusters_are_written_in_the_order_of_a_short_tour():
    X, truth = naive.blobs([10] * 6)  # In a row.
    shuffle = np.random.default_rng(0).permutation(60)
    visited = truth[shuffle][squares(X[shuffle], 6).encode(truth[shuffle])].tolist()
    assert visited in (truth.tolist(), truth.tolist()[::-1])


def test_the_tuned_search_needs_no_matrix_for_the_sum_of_squares():
    X, truth = naive.blobs([40] * 5)
    problem = squares(X, 5)
    result = pc.solve(problem, seed=0)
    assert result.labels.tolist() == truth.tolist() == problem.decode(result.permutation).tolist()
    assert "distances" not in vars(problem.space)


def test_a_problem_can_be_pickled_and_is_not_kept_alive():
    problem, path = pc.Problem(naive.blobs([20, 20])[0], 2, decoder=pc.Split()), np.arange(40)
    assert pickle.loads(pickle.dumps(problem)).decode(path).tolist() == problem.decode(path).tolist()
    space = weakref.ref(problem.space)
    del problem
    gc.collect()
    assert space() is None


def test_bad_settings_are_refused():
    with pytest.raises(ValueError, match="places"):
        pc.Split(0)
    with pytest.raises(MemoryError, match="lower its places"):
        squares(np.arange(1e6), 2, decoder=pc.Split(None))
