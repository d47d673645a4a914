"""Kernels that measure the safeguards on a table of sums, in O(nk), and in O(k) if the sizes are even.

Centres and scatter are those of the energy distance (Székely and Rizzo, 2005): k-means without the squares,
which needs only distances. A cluster of mass m whose pairs sum to S has the scatter S / 2m, and a point
whose distances to it sum to s is (s - scatter) / m from its centre. Every share is a share of mass.
"""

from typing import NamedTuple

import numpy as np

from permclust._support.arrays import ZERO, Floats, Ints
from permclust.clusters.updates import Sums
from permclust_operators.jit import inner_kernel, kernel, vector_kernel

# The answers on real tables hardly change within the range given for each constant.
_SMALL = 0.5  # A cluster is small under this share of the largest (0.33 to 0.67).
_DRIFT = 0.1  # The share of its size that a small cluster may gain and lose (0.05 to 0.15).
DOMINANT = 0.85  # A cluster dominates above this share of the points (0.8 to 0.9).
_WORTH = 2 / 3  # The scatter that each other cluster must then explain, beside a halving's (0.6 to 0.8),
_STRONG = 0.3  # unless distances within are this share of those between: a silhouette of 0.7 (0.15 to 0.4).
_NOWHERE = 1e300


class Guarded(NamedTuple):
    """What the rules know about the points.

    Island i is ``islanders[bounds[i] : bounds[i + 1]]``. ``copies[i]`` is equal to ``originals[i]``.
    ``halving_gain`` is the scatter that cutting all the points in half explains.
    """

    islanders: Ints
    bounds: Ints
    copies: Ints
    originals: Ints
    halving_gain: float


_NONE = np.zeros(0, dtype=np.int64)
NO_SAFEGUARDS = Guarded(_NONE, np.zeros(1, dtype=np.int64), _NONE, _NONE, 0.0)


@kernel
def safeguard_violation(table: Sums, guards: Guarded) -> float:
    """The sum over the rules. A point in the wrong place counts 1, and a share counts as itself."""
    masses, labels = table.masses, table.labels
    violation = 0.0
    for i in range(len(guards.copies)):
        violation += labels[guards.copies[i]] != labels[guards.originals[i]]
    for island in range(len(guards.bounds) - 1):
        violation += _strays(table, guards, island)

    largest, least_mass, total_mass = ZERO, _NOWHERE, 0.0
    for slot in range(len(masses)):
        total_mass += masses[slot]
        if masses[slot] > masses[largest]:
            largest = slot
        if table.sizes[slot]:
            least_mass = min(least_mass, masses[slot])
    if least_mass >= _SMALL * masses[largest]:
        return violation

    scatters, nearest = np.zeros(len(masses)), np.zeros(len(labels), np.int64)
    nearest_centres(table, guards, scatters, nearest)
    violation += _drift(table, nearest, masses[largest])
    share = masses[largest] / total_mass
    if share > DOMINANT and not _rest_stand_apart(table, guards, scatters, largest, total_mass):
        violation += share - DOMINANT
    return violation


@inner_kernel
def _strays(table: Sums, guards: Guarded, island: int) -> int:
    """The rows that keep an island from being exactly one cluster."""
    start, stop = guards.bounds[island], guards.bounds[island + 1]
    slot = table.labels[guards.islanders[start]]
    inside, outside = 0, 0
    for point in guards.islanders[start:stop]:
        if table.labels[point] == slot:
            inside += table.counts[point]
        else:
            outside += table.counts[point]
    return outside + (table.sizes[slot] - inside)


@vector_kernel
def nearest_centres(table: Sums, guards: Guarded, scatters: Floats, nearest: Ints) -> None:
    """Fill ``scatters``, from 0, and give each point the slot of the nearest centre.

    An island that is a cluster neither gives points nor takes them.
    """
    sums, sizes, labels = table.sums, table.sizes, table.labels
    n = len(labels)
    least = np.zeros(n)
    for j in range(n):
        slot = np.uint64(labels[j])
        least[j] = sums[slot, j]
        scatters[slot] += table.weights[j] * sums[slot, j]
    closed = np.zeros(len(sizes), np.int64)
    for island in range(len(guards.bounds) - 1):
        if _strays(table, guards, island) == 0:
            closed[labels[guards.islanders[guards.bounds[island]]]] = 1
    scale = np.zeros(len(sizes))
    for c in range(len(sizes)):
        scale[c] = 1.0 / max(table.masses[c], 1.0)
        scatters[c] *= 0.5 * scale[c]

    for j in range(n):
        slot = np.uint64(labels[j])
        nearest[j] = labels[j]
        least[j] = -_NOWHERE if closed[slot] else (least[j] - scatters[slot]) * scale[slot]
    for c in range(len(sizes)):
        if sizes[c] == 0 or closed[c]:
            continue
        row, scatter, per_point = sums[c], scatters[c], scale[c]
        for j in range(n):
            distance, record, holder = (row[j] - scatter) * per_point, least[j], nearest[j]
            nearest[j] = c if distance < record else holder
            least[j] = distance if distance < record else record


@inner_kernel
def _drift(table: Sums, nearest: Ints, largest_mass: float) -> float:
    """How far the least settled small cluster is beyond the share of its mass that it may change by."""
    masses, labels = table.masses, table.labels
    changes = np.zeros(len(masses))
    for j in range(len(labels)):
        if nearest[j] != labels[j]:
            changes[np.uint64(labels[j])] += table.weights[j]
            changes[np.uint64(nearest[j])] += table.weights[j]
    worst = 0.0
    for c in range(len(masses)):
        if 0 < masses[c] < _SMALL * largest_mass:
            worst = max(worst, changes[c] / masses[c] - _DRIFT)
    return worst


@inner_kernel
def _rest_stand_apart(
    table: Sums, guards: Guarded, scatters: Floats, dominant: int, total_mass: float
) -> bool:
    """Whether the points outside the dominant cluster belong together, and are far off or explain much."""
    sums, masses, labels = table.sums, table.masses, table.labels
    if scatters[dominant] == 0:  # It is copies of one point, which nothing can divide.
        return True
    within_dominant = 2 * scatters[dominant] / masses[dominant]
    are_far_off = True
    explained = 0.0
    for j in range(len(labels)):
        explained += table.weights[j] * table.totals[j] / (2 * total_mass)
        own = labels[j]
        if own == dominant:
            continue
        within = sums[own, j] / max(masses[own] - 1, 1.0)
        for c in range(len(masses)):
            if masses[c] and c != own:
                between = sums[c, j] / masses[c]
                if between <= within:
                    return False
                are_far_off &= max(within, within_dominant) <= _STRONG * between
    n_others = -1
    for c in range(len(masses)):
        explained -= scatters[c]
        n_others += masses[c] > 0
    return are_far_off or explained >= n_others * _WORTH * guards.halving_gain
