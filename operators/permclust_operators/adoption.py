"""Gives the points that an operator left without a cluster to the nearest one."""

import numpy as np
from numpy.typing import NDArray

from permclust_operators.geometry import squared_distances
from permclust_operators.jit import kernel, vector_kernel
from permclust_operators.protocols import Labels, ProblemView

ORPHAN = -1
_DELEGATES = 8  # The points by which a cluster's mean distance is estimated.


def adopt(labels: Labels, k: int, problem: ProblemView) -> None:
    """Put each `ORPHAN` in one of the clusters 0 to k-1, in place. Empty clusters take none.

    With a matrix, the nearest cluster is that of least mean distance; without, that of the nearest centre.
    """
    geometry = problem.geometry
    if len(geometry.matrix):
        _adopt_by_delegates(geometry.matrix, labels, k)
    else:
        _adopt_by_centres(geometry.points, geometry.weights, labels, k)


@kernel
def _adopt_by_delegates(distances: NDArray[np.float32], labels: Labels, k: int) -> None:
    sizes = np.zeros(k, np.int64)
    orphans = np.zeros(len(labels), np.int64)
    n_orphans = 0
    for point in range(len(labels)):
        if labels[point] == ORPHAN:
            orphans[n_orphans] = point
            n_orphans += 1
        else:
            sizes[labels[point]] += 1

    # A cluster's delegates are evenly spaced among its members.
    delegates = np.zeros(k * _DELEGATES, np.int64)
    seen = np.zeros(k, np.int64)
    for point in range(len(labels)):
        c = labels[point]
        if c != ORPHAN:
            place = seen[c] * min(_DELEGATES, sizes[c]) // sizes[c]
            delegates[c * _DELEGATES + place] = point
            seen[c] += 1

    least = np.zeros(n_orphans)
    total = np.zeros(n_orphans)
    for c in range(k):
        count = min(_DELEGATES, sizes[c])
        if count == 0:
            continue
        for place in range(count):
            row = distances[delegates[c * _DELEGATES + place]]
            for i in range(n_orphans):
                total[i] += row[np.uint64(orphans[i])]
        for i in range(n_orphans):
            if labels[orphans[i]] == ORPHAN or total[i] < least[i] * count:
                least[i] = total[i] / count
                labels[orphans[i]] = c
            total[i] = 0.0


@vector_kernel
def fill_centres(
    points: NDArray[np.float64],
    weights: NDArray[np.float64],
    labels: Labels,
    centres: NDArray[np.float64],
    masses: NDArray[np.float64],
) -> None:
    """Set each cluster's mass, and its row of ``centres`` to its mean. An `ORPHAN` counts for none."""
    k, width = centres.shape
    for c in range(k):
        masses[c] = 0.0
        for axis in range(width):
            centres[c, axis] = 0.0
    for point in range(len(labels)):
        c, weight = labels[point], weights[point]
        if c != ORPHAN:
            masses[c] += weight
            for axis in range(width):
                centres[c, axis] += weight * points[point, axis]
    for c in range(k):
        for axis in range(width):
            centres[c, axis] /= masses[c] or 1.0


def _adopt_by_centres(
    points: NDArray[np.float64], weights: NDArray[np.float64], labels: Labels, k: int
) -> None:
    centres, masses = np.empty((k, points.shape[1])), np.empty(k)
    fill_centres(points, weights, labels, centres, masses)
    _join_nearest(points, labels, np.array(centres.T, order="C"), masses, np.empty(k))


@kernel
def _join_nearest(
    points: NDArray[np.float64],
    labels: Labels,
    centre_columns: NDArray[np.float64],
    masses: NDArray[np.float64],
    squares: NDArray[np.float64],
) -> None:
    for point in range(len(labels)):
        if labels[point] == ORPHAN:
            squared_distances(centre_columns, points[point], squares)
            least = np.inf
            for c in range(len(masses)):
                if squares[c] < least and masses[c]:
                    least = squares[c]
                    labels[point] = c
