"""The standardised Euclidean and Mahalanobis distances, which are Euclidean after a linear map."""

from typing import Any

import numpy as np

from permclust._support.arrays import Floats
from permclust.metrics.base import Statistics

NAMES = ("seuclidean", "mahalanobis")


def statistics_of(points: Floats, metric: Any) -> Statistics:
    """The variances or the inverse covariance, under SciPy's names for them."""
    if metric == "seuclidean":
        variance = points.var(axis=0, ddof=min(1, len(points) - 1))
        return {"V": np.where(variance > 0, variance, 1.0)}
    covariance = np.atleast_2d(np.cov(points.T)) if len(points) > points.shape[1] else np.zeros((1, 1))
    spread = np.sqrt(covariance.diagonal())
    if not spread.all() or np.linalg.matrix_rank(covariance / np.outer(spread, spread)) < len(spread):
        raise ValueError("the metric 'mahalanobis' needs more rows than columns, and independent columns")
    return {"VI": np.linalg.inv(covariance).astype(np.float64)}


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
