from itertools import combinations

import numpy as np
import pytest
from sklearn import datasets
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

import permclust as pc

IRIS = datasets.load_iris()


def fit(X, **settings):
    return pc.PermutationClustering(**settings).fit(X)


@pytest.mark.parametrize(
    ("load", "prepare", "least"),
    [
        (datasets.load_breast_cancer, np.asarray, 0.65),
        (datasets.load_breast_cancer, scale, 0.65),
        (datasets.load_wine, np.asarray, 0.85),
        (datasets.load_digits, scale, 0.65),
    ],
)
def test_real_tables_and_predictions_on_them(load, prepare, least):
    X, classes = load(return_X_y=True)
    model = fit(X := prepare(X))
    assert adjusted_rand_score(classes, model.labels_) > least
    assert model.predict(X + 1e-6).tolist() == model.labels_.tolist()


@pytest.mark.parametrize(
    ("dataset", "metric"),
    [(pc.datasets.blobs(90, 3), "euclidean"), (pc.datasets.spirals(400), "shape")],
    ids=["blobs", "spirals"],
)
def test_the_simplest_geometry_that_shows_the_clusters(dataset, metric):
    model = fit(dataset.X)
    assert (model.result_.metric, model.evidence_) == (metric, "clear")
    assert adjusted_rand_score(dataset.labels, model.labels_) == 1


def test_a_learned_covariance_separates_slanted_clusters_and_classifies_new_rows():
    rng = np.random.default_rng(0)
    groups = rng.integers(2, size=600)
    X = rng.normal(size=(600, 5)) + 20 * rng.normal(size=(600, 1)) + np.outer(groups, [5, -5, 0, 0, 0])
    model = fit(X[:400])
    assert (model.result_.metric, model.result_.band) in [("covariance", None), ("graph", None)]
    assert adjusted_rand_score(groups[400:], model.predict(X[400:])) > 0.95
    assert model.cluster_centers_[0] == pytest.approx(X[:400][model.labels_ == 0].mean(axis=0))


def test_far_more_columns_than_rows():
    rng = np.random.default_rng(0)
    groups = np.arange(90) % 3
    X = rng.normal(size=(90, 2000))
    X[:, :100] += rng.normal(size=(3, 100))[groups]
    assert adjusted_rand_score(groups, fit(X).labels_) == 1


@pytest.mark.parametrize(("k", "across"), [(50, 8), (50, 25), (300, 18)])
def test_every_one_of_many_tight_blobs(k, across):
    groups = np.repeat(np.arange(k), 10)
    X = np.random.default_rng(0).normal(50 * np.column_stack(np.divmod(groups, across)))
    assert adjusted_rand_score(groups, fit(X).labels_) == 1


def test_skewed_spending_gives_segments_of_real_size():
    rng = np.random.default_rng(0)
    groups = np.arange(440) % 3 == 0
    X = rng.lognormal(np.outer(groups, [-1, 1.5, 2, -1, 3, 0]) + [9, 8, 8, 7, 6, 6])
    assert adjusted_rand_score(groups, fit(X).labels_) > 0.8


def test_equal_rows_share_a_label_beyond_the_sample():
    X = np.random.default_rng(0).integers(1, 6, (6000, 4))
    model = fit(X)
    assert len(np.unique(np.column_stack([X, model.labels_]), axis=0)) == len(np.unique(X, axis=0))
    assert model.evidence_ == "none"


def test_an_outlier_does_not_sway_the_choice():
    model = fit(np.vstack([IRIS.data, [900, 3, 4, 1]]), n_clusters=3)
    assert model.result_.outliers.tolist() == [150]
    assert adjusted_rand_score(IRIS.target, model.labels_[:150]) > 0.85


def test_iris_has_two_answers():
    model = fit(IRIS.data)
    assert model.result_.sizes.tolist() == [50, 100]
    assert adjusted_rand_score(IRIS.target, model.alternatives_[0].labels) > 0.85
    assert len(model.alternatives_) <= 3
    for one, other in combinations([model.result_, *model.alternatives_], 2):
        assert adjusted_rand_score(one.labels, other.labels) < 0.8


@pytest.mark.parametrize("algorithm", [None, pc.TabuSearch(), pc.KMeans(), pc.Linkage("ward")])
def test_a_given_k_with_any_algorithm(algorithm):
    model = fit(IRIS.data, n_clusters=3, algorithm=algorithm, stop=pc.Stop(evaluations=30))
    assert model.result_.algorithm.startswith(type(algorithm or pc.GeneticAlgorithm()).__name__)
    assert model.result_.evaluations <= 30
    assert adjusted_rand_score(IRIS.target, model.labels_) > 0.85


def test_limits_bind_the_alternatives_too():
    model = fit(IRIS.data, min_clusters=3, max_clusters=5, min_cluster_size=25)
    for result in (model.result_, *model.alternatives_):
        assert 3 <= result.n_clusters <= 5
        assert result.sizes.min() >= 25


def test_a_drawn_seed_replays_the_answer():
    X = np.random.default_rng(0).random((80, 2))
    first = fit(X, random_state=None)
    assert fit(X, random_state=first.result_.seed).labels_.tolist() == first.labels_.tolist()


def test_another_objective_is_in_the_datas_own_units():
    model = fit(IRIS.data, n_clusters=3, objective="sum_of_squares")
    assert model.result_.value == pytest.approx(78.8514, abs=1e-4)
    assert (model.result_.metric, model.alternatives_) == ("euclidean", [])


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_extreme_units(unit):
    blobs = pc.datasets.blobs(60, 3)
    assert adjusted_rand_score(blobs.labels, fit(blobs.X * unit).labels_) == 1


@pytest.mark.parametrize("k", [1, 2, 3])
def test_a_few_points_repeated(k):
    model = fit(np.repeat([[0.0, 0], [5, 5], [0, 9]][:k], 20, axis=0))
    assert model.result_.sizes.tolist() == [20] * k
