"""Writes a partition as a path that `Split` cuts at the joins between its clusters."""

import numpy as np

from permclust._support.arrays import Floats, Ints
from permclust.clusters.means import moments
from permclust.decoders.chaining import grouped
from permclust.decoders.split_embedding import embedding
from permclust.view import ProblemView
from permclust_operators.geometry import squared_distance
from permclust_operators.jit import kernel
from permclust_operators.moves import reverse
from permclust_operators.protocols import Labels, Permutation

_GOLDEN_RATIO = (5**0.5 - 1) / 2  # Its multiples, modulo 1, are evenly spread however few are taken.
_TWO_OPT_SWEEPS = 10


def tour_of_clusters(labels: Labels, problem: ProblemView) -> Permutation:
    """The clusters in the order of a short tour, with the members of each well mixed.

    Any stretch of a mixed cluster has about the cluster's mean, so a cut inside it would gain nothing.
    """
    points = embedding(problem)
    centres, _, _ = moments(points, problem.geometry.weights, labels)
    sizes = np.bincount(labels)
    order = np.arange(len(sizes))
    _short_tour(centres, order)

    places = order.argsort()[labels]
    path = grouped(places, problem)
    mixing = (np.arange(len(path)) * _GOLDEN_RATIO) % 1
    path = path[np.argsort(places[path] + mixing, kind="stable")]
    bounds = np.concatenate([[0], sizes[order].cumsum()])
    _sharpen_joins(points, centres[order], bounds, path)
    return path


@kernel
def _step(centres: Floats, order: Ints, i: int, j: int) -> float:
    """The distance between the clusters at two places of the tour; 0 beyond its ends."""
    if i < 0 or j >= len(order):
        return 0.0
    return np.sqrt(squared_distance(centres[order[i]], centres[order[j]]))


@kernel
def _short_tour(centres: Floats, order: Ints) -> None:
    """Go on to the nearest cluster each time, and then shorten that open tour by 2-opt."""
    k = len(order)
    for i in range(1, k):
        for j in range(i + 1, k):
            if _step(centres, order, i - 1, j) < _step(centres, order, i - 1, i):
                order[i], order[j] = order[j], order[i]
    for _ in range(_TWO_OPT_SWEEPS):
        shortened = False
        for i in range(k):
            for j in range(i + 1, k):
                old = _step(centres, order, i - 1, i) + _step(centres, order, j, j + 1)
                new = _step(centres, order, i - 1, j) + _step(centres, order, i, j + 1)
                if new < old:
                    reverse(order, i, j)
                    shortened = True
        if not shortened:
            return


@kernel
def _sharpen_joins(points: Floats, centres: Floats, bounds: Ints, path: Ints) -> None:
    """On each side of a join, put the point that lies farthest away from the other cluster."""
    for c in range(1, len(centres)):
        start, at, stop = bounds[c - 1], bounds[c], bounds[c + 1]
        movable = min(start + (c > 1), at - 1)  # The first point already serves the join before.
        last = _most_loyal(points, centres[c - 1], centres[c], path, movable, at)
        first = _most_loyal(points, centres[c], centres[c - 1], path, at, stop)
        path[at - 1], path[last] = path[last], path[at - 1]
        path[at], path[first] = path[first], path[at]


@kernel
def _most_loyal(points: Floats, own: Floats, other: Floats, path: Ints, start: int, stop: int) -> int:
    """The position whose point prefers the centre ``own`` to ``other`` by the widest margin."""
    widest, best = -np.inf, start
    for i in range(start, stop):
        margin = squared_distance(points[path[i]], other) - squared_distance(points[path[i]], own)
        if margin > widest:
            widest, best = margin, i
    return best
