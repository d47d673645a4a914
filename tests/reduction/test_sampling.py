import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import silhouette_score

import naive
import permclust as pc
from permclust.reduction import reduce, sampling
from permclust.weights import Weights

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


@pytest.mark.parametrize("columns", [2, 8])
def test_all_rows_of_skewed_data_are_shared_out_as_the_samples_are(columns):
    problem = pc.Problem(np.random.default_rng(0).lognormal(size=(25_000, columns)), memory_limit=4 * 1000**2)
    result = pc.solve(problem, seed=0)
    in_sample = np.bincount(result.labels[problem.rows]) / problem.n_points
    assert result.sizes.max() < 0.87 * problem.n_rows
    np.testing.assert_allclose(result.sizes / result.sizes.sum(), in_sample, atol=0.04)


def test_a_large_far_group_leaves_room_for_smaller_and_nearer_ones():
    X, truth = naive.blobs([10_000, 10_000, 45, 6, 6], columns=3)
    X[truth == 2, 1] += 500
    X[truth == 3, 2] += 60
    X[truth == 4, 2] -= 60
    labels = pc.solve(pc.Problem(X, memory_limit=LIMIT), seed=0).labels
    for group in (2, 3, 4):
        assert ((labels == labels[truth == group][0]) == (truth == group)).all()


@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "cosine"])
def test_the_other_rows_score_as_well_as_by_their_mean_distances_to_the_sample(metric):
    X = naive.blobs([1500] * 4, spacing=3, columns=6)[0] + 1
    guarded = metric != "cosine"  # By direction, the nearest means would break the safeguard on sizes.
    problem = pc.Problem(X, 4, metric, memory_limit=4 * 1000**2, safeguards=guarded)
    result = pc.solve(problem, seed=0)
    in_sample = result.labels[problem.rows]
    means = [cdist(X, X[problem.rows[in_sample == c]], metric).mean(axis=1) for c in range(4)]
    assert result.score > problem.score(np.argmin(means, axis=0)) - 0.005


def test_a_weighted_sample_estimates_sums_without_bias_and_holds_the_heavy_points():
    rng = np.random.default_rng(0)
    frequencies, values = 1 + rng.pareto(1.2, 5000), rng.random(5000)
    frequencies[:100] = 0
    weights = Weights(frequencies, np.ones(5000, dtype=int))
    estimates = []
    for seed in range(200):
        drawn, threshold = sampling.draw(weights, 300, seed)
        assert len(set(drawn)) == 300 and drawn.min() >= 100 and frequencies.argmax() in drawn
        estimates.append(frequencies[drawn].clip(threshold) @ values[drawn])
    assert np.mean(estimates) == pytest.approx(frequencies @ values, rel=0.01)


def test_many_pairs_on_many_rows_are_kept_by_a_small_sample():
    X, truth = naive.blobs([2000] * 3, spacing=3)
    pairs = np.random.default_rng(0).permutation(6000)[:2400].reshape(-1, 2)
    together = truth[pairs[:, 0]] == truth[pairs[:, 1]]
    problem = pc.Problem(X, 3, must_link=pairs[together], cannot_link=pairs[~together], memory_limit=LIMIT)
    result = pc.solve(problem, seed=0)
    assert problem.n_points <= 300 and result.feasible and np.mean(result.labels == truth) > 0.9
    assert ((result.labels[pairs[:, 0]] == result.labels[pairs[:, 1]]) == together).all()


def test_a_sample_grows_for_many_plain_groups(monkeypatch):
    monkeypatch.setattr(reduce, "USUAL_SIZE", 400)
    X, truth = naive.blobs([100] * 80, spacing=50)
    problem = pc.Problem(X, memory_limit=4 * 3000**2)
    assert problem.n_points > 1000
    assert pc.solve(problem, seed=0).labels.tolist() == truth.tolist()


def test_many_clusters_that_fit_only_the_sample_are_not_pursued():
    X = np.random.default_rng(0).normal(size=(10_000, 2))
    problem = pc.Problem(X, memory_limit=4 * 1500**2)
    assert pc.solve(problem, seed=0).n_clusters < problem.max_clusters / 2
