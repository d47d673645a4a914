import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn import metrics

import naive
import permclust as pc

PAIRS = np.array(
    [[0, 100, 250, 250], [100, 0, 250, 250], [250, 250, 0, 100], [250, 250, 100, 0]], dtype=np.uint8
)


def both_scores(X, labels, metric="euclidean"):
    return pc.silhouette_score(X, labels, metric), pc.Problem(X, metric=metric, min_cluster_size=1).score(
        labels
    )


def test_a_point_alone_scores_zero():
    assert pc.silhouette_samples([0, 2, 10], [0, 0, 1]) == pytest.approx([0.8, 0.75, 0])
    assert both_scores([0, 2, 10], [0, 0, 1]) == pytest.approx([0.5166667] * 2)


@pytest.mark.parametrize("columns", [1, 3, 40])
@pytest.mark.parametrize(
    ("offset", "scale"), [(0, 1), (1.7e9, 1), (1.7e9, 1e-30), (1.7e9, 1e30), (0, 1e-300), (0, 1e300)]
)
def test_offset_and_scale_change_nothing(offset, scale, columns):
    X = np.tile((offset + np.array([[0.0], [1], [10], [11]])) * scale, columns)
    assert both_scores(X, [0, 0, 1, 1]) == pytest.approx([0.8997494] * 2, abs=1e-6)


@pytest.mark.parametrize("columns", [1, 2, 3, 7, 16, 33, 200])
@pytest.mark.parametrize("spacing", [1, 1e6])
def test_samples_match_scikit_learn(columns, spacing):
    X, labels = naive.blobs([300, 1, 150, 700], spacing, columns)
    labels[::7] = 5
    expected = metrics.silhouette_samples(cdist(X, X), labels, metric="precomputed")
    assert pc.silhouette_samples(X + 1e4, labels) == pytest.approx(expected, abs=1e-6)
    assert pc.Problem(X, min_cluster_size=1).score(labels) == pytest.approx(expected.mean(), abs=1e-6)


@pytest.mark.parametrize(
    "metric",
    ["cityblock", "cosine", "seuclidean", "mahalanobis", "canberra", lambda u, v: np.abs(u - v).max()],
)
def test_other_metrics_match_scipy(metric):
    X, labels = naive.blobs([30, 20, 20], 3, columns=3)
    assert both_scores(X, labels, metric) == pytest.approx(
        [naive.score(X, labels, metric=metric)] * 2, abs=1e-6
    )


def test_many_small_clusters():
    X, labels = naive.blobs([2] * 60, 1)
    assert both_scores(X, labels) == pytest.approx([naive.score(X, labels)] * 2, abs=1e-6)


def test_minus_one_is_left_out_and_labels_may_be_anything():
    X = [0, 500, 2, 10]
    assert both_scores(X, [7, -1, 7, 90]) == pytest.approx([0.5166667] * 2)
    assert np.isnan(pc.silhouette_samples(X, [7, -1, 7, 90])[1])
    assert both_scores([0, 2, 10], ["b", "b", "a"]) == pytest.approx([0.5166667] * 2)


def test_a_matrix_of_bytes_is_read_and_left_alone():
    matrix = PAIRS.copy()
    assert both_scores(matrix, [0, 0, 1, 1], "precomputed") == pytest.approx([0.6, 0.6])
    assert (matrix == PAIRS).all() and matrix.flags.writeable


def test_asymmetry_of_rounding_size_is_accepted():
    matrix = PAIRS * (1 + 1e-7 * np.random.default_rng(0).random((4, 4)))
    assert both_scores(matrix, [0, 0, 1, 1], "precomputed") == pytest.approx([0.6, 0.6], abs=1e-6)


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        (PAIRS + np.eye(4), "zero diagonal"),
        (np.where(PAIRS == 100, -1.0, PAIRS), "negative distance, -1.0, at row 0, column 1"),
        (PAIRS * np.array([[1], [5], [1], [1]]), "not symmetric: row 0, column 1"),
        (np.where(PAIRS == 100, np.nan, PAIRS), "NaN at row 0, column 1"),
        (PAIRS[:, :3], "square"),
    ],
)
def test_a_bad_matrix_is_refused(matrix, message):
    with pytest.raises(ValueError, match=message):
        pc.Problem(matrix, metric="precomputed")


@pytest.mark.parametrize(
    ("labels", "message"),
    [([0, 1], "each of the 3 rows"), ([0, np.nan, 1], "NaN at row 1"), ([-1] * 3, "every label")],
)
def test_bad_labels_are_refused(labels, message):
    with pytest.raises(ValueError, match=message):
        pc.silhouette_score([0, 2, 10], labels)
