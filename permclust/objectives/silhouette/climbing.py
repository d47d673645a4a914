"""The silhouette's climber: shifts the border between two clusters, or merges them, for O(n) a trial."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from permclust._support.arrays import ZERO, Floats, Ints, Matrix
from permclust.clusters.silhouettes import (
    NOT_ZERO,
    Fit,
    Load,
    commit,
    count_clusters,
    focus,
    measure,
    stage_merge,
    trial,
)
from permclust.clusters.sums import ClusterSums
from permclust.clusters.updates import Sums, add_rows, clear
from permclust.objectives.climber import Effort, Sweep
from permclust.objectives.ranks import ROUNDING
from permclust_operators.jit import inner_kernel, kernel, lean_inner_kernel
from permclust_operators.protocols import Labels, LimitsView

_VISITS_PER_CALL = 40_000_000  # Points visited in one call of the kernel, which Ctrl-C must wait for.
_SETTLED_PAIRS = 2**14
_MOST_NEWS = 2**11
_TINY = 5  # With no floor, a cluster this small may gain from points that are nowhere near it.
_SMALL = 32  # A sweep that tries every move offers them to clusters up to this size.
_PROMISING = -1.0


class Memory(NamedTuple):
    """The pairs of clusters between which no move helped, in a hash table.

    A cluster's hash is the sum of its points' random ``tags``. Another ``epoch`` matches no earlier entry.
    ``news`` lists the latest entries, after their number.
    """

    tags: Ints
    settled: Ints
    news: Ints
    epoch: int


class Moves(NamedTuple):
    """What a sweep may do. Clusters of up to ``tiny`` points are offered every point, however far."""

    variant: int
    floor: int
    fewest: int
    tries: int
    tiny: int


class SilhouetteClimber:
    """The worst-fitting points cross a border first, in groups that double while that helps."""

    def __init__(self, sums: ClusterSums, fit: Fit, variant: int, limits: LimitsView) -> None:
        self._sums, self._fit, self._variant, self._limits = sums, fit, variant, limits
        self._tags = _tags(len(fit.own))
        self._settled = np.zeros(_SETTLED_PAIRS, dtype=np.int64)
        self._news = np.zeros(1 + _MOST_NEWS, dtype=np.int64)
        self._climbs = 0

    @property
    def labels(self) -> Labels:
        return self._sums.table.labels

    def start(self, labels: Labels) -> float:
        self._climbs += 1
        return measure(self._sums.assign(labels), self._fit, self._variant)

    def sweep(self, effort: Effort, rng: np.random.Generator) -> Sweep:
        n, limits, table = len(self._tags), self._limits, self._sums.table
        if effort.tries >= n:
            tiny = _SMALL
        else:
            tiny = min(_TINY, n // (2 * count_clusters(table.sizes))) if limits.floor == 1 else 0
        moves = Moves(self._variant, limits.floor, limits.fewest if effort.merge else n, effort.tries, tiny)
        memory = Memory(self._tags, self._settled, self._news, self._climbs if effort.thorough else 0)
        allowance = min(effort.allowance, max(_VISITS_PER_CALL // n, 2 * effort.tries))
        score, left = _sweep(self._sums.distances, table, self._fit, moves, memory, allowance)
        return Sweep(score, allowance - left, complete=left > 0)

    def lessons(self) -> Ints:
        pairs = self._news[1 : 1 + self._news[0]].copy()
        self._news[0] = 0
        return pairs

    def learn(self, lessons: list[Ints]) -> None:
        pairs = np.concatenate(lessons)
        self._settled[pairs & (_SETTLED_PAIRS - 1)] = pairs


@lru_cache(maxsize=8)
def _tags(n: int) -> Ints:
    return np.random.PCG64(0).random_raw(n).view(np.int64)


@kernel
def _sweep(
    distances: Matrix, table: Sums, fit: Fit, moves: Moves, memory: Memory, allowance: int
) -> tuple[float, int]:
    """Visit each pair of clusters that border on each other. Returns the score and the allowance left."""
    sizes, labels, tags, settled = table.sizes, table.labels, memory.tags, memory.settled
    news, slots = memory.news, len(sizes)
    score = measure(table, fit, moves.variant)
    k = count_clusters(sizes)
    borders = _promising_borders(table, fit, min(slots, 2 * moves.tries))
    hashes = np.zeros(slots, np.int64)
    for j in range(len(labels)):
        hashes[labels[j]] += tags[j]

    for a in range(slots):
        for b in range(a + 1, slots):
            smaller, larger = min(sizes[a], sizes[b]), max(sizes[a], sizes[b])
            if smaller == 0 or (larger <= moves.floor and k == moves.fewest):
                continue
            adjacent = borders[a * slots + b] == _PROMISING or borders[b * slots + a] == _PROMISING
            if not adjacent and smaller > moves.tiny:
                continue
            pair = (hashes[a] ^ hashes[b]) + memory.epoch
            entry = pair & (len(settled) - 1)
            if settled[entry] == pair:
                continue
            if allowance < 2:
                return score, 0

            before = score
            focus(table, fit, a, b)
            allowance -= 1
            for side in range(2):
                source, target = (a, b) if side == 0 else (b, a)
                score, allowance = _shift_border(
                    distances, table, fit, moves, source, target, score, allowance
                )
            if k > moves.fewest and allowance > 0:
                score = _try_merge(table, fit, moves.variant, b, a, score)
                allowance -= 1
                k -= sizes[b] == 0

            if score > before:
                both = hashes[a] + hashes[b]
                hash_a = 0
                for j in range(len(labels)):
                    hash_a += tags[j] * (labels[j] == a)
                hashes[a], hashes[b] = hash_a, both - hash_a
            elif allowance > 0:
                settled[entry] = pair
                news[0] = min(news[0] + 1, _MOST_NEWS)
                news[news[0]] = pair
    return score, allowance


@inner_kernel
def _promising_borders(table: Sums, fit: Fit, most: int) -> Floats:
    """A flat table that marks, for each cluster, the ``most`` others to which its points are most drawn.

    In many dimensions every cluster borders on every other, and trying them all would cost O(nk²) a sweep.
    """
    sizes, labels, own, near, near_slot = table.sizes, table.labels, fit.own, fit.near, fit.near_slot
    slots = len(sizes)
    pull = np.zeros(slots * slots)
    for j in range(len(labels)):
        border = labels[j] * slots + max(0, np.int64(near_slot[j]))
        pull[border] = max(pull[border], (own[j] + NOT_ZERO) / (near[j] + NOT_ZERO) + NOT_ZERO)
    for a in range(slots):
        for _ in range(most if sizes[a] else 0):
            strongest = a * slots
            for border in range(a * slots, (a + 1) * slots):
                if pull[border] > pull[strongest]:
                    strongest = border
            if pull[strongest] <= 0.0:
                break
            pull[strongest] = _PROMISING
    return pull


@lean_inner_kernel
def _shift_border(
    distances: Matrix, table: Sums, fit: Fit, moves: Moves, a: int, b: int, score: float, allowance: int
) -> tuple[float, int]:
    """Move points from a to b while that raises the score. Returns the score and the allowance left."""
    sizes, labels, near_slot = table.sizes, table.labels, fit.near_slot
    if sizes[a] <= moves.floor:
        return score, allowance
    candidates, misfit = fit.listed, fit.shares
    from_anywhere = sizes[b] <= moves.tiny
    count = ZERO
    for j in range(len(labels)):
        candidates[count] = j
        count += (labels[j] == a) & ((near_slot[j] == b) | from_anywhere)
    for i in range(count):
        misfit[i] = fit.own[candidates[i]] / (fit.near[candidates[i]] + NOT_ZERO)
    for i in range(count // 2 - 1, -1, -1):
        _sift(misfit, candidates, i, count)

    # As in heapsort, candidates[:in_heap] is a heap. Then come the worst, in order, up to `untried`.
    in_heap, untried = count, count
    group, failures = 1, 0
    while failures < moves.tries:
        group = min(group, untried, sizes[a] - moves.floor, allowance)
        if group < 1:
            break
        while in_heap > untried - group:
            in_heap -= 1
            misfit[0], misfit[in_heap] = misfit[in_heap], misfit[0]
            candidates[0], candidates[in_heap] = candidates[in_heap], candidates[0]
            _sift(misfit, candidates, ZERO, in_heap)
        points = candidates[untried - group : untried]
        moved = _load_of(table, points)
        for i in range(group):
            labels[points[i]] = b
        allowance -= group
        found = score
        if sizes[a] - moved.size >= moves.floor:
            clear(fit.moving)
            add_rows(distances, table.weights, points, 1.0, fit.moving, ZERO)
            found = trial(table, fit, moves.variant, a, b, moved)
        if found > score + ROUNDING:
            commit(table, fit, a, b, moved)
            score = found
            untried -= group
            group *= 2
            failures = 0
            continue
        for i in range(group):
            labels[points[i]] = a
        if group > 1:
            group = (group + 2) // 4
        else:
            untried -= 1
            failures += 1
    return score, allowance


@lean_inner_kernel
def _load_of(table: Sums, points: Ints) -> Load:
    size, mass = ZERO, 0.0
    for point in points:
        size += table.counts[point]
        mass += table.weights[point]
    return Load(size, mass)


@lean_inner_kernel
def _try_merge(table: Sums, fit: Fit, variant: int, a: int, b: int, score: float) -> float:
    """Put all of a in b if that raises the score, which is returned."""
    labels, saved = table.labels, fit.listed
    for j in range(len(labels)):
        saved[j] = labels[j]
    moved = stage_merge(table, fit, a, b)
    found = trial(table, fit, variant, a, b, moved)
    if found > score + ROUNDING:
        commit(table, fit, a, b, moved)
        return found
    for j in range(len(labels)):
        labels[j] = saved[j]
    return score


@lean_inner_kernel
def _sift(keys: Floats, points: Ints, at: int, count: int) -> None:
    """Restore the max-heap of the first ``count`` entries, below position ``at``."""
    while 2 * at + 1 < count:
        child = 2 * at + 1
        if child + 1 < count and keys[child + 1] > keys[child]:
            child += 1
        if keys[child] <= keys[at]:
            return
        keys[at], keys[child] = keys[child], keys[at]
        points[at], points[child] = points[child], points[at]
        at = child
