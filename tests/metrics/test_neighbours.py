import numpy as np
import pytest
from hypothesis import given
from scipy.spatial.distance import cdist

import naive
from permclust.metrics.neighbours import Index, nearest_in


@pytest.mark.parametrize("width", [2, 20, 40])
@pytest.mark.parametrize("n_points", [50, 200])
@pytest.mark.parametrize("metric", ["euclidean", "cityblock"])
def test_an_index_matches_sorting_all_distances(width, n_points, metric):
    points, queries = np.split(np.random.default_rng(0).random((500, width)), [n_points])
    index, expected = Index(points, metric == "cityblock"), cdist(queries, points, metric).argsort()
    np.testing.assert_array_equal(index.neighbours(queries, 5), expected[:, :5])
    np.testing.assert_array_equal(index.nearest(queries), expected[:, 0])


@given(naive.points())
def test_ties_go_to_the_earliest_and_copies_can_be_passed_over(X):
    matrix = cdist(X, X).astype(np.float32)
    np.testing.assert_array_equal(nearest_in(matrix, 4), matrix.argsort(kind="stable")[:, :4])
    if matrix.any():
        np.testing.assert_array_equal(
            nearest_in(matrix, 1, 0.0)[:, 0], np.where(matrix, matrix, 99).argmin(1)
        )
