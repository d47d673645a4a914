"""The k-by-n table of each point's summed distance to each cluster."""

import math

import numpy as np

from permclust import threads
from permclust._support.arrays import Floats, Ints, Matrix
from permclust.clusters.updates import Plan, Sums, add_rows, join, run_update, update
from permclust_operators.jit import kernel
from permclust_operators.protocols import Labels

THREADED_ENTRIES = (
    1_500_000  # Below this many entries of the matrix, waking a thread costs more than it saves.
)
_COLUMNS_PER_THREAD = 1000
_CACHE_LINE = 16  # Float32 entries. Threads that share a line slow each other down.


class ClusterSums:
    """Holds the sums of one partition, which `assign` changes.

    Only the rows of the points that changed cluster are read, so a partition near the last is cheap.

    Attributes
    ----------
    table
        The arrays, in which a cluster's number is its slot, and not its label.
    """

    def __init__(self, distances: Matrix, totals: Floats, slots: int, incremental: bool = True) -> None:
        self.distances = distances
        self.incremental = incremental
        self._allocate(totals, slots)

    def _allocate(self, totals: Floats, slots: int) -> None:
        n = len(totals)
        sizes = np.zeros(slots, dtype=np.int64)
        self.table = Sums(totals, np.empty((slots, n)), sizes, np.zeros(n, dtype=np.int64))
        self.plan = Plan.empty(slots, n)

    def reserve(self, slots: int) -> None:
        """Make room for labels below ``slots``."""
        if slots > len(self.table.sizes):
            self._allocate(self.table.totals, slots)

    def assign(self, labels: Labels) -> Sums:
        """Take on a partition whose labels there is room for, and return its table."""
        table, plan, n = self.table, self.plan, len(labels)
        if not self.incremental:
            table.sizes[:] = 0
        if update(self.distances, table, labels, plan, THREADED_ENTRIES // n):
            return table
        parts = min(threads.count(), 1 + n // _COLUMNS_PER_THREAD)
        width = _CACHE_LINE * math.ceil(n / (_CACHE_LINE * parts))
        threads.for_each(
            lambda low: run_update(self.distances, table, plan, low, min(low + width, n)), range(0, n, width)
        )
        return table

    def assignment_costs(self, labels: Labels) -> Floats:
        """Each point's mean distance to each cluster, not counting its distance to itself."""
        slots = self._assign_any(labels)
        others = self.table.sizes[slots, None] - (labels == np.arange(len(slots))[:, None])
        return self.table.sums[slots] / np.maximum(others, 1)

    def between(self, labels: Labels) -> Floats:
        """The summed distance between each two clusters."""
        slots = self._assign_any(labels)
        between = np.zeros((len(slots), len(slots)))
        _sum_by_label(self.table.sums, slots, labels, between)
        return between

    def expect_merges(self, labels: Labels, merges: Ints) -> None:
        """Adding up clusters' sums now spares reading the rows of their points."""
        join(self.assign(labels), merges)

    def _assign_any(self, labels: Labels) -> Ints:
        """`assign`, with room made first. Returns the slot of each label."""
        k = int(labels.max()) + 1
        self.reserve(k)
        self.assign(labels)
        return self.plan.slot_of[:k]


def row_totals(distances: Matrix) -> Floats:
    """Each point's summed distance to all points."""
    n = len(distances)
    totals, points = np.zeros(n), np.arange(n)
    width = n if n * n < THREADED_ENTRIES else math.ceil(n / threads.count())
    threads.for_each(
        lambda low: add_rows(distances, points, 1.0, totals[low : low + width], low), range(0, n, width)
    )
    return totals


@kernel
def _sum_by_label(sums: Floats, slots: Ints, labels: Labels, between: Floats) -> None:
    for c in range(len(slots)):
        row, target = sums[slots[c]], between[c]
        for j in range(len(labels)):
            target[np.uint64(labels[j])] += row[j]  # Unsigned, to skip the test for a negative index.
