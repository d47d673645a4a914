import numpy as np
import pytest
from scipy.spatial.distance import cdist

from permclust import metrics
from permclust.reduction.near_copies import copies_of


@pytest.mark.parametrize("columns", [1, 3, 12])
def test_near_copies_are_those_that_all_distances_show(columns):
    rng = np.random.default_rng(columns)
    known, labels = rng.normal(size=(400, columns)), rng.integers(0, 3, 400)
    ranges = np.ptp(known, axis=0)
    new = np.repeat(known, 5, axis=0) + ranges * rng.uniform(-1.1e-3, 1.1e-3, (2000, columns))
    found = rng.integers(0, 3, len(new))
    gaps = cdist(new / ranges, known / ranges, "chebyshev")
    expected = np.where(gaps.min(axis=1) < 1e-3, labels[gaps.argmin(axis=1)], found)
    copies_of(metrics.checked(known, "euclidean"), labels, np.ones(400)).relabel(new, found)
    assert found.tolist() == expected.tolist()
