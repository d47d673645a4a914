import numpy as np
import pytest

from permclust.metrics import directions
from permclust.metrics.neighbours import Index


def naive_ellipsoid(steps):
    form = identity = np.eye(steps.shape[1])
    for _ in range(directions._ROUNDS):
        squares = ((steps @ form) * steps).sum(axis=1)
        weights = np.exp(-2 * squares / np.sort(squares)[directions._FITTED])
        square = np.linalg.matrix_power(np.cov(steps.T, aweights=weights), 2)
        form = np.linalg.inv(square / square.trace() + directions._THINNEST * identity)
    return form


@pytest.mark.parametrize("width", [2, 3])
def test_ellipsoids_and_lengths_match_naive_ones(width):
    points = np.random.default_rng(0).random((60, width))
    ends = Index(points).neighbours(points, 31)
    steps = points[ends] - points[:, None]
    forms = directions.ellipsoids(points, ends)
    np.testing.assert_allclose(forms, [naive_ellipsoid(own) for own in steps], rtol=1e-6)
    own = np.einsum("ija,iab,ijb->ij", steps, forms, steps)
    other = np.einsum("ija,ijab,ijb->ij", steps, forms[ends], steps)
    np.testing.assert_allclose(directions.squared_lengths(forms, ends, steps), np.maximum(own, other))
