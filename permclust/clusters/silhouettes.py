"""Kernels for the silhouette of a table of sums, in O(nk), and of a move between two clusters, in O(n).

A move is made in three steps: `focus` on the two clusters, score it with `trial`, and `commit` to it.
Branches are written as choices between values that are already loaded, so that the loops vectorise.
"""

from typing import NamedTuple

import numpy as np

from permclust._support.arrays import Floats, Ints
from permclust.clusters.updates import Sums, clear
from permclust_operators.jit import lean_inner_kernel, lean_kernel

PLAIN, POOLED, MACRO = range(3)

_FAR = 1e200  # The distance to no cluster: beyond every mean, yet finite when multiplied by a mass.
NOT_ZERO = 1e-300  # Added to a divisor that may be 0.
_ALONE = 1 + 1e-9  # The mass of a cluster of one row, with room for rounding.


class Fit(NamedTuple):
    """How each point fits the partition. Slots are held as floats, so that loops have one width."""

    own: Floats  # The summed distance to its own cluster.
    mass: Floats  # That cluster's mass.
    near: Floats  # The mean distance to the nearest other cluster,
    near_slot: Floats  # and that cluster's slot.
    third: Floats  # The same, leaving out the two clusters in focus.
    third_slot: Floats
    moving: Floats  # The summed distance to the points on trial.
    shares: Floats  # Its share of the score.
    listed: Ints  # Room for a list of points.

    @classmethod
    def empty(cls, n: int) -> "Fit":
        return cls._make([*np.empty((8, n)), np.empty(n, dtype=np.int64)])


class Load(NamedTuple):
    """The size and the mass of some points."""

    size: int
    mass: float


@lean_inner_kernel
def share(variant: int, own: float, mass: float, near: float, total: float, total_mass: float) -> float:
    """One point's (b − a) / max(a, b), divided by its cluster's mass for MACRO.

    a and b are both multiplied by their denominators, which saves two divisions.
    """
    others = mass - 1.0 if mass > _ALONE else 0.0
    a = own * (total_mass - mass) if variant == POOLED else own
    b = (total - own if variant == POOLED else near) * others
    a = a if a > 0.0 and others > 0.0 else 0.0
    b = b if b > NOT_ZERO else 0.0
    larger = a if a > b else b
    return (b - a) / (larger * (mass if variant == MACRO else 1.0) + NOT_ZERO)


@lean_inner_kernel
def _total_mass(table: Sums) -> float:
    """By slot, and not by point: a streamed table holds only some of the points."""
    total = 0.0
    for slot in range(len(table.masses)):
        total += table.masses[slot]
    return total


@lean_inner_kernel
def count_clusters(sizes: Ints) -> int:
    """The number of slots in use."""
    k = 0
    for slot in range(len(sizes)):
        k += sizes[slot] > 0
    return k


@lean_kernel
def measure(table: Sums, fit: Fit, variant: int) -> float:
    """Fill ``fit`` from the table, and return the score."""
    sums, masses, labels = table.sums, table.masses, table.labels
    own, mass, near, near_slot = fit.own, fit.mass, fit.near, fit.near_slot
    for j in range(len(labels)):
        own[j] = sums[labels[j], j]
        mass[j] = masses[labels[j]]
        near[j] = _FAR
        near_slot[j] = -1.0
    for slot in range(len(masses)):
        if table.sizes[slot]:
            _offer_as_nearest(sums[slot], slot, masses[slot], labels, near, near_slot)
    return average(table, fit, variant)


@lean_inner_kernel
def average(table: Sums, fit: Fit, variant: int) -> float:
    """Fill the shares from the rest of ``fit``, and return the score, which is 0 for a single cluster."""
    own, mass, near, shares = fit.own, fit.mass, fit.near, fit.shares
    totals, weights = table.totals, table.weights
    k = count_clusters(table.sizes)
    if k < 2:
        clear(shares)
        return 0.0
    total_mass = _total_mass(table)
    score = 0.0
    for j in range(len(shares)):
        value = share(variant, own[j], mass[j], near[j], totals[j], total_mass)
        shares[j] = value
        score += weights[j] * value
    return score / (k if variant == MACRO else total_mass)


@lean_inner_kernel
def _offer_as_nearest(
    sums: Floats, slot: int, mass: float, labels: Ints, near: Floats, near_slot: Floats
) -> None:
    """Make ``slot`` the nearest other cluster of each point for which it is nearer than the present one."""
    scale = 1.0 / mass
    for j in range(len(labels)):
        mean, least, holder = sums[j] * scale, near[j], near_slot[j]
        closer = (mean < least) & (labels[j] != slot)
        near[j] = mean if closer else least
        near_slot[j] = np.float64(slot) if closer else holder


@lean_inner_kernel
def focus(table: Sums, fit: Fit, a: int, b: int) -> None:
    """Find each point's nearest cluster besides a and b, which no move between those two can change."""
    sizes, labels = table.sizes, table.labels
    near, near_slot, third, third_slot, unknown = (
        fit.near,
        fit.near_slot,
        fit.third,
        fit.third_slot,
        fit.listed,
    )
    for j in range(len(labels)):
        third[j] = _FAR if (near_slot[j] == a) | (near_slot[j] == b) else near[j]
        third_slot[j] = near_slot[j]
    count = 0
    for j in range(len(labels)):
        unknown[count] = j
        count += third[j] == _FAR
    for slot in range(len(sizes)):
        if sizes[slot] == 0 or (slot == a) | (slot == b):
            continue
        sums, scale = table.sums[slot], 1.0 / table.masses[slot]
        for i in range(count):
            j = np.uint64(unknown[i])  # type: ignore[assignment]
            if (sums[j] * scale < third[j]) & (labels[j] != slot):
                third[j] = sums[j] * scale
                third_slot[j] = slot


@lean_inner_kernel
def trial(table: Sums, fit: Fit, variant: int, a: int, b: int, moved: Load) -> float:
    """The exact score after some points have ``moved`` from a to b, the clusters in focus.

    The points are already relabelled, and their rows summed in ``fit.moving``, but the sums are untouched.
    """
    labels, totals, weights = table.labels, table.totals, table.weights
    sums_a, sums_b = table.sums[a], table.sums[b]
    owns, masses, third, moving = fit.own, fit.mass, fit.third, fit.moving
    total_mass = _total_mass(table)
    mass_a, mass_b = table.masses[a] - moved.mass, table.masses[b] + moved.mass
    a_is_gone = table.sizes[a] == moved.size
    scale_a, scale_b = 1.0 / max(mass_a, 1.0), 1.0 / mass_b
    score = 0.0
    for j in range(len(labels)):
        in_a, in_b = labels[j] == a, labels[j] == b
        sum_a, sum_b = sums_a[j] - moving[j], sums_b[j] + moving[j]
        near, own, mass = third[j], owns[j], masses[j]
        mean_a = _FAR if in_a | a_is_gone else sum_a * scale_a
        mean_b = _FAR if in_b else sum_b * scale_b
        near = mean_a if mean_a < near else near
        near = mean_b if mean_b < near else near
        own = sum_a if in_a else sum_b if in_b else own
        mass = mass_a if in_a else mass_b if in_b else mass
        score += weights[j] * share(variant, own, mass, near, totals[j], total_mass)
    return score / (count_clusters(table.sizes) - a_is_gone if variant == MACRO else total_mass)


@lean_inner_kernel
def commit(table: Sums, fit: Fit, a: int, b: int, moved: Load) -> None:
    """Make the move that `trial` scored. The two clusters stay in focus."""
    labels, own, mass, moving = table.labels, fit.own, fit.mass, fit.moving
    near, near_slot, third, third_slot = fit.near, fit.near_slot, fit.third, fit.third_slot
    for j in range(len(labels)):
        near[j] = third[j]
        near_slot[j] = third_slot[j]
    for side in range(2):
        slot, sign = (a, -1) if side == 0 else (b, 1)
        table.sizes[slot] += sign * moved.size
        if table.sizes[slot] == 0:
            table.masses[slot] = 0.0
            continue
        table.masses[slot] = max(table.masses[slot] + sign * moved.mass, 1.0)
        sums, new_mass = table.sums[slot], table.masses[slot]
        for j in range(len(labels)):
            new_sum, old_own, old_mass = sums[j] + sign * moving[j], own[j], mass[j]
            inside = labels[j] == slot
            sums[j] = new_sum
            own[j] = new_sum if inside else old_own
            mass[j] = new_mass if inside else old_mass
        _offer_as_nearest(sums, slot, new_mass, labels, near, near_slot)


@lean_inner_kernel
def stage_merge(table: Sums, fit: Fit, a: int, b: int) -> Load:
    """Put all of a on trial in b, and return what moves."""
    labels, sums, moving = table.labels, table.sums[a], fit.moving
    for j in range(len(labels)):
        moving[j] = sums[j]
        labels[j] = b if labels[j] == a else labels[j]
    return Load(table.sizes[a], table.masses[a])


@lean_inner_kernel
def merge(table: Sums, fit: Fit, variant: int, first: int, second: int) -> float:
    """Join the clusters of two points, in a partition that has been measured. Returns the new score."""
    a, b = table.labels[first], table.labels[second]
    focus(table, fit, a, b)
    commit(table, fit, a, b, stage_merge(table, fit, a, b))
    return average(table, fit, variant)
