"""Coordinates for the points of any problem, in which `Split` measures scatter."""

from weakref import WeakKeyDictionary

import numpy as np

from permclust._support.arrays import Floats, Matrix, frozen
from permclust.reduction.space import SearchSpace
from permclust.view import ProblemView

_LANDMARKS = 128
_MOST_AXES = 32  # Decoding takes time in proportion to their number.
_LEAST_VARIANCE = 1e-6  # As a share of the first axis's. A thinner axis may be only the matrix's rounding.

_BY_SPACE: WeakKeyDictionary[SearchSpace, Floats] = WeakKeyDictionary()


def embedding(problem: ProblemView) -> Floats:
    """A read-only row for each point, from -1 to 1. It is built once for each search space.

    These are the points' own coordinates if the problem has no matrix, and otherwise imitate the matrix.
    """
    space = problem.space
    if space not in _BY_SPACE:
        geometry = space.geometry
        points = _classical_scaling(geometry.matrix) if len(geometry.matrix) else geometry.points
        extent = np.abs(points).max() or 1.0
        _BY_SPACE[space] = frozen(np.ascontiguousarray(points / extent))
    return _BY_SPACE[space]


def _classical_scaling(distances: Matrix) -> Floats:
    """Landmark multidimensional scaling (de Silva and Tenenbaum, 2004), which reads only a few rows."""
    landmarks = _far_apart(distances)
    squares = distances[landmarks].astype(np.float64) ** 2
    squares /= squares.max() or 1.0
    squares -= squares[:, landmarks].mean(axis=1, keepdims=True)
    products = -0.5 * (squares - squares.mean(axis=0))

    variances, axes = np.linalg.eigh(products[:, landmarks])
    kept = np.flatnonzero(variances > _LEAST_VARIANCE * variances[-1])[-_MOST_AXES:]
    if not len(kept):  # Every point is the same.
        return np.zeros((len(distances), 1))
    points = products.T @ (axes[:, kept] / np.sqrt(variances[kept]))
    return points - np.median(points, axis=0)


def _far_apart(distances: Matrix) -> list[int]:
    """Points chosen in turn, each the farthest from those before it."""
    chosen = [0]
    gaps = distances[0]
    while len(chosen) < _LANDMARKS and gaps.max() > 0:
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, distances[chosen[-1]])
    return chosen
