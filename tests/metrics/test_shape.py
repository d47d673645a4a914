import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

import permclust as pc
from permclust import datasets, threads
from permclust.metrics import landmarks
from permclust.metrics.shape import Shape


def matrix(points):
    return Shape(np.asarray(points, dtype=float), np.ones(len(points))).matrix(np.arange(len(points)))


def blobs(centres, size, spread=1.0):
    labels = np.repeat(np.arange(len(centres)), size)
    points = np.asarray(centres, dtype=float)[labels]
    return points + np.random.default_rng(0).normal(0, spread, points.shape), labels


def curves(*makers, size=250, noise=0.0):
    rng = np.random.default_rng(0)
    points = np.concatenate([make(rng.random(size)) for make in makers]).view(float).reshape(-1, 2)
    return points + rng.normal(0, noise, points.shape), np.repeat(np.arange(len(makers)), size)


def circle(radius):
    return lambda t: radius * np.exp(2j * np.pi * t)


def with_noise(points, labels, count):
    noise = np.random.default_rng(1).uniform(points.min(axis=0), points.max(axis=0), (count, 2))
    return np.vstack([points, noise]), np.r_[labels, np.full(count, -1)]


def rounded(points, labels):
    return points.round(), labels


CASES = {
    "rings": curves(circle(1), circle(2), noise=0.05),
    "thin rings": curves(circle(1), circle(2), circle(3), size=400),
    "rings in noise": with_noise(*curves(circle(1), circle(4), size=400, noise=0.1), 60),
    "crossing lines": curves(lambda t: t + 0.5j, lambda t: 0.5 + t * 1j, noise=0.002),
    "touching blobs": blobs([(5 * i, 5 * j) for i in range(4) for j in range(4)], 100),
    "groups of blobs": blobs([(0, 0), (7, 0), (50, 0), (57, 0), (50, 7)], 60),
    "many small blobs": blobs([(9 * i, 9 * j) for i in range(8) for j in range(5)], 10),
    "evenly spaced rings": (datasets.rings(512, noise=0).X, datasets.rings(512, noise=0).labels),
    "far apart": blobs([(0, 0), (1e6, 0), (0, 1e3)], 50),
    "whole numbers": rounded(*blobs([(0, 0), (9, 0), (4, 9)], 300, 1.5)),
    "one column": blobs([(0,), (10,), (20,)], 100),
    "784 columns": blobs(np.random.default_rng(1).normal(size=(4, 784)), 50),
    "six points": (np.array([[0.0], [1], [2], [10], [11], [12]]), np.repeat([0, 1], 3)),
}


@pytest.mark.parametrize("name", CASES)
def test_the_search_finds_the_true_clusters(name):
    points, labels = CASES[name]
    result = pc.solve(pc.Problem(points, metric="shape"), seed=0)
    assert result.n_clusters == labels.max() + 1
    assert datasets.agreement(result.labels, [labels])[0] > 0.9


def assert_is_a_distance(distances, points):
    assert np.isfinite(distances).all()
    np.testing.assert_allclose(distances, distances.T, rtol=1e-5)
    equal = np.unique(points, axis=0, return_inverse=True)[1].ravel()
    np.testing.assert_array_equal(distances == 0, equal[:, None] == equal)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(arrays(float, st.tuples(st.integers(1, 60), st.integers(1, 5)), elements=st.integers(-3, 3)))
def test_small_tied_data_give_a_distance(points):
    assert_is_a_distance(matrix(points), points)


GRID = np.indices((18, 18)).reshape(2, -1).T.astype(float)
AWKWARD = {
    "one point": np.ones((1, 4)),
    "all equal": np.ones((300, 2)),
    "grid": GRID,
    "line in a plane": np.arange(250.0)[:, None] * [1, 2],
    "all equally far": np.eye(30),
    "more islands than modes": blobs(1000 * GRID[:60], 15)[0],
    "spacings of every size": np.cumsum(1.08 ** np.arange(250))[:, None],
    "nearly the largest float": (GRID - 8.5) * 2e307,
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_data_give_a_distance(name):
    assert_is_a_distance(matrix(AWKWARD[name]), AWKWARD[name])


@pytest.mark.parametrize("points", [GRID, CASES["whole numbers"][0]], ids=["grid", "whole numbers"])
def test_units_and_row_order_change_nothing(points):
    expected = matrix(points)
    for moved in (points * 1e-30, points * 1e30, points + 1.7e9, np.c_[points, np.full(len(points), 1e20)]):
        np.testing.assert_array_equal(matrix(moved), expected)
    np.testing.assert_allclose(matrix(points[::-1])[::-1, ::-1], expected, rtol=1e-6)


@pytest.mark.parametrize("name", ["rings", "784 columns"])
def test_threads_change_nothing(name):
    points = CASES[name][0]
    with threads.limit(1), threadpool_limits(1):
        expected = matrix(points)
    with threadpool_limits(2), ThreadPoolExecutor(2) as pool:
        for found in pool.map(matrix, [points, points]):
            np.testing.assert_array_equal(found, expected)


def test_rows_beyond_the_landmarks_follow_the_nearest_one(monkeypatch):
    monkeypatch.setattr(landmarks, "_MOST_LANDMARKS", 500)
    points, labels = curves(circle(1), circle(2), size=1000, noise=0.05)
    metric, rows = pickle.loads(pickle.dumps(Shape(points, np.ones(len(points))))), np.arange(2000)
    block = np.empty((2000, 2000), dtype=np.float32)
    metric.against(rows)(rows, block)
    np.testing.assert_allclose(block, metric.matrix(rows), rtol=1e-6)
    assert adjusted_rand_score(labels, block[0] > block.mean()) == 1
