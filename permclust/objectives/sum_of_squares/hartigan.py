"""Hartigan's method (1975): move one point at a time, whenever that lowers the sum of squares.

Taking a point from a cluster of m saves m / (m - 1) times its squared distance to the mean, and adding it
to one of m costs m / (m + 1) times that distance. Each point remembers its saving, and a lower bound on its
least cost. A round measures distances only to the means that moved, and examines only the points whose bound
is below their saving. So a local change costs O(n), whatever k is, and the memory is O(n).
"""

from typing import NamedTuple

import numpy as np

from permclust._support.arrays import Floats, Ints
from permclust.objectives.ranks import ROUNDING
from permclust_operators.geometry import Geometry, squared_distances
from permclust_operators.jit import lean_inner_kernel, lean_kernel

UNKNOWN = 1e300  # The cost of joining no cluster at all.
_RUN = 32  # Points that are passed over at once, by a test that vectorises.


class Means(NamedTuple):
    """A partition, with what Hartigan's method remembers about it."""

    labels: Ints
    saving: Floats  # What each point's cluster would save by losing it.
    bound: Floats  # At most what it would cost in any other cluster that has not changed since.
    centres: Floats  # One column for each cluster.
    sizes: Ints
    growth: Floats  # m / (m + 1) for each cluster.
    scatter: Floats  # Each cluster's sum of squares.
    changed: Ints  # 1 for each cluster that has changed since its distances were measured.

    @classmethod
    def empty(cls, n: int, width: int, k: int) -> "Means":
        saving, bound = np.zeros((2, n))
        growth, scatter = np.zeros((2, k))
        sizes, changed = np.zeros((2, k), dtype=np.int64)
        labels = np.zeros(n, dtype=np.int64)
        return cls(labels, saving, bound, np.zeros((width, k)), sizes, growth, scatter, changed)


class Scratch(NamedTuple):
    """Room for a number for each point, each cluster and each axis."""

    by_point: Floats
    by_cluster: Floats
    by_axis: Floats


@lean_inner_kernel
def remeasure(geometry: Geometry, means: Means, scratch: Scratch) -> int:
    """Bring the savings and bounds up to date with the clusters that changed. Returns their number."""
    labels, saving, bound = means.labels, means.saving, means.bound
    squares, centre = scratch.by_point, scratch.by_axis
    count = 0
    for c in range(len(means.sizes)):
        if not means.changed[c]:
            continue
        means.changed[c] = 0
        count += 1
        for axis in range(len(centre)):
            centre[axis] = means.centres[axis, c]
        squared_distances(geometry.columns, centre, squares)
        shrinkage, growth = _shrinkage(means.sizes[c]), means.growth[c]
        for j in range(len(labels)):
            inside, old_saving, old_bound = labels[j] == c, saving[j], bound[j]
            cost = growth * squares[j]
            saving[j] = shrinkage * squares[j] if inside else old_saving
            bound[j] = old_bound if inside | (old_bound < cost) else cost
    return count


@lean_inner_kernel
def make_round(geometry: Geometry, means: Means, scratch: Scratch, floor: int) -> None:
    """Examine each point that might gain by moving, and move those that do."""
    labels, saving, bound, sizes = means.labels, means.saving, means.bound, means.sizes
    n = len(labels)
    for start in range(0, n, _RUN):
        savings, bounds = saving[start : start + _RUN], bound[start : start + _RUN]
        suspects = 0
        for i in range(len(savings)):
            suspects += bounds[i] < savings[i]
        if suspects == 0:
            continue
        for point in range(start, start + len(savings)):
            if bound[point] < saving[point] and sizes[labels[point]] > floor:
                target, cost = cheapest_other(geometry, means, scratch, point)
                if cost < saving[point] * (1 - ROUNDING):
                    move(geometry, means, point, target)


@lean_inner_kernel
def cheapest_other(geometry: Geometry, means: Means, scratch: Scratch, point: int) -> tuple[int, float]:
    """The other cluster in which ``point`` costs least, and that cost. Its saving and bound become exact."""
    costs, growth, own = scratch.by_cluster, means.growth, means.labels[point]
    squared_distances(means.centres, geometry.points[point], costs)
    means.saving[point] = _shrinkage(means.sizes[own]) * costs[own]
    for c in range(len(costs)):
        costs[c] *= growth[c]
    costs[own] = UNKNOWN
    cheapest, least = own, UNKNOWN
    for c in range(len(costs)):
        if costs[c] < least:
            cheapest, least = c, costs[c]
    means.bound[point] = least
    return cheapest, least


@lean_kernel
def move(geometry: Geometry, means: Means, point: int, target: int) -> None:
    """Put ``point`` in the cluster ``target``. Its own cluster may become empty, and ``target`` may be."""
    x, centres = geometry.points[point], means.centres
    for side in range(2):
        c, step = (means.labels[point], -1) if side == 0 else (target, 1)
        old_size = means.sizes[c]
        size = old_size + step
        pull = step / size if size else 0.0
        square = 0.0
        for axis in range(len(x)):
            gap = x[axis] - centres[axis, c]
            square += gap * gap
            centres[axis, c] = x[axis] if old_size == 0 else centres[axis, c] + pull * gap
        means.scatter[c] = means.scatter[c] + pull * old_size * square if size > 1 else 0.0
        means.sizes[c] = size
        means.growth[c] = size / (size + 1)
        means.changed[c] = 1
    means.labels[point] = target


@lean_inner_kernel
def total_scatter(means: Means) -> float:
    """The sum of squares."""
    total = 0.0
    for c in range(len(means.scatter)):
        total += means.scatter[c]
    return total


@lean_inner_kernel
def _shrinkage(size: int) -> float:
    return size / (size - 1) if size > 1 else 0.0
