"""Writes a partition as a path whose longest edges are the joins between its clusters."""

import numpy as np

from permclust._support.arrays import ZERO, Ints, Matrix
from permclust.view import ProblemView
from permclust_operators.jit import inner_kernel, kernel
from permclust_operators.protocols import Labels, Permutation

_SAFE_SHARE = 0.5  # An edge inside a cluster is left alone once it is this share of the shortest join.
_REORDERINGS_PER_CLUSTER = 4


def grouped(labels: Labels, problem: ProblemView) -> Permutation:
    """The points sorted by label, and within a cluster as the problem's short path visits them."""
    path = problem.space.path
    keys = labels[path]
    if problem.limits.most < 2**16:
        keys = keys.astype(np.uint16)  # NumPy sorts these by radix, in linear time.
    return path[keys.argsort(kind="stable")]


def chain(labels: Labels, problem: ProblemView) -> Permutation:
    """Put far clusters side by side, meet at their far ends, and shorten any edge that rivals a join."""
    distances, sizes = problem.distances, np.bincount(labels)
    middles = grouped(labels, problem)[sizes.cumsum() - (sizes + 1) // 2]
    order = np.arange(len(sizes))
    _spread_out(distances, middles, order)
    path = grouped(order.argsort()[labels], problem)
    bounds = np.concatenate([[0], sizes[order].cumsum()])
    _join(distances, path, bounds)
    return path


@inner_kernel
def _reverse(path: Ints, start: int, stop: int) -> None:
    for i in range((stop - start) // 2):
        path[start + i], path[stop - 1 - i] = path[stop - 1 - i], path[start + i]


@kernel
def _spread_out(distances: Matrix, middles: Ints, order: Ints) -> None:
    """2-opt on the order of the clusters, to lengthen the shortest step between their ``middles``."""
    k = len(order)
    for _ in range(_REORDERINGS_PER_CLUSTER * k):
        shortest, at = np.inf, ZERO
        for i in range(1, k):
            step = distances[middles[order[i - 1]], middles[order[i]]]
            if step < shortest:
                shortest, at = step, i
        best, start, stop = shortest, ZERO, ZERO
        for other in range(k + 1):
            low, high = min(at, other), max(at, other)
            if 1 < high - low < k:
                left = distances[middles[order[low - 1]], middles[order[high - 1]]] if low else np.inf
                right = distances[middles[order[low]], middles[order[high]]] if high < k else np.inf
                if min(left, right) > best:
                    best, start, stop = min(left, right), low, high
        if stop == 0:
            return
        _reverse(order, start, stop)


@inner_kernel
def _farthest(row: Matrix, path: Ints, start: int, stop: int) -> int:
    best = start
    for i in range(start, stop):
        if row[path[i]] > row[path[best]]:
            best = i
    return best


@kernel
def _join(distances: Matrix, path: Ints, bounds: Ints) -> None:
    """Lengthen the edges between the clusters that ``bounds`` mark, and then shorten those within."""
    shortest_join = np.inf
    for c in range(1, len(bounds) - 1):
        start, at, stop = bounds[c - 1], bounds[c], bounds[c + 1]
        movable = min(start + (c > 1), at - 1)  # The first point already serves the join before.
        for _ in range(2):
            _reverse(path, _farthest(distances[path[at]], path, movable, at), at)
            _reverse(path, at, _farthest(distances[path[at - 1]], path, at, stop) + 1)
        shortest_join = min(shortest_join, distances[path[at - 1], path[at]])

    for c in range(len(bounds) - 1):
        start, stop = bounds[c], bounds[c + 1]
        for _ in range(stop - start):
            longest, at = -1.0, ZERO
            for i in range(start + 1, stop):
                length = distances[path[i - 1], path[i]]
                if length > longest:
                    longest, at = length, i
            if longest < _SAFE_SHARE * shortest_join or not _shorten(distances, path, start, stop, at):
                break


@inner_kernel
def _shorten(distances: Matrix, path: Ints, start: int, stop: int, at: int) -> bool:
    """Replace the edge that ends at ``at`` by shorter ones, leaving the joins as they are."""
    best = distances[path[at - 1], path[at]]

    # First, by 2-opt. An end of the whole path is no join, so it may move.
    low, high = ZERO, ZERO
    for other in range(start + (start > 0), stop + (stop == len(path))):
        i, j = min(at, other), max(at, other)
        left = distances[path[j - 1], path[i - 1]] if i else 0.0
        right = distances[path[j], path[i]] if j < len(path) else 0.0
        if j - i > 1 and max(left, right) < best:
            best, low, high = max(left, right), i, j
    if high:
        _reverse(path, low, high)
        return True

    # Otherwise, by moving one of the edge's ends to before `target`.
    source, target = ZERO, ZERO
    for end in range(max(at - 1, start + 1), min(at + 1, stop - 1)):
        row = distances[path[end]]
        closing = distances[path[end - 1], path[end + 1]]
        for other in range(start + 1, stop):
            longest = max(closing, row[path[other - 1]], row[path[other]])
            if other != end and other != end + 1 and longest < best:
                best, source, target = longest, end, other
    if target > source:
        _reverse(path, source, target)
        _reverse(path, source, target - 1)
    elif target:
        _reverse(path, target, source + 1)
        _reverse(path, target + 1, source + 1)
    return target > 0
