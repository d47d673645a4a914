"""Writes a partition as a path whose longest edges are the joins between its clusters."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from permclust_operators.jit import kernel
from permclust_operators.protocols import Labels, Permutation

Ints = NDArray[np.int64]
Matrix = NDArray[np.float32]


def grouped(labels: Labels, problem: Any) -> Permutation:
    """The points sorted by label, and within a cluster as the problem's short path visits them."""
    path = problem.space.path
    keys = labels[path]
    return path[keys.astype(np.uint16 if len(keys) < 2**16 else np.int64).argsort(kind="stable")]


def chain(labels: Labels, problem: Any) -> Permutation:
    """Put far clusters side by side, meet at their far ends, and shorten any edge that rivals a join."""
    distances, sizes = problem.distances, np.bincount(labels)
    middles = grouped(labels, problem)[sizes.cumsum() - (sizes + 1) // 2]
    order = np.arange(len(sizes))
    _spread_out(distances, middles, order)
    path = grouped(order.argsort()[labels], problem)
    _join(distances, path, np.concatenate([[0], sizes[order].cumsum()]))
    return path


@kernel
def _reverse(path: Ints, start: int, stop: int) -> None:
    for i in range((stop - start) // 2):
        path[start + i], path[stop - 1 - i] = path[stop - 1 - i], path[start + i]


@kernel
def _spread_out(distances: Matrix, middles: Ints, order: Ints) -> None:
    """2-opt on the order of the clusters, to lengthen the shortest step between their ``middles``."""
    k = len(order)
    for _ in range(4 * k):
        shortest, at = np.inf, 0
        for i in range(1, k):
            if distances[middles[order[i - 1]], middles[order[i]]] < shortest:
                shortest, at = distances[middles[order[i - 1]], middles[order[i]]], i
        best, start, stop = shortest, 0, 0
        for other in range(k + 1):
            low, high = min(at, other), max(at, other)
            if high - low > 1 and high - low < k:
                left = distances[middles[order[low - 1]], middles[order[high - 1]]] if low else np.inf
                right = distances[middles[order[low]], middles[order[high]]] if high < k else np.inf
                if min(left, right) > best:
                    best, start, stop = min(left, right), low, high
        if stop == 0:
            return
        _reverse(order, start, stop)


@kernel
def _farthest(row: Matrix, path: Ints, start: int, stop: int) -> int:
    best = start
    for i in range(start, stop):
        if row[path[i]] > row[path[best]]:
            best = i
    return best


@kernel
def _join(distances: Matrix, path: Ints, bounds: Ints) -> None:
    shortest = np.inf
    for c in range(1, len(bounds) - 1):
        start, at, stop = bounds[c - 1], bounds[c], bounds[c + 1]
        free = min(start + (c > 1), at - 1)  # The first point already serves the join before.
        for _ in range(2):
            _reverse(path, _farthest(distances[path[at]], path, free, at), at)
            _reverse(path, at, _farthest(distances[path[at - 1]], path, at, stop) + 1)
        shortest = min(shortest, distances[path[at - 1], path[at]])
    for c in range(len(bounds) - 1):
        start, stop = bounds[c], bounds[c + 1]
        for _ in range(stop - start):
            longest, at = -1.0, 0
            for i in range(start + 1, stop):
                if distances[path[i - 1], path[i]] > longest:
                    longest, at = distances[path[i - 1], path[i]], i
            if longest < 0.5 * shortest or not _shorten(distances, path, start, stop, at):
                break


@kernel
def _shorten(distances: Matrix, path: Ints, start: int, stop: int, at: int) -> bool:
    """Replace the edge that ends at ``at`` by shorter ones, leaving the joins as they are."""
    best, low, high = distances[path[at - 1], path[at]], 0, 0
    for other in range(start + (start > 0), stop + (stop == len(path))):
        i, j = min(at, other), max(at, other)
        left = distances[path[j - 1], path[i - 1]] if i else 0.0
        right = distances[path[j], path[i]] if j < len(path) else 0.0
        if j - i > 1 and max(left, right) < best:
            best, low, high = max(left, right), i, j
    if high:
        _reverse(path, low, high)
        return True
    for end in range(max(at - 1, start + 1), min(at + 1, stop - 1)):  # Or move one of its ends elsewhere.
        row, closing = distances[path[end]], distances[path[end - 1], path[end + 1]]
        for other in range(start + 1, stop):
            longest = max(closing, row[path[other - 1]], row[path[other]])
            if other != end and other != end + 1 and longest < best:
                best, low, high = longest, end, other
    if high > low:
        _reverse(path, low, high)
        _reverse(path, low, high - 1)
    elif high:
        _reverse(path, high, low + 1)
        _reverse(path, high + 1, low + 1)
    return high > 0
