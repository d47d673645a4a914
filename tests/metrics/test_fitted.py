import io

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import haversine_distances

from permclust.metrics import FittedMetric, checked

KEPT = np.arange(3, 60)


def nearest(X, metric, new, rows=KEPT):
    """The answer of a fitted metric that has been through a file without pickle."""
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **FittedMetric.of(checked(X, metric), rows).to_arrays())
    file.seek(0)
    fitted = FittedMetric.from_arrays(np.load(file))
    return fitted.nearest(fitted.read(new)).tolist()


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


def test_a_function_is_used_but_not_saved():
    fitted = FittedMetric.of(checked([0, 5, 9], lambda u, v: abs(u - v).sum()))
    assert fitted.nearest(fitted.read([8, 1])).tolist() == [2, 0]
    with pytest.raises(ValueError, match="is a function"):
        fitted.to_arrays()
