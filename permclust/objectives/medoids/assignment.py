"""Each point's nearest and second nearest medoid, from which a swap is priced in O(n) (Whitaker, 1983)."""

from typing import NamedTuple

import numpy as np

from permclust._support.arrays import Floats, Ints, Matrix
from permclust_operators.jit import inner_kernel, kernel, vector_kernel
from permclust_operators.protocols import Labels

FAR = np.finfo(np.float32).max  # Beyond every distance, and finite, as vector kernels need.


class Assignment(NamedTuple):
    """A set of medoids, with the two that are nearest to each point."""

    medoids: Ints  # The point that is each cluster's medoid.
    first: Ints  # The cluster of each point's nearest medoid,
    second: Ints  # and that of the next.
    to_first: Matrix
    to_second: Matrix
    changed: Ints  # 1 for each cluster that has changed since a better medoid was sought for it.
    weights: Floats  # Of the points. Copies of the assignment share them.

    @classmethod
    def empty(cls, weights: Floats, k: int) -> "Assignment":
        n = len(weights)
        medoids, changed = np.zeros((2, k), dtype=np.int64)
        first, second = np.zeros((2, n), dtype=np.int64)
        to_first, to_second = np.zeros((2, n), dtype=np.float32)
        return cls(medoids, first, second, to_first, to_second, changed, weights)


@kernel
def assign(matrix: Matrix, state: Assignment) -> None:
    """Work out everything else from ``state.medoids``."""
    medoids, first, second, to_first, to_second, changed, _ = state
    for j in range(len(first)):
        first[j], to_first[j] = 0, FAR
        second[j], to_second[j] = 0, FAR
    for c in range(len(medoids)):
        changed[c] = 1
        row = matrix[medoids[c]]
        for j in range(len(first)):
            if row[j] < to_first[j]:
                second[j], to_second[j] = first[j], to_first[j]
                first[j], to_first[j] = c, row[j]
            elif row[j] < to_second[j]:
                second[j], to_second[j] = c, row[j]


@kernel
def swap(matrix: Matrix, state: Assignment, cluster: int, point: int) -> None:
    """Make ``point`` the medoid of ``cluster``."""
    medoids, first, second, to_first, to_second, changed, _ = state
    medoids[cluster] = point
    changed[cluster] = 1
    row = matrix[point]
    for j in range(len(first)):
        distance, old = row[j], first[j]
        if distance > to_second[j]:
            if old != cluster and second[j] != cluster:
                continue
            # It has lost one of its two medoids, and any of the others may be the next.
            if old == cluster:
                first[j], to_first[j] = second[j], to_second[j]
            nearest, runner_up, least = first[j], cluster, distance
            for c in range(len(medoids)):
                other = matrix[np.uint64(medoids[c]), j]
                if other < least and c != nearest:
                    runner_up, least = c, other
            second[j], to_second[j] = runner_up, least
        elif old == cluster:
            to_first[j] = distance
        elif distance < to_first[j]:
            second[j], to_second[j] = old, to_first[j]
            first[j], to_first[j] = cluster, distance
        else:
            second[j], to_second[j] = cluster, distance
        if first[j] != old:
            changed[old] = 1
            changed[first[j]] = 1


@vector_kernel
def total_cost(state: Assignment) -> float:
    """The weighted distance to the nearest medoid."""
    to_first, weights = state.to_first, state.weights
    total = 0.0
    for j in range(len(to_first)):
        total += weights[j] * to_first[j]
    return total


@kernel
def fill_labels(
    matrix: Matrix, state: Assignment, floor: int, labels: Labels, sizes: Ints
) -> tuple[float, int]:
    """Label each point by its nearest medoid, then bring each cluster up to the ``floor``.

    A small cluster takes the spare points that lose least by joining it. Returns their loss and their number.
    """
    medoids, first, to_first = state.medoids, state.first, state.to_first
    for j in range(len(labels)):
        labels[j] = first[j]
    for c in range(len(medoids)):
        labels[medoids[c]] = c  # Even if another medoid is a copy of it.
        sizes[c] = 0
    for j in range(len(labels)):
        sizes[labels[j]] += 1

    loss, moved = 0.0, 0
    for c in range(len(medoids)):
        row = matrix[medoids[c]]
        while sizes[c] < floor:
            recruit, least = 0, np.inf
            for j in range(len(labels)):
                regret = state.weights[j] * (np.float64(row[j]) - to_first[j])
                if regret < least and sizes[labels[j]] > floor and medoids[labels[j]] != j:
                    recruit, least = j, regret
            sizes[labels[recruit]] -= 1
            sizes[c] += 1
            labels[recruit] = c
            loss += least
            moved += 1
    return loss, moved


@kernel
def fill_removal_costs(state: Assignment, costs: Floats) -> None:
    """What each cluster's points would lose by going to their second medoids."""
    first, to_first, to_second = state.first, state.to_first, state.to_second
    for c in range(len(costs)):
        costs[c] = 0.0
    for j in range(len(first)):
        costs[np.uint64(first[j])] += state.weights[j] * (np.float64(to_second[j]) - to_first[j])


@inner_kernel
def copy_assignment(source: Assignment, target: Assignment) -> None:
    """Make ``target`` equal to ``source``."""
    for j in range(len(source.first)):
        target.first[j] = source.first[j]
        target.second[j] = source.second[j]
    for j in range(len(source.first)):
        target.to_first[j] = source.to_first[j]
        target.to_second[j] = source.to_second[j]
    for c in range(len(source.medoids)):
        target.medoids[c] = source.medoids[c]
        target.changed[c] = source.changed[c]
