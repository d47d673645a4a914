"""``sample_weight``, and the equal rows that become one weighted point, through every interface."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist
from sklearn import metrics
from sklearn.cluster import KMeans

import naive
import permclust as pc

X, TRUTH = naive.blobs([30, 30, 30], spacing=7)
WHOLE = np.random.default_rng(0).integers(0, 5, len(X))


def medoids(X, labels):
    return sum(cdist(X[labels == c], X[labels == c]).sum(axis=0).min() for c in set(labels))


def dunn(X, labels):
    together = labels[:, None] == labels
    return cdist(X, X)[~together].min() / cdist(X, X)[together].max()


ORACLES = {name: lambda X, labels, name=name: naive.score(X, labels, name) for name in naive.OBJECTIVES} | {
    "sum_of_squares": naive.sum_of_squares,
    "medoids": medoids,
    "calinski_harabasz": metrics.calinski_harabasz_score,
    "davies_bouldin": metrics.davies_bouldin_score,
    "dunn": dunn,
}


def repeated(weights, *arrays):
    return [np.repeat(array, weights, axis=0) for array in arrays]


@pytest.mark.parametrize("objective", ORACLES)
@given(st.integers(12, 30), st.integers(1, 4), st.sampled_from([None, 1]), naive.seeds)
def test_whole_weights_give_the_value_of_repeated_rows(objective, n, width, floor, seed):
    rng = np.random.default_rng(seed)
    points, weights, labels = rng.normal(size=(n, width)), rng.integers(0, 4, n), rng.integers(0, 3, n)
    rows, row_labels = repeated(weights, points, labels)
    assume(np.count_nonzero(weights) > 7 and len(set(row_labels)) > 1)
    expected = pytest.approx(ORACLES[objective](rows, row_labels), rel=1e-5, abs=1e-6)
    settings = {"n_clusters": 3, "objective": objective, "min_cluster_size": floor}
    assert pc.Problem(points, sample_weight=weights, **settings).value(labels) == expected
    assert pc.Problem(rows, **settings).value(row_labels) == expected


@pytest.mark.parametrize("objective", ORACLES)
@pytest.mark.parametrize("memory_limit", [2**30, 4 * 100**2])
def test_labels_that_part_copies_are_scored_exactly_and_serve_as_a_start(objective, memory_limit):
    rows = np.repeat(X, WHOLE, axis=0)
    labels = np.random.default_rng(0).integers(0, 3, len(rows))
    problem = pc.Problem(rows, 3, objective=objective, memory_limit=memory_limit)
    assert problem.n_points == np.count_nonzero(WHOLE) and problem.counts.sum() == len(rows)
    assert problem.value(labels) == pytest.approx(ORACLES[objective](rows, labels), rel=1e-5, abs=1e-6)
    assert pc.solve(problem, start_labels=labels, seed=0).score > problem.score(labels)


@pytest.mark.parametrize("objective", ORACLES)
@given(naive.points(least=16), st.sampled_from([1, 3, 1e12]), naive.seeds)
def test_a_climber_knows_its_weighted_score_and_keeps_the_floor_in_rows(objective, X, heaviest, seed):
    rng = np.random.default_rng(seed)
    weights = heaviest ** rng.random(len(X))
    assume(len(np.unique(X, axis=0)) > 3)
    problem = pc.Problem(X, 2, objective=objective, sample_weight=weights, safeguards=False)
    climber = problem.scorer().climber()
    score = climber.start(problem.cut(rng.permutation(problem.n_genes)))
    for _ in range(3):
        score = climber.sweep(pc.Effort(10**5, 3, True, False), rng).score
    labels = problem.row_labels(np.array(naive.numbered(climber.labels)))
    assert np.bincount(labels[labels >= 0]).min() >= problem.limits.floor
    assert score == pytest.approx(problem.score(labels), rel=1e-3 if heaviest > 3 else 1e-6, abs=1e-4)


@pytest.mark.parametrize(
    "metric",
    [
        "cityblock",
        "cosine",
        "seuclidean",
        "mahalanobis",
        "gower",
        "minimax",
        "shape",
        "haversine",
        "chebyshev",
    ],
)
def test_every_metric_weighs_rows_as_it_would_repeats(metric):
    expected = pc.silhouette_score(*repeated(WHOLE, X, TRUTH), metric)
    far_off = np.where(WHOLE[:, None] > 0, X, X + 60)
    assert pc.silhouette_score(far_off, TRUTH, metric, sample_weight=WHOLE) == pytest.approx(expected)
    problem = pc.Problem(far_off, metric=metric, sample_weight=WHOLE)
    assert problem.score(TRUTH) == pytest.approx(expected)
    assert pc.solve(problem, seed=0).labels.min() == 0
    if metric in ("cityblock", "cosine", "seuclidean", "mahalanobis", "chebyshev"):
        assert expected == pytest.approx(naive.score(*repeated(WHOLE, X, TRUTH), metric=metric))


def test_each_rows_silhouette_is_that_of_its_repeats():
    values = pc.silhouette_samples(sparse.csr_array(X), TRUTH, sample_weight=WHOLE)
    assert np.isnan(values[WHOLE == 0]).all()
    assert np.repeat(values, WHOLE) == pytest.approx(metrics.silhouette_samples(*repeated(WHOLE, X, TRUTH)))


@pytest.mark.parametrize("objective", ORACLES)
def test_weights_that_sum_to_one(objective):
    whole, shares = (
        pc.Problem(X, 3, objective=objective, sample_weight=w) for w in (WHOLE, WHOLE / WHOLE.sum())
    )
    unit = 1 / WHOLE.sum() if objective in ("sum_of_squares", "medoids") else 1
    assert shares.value(TRUTH) == pytest.approx(whole.value(TRUTH) * unit)
    assert pc.solve(shares, seed=0).value == pytest.approx(pc.solve(whole, seed=0).value * unit)
    assert shares.weights == pytest.approx(WHOLE[shares.rows] / WHOLE.sum())


@pytest.mark.parametrize(
    "algorithm",
    [None, pc.TabuSearch(), pc.ParticleSwarm(), pc.GeneticAlgorithm.pure(), pc.KMeans(), pc.Linkage()],
)
@pytest.mark.parametrize("decoder", [None, pc.Split()])
def test_every_search_follows_the_weights(algorithm, decoder):
    line, weights = np.arange(12.0), np.array([100.0, 100] + [0.01] * 10)
    problem = pc.Problem(line, 2, objective="sum_of_squares", decoder=decoder, sample_weight=weights)
    result = pc.solve(problem, algorithm, pc.Stop(3000), seed=0)
    assert result.labels.tolist() == [0] + [1] * 11
    assert result.value == pytest.approx(
        KMeans(2, n_init=10).fit(line[:, None], sample_weight=weights).inertia_
    )
    assert result.centroids[1, 0] == pytest.approx(np.average(line[1:], weights=weights[1:]))
    assert result.permutation is None or (problem.decode(result.permutation) == result.labels).all()


@pytest.mark.parametrize("method", ["single", "complete", "average", "centroid", "ward"])
def test_a_weighted_linkage_is_scipys_on_the_repeats(method):
    points = np.random.default_rng(1).random((len(WHOLE), 3))
    problem = pc.Problem(points, 6, objective="medoids", sample_weight=WHOLE)
    found = np.repeat(pc.solve(problem, pc.Linkage(method)).labels, WHOLE)
    tree = linkage(np.repeat(points, WHOLE, axis=0), method)
    tree[:, 2] = np.arange(len(tree))  # Cut by the order of the merges, as centroids' heights may fall.
    assert naive.numbered(found) == naive.numbered(fcluster(tree, 6, "maxclust"))


@pytest.mark.parametrize("objective", ["silhouette", "sum_of_squares", "medoids"])
def test_sizes_and_pairs_count_rows_even_those_of_weight_zero(objective):
    first, second = np.flatnonzero(WHOLE == 0)[[0, -1]]
    settings = {"max_cluster_size": 23, "must_link": [(first, second)], "sample_weight": WHOLE}
    problem = pc.Problem(X, 4, objective=objective, **settings)
    result = pc.solve(problem, seed=0)
    assert result.feasible and result.sizes.max() <= 23 and result.sizes.sum() == len(X)
    assert result.labels[first] == result.labels[second]
    assert result.value == pytest.approx(ORACLES[objective](*repeated(WHOLE, X, result.labels)), rel=1e-5)


def test_a_heavy_far_row_is_a_cluster_and_a_light_one_an_outlier():
    points, weights = np.vstack([X, [0, 500], [0, -500]]), np.r_[np.ones(len(X)), 40, 1]
    result = pc.solve(pc.Problem(points, 4, sample_weight=weights), seed=0)
    assert result.labels.tolist() == [*TRUTH, 3, -1] and result.feasible


def test_a_weighted_sample_finds_the_heavy_groups():
    points, truth = naive.blobs([3000, 60, 60, 60], spacing=9)
    weights = np.where(truth > 0, 1000.5, 0.01)
    problem = pc.Problem(points, 3, objective="medoids", sample_weight=weights, memory_limit=4 * 250**2)
    result = pc.solve(problem, seed=0)
    assert problem.sampled and truth[result.medoids].tolist() == [1, 2, 3]
    assert result.value == pytest.approx(
        weights @ np.linalg.norm(points - points[result.medoids][result.labels], axis=1)
    )


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([1, 2], "sample_weight must have one entry for each of the 4 rows"),
        ([[1], [1], [1], [1]], "sample_weight must have one entry"),
        ([1, -2, 1, 1], "sample_weight is negative at row 1"),
        ([1, 1, None, 1], "sample_weight has a missing value or NaN at row 2"),
        (pd.Series([1, 1, pd.NA, 1], dtype="Int64"), "sample_weight has a missing value"),
        (np.ma.array([1, 1, 1, 1], mask=[0, 0, 0, 1]), "sample_weight has a missing value or NaN at row 3"),
        ([1, np.inf, 1, 1], "sample_weight is infinite"),
        (list("1234"), "sample_weight must hold real numbers"),
        ([0, 0, 0, 0], "every sample_weight is zero"),
        ([1e-300, 1, 1, 1], "sample_weight runs from 1e-300 to 1"),
    ],
)
def test_a_bad_weight_is_refused_by_name(weights, message):
    for call in (
        lambda: pc.Problem(X[:4], sample_weight=weights),
        lambda: pc.PermutationClustering().fit(X[:4], sample_weight=weights),
        lambda: pc.silhouette_score(X[:4], [0, 0, 1, 1], sample_weight=weights),
    ):
        with pytest.raises(ValueError, match=message):
            call()


def test_a_users_objective_sees_every_row_unless_it_takes_weights():
    def spread(labels, problem):
        return -sum(
            np.ptp(problem.points[labels == c]) * problem.weights[labels == c].sum() for c in set(labels)
        )

    class Penalised(pc.Silhouette):
        def value(self, labels, problem):
            return super().value(labels, problem) - 0.1 * labels.max()

    twice = np.repeat(X, 2, axis=0)
    for objective, name in ((spread, "spread"), (Penalised(), "silhouette")):
        assert pc.Problem(twice, objective=objective).n_points == len(twice)
        with pytest.raises(ValueError, match=f"the objective {name} would ignore sample_weight"):
            pc.Problem(X, objective=objective, sample_weight=WHOLE)
    assert pc.Problem(twice, constraints=[lambda labels, problem: True]).n_points == len(twice)
    spread.takes_weights = True
    merged, weighted = (
        pc.Problem(twice, objective=spread),
        pc.Problem(X, objective=spread, sample_weight=[2] * 90),
    )
    assert merged.n_points == len(X) and merged.value(np.repeat(TRUTH, 2)) == weighted.value(TRUTH)


@pytest.mark.parametrize("metric", ["auto", "euclidean", "gower"])
def test_rows_of_weight_zero_have_no_say_in_the_estimator(metric):
    points = np.where(WHOLE[:, None] > 0, X, np.random.default_rng(0).normal(0, 50, X.shape))
    model = pc.PermutationClustering(metric=metric).fit(points, sample_weight=WHOLE)
    without = pc.PermutationClustering(metric=metric).fit(X[WHOLE > 0], sample_weight=WHOLE[WHOLE > 0])
    assert naive.numbered(model.labels_[WHOLE > 0]) == naive.numbered(without.labels_)
    assert model.labels_.min() == 0 and model.evidence_ == without.evidence_
    assert model.result_.score == pytest.approx(without.result_.score)


def test_the_evidence_counts_a_row_once():
    cloud = np.random.default_rng(0).normal(size=(200, 2))
    assert pc.PermutationClustering().fit(cloud, sample_weight=np.full(200, 1000)).evidence_ == "none"


def test_a_weighted_model_describes_predicts_and_is_stored_as_its_repeats(tmp_path):
    frame = pd.DataFrame(X, columns=["a", "b"]).assign(side=np.where(X[:, 1] > 0, "up", "down"))
    model = pc.PermutationClustering(3, metric="gower", objective="medoids").fit(frame, sample_weight=WHOLE)
    repeats = pc.PermutationClustering(3, metric="gower", objective="medoids").fit(
        frame.loc[frame.index.repeat(WHOLE)]
    )
    model.save(tmp_path / "model", rows=True)
    described = ["column", "kind", "typical", "overall", "low", "high", "share", "share_elsewhere"]
    expected = repeats.profiles_[described].sort_values(["share_elsewhere", "column"], ignore_index=True)
    for stored in (
        model,
        pc.PermutationClustering.load(tmp_path / "model"),
        pickle.loads(pickle.dumps(model)),
    ):
        found = stored.profiles_[described].sort_values(["share_elsewhere", "column"], ignore_index=True)
        pd.testing.assert_frame_equal(found, expected)
        assert stored.score(frame, sample_weight=WHOLE) == pytest.approx(
            repeats.score(frame.loc[frame.index.repeat(WHOLE)])
        )


def test_an_experiment_tells_weights_apart(tmp_path):
    def run(weights):
        problem = pc.Problem(X, 3, objective="sum_of_squares", sample_weight=weights)
        return pc.Experiment({"blobs": problem}, {"ga": None}, repeats=1).run(tmp_path).table["value"].item()

    assert run(2 * WHOLE) == pytest.approx(2 * run(WHOLE))


def test_the_command_takes_a_column_of_weights(tmp_path):
    def run(weights, *options):
        pd.DataFrame({"x": X[:, 0], "people": weights, "y": X[:, 1]}).to_csv(
            tmp_path / "towns.csv", index=False
        )
        words = ["cluster", tmp_path / "towns.csv", "--weights", "people", *options]
        return subprocess.run([sys.executable, "-m", "permclust", *words], capture_output=True, text=True)

    found = json.loads(run(WHOLE, "--json", "--objective", "sum_of_squares", "-k", "3").stdout)
    labels = np.array(found["labels"])
    assert found["columns"] == ["x", "y"] and found["left_out"] == {"people": "the weights"}
    assert found["value"] == pytest.approx(naive.sum_of_squares(*repeated(WHOLE, X, labels)))
    assert found["weights"] == np.bincount(labels, WHOLE).tolist()
    assert "--weights is negative at line 4" in run(np.r_[1, 1, -1, WHOLE[3:]]).stderr
    assert "--weights has a missing value or NaN at line 3" in run(np.r_[1, np.nan, WHOLE[2:]]).stderr
