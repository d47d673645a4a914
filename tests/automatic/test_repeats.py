"""Ties, copies and the order of the rows, in the estimator."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import load_wine
from sklearn.metrics import adjusted_rand_score

import naive
import permclust as pc


def fit(X, sample_weight=None, **settings):
    return pc.PermutationClustering(**settings).fit(X, sample_weight=sample_weight)


def answers(model, order=slice(None)):
    results = (model.result_, *model.alternatives_)
    return [
        (naive.numbered(one.labels[order]), one.outliers.size, one.evidence, round(one.score, 12))
        for one in results
    ]


@pytest.mark.parametrize("unit", [1, 2.54])
@pytest.mark.parametrize("metric", ["auto", "euclidean"])
def test_the_gaps_between_rounded_values_are_no_clusters(unit, metric):
    heights = np.random.default_rng(0).multivariate_normal([68, 68], [[3, 2], [2, 6]], 928).round() + [
        0.5,
        0.2,
    ]
    heights = heights.clip([64, 61.7], [73, 73.7])  # The end classes are half a step wide.
    model = fit(heights * unit, metric=metric)
    assert model.n_clusters_ <= 10 and model.evidence_ == "none"


def test_ties_that_rounding_made_still_show_real_groups():
    rng = np.random.default_rng(0)
    groups = rng.integers(2, size=3000)
    scores = rng.normal(2 + 4 * groups[:, None], 1.2, (3000, 3)).round().clip(1, 7)
    model = fit(scores)
    assert adjusted_rand_score(groups, model.labels_) > 0.9 and model.evidence_ == "clear"


@pytest.mark.parametrize("width", [1, 2, 6])
@pytest.mark.parametrize("metric", ["auto", "euclidean"])
@pytest.mark.parametrize("copies", [5, np.random.default_rng(0).integers(2, 9, 200)], ids=["even", "uneven"])
def test_repeated_records_get_the_answer_for_the_records(width, metric, copies):
    X = np.random.default_rng(width).normal(size=(200, width))
    firsts = np.repeat(np.arange(200), copies).searchsorted(np.arange(200))
    once, repeated = fit(X, metric=metric), fit(np.repeat(X, copies, axis=0), metric=metric)
    assert [one[::2] for one in answers(repeated, firsts)] == [one[::2] for one in answers(once)]
    assert "count as 200" in repeated.result_.notes[0]


@pytest.mark.parametrize("copies", [1, 3])
def test_a_row_that_is_most_of_the_table_is_a_cluster(copies):
    X = np.r_[np.zeros((2400, 3)), np.repeat(np.random.default_rng(0).normal(2, 1, (200, 3)), copies, axis=0)]
    labels = fit(X).labels_
    assert (labels[:2400] == 0).all() and (labels[2400:] != 0).all()


@pytest.mark.parametrize("distinct", [np.arange(5.0)[:, None], np.random.default_rng(0).normal(size=(8, 3))])
def test_each_of_a_few_distinct_rows_is_a_cluster(distinct):
    originals = np.random.default_rng(1).integers(len(distinct), size=400)
    assert fit(distinct[originals]).labels_.tolist() == naive.numbered(originals)


@settings(max_examples=40)
@given(
    naive.points(least=8, most=70),
    st.sampled_from(["auto", "auto", "euclidean", "gower", "shape", "precomputed", "sparse", "untidy"]),
    st.sampled_from(
        [{}, {"n_clusters": 2}, {"min_cluster_size": 1}, {"n_clusters": 2, "objective": "medoids"}]
    ),
    st.booleans(),
    naive.seeds,
)
def test_shuffled_rows_give_the_same_clusters(X, kind, options, is_weighted, seed):
    rng = np.random.default_rng(seed)
    order, weights = rng.permutation(len(X)), 0.1 + rng.random(len(X))
    X[:2] = [[7], [9]]
    if kind == "precomputed":
        X += rng.random(X.shape)  # Points that mirror each other have no order.
    untidy = pd.DataFrame(np.where(rng.random(X.shape) < 0.1, np.nan, X)).assign(
        t=rng.choice(list("abc"), len(X))
    )

    def model(rows):
        tables = {
            "precomputed": cdist(X[rows], X[rows]),
            "sparse": sparse.csr_array(X[rows]),
            "untidy": untidy.iloc[rows],
        }
        metric = "auto" if kind in ("sparse", "untidy") else kind
        return fit(
            tables.get(kind, X[rows]), weights[rows] if is_weighted else None, metric=metric, **options
        )

    first, second = model(np.arange(len(X))), model(order)
    if not any("equal rows" in note for note in first.result_.notes) and "min_cluster_size" not in options:
        assert answers(first, order) == answers(second)
    assert sorted(first.result_.sizes) == sorted(second.result_.sizes)


def test_the_order_does_not_matter_where_a_sample_is_searched():
    X = np.random.default_rng(0).normal(size=(4000, 4))
    assert answers(fit(X), slice(None, None, -1)) == answers(fit(X[::-1]))


def test_an_objective_object_is_as_its_name():
    X = load_wine().data
    assert answers(fit(X, objective=pc.Silhouette())) == answers(fit(X))


def test_copies_stay_together_where_a_largest_size_allows():
    X = np.random.default_rng(0).integers(1, 6, (200, 2))
    model = fit(X, n_clusters=4, max_cluster_size=50)
    assert model.result_.sizes.tolist() == [50] * 4 and model.predict(X).tolist() == model.labels_.tolist()
    assert not model.result_.notes


def test_a_note_says_when_copies_cannot_stay_together():
    X = np.repeat([[0.0], [1], [5], [6]], [70, 10, 10, 10], axis=0)
    model = fit(X, n_clusters=2, max_cluster_size=50)
    assert model.result_.feasible and "Some equal rows are in different clusters" in model.result_.notes[-1]


def test_a_pickled_estimator_names_no_class_that_holds_its_model():
    frame = pd.DataFrame(load_wine().data).assign(kind=list("ab") * 89)
    stored = pickle.dumps(fit(frame))
    assert not any(name in stored for name in (b".automatic", b".model", b"permclust.metrics", b"_support"))
    assert pickle.loads(stored).predict(frame).tolist() == fit(frame).labels_.tolist()
