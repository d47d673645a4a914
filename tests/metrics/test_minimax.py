import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import cdist

from permclust.metrics.minimax import Minimax


def naive_minimax(points):
    distances = cdist(points, points)
    for via in range(len(points)):
        distances = np.minimum(distances, np.maximum(distances[:, [via]], distances[[via]]))
    return distances


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    arrays(float, st.tuples(st.integers(1, 25), st.integers(1, 3)), elements=st.integers(-4, 4)), st.data()
)
def test_any_block_of_tied_and_equal_points_is_exact(points, data):
    picks = st.lists(st.integers(0, len(points) - 1), min_size=1, max_size=30).map(np.array)
    rows, columns = data.draw(picks), data.draw(picks)
    block = np.empty((len(rows), len(columns)), dtype=np.float32)
    Minimax(points).against(columns)(rows, block)
    np.testing.assert_allclose(block, naive_minimax(points)[np.ix_(rows, columns)], rtol=1e-6)


@pytest.mark.parametrize("width", [1, 2, 784])
@pytest.mark.parametrize(("scale", "offset"), [(1, 1.7e9), (1e-30, 0), (1e30, 0), (1e-300, 0), (1e300, 0)])
def test_units_change_only_a_constant_factor(width, scale, offset):
    points = np.random.default_rng(0).integers(0, 1000, (60, width)).astype(float)
    found, expected = Minimax(points * scale + offset).matrix(np.arange(60)), naive_minimax(points)
    np.testing.assert_allclose(found / found.max(), expected / expected.max(), rtol=1e-6)


def test_it_pickles_in_linear_space():
    metric, rows = Minimax(np.random.default_rng(0).random((2000, 2))), np.arange(0, 2000, 50)
    stored = pickle.dumps(metric)
    assert len(stored) < 20 * 2000
    np.testing.assert_array_equal(pickle.loads(stored).matrix(rows), metric.matrix(rows))
