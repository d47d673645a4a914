from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import permclust as pc
from permclust import metrics
from permclust.model import Model

X = np.array([[0.0], [1], [2], [10], [11], [12], [100]])


def classify(data, metric, result, new):
    model = Model(metrics.checked(data, metric), result)
    return model.predict(model.read(new)).tolist()


@pytest.mark.parametrize(
    "metric", ["euclidean", "manhattan", "seuclidean", "minimax", lambda u, v: abs(u - v)[0]]
)
def test_only_a_copy_of_an_outlier_is_an_outlier(metric):
    result = pc.solve(pc.Problem(X), seed=0)
    low, high = result.labels[[0, 3]]
    labels = classify(X, metric, result, [[-0.0], [3], [9], [99], [100]])
    assert labels == [low, low, high, high, -1]


def test_precomputed_takes_distances_to_the_clustered_points():
    matrix = cdist(X, X)
    result = pc.solve(pc.Problem(matrix, metric="precomputed"), seed=0)
    assert classify(matrix, "precomputed", result, cdist([[3], [99], [100]], X)) == [
        *result.labels[[0, 3]],
        -1,
    ]
    with pytest.raises(ValueError, match="need 7"):
        classify(matrix, "precomputed", result, [[1, 2]])


def test_cosine_goes_by_direction_and_not_by_position():
    points = np.array([[100.0, 1], [110, 2], [120, 1], [0.1, 1], [0, 2], [0.1, 3]])
    result = pc.solve(pc.Problem(points, 2, metric="cosine"), seed=0)
    assert classify(points, "cosine", result, [[1, 0.1]]) == [result.labels[0]]
    with pytest.raises(ValueError, match="row 0"):
        classify(points, "cosine", result, [[0, 0]])


def test_a_near_copy_keeps_a_label_that_the_centroids_would_change():
    result = pc.solve(pc.Problem(X[:6], 2), seed=0)
    result = replace(result, labels=np.array([0, 0, 1, 1, 1, 1]))
    assert classify(X[:6], "euclidean", result, [[2 + 1e-6], [2.5]]) == [1, 0]


def test_with_medoids_the_nearest_medoid_decides():
    points = np.array([[0.0], [0.1], [4], [10], [11], [12]])
    result = pc.solve(pc.Problem(points, 2, metric="cityblock", objective="medoids"), seed=0)
    assert sorted(result.medoids) == [1, 4]
    assert classify(points, "cityblock", result, [[6]]) == [result.labels[4]]  # The nearest point is 4.
