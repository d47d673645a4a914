"""Random choices of points and clusters."""

import numpy as np
from numpy.typing import NDArray

from permclust_operators.geometry import Geometry, squared_distance
from permclust_operators.jit import kernel, lean_kernel
from permclust_operators.protocols import Labels, ProblemView

_RUN = 64  # Weights that are skipped at once, by a sum that vectorises.


def below(count: int, rng: np.random.Generator) -> int:
    """A number from 0 to ``count`` - 1, several times faster than ``rng.integers``."""
    return int(rng.random() * count)


@lean_kernel
def weighted(weights: NDArray[np.float64], draw: float) -> int:
    """A position, in proportion to its weight, given a ``draw`` from 0 to 1. If all are 0, any position."""
    total = 0.0
    for i in range(len(weights)):
        total += weights[i]
    left = draw * total
    for start in range(0, len(weights), _RUN):
        run = weights[start : start + _RUN]
        subtotal = 0.0
        for i in range(len(run)):
            subtotal += run[i]
        if left >= subtotal:
            left -= subtotal
            continue
        for i in range(len(run)):
            left -= run[i]
            if left < 0:
                return start + i
    return int(draw * len(weights))


def misfit(labels: Labels, problem: ProblemView, rng: np.random.Generator) -> int:
    """A random point, the likelier the heavier it is, and the farther from a random point of its cluster."""
    weights = np.empty(len(labels))
    _squares_within(problem.geometry, labels, below(len(labels), rng), weights)
    if rng.random() < 0.5:
        weights = np.square(weights)
    weights *= problem.geometry.weights
    return weighted(weights, rng.random())


def around(
    point: int, least: int, most: float, problem: ProblemView, rng: np.random.Generator
) -> NDArray[np.bool_]:
    """Marks the points nearest to ``point``. Their number is log-uniform from ``least`` to ``most``."""
    row = problem.distances_from(point)
    count = int(least * max(1.0, most / least) ** rng.random())
    last = min(len(row), count) - 1
    return row <= np.partition(row, last)[last]


@kernel
def _squares_within(geometry: Geometry, labels: Labels, start: int, out: NDArray[np.float64]) -> None:
    """Each point's squared distance to the first point of its cluster, reading on from ``start``."""
    n = len(labels)
    matrix, points = geometry.matrix, geometry.points
    first = np.empty(n, np.int64)
    for i in range(start + n - 1, start - 1, -1):
        j = i if i < n else i - n
        first[labels[j]] = j
    for j in range(n):
        mate = first[labels[j]]
        out[j] = (
            np.float64(matrix[mate, j]) ** 2 if len(matrix) else squared_distance(points[mate], points[j])
        )
