import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import silhouette_score

import naive
import permclust as pc

LIMIT = 4 * 300**2


@pytest.mark.parametrize("algorithm", [None, pc.TabuSearch.paper(), pc.KMeans(restarts=1), pc.Linkage()])
@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "precomputed"])
def test_a_sampled_result_is_exact_and_keeps_the_invariant(algorithm, metric):
    X, _ = naive.blobs([400, 500, 600], spacing=4)
    D = cdist(X, X, "euclidean" if metric == "precomputed" else metric)
    problem = pc.Problem(D if metric == "precomputed" else X, 3, metric, memory_limit=LIMIT)
    if metric == "precomputed" and isinstance(algorithm, pc.KMeans):
        with pytest.raises(ValueError, match="needs coordinates"):
            pc.solve(problem, algorithm)
        return
    result = pc.solve(problem, algorithm, pc.Stop(200), seed=0)
    assert problem.sampled and problem.distances.nbytes <= LIMIT
    assert (
        result.score
        == result.history[-1].score
        == pytest.approx(silhouette_score(D, result.labels, metric="precomputed"), abs=1e-6)
    )
    assert result.n_clusters == 3 and result.sizes.min() >= problem.min_cluster_size
    assert result.permutation is None or (problem.decode(result.permutation) == result.labels).all()


@pytest.mark.parametrize("metric", ["euclidean", "shape"])
def test_a_sample_misses_neither_a_small_group_nor_an_outlier(metric):
    X, truth = naive.blobs([2000, 2000, 10], spacing=60)
    X[7, 1], truth[7] = 1e5, -1
    assert (
        pc.solve(pc.Problem(X, metric=metric, memory_limit=LIMIT), seed=0).labels.tolist() == truth.tolist()
    )


def test_a_tight_size_limit_holds_for_all_points():
    X, _ = naive.blobs([1200, 300])
    result = pc.solve(pc.Problem(X, 2, min_cluster_size=750, memory_limit=LIMIT), seed=0)
    assert result.sizes.tolist() == [750, 750]


def test_what_cannot_fit_is_refused_with_its_size():
    X = np.arange(1_000_000.0)
    with pytest.raises(MemoryError, match="needs 3.64 TiB"):
        pc.Problem(X, memory_limit=2**50)
    with pytest.raises(MemoryError, match="needs 95.4 MiB"):
        pc.Problem(X, 1000, memory_limit=LIMIT)
    with pytest.raises(MemoryError, match="memory_limit=4_000_000"):
        pc.Problem(X[:1000], objective=lambda labels, problem: 0.0, memory_limit=LIMIT)
