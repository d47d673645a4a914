import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import haversine_distances

from permclust.metrics.data import checked, checked_new_rows
from permclust.reduction.assigner import Assigner

KEPT = np.arange(3, 60)


def nearest(X, metric, new, rows=KEPT):
    """The nearest of ``rows``, each of which is a cluster that has it for a medoid."""
    data = checked(X, metric)
    n = data.values.shape[0]
    rows = np.arange(n) if rows is None else rows
    labels = np.where(np.isin(np.arange(n), rows), np.arange(n), -1)
    assigner = Assigner.of(data.values, data.metric, labels, np.ones(n), medoids=rows)
    return assigner(checked_new_rows(new, data.columns, data.metric)).tolist()


def closest(distances):
    return KEPT[distances[:, KEPT].argmin(axis=1)].tolist()


def old_and_new(width):
    rng = np.random.default_rng(0)
    return rng.normal(size=(60, width)), rng.normal(size=(25, width)) * np.linspace(1, 9, width)


@pytest.mark.parametrize("width", [3, 40])
@pytest.mark.parametrize(
    "metric",
    [
        "euclidean",
        "shape",
        "minimax",
        "cosine",
        "correlation",
        "cityblock",
        "chebyshev",
        "seuclidean",
        "mahalanobis",
    ],
)
def test_the_nearest_point_is_scipys(metric, width):
    X, new = old_and_new(width)
    options = {
        "seuclidean": {"V": X[KEPT].var(axis=0, ddof=1)},
        "mahalanobis": {"VI": np.linalg.inv(np.cov(X[KEPT].T))},
    }
    oracle = cdist(
        new, X, "euclidean" if metric in ("shape", "minimax") else metric, **options.get(metric, {})
    )
    assert nearest(X, metric, new) == closest(oracle)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_either_side_may_be_sparse(metric):
    X, new = old_and_new(5)
    expected = closest(cdist(new, X, metric))
    assert nearest(sparse.csr_array(X), metric, new) == expected
    assert nearest(X, metric, sparse.csc_matrix(new)) == expected


def test_places_and_matrices():
    X, new = old_and_new(2)
    assert nearest(X, "haversine", new) == closest(haversine_distances(np.radians(new), np.radians(X)))
    assert nearest(cdist(X, X), "precomputed", cdist(new, X)) == closest(cdist(new, X))


def test_gower_keeps_its_names_levels_and_ranges():
    table = pd.DataFrame({"size": [0, 10, 4], "kind": ["b", "c", "a"]})
    new = pd.DataFrame({"kind": ["c", "unseen", None, "a", "b"], "size": [1, 1, 9, None, 1000]})
    assert nearest(table, "gower", new, None) == [1, 0, 1, 2, 0]


def test_a_new_row_is_named_by_its_own_number():
    with pytest.raises(ValueError, match="row 1 is all zeros"):
        nearest(old_and_new(2)[0], "cosine", [[1, 1], [0, 0]])


def test_a_function_is_used():
    assert nearest([0, 5, 9], lambda u, v: abs(u - v).sum(), [8, 1], None) == [2, 0]
