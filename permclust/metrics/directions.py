"""Finds the direction of the curve or sheet that each point lies on, in up to three dimensions."""

import numpy as np

from permclust.metrics.base import Rows
from permclust.metrics.euclidean import Points
from permclust_operators.jit import vector_kernel

_FITTED = 10  # Neighbours that set the width of a fit.
_ROUNDS = 6
_THINNEST = 0.005  # The least squared ratio of an ellipsoid's short axis to its long one.


def ellipsoids(points: Points, neighbours: Rows) -> Points:
    """For each point a matrix P, by which a step v has the squared length vᵀPv. Steps across cost more.

    Each round fits a covariance to the neighbours that are nearest by the last round's matrix, and
    squares it to sharpen its contrast. A point at a crossing thus settles on one of the two curves.
    """
    n, width = points.shape
    padded, forms = np.zeros((n, 3)), np.empty((n, 3, 3))
    padded[:, :width] = points
    _fit(padded, neighbours, forms)
    return forms[:, :width, :width].copy()


@vector_kernel
def squared_lengths(forms: Points, ends: Rows, steps: Points) -> Points:
    """The squares of the ``steps`` from each point to its ``ends``, by whichever end finds them longer."""
    n, count, width = steps.shape
    squares = np.empty((n, count))
    for i in range(n):
        for j in range(count):
            own = other = 0.0
            for a in range(width):
                for b in range(width):
                    own += steps[i, j, a] * forms[i, a, b] * steps[i, j, b]
                    other += steps[i, j, a] * forms[ends[i, j], a, b] * steps[i, j, b]
            squares[i, j] = max(own, other)
    return squares


@vector_kernel
def _fit(points: Points, neighbours: Rows, forms: Points) -> None:
    count = neighbours.shape[1]
    steps, squares, weights = np.empty((3, count)), np.empty(count), np.empty(count)
    mean, spread, shape = np.empty(3), np.empty((3, 3)), np.empty((3, 3))
    for i in range(len(points)):
        form = forms[i]
        for a in range(3):
            for b in range(3):
                form[a, b] = a == b
            for j in range(count):
                steps[a, j] = points[neighbours[i, j], a] - points[i, a]
        for _ in range(_ROUNDS):
            _weigh(steps, form, squares, weights)
            for a in range(3):
                mean[a] = 0.0
                for j in range(count):
                    mean[a] += weights[j] * steps[a, j]
                for b in range(a + 1):
                    total = 0.0
                    for j in range(count):
                        total += weights[j] * (steps[a, j] - mean[a]) * (steps[b, j] - mean[b])
                    spread[a, b] = spread[b, a] = total
            _invert_square(spread, shape, form)


@vector_kernel
def _weigh(steps: Points, form: Points, squares: Points, weights: Points) -> None:
    """Gaussian weights that sum to 1, as wide as the step of rank `_FITTED`."""
    count, width, total = len(squares), 0.0, 0.0
    for j in range(count):
        squares[j] = 0.0
        for a in range(3):
            for b in range(3):
                squares[j] += steps[a, j] * form[a, b] * steps[b, j]
    for j in range(count):
        shorter = 0
        for other in range(count):
            shorter += squares[other] < squares[j]
        if shorter <= _FITTED:
            width = max(width, squares[j])
    for j in range(count):
        weights[j] = np.exp(-2.0 * squares[j] / width)
        total += weights[j]
    for j in range(count):
        weights[j] /= total


@vector_kernel
def _invert_square(spread: Points, shape: Points, form: Points) -> None:
    """Set ``form`` to the inverse of spread² / trace(spread²) + _THINNEST × identity, by cofactors."""
    for a in range(3):
        for b in range(3):
            shape[a, b] = (
                spread[a, 0] * spread[0, b] + spread[a, 1] * spread[1, b] + spread[a, 2] * spread[2, b]
            )
    trace = shape[0, 0] + shape[1, 1] + shape[2, 2]
    for a in range(3):
        for b in range(3):
            shape[a, b] = shape[a, b] / trace + _THINNEST * (a == b)
    for a in range(3):
        for b in range(3):
            p, q, r, s = (a + 1) % 3, (a + 2) % 3, (b + 1) % 3, (b + 2) % 3
            form[a, b] = shape[p, r] * shape[q, s] - shape[p, s] * shape[q, r]
    determinant = shape[0, 0] * form[0, 0] + shape[0, 1] * form[0, 1] + shape[0, 2] * form[0, 2]
    for a in range(3):
        for b in range(3):
            form[a, b] /= determinant
