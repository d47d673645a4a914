"""The move that Hartigan's method lacks: dissolve one cluster, found another elsewhere, and descend."""

import numpy as np

from permclust._support.arrays import Floats
from permclust.objectives.ranks import ROUNDING
from permclust.objectives.sum_of_squares.hartigan import (
    Means,
    Scratch,
    cheapest_other,
    make_round,
    move,
    remeasure,
    total_scatter,
)
from permclust_operators.draws import weighted
from permclust_operators.geometry import Geometry, squared_distances
from permclust_operators.jit import lean_inner_kernel

VICTIMS = 4  # The cluster to dissolve is the least useful of this many.
SITES = 2  # The new cluster's first point is the most promising of this many.
DRAWS = VICTIMS + SITES
_HOPE = 3.0  # A descent is given up when this many more rounds like its last would not make up its loss.


@lean_inner_kernel
def try_relocation(
    geometry: Geometry, means: Means, saved: Means, scratch: Scratch, floor: int, draws: Floats, rounds: int
) -> tuple[bool, int]:
    """Keep a relocation if it gains within ``rounds``, or else go back to ``saved``, a copy of ``means``.

    Returns whether it gained, and the rounds that it took.
    """
    to_beat = total_scatter(means) * (1 - ROUNDING)
    victim = _least_useful(means, scratch.by_cluster, draws[:VICTIMS])
    site = _most_promising(geometry, means, scratch.by_point, victim, draws[VICTIMS:])
    used = 1
    if means.labels[site] == victim or means.sizes[means.labels[site]] - geometry.counts[site] >= floor:
        _relocate(geometry, means, scratch, victim, site)
        value = total_scatter(means)
        while used < rounds and remeasure(geometry, means, scratch):
            make_round(geometry, means, scratch, floor)
            used += 1
            before, value = value, total_scatter(means)
            if value < to_beat and means.sizes[victim] >= floor:
                return True, used
            if value - _HOPE * (before - value) > to_beat:
                break
    copy_means(saved, means)
    return False, used


@lean_inner_kernel
def _least_useful(means: Means, usefulness: Floats, draws: Floats) -> int:
    """Of a few random clusters, the one whose points would lose least by going elsewhere."""
    labels, bound, k = means.labels, means.bound, len(usefulness)
    for c in range(k):
        usefulness[c] = -means.scatter[c]
    for j in range(len(labels)):
        usefulness[np.uint64(labels[j])] += bound[j]
    victim = int(draws[0] * k)
    for draw in draws[1:]:
        if usefulness[int(draw * k)] < usefulness[victim]:
            victim = int(draw * k)
    return victim


@lean_inner_kernel
def _most_promising(geometry: Geometry, means: Means, squares: Floats, victim: int, draws: Floats) -> int:
    """Of a few badly served points, the one at which a new centre would save most, as in greedy k-means++."""
    saving, weights = means.saving, geometry.weights
    site, most = 0, -1.0
    for draw in draws:
        candidate = weighted(saving, draw)
        squared_distances(geometry.columns, geometry.points[candidate], squares)
        gain = 0.0
        for j in range(len(squares)):
            gain += max(0.0, saving[j] - weights[j] * squares[j])
        if gain > most:
            site, most = candidate, gain
    return site


@lean_inner_kernel
def _relocate(geometry: Geometry, means: Means, scratch: Scratch, victim: int, site: int) -> None:
    """Share out the points of ``victim``, and start it again from ``site``."""
    labels = means.labels
    for point in range(len(labels)):
        if labels[point] == victim and point != site:
            target, _ = cheapest_other(geometry, means, scratch, point)
            move(geometry, means, point, target)
    if labels[site] != victim:
        move(geometry, means, site, victim)
    means.bound[site] = 0.0


@lean_inner_kernel
def copy_means(source: Means, target: Means) -> None:
    """Make ``target`` equal to ``source``."""
    for j in range(len(source.labels)):
        target.labels[j] = source.labels[j]
        target.saving[j] = source.saving[j]
        target.bound[j] = source.bound[j]
    for axis in range(len(source.centres)):
        for c in range(len(source.sizes)):
            target.centres[axis, c] = source.centres[axis, c]
    for c in range(len(source.sizes)):
        target.sizes[c] = source.sizes[c]
        target.masses[c] = source.masses[c]
        target.scatter[c] = source.scatter[c]
        target.changed[c] = source.changed[c]
