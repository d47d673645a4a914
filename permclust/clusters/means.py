"""The clusters of a partition as their means, for problems that work from coordinates."""

import numpy as np

from permclust._support.arrays import NO_ROWS, Floats, Ints
from permclust_operators.adoption import fill_centres
from permclust_operators.geometry import Geometry, squared_distances
from permclust_operators.jit import vector_kernel
from permclust_operators.protocols import Labels


class ClusterMeans:
    """A `ClusterTable` of squared Euclidean distances, which follow from each cluster's mean and scatter."""

    def __init__(self, geometry: Geometry) -> None:
        self._geometry = geometry

    def assignment_costs(self, labels: Labels, fixed: Ints = NO_ROWS) -> Floats:
        """Each point's squared distance to each cluster's mean, or to the ``fixed`` centre that it holds."""
        centres, _ = _centres(self._geometry.points, self._geometry.weights, labels)
        centres[labels[fixed]] = self._geometry.points[fixed]
        return _all_squares(centres, self._geometry.columns)

    def expect_merges(self, labels: Labels, merges: Ints) -> None:
        """Nothing is kept from one partition to the next."""

    def between(self, labels: Labels) -> Floats:
        """The sum over clusters a and b is |a| |b| (|mean a - mean b|² + variance a + variance b)."""
        centres, masses, scatters = moments(self._geometry.points, self._geometry.weights, labels)
        variances = scatters / masses
        gaps = _all_squares(centres, np.array(centres.T, order="C"))
        return np.outer(masses, masses) * (gaps + variances + variances[:, None])


def moments(points: Floats, weights: Floats, labels: Labels) -> tuple[Floats, Floats, Floats]:
    """Each cluster's mean, its mass, and its scatter: the summed, weighted squared distance to that mean."""
    centres, masses = _centres(points, weights, labels)
    scatters = np.zeros(len(masses))
    _add_scatters(points, weights, labels, centres, scatters)
    return centres, masses, scatters


def _centres(points: Floats, weights: Floats, labels: Labels) -> tuple[Floats, Floats]:
    k = int(labels.max()) + 1
    centres, masses = np.empty((k, points.shape[1])), np.empty(k)
    fill_centres(points, weights, labels, centres, masses)
    return centres, masses


def _all_squares(centres: Floats, columns: Floats) -> Floats:
    squares = np.empty((len(centres), columns.shape[1]))
    _fill_squares(centres, columns, squares)
    return squares


@vector_kernel
def _fill_squares(centres: Floats, columns: Floats, squares: Floats) -> None:
    for c in range(len(centres)):
        squared_distances(columns, centres[c], squares[c])


@vector_kernel
def _add_scatters(points: Floats, weights: Floats, labels: Labels, centres: Floats, scatters: Floats) -> None:
    for point in range(len(labels)):
        c = labels[point]
        square = 0.0
        for axis in range(points.shape[1]):
            square += (points[point, axis] - centres[c, axis]) ** 2
        scatters[c] += weights[point] * square
