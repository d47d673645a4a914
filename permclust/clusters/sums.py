"""The k-by-n table of each point's summed distance to each cluster."""

import math

import numpy as np

from permclust import threads
from permclust._support.arrays import Floats, Ints
from permclust.clusters.updates import Plan, Sums, add_rows, join, run_update, update
from permclust_operators.geometry import Geometry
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

    def __init__(self, geometry: Geometry, totals: Floats, slots: int, incremental: bool = True) -> None:
        self.distances = geometry.matrix
        self.incremental = incremental
        self._geometry = geometry
        self._allocate(totals, slots)

    def _allocate(self, totals: Floats, slots: int) -> None:
        n, geometry = len(totals), self._geometry
        sizes, masses, labels = np.zeros(slots, dtype=np.int64), np.zeros(slots), np.zeros(n, dtype=np.int64)
        self.table = Sums(
            totals, np.empty((slots, n)), sizes, masses, labels, geometry.counts, geometry.weights
        )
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
        others = self.table.masses[slots, None] - (labels == np.arange(len(slots))[:, None])
        return self.table.sums[slots] / np.maximum(others, 1)

    def between(self, labels: Labels) -> Floats:
        """The summed distance between each two clusters."""
        slots = self._assign_any(labels)
        between = np.zeros((len(slots), len(slots)))
        _sum_by_label(self.table.sums, self.table.weights, slots, labels, between)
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


def row_totals(geometry: Geometry) -> Floats:
    """Each point's weighted distance to all points."""
    n = len(geometry.matrix)
    totals, points = np.zeros(n), np.arange(n)
    width = n if n * n < THREADED_ENTRIES else math.ceil(n / threads.count())

    def work(low: int) -> None:
        add_rows(geometry.matrix, geometry.weights, points, 1.0, totals[low : low + width], low)

    threads.for_each(work, range(0, n, width))
    return totals


@kernel
def _sum_by_label(sums: Floats, weights: Floats, slots: Ints, labels: Labels, between: Floats) -> None:
    for c in range(len(slots)):
        row, target = sums[slots[c]], between[c]
        for j in range(len(labels)):
            target[np.uint64(labels[j])] += weights[j] * row[j]  # Unsigned: no test for a negative index.
