"""Kernels that score a partition from its table of sums in O(nk), and a move between two clusters in O(n).

A move is made in three steps: `focus` on the two clusters, score it with `trial`, and `commit` to it.
Branches are written as choices between values that are already loaded, so that the loops vectorise.
"""

from typing import NamedTuple

import numpy as np

from permclust._support.arrays import Floats, Ints
from permclust.clusters.updates import Sums, clear
from permclust_operators.jit import lean_inner_kernel, lean_kernel

PLAIN, POOLED, MACRO = range(3)

_FAR = 1e200  # The distance to no cluster: beyond every mean, yet finite when multiplied by a size.
NOT_ZERO = 1e-300  # Added to a divisor that may be 0.


class Fit(NamedTuple):
    """How each point fits the partition. Slots are held as floats, so that loops have one width."""

    own: Floats  # The summed distance to its own cluster.
    size: Floats  # That cluster's size.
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


@lean_inner_kernel
def share(variant: int, own: float, size: float, near: float, total: float, n: float) -> float:
    """One point's (b − a) / max(a, b), divided by its cluster's size for MACRO.

    a and b are both multiplied by their denominators, which saves two divisions.
    """
    a = own * (n - size) if variant == POOLED else own
    b = (total - own if variant == POOLED else near) * (size - 1.0)
    a = a if a > 0.0 and size > 1.0 else 0.0
    b = b if b > NOT_ZERO else 0.0
    larger = a if a > b else b
    return (b - a) / (larger * (size if variant == MACRO else 1.0) + NOT_ZERO)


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
    sums, sizes, labels = table.sums, table.sizes, table.labels
    own, size, near, near_slot = fit.own, fit.size, fit.near, fit.near_slot
    for j in range(len(labels)):
        own[j] = sums[labels[j], j]
        size[j] = sizes[labels[j]]
        near[j] = _FAR
        near_slot[j] = -1.0
    for slot in range(len(sizes)):
        if sizes[slot]:
            _offer_as_nearest(sums[slot], slot, sizes[slot], labels, near, near_slot)
    return average(table, fit, variant)


@lean_inner_kernel
def average(table: Sums, fit: Fit, variant: int) -> float:
    """Fill the shares from the rest of ``fit``, and return the score, which is 0 for a single cluster."""
    own, size, near, shares, totals = fit.own, fit.size, fit.near, fit.shares, table.totals
    k = count_clusters(table.sizes)
    if k < 2:
        clear(shares)
        return 0.0
    n = 0.0  # Not len(shares): a streamed table holds only some of the points.
    for slot in range(len(table.sizes)):
        n += table.sizes[slot]
    score = 0.0
    for j in range(len(shares)):
        value = share(variant, own[j], size[j], near[j], totals[j], n)
        shares[j] = value
        score += value
    return score / (k if variant == MACRO else n)


@lean_inner_kernel
def _offer_as_nearest(
    sums: Floats, slot: int, size: int, labels: Ints, near: Floats, near_slot: Floats
) -> None:
    """Make ``slot`` the nearest other cluster of each point for which it is nearer than the present one."""
    scale = 1.0 / size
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
        sums, scale = table.sums[slot], 1.0 / sizes[slot]
        for i in range(count):
            j = np.uint64(unknown[i])  # type: ignore[assignment]
            if (sums[j] * scale < third[j]) & (labels[j] != slot):
                third[j] = sums[j] * scale
                third_slot[j] = slot


@lean_inner_kernel
def trial(table: Sums, fit: Fit, variant: int, a: int, b: int, moved: int) -> float:
    """The exact score after ``moved`` points go from a to b, the clusters in focus.

    The points are already relabelled, and their rows summed in ``fit.moving``, but the sums are untouched.
    """
    labels, totals, sums_a, sums_b = table.labels, table.totals, table.sums[a], table.sums[b]
    owns, sizes, third, moving = fit.own, fit.size, fit.third, fit.moving
    n = np.float64(len(labels))
    size_a = np.float64(table.sizes[a] - moved)
    size_b = np.float64(table.sizes[b] + moved)
    a_is_gone = size_a == 0.0
    scale_a, scale_b = 1.0 / max(size_a, 1.0), 1.0 / size_b
    score = 0.0
    for j in range(len(labels)):
        in_a, in_b = labels[j] == a, labels[j] == b
        sum_a, sum_b = sums_a[j] - moving[j], sums_b[j] + moving[j]
        near, own, size = third[j], owns[j], sizes[j]
        mean_a = _FAR if in_a | a_is_gone else sum_a * scale_a
        mean_b = _FAR if in_b else sum_b * scale_b
        near = mean_a if mean_a < near else near
        near = mean_b if mean_b < near else near
        own = sum_a if in_a else sum_b if in_b else own
        size = size_a if in_a else size_b if in_b else size
        score += share(variant, own, size, near, totals[j], n)
    return score / (count_clusters(table.sizes) - a_is_gone if variant == MACRO else n)


@lean_inner_kernel
def commit(table: Sums, fit: Fit, a: int, b: int, moved: int) -> None:
    """Make the move that `trial` scored. The two clusters stay in focus."""
    labels, own, size, moving = table.labels, fit.own, fit.size, fit.moving
    near, near_slot, third, third_slot = fit.near, fit.near_slot, fit.third, fit.third_slot
    for j in range(len(labels)):
        near[j] = third[j]
        near_slot[j] = third_slot[j]
    for side in range(2):
        slot, sign = (a, -1) if side == 0 else (b, 1)
        table.sizes[slot] += sign * moved
        if table.sizes[slot] == 0:
            continue
        sums, new_size = table.sums[slot], np.float64(table.sizes[slot])
        for j in range(len(labels)):
            new_sum, old_own, old_size = sums[j] + sign * moving[j], own[j], size[j]
            inside = labels[j] == slot
            sums[j] = new_sum
            own[j] = new_sum if inside else old_own
            size[j] = new_size if inside else old_size
        _offer_as_nearest(sums, slot, table.sizes[slot], labels, near, near_slot)


@lean_inner_kernel
def stage_merge(table: Sums, fit: Fit, a: int, b: int) -> None:
    """Put all of a on trial in b."""
    labels, sums, moving = table.labels, table.sums[a], fit.moving
    for j in range(len(labels)):
        moving[j] = sums[j]
        labels[j] = b if labels[j] == a else labels[j]


@lean_inner_kernel
def merge(table: Sums, fit: Fit, variant: int, first: int, second: int) -> float:
    """Join the clusters of two points, in a partition that has been measured. Returns the new score."""
    a, b = table.labels[first], table.labels[second]
    focus(table, fit, a, b)
    stage_merge(table, fit, a, b)
    commit(table, fit, a, b, table.sizes[a])
    return average(table, fit, variant)
