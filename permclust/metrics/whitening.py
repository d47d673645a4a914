"""The standardised Euclidean and Mahalanobis distances, which are Euclidean after a linear map."""

from typing import Any

import numpy as np

from permclust._support.arrays import Floats
from permclust.metrics.base import Statistics
from permclust.metrics.standardisation import Standardisation

NAMES = ("seuclidean", "mahalanobis")


def statistics_of(points: Floats, metric: Any, weights: Floats) -> Statistics:
    """The variances or the inverse covariance, under SciPy's names for them."""
    mass = weights.sum()
    standardisation = Standardisation.of(points, weights)
    spreads = standardisation.ranges * standardisation.deviations * np.sqrt(mass / max(mass - 1, 1))
    if metric == "seuclidean":
        return {"V": spreads**2}
    scores = standardisation.transform(points)
    correlation = scores.T @ (scores * weights[:, None]) / mass
    if np.linalg.matrix_rank(correlation) < len(correlation):
        raise ValueError("the metric 'mahalanobis' needs more rows than columns, and independent columns")
    return {"VI": np.linalg.inv(correlation) / np.outer(spreads, spreads)}


def whitened(points: Floats, statistics: Statistics) -> Floats:
    """Coordinates in which the distance is Euclidean."""
    offsets = points - points[0]
    if "V" in statistics:
        return offsets / np.sqrt(statistics["V"])
    # Rounding can leave a nearly singular inverse a little short of positive definite.
    inverse, units = statistics["VI"], np.sqrt(np.abs(statistics["VI"].diagonal()))
    values, vectors = np.linalg.eigh(inverse / np.outer(units, units))
    # Unlike a matrix product, einsum rounds every row alike, so equal rows stay equal.
    return np.einsum("ij,jk->ik", offsets * units, vectors * np.sqrt(values.clip(0)))
