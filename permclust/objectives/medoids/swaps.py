"""Swaps of a medoid for another point. Pricing one point reads one row of the matrix: a trial move.

A whole pass tries every point against every medoid, as FasterPAM does (Schubert and Rousseeuw, 2021). Most
gains come from a medoid's nearest members, though, so a descent tries only those, in clusters that changed.
"""

from typing import NamedTuple

import numpy as np

from permclust._support.arrays import Floats, Ints, Matrix
from permclust.objectives.medoids.assignment import Assignment, fill_removal_costs, swap, total_cost
from permclust.objectives.ranks import ROUNDING
from permclust_operators.jit import inner_kernel, kernel, vector_kernel

NEARBY = 8  # The members that a descent tries: enough to surround a medoid in a few dimensions.


class Scratch(NamedTuple):
    """Working space."""

    removal_costs: Floats  # For each cluster; see `fill_removal_costs`.
    swap_costs: Floats  # For each cluster; see `price`.
    sizes: Ints
    points: Ints  # Room for a list of points, or for labels.
    fallback: Matrix  # Each point's distance to its nearest medoid, were one of them gone.
    chances: Floats  # Of each point being drawn.

    @classmethod
    def empty(cls, n: int, k: int) -> "Scratch":
        points = np.empty(n, dtype=np.int64)
        sizes = np.empty(k, dtype=np.int64)
        return cls(np.empty(k), np.empty(k), sizes, points, np.empty(n, dtype=np.float32), np.empty(n))


@kernel
def price(matrix: Matrix, state: Assignment, scratch: Scratch, point: int) -> None:
    """Set ``swap_costs[c]`` to the change in cost if ``point`` replaced medoid c. Needs `removal_costs`."""
    first, to_first, to_second, weights = state.first, state.to_first, state.to_second, state.weights
    row, reached, costs = matrix[point], scratch.points, scratch.swap_costs
    count = 0
    for j in range(len(row)):  # Always written, and only sometimes kept: no branch.
        reached[np.uint64(count)] = j
        count += row[j] < to_second[j]
    for c in range(len(costs)):
        costs[c] = scratch.removal_costs[c]
    gain = 0.0
    for i in range(count):
        member = np.uint64(reached[i])
        farther = np.float64(max(row[member], to_first[member]))
        gain += weights[member] * (farther - row[member])
        costs[np.uint64(first[member])] -= weights[member] * (to_second[member] - farther)
    for c in range(len(costs)):
        costs[c] -= gain


@kernel
def try_points(matrix: Matrix, state: Assignment, scratch: Scratch, begin: int, end: int) -> None:
    """Swap in each point from ``begin`` to ``end`` that gains, for the medoid that is best dropped."""
    costs = scratch.swap_costs
    least_gain = ROUNDING * total_cost(state)
    fill_removal_costs(state, scratch.removal_costs)
    for point in range(begin, end):
        if state.to_first[point] == 0:
            continue
        price(matrix, state, scratch, point)
        cluster = 0
        for c in range(len(costs)):
            if costs[c] < costs[cluster]:
                cluster = c
        if costs[cluster] < -least_gain:
            swap(matrix, state, cluster, point)
            fill_removal_costs(state, scratch.removal_costs)


@kernel
def descend(matrix: Matrix, state: Assignment, scratch: Scratch, allowance: int) -> int:
    """Move medoids to nearby members until none gains or ``allowance`` is spent. Returns the trial moves."""
    changed, k = state.changed, len(state.changed)
    used, cluster, unchanged = 0, 0, 0
    while unchanged < k and used < allowance:
        cluster = cluster + 1 if cluster + 1 < k else 0
        unchanged += 1
        if changed[cluster]:
            changed[cluster] = 0
            unchanged = 0
            used += _recentre(matrix, state, scratch, cluster, min(NEARBY, allowance - used))
    return used


@vector_kernel
def _recentre(matrix: Matrix, state: Assignment, scratch: Scratch, cluster: int, most: int) -> int:
    """Swap a medoid for the best of its ``most`` nearest members, if that gains. Returns their number."""
    first, to_first, to_second, weights = state.first, state.to_first, state.to_second, state.weights
    fallback, nearby = scratch.fallback, scratch.points
    count = _nearest_members(state, cluster, most, nearby)
    cost = 0.0
    for j in range(len(first)):
        nearest, next_nearest = to_first[j], to_second[j]
        fallback[j] = next_nearest if first[j] == cluster else nearest
        cost += weights[j] * nearest

    best, least = -1, cost * (1 - ROUNDING)
    for i in range(count):
        row = matrix[nearby[i]]
        cost = 0.0
        for j in range(len(row)):
            cost += weights[j] * min(row[j], fallback[j])
        if cost < least:
            best, least = nearby[i], cost
    if best >= 0:
        swap(matrix, state, cluster, best)
    return count


@inner_kernel
def _nearest_members(state: Assignment, cluster: int, most: int, found: Ints) -> int:
    """List up to ``most`` members that are nearest to the medoid without lying on it, by insertion."""
    first, to_first = state.first, state.to_first
    count = 0
    for j in range(len(first)):
        if first[j] != cluster or to_first[j] == 0:
            continue
        place = count
        while place > 0 and to_first[found[place - 1]] > to_first[j]:
            found[place] = found[place - 1]
            place -= 1
        found[place] = j
        count = min(count + 1, most)
    return count
