"""The index, kept up to date as points move.

It is the mean over clusters i of the greatest (S_i + S_j) / M_ij, where the spread S is the mean distance to
the cluster's centre and M is the distance between centres. The cluster j is here called the worst neighbour.
"""

from typing import NamedTuple

import numpy as np

from permclust._support.arrays import Floats, Ints
from permclust.objectives.ratios import HIGHEST_RATIO, ratio
from permclust_operators.jit import kernel, lean_inner_kernel, vector_kernel
from permclust_operators.protocols import Labels


class Spreads(NamedTuple):
    """A partition, with what the index is made of."""

    labels: Labels
    counts: Ints  # Each point's rows,
    weights: Floats  # and its weight. Copies of the partition share both.
    sizes: Ints
    masses: Floats
    centres: Floats  # One row for each cluster.
    spreads: Floats
    worst: Ints  # Each cluster's worst neighbour.
    changed: Ints  # 1 for each cluster whose mass, centre and spread are out of date.

    @classmethod
    def of(cls, labels: Labels, counts: Ints, weights: Floats, width: int) -> "Spreads":
        """A copy of ``labels``, which is yet to be measured."""
        sizes = np.bincount(labels, counts).astype(np.int64)
        k = len(sizes)
        masses, spreads = np.zeros((2, k))
        worst, changed = np.ones((2, k), dtype=np.int64)
        return cls(
            labels.copy(), counts, weights, sizes, masses, np.zeros((k, width)), spreads, worst, changed
        )


@lean_inner_kernel
def can_leave(state: Spreads, point: int, floor: int) -> bool:
    """Whether the cluster of ``point`` can spare it."""
    return state.sizes[state.labels[point]] - state.counts[point] >= floor


@kernel
def move(state: Spreads, point: int, target: int) -> None:
    """Put ``point`` in the cluster ``target``."""
    source = state.labels[point]
    state.labels[point] = target
    state.sizes[source] -= state.counts[point]
    state.sizes[target] += state.counts[point]
    state.changed[source] = 1
    state.changed[target] = 1


@vector_kernel
def measure(points: Floats, state: Spreads) -> float:
    """Measure the clusters that changed, and return the index. No cluster may be empty."""
    labels, _, weights, sizes, masses, centres, spreads, _, changed = state
    n, width = points.shape
    for c in range(len(sizes)):
        if changed[c]:
            masses[c], spreads[c] = 0.0, 0.0
            for axis in range(width):
                centres[c, axis] = 0.0
    for j in range(n):
        own = np.uint64(labels[j])
        if changed[own]:
            weight = weights[j]
            masses[own] += weight
            for axis in range(width):
                centres[own, axis] += weight * points[j, axis]
    for c in range(len(sizes)):
        if changed[c]:
            for axis in range(width):
                centres[c, axis] /= masses[c]
    for j in range(n):
        own = np.uint64(labels[j])
        if changed[own]:
            square = 0.0
            for axis in range(width):
                square += (points[j, axis] - centres[own, axis]) ** 2
            spreads[own] += weights[j] * np.sqrt(square)
    for c in range(len(sizes)):
        if changed[c]:
            spreads[c] /= masses[c]
            changed[c] = 0
    return _index(state)


@vector_kernel
def _index(state: Spreads) -> float:
    """Clusters that share a centre are not separated at all, so their ratio is the highest."""
    centres, spreads, k = state.centres, state.spreads, len(state.sizes)
    total = 0.0
    for a in range(k):
        greatest = 0.0
        for b in range(k):
            if b == a:
                continue
            square = 0.0
            for axis in range(centres.shape[1]):
                square += (centres[a, axis] - centres[b, axis]) ** 2
            likeness = ratio(spreads[a] + spreads[b], np.sqrt(square)) if square > 0 else HIGHEST_RATIO
            if likeness >= greatest:
                state.worst[a], greatest = b, likeness
        total += greatest
    return total / k


@kernel
def copy_spreads(source: Spreads, target: Spreads) -> None:
    """Make ``target`` equal to ``source``."""
    for j in range(len(source.labels)):
        target.labels[j] = source.labels[j]
    for c in range(len(source.sizes)):
        target.sizes[c] = source.sizes[c]
        target.masses[c] = source.masses[c]
        target.spreads[c] = source.spreads[c]
        target.worst[c] = source.worst[c]
        target.changed[c] = source.changed[c]
        for axis in range(source.centres.shape[1]):
            target.centres[c, axis] = source.centres[c, axis]
