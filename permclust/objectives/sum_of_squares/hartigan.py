"""Hartigan's method (1975): move one point at a time, whenever that lowers the sum of squares.

Taking a point of weight w from a cluster of mass m saves wm / (m - w) times its squared distance to the mean,
and adding it to one costs wm / (m + w) times that distance. Each point remembers its saving, and a lower
bound on its least cost. A round measures distances only to the means that moved, and examines only the points
whose bound is below their saving. So a local change costs O(n), whatever k is, and the memory is O(n).
"""

from typing import NamedTuple

import numpy as np

from permclust._support.arrays import Floats, Ints
from permclust.objectives.ranks import ROUNDING
from permclust_operators.geometry import Geometry, squared_distances
from permclust_operators.jit import lean_inner_kernel, lean_kernel

UNKNOWN = 1e300  # The cost of joining no cluster at all.
_RUN = 32  # Points that are passed over at once, by a test that vectorises.
_NO_MASS = 0.5  # Every weight is at least 1, so less than this is what rounding left of nothing.
_CANCELLED = 1e-6  # A cluster that is left with less of its mass has lost too many digits.


class Means(NamedTuple):
    """A partition, with what Hartigan's method remembers about it."""

    labels: Ints
    saving: Floats  # What each point's cluster would save by losing it.
    bound: Floats  # At most what it would cost in any other cluster that has not changed since.
    centres: Floats  # One column for each cluster.
    sizes: Ints
    masses: Floats
    scatter: Floats  # Each cluster's sum of squares.
    changed: Ints  # 1 for each cluster that has changed since its distances were measured.

    @classmethod
    def empty(cls, n: int, width: int, k: int) -> "Means":
        saving, bound = np.zeros((2, n))
        masses, scatter = np.zeros((2, k))
        sizes, changed = np.zeros((2, k), dtype=np.int64)
        labels = np.zeros(n, dtype=np.int64)
        return cls(labels, saving, bound, np.zeros((width, k)), sizes, masses, scatter, changed)


class Scratch(NamedTuple):
    """Room for a number for each point, each cluster and each axis."""

    by_point: Floats
    by_cluster: Floats
    by_axis: Floats


@lean_inner_kernel
def remeasure(geometry: Geometry, means: Means, scratch: Scratch) -> int:
    """Bring the savings and bounds up to date with the clusters that changed. Returns their number."""
    labels, saving, bound = means.labels, means.saving, means.bound
    squares, centre, weights = scratch.by_point, scratch.by_axis, geometry.weights
    count = 0
    for c in range(len(means.sizes)):
        if not means.changed[c]:
            continue
        means.changed[c] = 0
        count += 1
        for axis in range(len(centre)):
            centre[axis] = means.centres[axis, c]
        squared_distances(geometry.columns, centre, squares)
        mass = means.masses[c]
        if geometry.is_even:  # The same, without a division for each point.
            leaving, joining = factor(mass, -1.0), factor(mass, 1.0)
            for j in range(len(labels)):
                inside = labels[j] == c
                note(saving, bound, j, inside, (leaving if inside else joining) * squares[j])
        else:
            for j in range(len(labels)):
                inside = labels[j] == c
                note(
                    saving,
                    bound,
                    j,
                    inside,
                    factor(mass, -weights[j] if inside else weights[j]) * squares[j],
                )
    return count


@lean_inner_kernel
def note(saving: Floats, bound: Floats, point: int, inside: bool, change: float) -> None:
    """Take in what leaving or joining one cluster would ``change``. With no branch, it vectorises."""
    old_saving, old_bound = saving[point], bound[point]
    saving[point] = change if inside else old_saving
    bound[point] = old_bound if inside | (old_bound < change) else change


@lean_kernel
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
            if bound[point] < saving[point] and sizes[labels[point]] - geometry.counts[point] >= floor:
                target, cost = cheapest_other(geometry, means, scratch, point)
                if cost < saving[point] * (1 - ROUNDING):
                    move(geometry, means, point, target)


@lean_inner_kernel
def cheapest_other(geometry: Geometry, means: Means, scratch: Scratch, point: int) -> tuple[int, float]:
    """The other cluster in which ``point`` costs least, and that cost. Its saving and bound become exact."""
    costs, masses = scratch.by_cluster, means.masses
    own, weight = means.labels[point], geometry.weights[point]
    squared_distances(means.centres, geometry.points[point], costs)
    means.saving[point] = factor(masses[own], -weight) * costs[own]
    for c in range(len(costs)):
        costs[c] *= factor(masses[c], weight)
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
    x, centres, source = geometry.points[point], means.centres, means.labels[point]
    means.labels[point] = target
    for side in range(2):
        c, sign = (source, -1) if side == 0 else (target, 1)
        weight, old_mass = sign * geometry.weights[point], means.masses[c]
        means.sizes[c] += sign * geometry.counts[point]
        means.changed[c] = 1
        mass = old_mass + weight if means.sizes[c] else 0.0
        if means.sizes[c] and mass < _CANCELLED * old_mass:
            _recount(geometry, means, c)
            continue
        pull = weight / mass if means.sizes[c] else 0.0
        square = 0.0
        for axis in range(len(x)):
            gap = x[axis] - centres[axis, c]
            square += gap * gap
            centres[axis, c] = x[axis] if old_mass == 0 else centres[axis, c] + pull * gap
        means.scatter[c] = means.scatter[c] + pull * old_mass * square if means.sizes[c] > 1 else 0.0
        means.masses[c] = mass


@lean_inner_kernel
def _recount(geometry: Geometry, means: Means, c: int) -> None:
    """Work out a cluster's mass, mean and scatter from its members, by West's updates (1979)."""
    centres, mass, scatter = means.centres, 0.0, 0.0
    for point in range(len(means.labels)):
        if means.labels[point] != c:
            continue
        x, pull = geometry.points[point], geometry.weights[point] / (mass + geometry.weights[point])
        for axis in range(len(x)):
            gap = x[axis] - centres[axis, c]
            scatter += pull * mass * gap * gap
            centres[axis, c] = centres[axis, c] + pull * gap if mass else x[axis]
        mass += geometry.weights[point]
    means.masses[c], means.scatter[c] = mass, scatter


@lean_inner_kernel
def total_scatter(means: Means) -> float:
    """The sum of squares."""
    total = 0.0
    for c in range(len(means.scatter)):
        total += means.scatter[c]
    return total


@lean_inner_kernel
def factor(mass: float, weight: float) -> float:
    """wm / (m + w), for a point that joins; for one that leaves, ``weight`` is negative."""
    after = mass + weight
    return abs(weight) * mass / after if after > _NO_MASS else 0.0
