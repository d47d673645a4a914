"""Reduces any data to a bounded number of distinct points in a unit box of few dimensions."""

from typing import NamedTuple

import numpy as np

from permclust._support.arrays import Floats
from permclust.metrics.base import Rows
from permclust.metrics.euclidean import Euclidean, Points
from permclust.metrics.neighbours import Index
from permclust.reduction import copies, sampling
from permclust.weights import Weights

#: Up to this many dimensions a neighbour graph factorises cheaply, and a few points show a direction.
FEW_DIMENSIONS = 3
_MOST_LANDMARKS, _MOST_WIDE_LANDMARKS = 10_000, 2_500
_MOST_DIMENSIONS = 32
_GRID = 2.0**36


class Landmarks(NamedTuple):
    """Distinct ``points``, how many times each ``counts``, and for every row its landmark."""

    points: Points
    counts: Floats
    owners: Rows


def landmarks(points: Points, frequencies: Floats) -> Landmarks:
    """Every distinct point, or a sample of those where there are too many. Their order does not matter."""
    distinct, weights, owners = _merged(points, Weights(frequencies, Weights.even(len(points)).counts))
    coordinates, weights, places = _merged(_coordinates(distinct, weights), weights)
    most = _MOST_LANDMARKS if coordinates.shape[1] <= FEW_DIMENSIONS else _MOST_WIDE_LANDMARKS
    if len(coordinates) <= most:
        return Landmarks(coordinates, weights.frequencies, places[owners])
    sample = sampling.with_far_points(Euclidean(coordinates), weights, most)
    chosen = coordinates[sample.points]
    return Landmarks(chosen, sample.weights.frequencies, Index(chosen).nearest(coordinates)[places[owners]])


def _merged(points: Points, weights: Weights) -> tuple[Points, Weights, Rows]:
    """The distinct points in sorted order, their weights, and the place of each of ``points`` among them."""
    firsts, owners = copies.distinct(points, np.arange(len(points)))
    order = copies.sorted_order(points, firsts)
    owners = order.argsort()[owners]
    return points[firsts[order]], weights.summed(owners, len(firsts)), owners


def _coordinates(points: Points, weights: Weights) -> Points:
    """The columns that vary, in a unit box; their leading principal components if there are many."""
    low, high = points.min(axis=0) / 2, points.max(axis=0) / 2  # Halved, so that nothing overflows.
    varies = np.flatnonzero(high > low)
    if len(varies) == 0:
        return np.zeros((len(points), 1))

    def boxed(rows: Points) -> Points:
        return _snapped((rows[:, varies] / 2 - low[varies]) / (high - low).max())

    if len(varies) <= FEW_DIMENSIONS:
        return boxed(points)
    drawn = sampling.even(weights, _MOST_WIDE_LANDMARKS)
    sample, frequencies = boxed(points[drawn.points]), drawn.weights.frequencies
    centred = sample - np.average(sample, axis=0, weights=frequencies)
    _, spreads, axes = np.linalg.svd(centred * np.sqrt(frequencies)[:, None], full_matrices=False)
    axes = axes[spreads >= 1e-6 * spreads[0]][:_MOST_DIMENSIONS]
    # Unlike a matrix product, einsum rounds every row alike, so equal rows stay equal.
    parts = np.array_split(points, 1 + points.size // 2**20)
    return _snapped(np.vstack([np.einsum("ij,kj->ik", boxed(part), axes) for part in parts]))


def _snapped(values: Points) -> Points:
    # A fine grid absorbs the rounding of a change of units, which would otherwise decide ties.
    return np.ascontiguousarray(np.rint(values * _GRID) / _GRID)
