"""Operators that move whole clusters, or whole neighbourhoods of points."""

import numpy as np
from numpy.typing import NDArray

from permclust_operators.jit import kernel
from permclust_operators.labels import on_labels
from permclust_operators.protocols import Labels, ProblemView

_FEW = 5
_DELEGATES = 8  # The points by which a cluster's mean distance is estimated.


@on_labels
def inherit_clusters(
    a: Labels, b: Labels, problem: ProblemView, rng: np.random.Generator
) -> tuple[Labels, Labels]:
    """Each child takes one parent's clusters around a random point, and the other's elsewhere."""
    row, share = problem.distances[int(rng.random() * len(a))], rng.random()
    return _inherit(a, b, row, share, problem), _inherit(b, a, row, share, problem)


@on_labels
def refound_cluster(labels: Labels, problem: ProblemView, rng: np.random.Generator) -> Labels:
    """Dissolve one cluster into its neighbours, and found another around a point that fits badly."""
    return _found(_dissolve(labels, problem, rng), problem, rng)


@on_labels
def split_or_dissolve(labels: Labels, problem: ProblemView, rng: np.random.Generator) -> Labels:
    """Split a wide cluster in two, or share one out among its neighbours. With k fixed, do both."""
    k, limits = labels.max() + 1, problem.limits
    if limits.fewest == limits.most:
        return _split(_dissolve(labels, problem, rng), problem, rng)
    grow = k <= limits.fewest or (k < limits.most and rng.random() < 0.5)
    return (_split if grow else _dissolve)(labels, problem, rng)


@on_labels
def shift_border(labels: Labels, problem: ProblemView, rng: np.random.Generator) -> Labels:
    """A cluster takes over a point just beyond its border, and that point's nearest neighbours.

    A cluster of a few points is all border, so one of them may instead trade places with another point.
    """
    sizes = np.bincount(labels)
    if len(sizes) > 1 and sizes.min() <= _FEW and rng.random() < 0.75:
        return _trade(labels, _draw(1.0 * (sizes <= _FEW), rng.random()), problem, rng)
    inside = int(rng.random() * len(labels))
    beyond = np.where(labels == labels[inside], np.inf, problem.distances[inside]).argmin()
    child = labels.copy()
    child[_around(int(beyond), 2, len(labels) / len(sizes), problem, rng)] = labels[inside]
    return child


def _trade(labels: Labels, cluster: int, problem: ProblemView, rng: np.random.Generator) -> Labels:
    members, child = np.flatnonzero(labels == cluster), labels.copy()
    leaving = members[int(rng.random() * len(members))]
    if rng.random() < 0.6:
        weights = 1.0 * _around(leaving, 2 * _FEW, 8 * _FEW, problem, rng)
    else:
        weights = _remote(members[members != leaving] if len(members) > 1 else members, problem)
    weights[members] = 0
    child[leaving], child[_draw(weights, rng.random())] = -1, cluster
    k = labels.max() + 1
    held = np.flatnonzero(child == cluster)
    child[held] = -1  # So that the leaving point cannot come straight back.
    _adopt(problem.distances, child, k)
    child[held] = cluster
    return np.maximum(child, 0)


def _remote(points: NDArray[np.int64], problem: ProblemView) -> NDArray[np.float64]:
    """Weights that strongly favour whatever is far from ``points``."""
    row = problem.distances[points].sum(axis=0, dtype=np.float64)
    return (row / (row.max() or 1)) ** 16


def _inherit(
    near: Labels, far: Labels, row: NDArray[np.float32], share: float, problem: ProblemView
) -> Labels:
    sizes, other_sizes = np.bincount(near), np.bincount(far)
    count = 1 + int(share * (len(sizes) - 1))
    rank = (np.bincount(near, row) / sizes).argsort(kind="stable").argsort(kind="stable")[near]
    left = np.bincount(far, rank >= count) / other_sizes  # The share of each cluster that is not taken.
    wanted = min(max(int((left > 0.5).sum()), problem.limits.fewest - count), problem.limits.most - count)
    other_rank = (-left).argsort(kind="stable").argsort(kind="stable")[far]
    child = np.where(rank < count, rank, np.where(other_rank < wanted, count + other_rank, -1))
    _adopt(problem.distances, child, count + wanted)
    return child


def _dissolve(labels: Labels, problem: ProblemView, rng: np.random.Generator) -> Labels:
    sizes = np.bincount(labels)
    if len(sizes) == 1:
        return labels
    # Half of the time a small one: two clusters that share one true group are each small.
    doomed = _draw(sizes ** (-2.0 if rng.random() < 0.5 else 0.0), rng.random())
    child = np.where(labels == doomed, -1, labels - (labels > doomed))
    _adopt(problem.distances, child, len(sizes) - 1)
    if rng.random() < 0.5:  # Keep it whole: a merge.
        members = np.flatnonzero(labels == doomed)
        child[members] = child[members[int(rng.random() * len(members))]]
    return child


def with_far_pair(labels: Labels, problem: ProblemView, rng: np.random.Generator) -> Labels:
    """Add a cluster of two points far apart. It is nobody's nearest, which the raw silhouette can reward."""
    child, first = labels.copy(), _misfit(labels, problem, rng)
    free = np.bincount(labels)[labels] > 2  # Taking from another pair would leave a point alone.
    if rng.random() < 0.5 or not free[first]:
        first = _draw(free * _remote(np.array([first]), problem), rng.random())
    child[[first, _draw(free * _remote(np.array([first]), problem), rng.random())]] = labels.max() + 1
    return child


def _found(labels: Labels, problem: ProblemView, rng: np.random.Generator) -> Labels:
    child, new, floor = labels.copy(), labels.max() + 1, problem.limits.floor
    if floor <= 2 and rng.random() < 0.3:
        return with_far_pair(labels, problem, rng)
    child[_around(_misfit(labels, problem, rng), floor, len(labels) / (new + 1), problem, rng)] = new
    return child


def _split(labels: Labels, problem: ProblemView, rng: np.random.Generator) -> Labels:
    first = _misfit(labels, problem, rng)
    members = np.flatnonzero(labels == labels[first])
    from_first = problem.distances[first][members]
    second = members[_draw(np.square(from_first, dtype=np.float64), rng.random())]
    child = labels.copy()
    child[members[problem.distances[second][members] < from_first]] = min(labels.max() + 1, len(labels) - 1)
    return child


def _misfit(labels: Labels, problem: ProblemView, rng: np.random.Generator) -> int:
    """A random point, the likelier the farther it is from a random point of its own cluster."""
    weights = np.empty(len(labels))
    _spread(problem.distances, labels, int(rng.random() * len(labels)), weights)
    return _draw(weights if rng.random() < 0.5 else np.square(weights), rng.random())


def _around(
    point: int, least: int, most: float, problem: ProblemView, rng: np.random.Generator
) -> NDArray[np.bool_]:
    """The points nearest to ``point``, in a number that is log-uniform from ``least`` to ``most``."""
    row = problem.distances[point]
    last = min(len(row), int(least * max(1.0, most / least) ** rng.random())) - 1
    return row <= np.partition(row, last)[last]


@kernel
def _draw(weights: NDArray[np.floating], draw: float) -> int:
    """A position, in proportion to its weight, given a ``draw`` from 0 to 1."""
    total = 0.0
    for i in range(len(weights)):
        total += weights[i]
    left = draw * total
    for i in range(len(weights)):
        left -= weights[i]
        if left < 0:
            return i
    return int(draw * len(weights))


@kernel
def _spread(distances: NDArray[np.float32], labels: Labels, start: int, weights: NDArray[np.float64]) -> None:
    n = len(labels)
    first = np.zeros(n, np.int64)
    for i in range(n):
        j = i + start if i + start < n else i + start - n
        if first[labels[j]] == 0:
            first[labels[j]] = j + 1
        weights[j] = np.float64(distances[first[labels[j]] - 1, j]) ** 2


@kernel
def _adopt(distances: NDArray[np.float32], labels: Labels, k: int) -> None:
    """Give each point labelled -1 to the cluster, of the ``k``, that is nearest to it on average."""
    n = len(labels)
    sizes, seen, orphans = np.zeros(k, np.int64), np.zeros(k, np.int64), np.zeros(n, np.int64)
    delegates, count = np.zeros(k * _DELEGATES, np.int64), 0
    for j in range(n):
        if labels[j] >= 0:
            sizes[labels[j]] += 1
    for j in range(n):
        c = labels[j]
        if c < 0:
            orphans[count] = j
            count += 1
        else:
            delegates[c * _DELEGATES + seen[c] * min(_DELEGATES, sizes[c]) // sizes[c]] = j
            seen[c] += 1
    best, total = np.zeros(count), np.zeros(count)
    for c in range(k):
        many = min(_DELEGATES, sizes[c])
        for d in range(many):
            row = distances[delegates[c * _DELEGATES + d]]
            for i in range(count):
                total[i] += row[np.uint64(orphans[i])]
        for i in range(count if many else 0):
            if labels[orphans[i]] < 0 or total[i] < best[i] * many:
                best[i], labels[orphans[i]] = total[i] / many, c
            total[i] = 0.0
