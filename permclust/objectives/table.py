"""The k-by-n table from which every silhouette of a partition follows in O(nk)."""

import numpy as np
from numpy.typing import NDArray

from permclust import threads
from permclust.objectives import table_kernels as kernels
from permclust.objectives.table_kernels import Floats, Ints, Matrix
from permclust_operators.protocols import Labels

KINDS = {"silhouette": kernels.PLAIN, "pooled_silhouette": kernels.POOLED, "macro_silhouette": kernels.MACRO}

_THREADED_ENTRIES = 1_500_000  # Below this, waking a thread costs more than it saves.


class Table:
    """Each point's summed distance to each cluster of one partition, which `assign` changes.

    Only the rows of the points that changed cluster are read, so a partition near the last is cheap.
    ``labels`` holds the partition, in the table's own slot numbers.
    """

    def __init__(
        self, distances: Matrix, totals: Floats, kind: int, slots: int, incremental: bool = True
    ) -> None:
        n = len(distances)
        self.distances, self.totals, self.kind = distances, totals, kind
        self.sums = np.empty((slots, n))
        self.sizes = np.zeros(slots, dtype=np.int64)
        self.labels = np.zeros(n, dtype=np.int64)
        self.work = np.empty((kernels.WORK_ROWS, n))
        self.spare = np.empty(2 * n + 6 * slots + 2, dtype=np.int64)
        self.incremental = incremental

    @property
    def arrays(self) -> tuple[Matrix, Floats, Floats, Ints, Ints, Floats, Ints, int]:
        """The arguments that the kernels take first."""
        return (
            self.distances,
            self.totals,
            self.sums,
            self.sizes,
            self.labels,
            self.work,
            self.spare,
            self.kind,
        )

    def assign(self, labels: Labels) -> None:
        """Take on the partition ``labels``, whose numbers must be below the number of slots."""
        if not self.incremental:
            self.sizes[:] = 0
        n = len(labels)
        rows = kernels.plan_update(self.sizes, self.labels, labels, self.spare)
        arrays = self.distances, self.totals, self.sums, self.sizes, self.spare, self.work
        if rows * n < _THREADED_ENTRIES:
            kernels.run_update(*arrays, 0, n)
            return
        width = 16 * -(-n // (16 * min(threads.count(), 1 + n // 1000)))
        threads.for_each(
            lambda low: kernels.run_update(*arrays, low, min(low + width, n)), range(0, n, width)
        )

    def score(self) -> float:
        """The score of the partition."""
        return kernels.measure(self.totals, self.sums, self.sizes, self.labels, self.work, self.kind)

    def has_loose_cluster(self) -> bool:
        """Whether, as last scored, a small cluster's points are on average nearer to other clusters.

        Such a cluster is an outlier with fillers, or unrelated points. It can raise the mean silhouette.
        """
        return kernels.has_loose_cluster(self.sizes, self.labels, self.work)

    def score_each(self, partitions: Ints, chosen: list[int]) -> list[float]:
        """The scores of the ``chosen`` rows of ``partitions``."""
        if self.distances.size >= _THREADED_ENTRIES * 2 or not self.incremental:
            return [self.score_levels(partitions[row], None)[0] for row in chosen]
        scores = np.empty(len(chosen))
        kernels.score_partitions(*self.arrays, partitions, np.array(chosen, dtype=np.int64), scores)
        return scores.tolist()

    def score_levels(self, labels: Labels, merges: Ints | None) -> list[float]:
        """The score of ``labels``, then the score after each of ``merges``, which are pairs of points."""
        self.assign(labels)
        if merges is None or not len(merges):
            return [self.score()]
        scores = np.empty(len(merges) + 1)
        copies = self.sums.copy(), self.sizes.copy(), self.labels.copy()
        kernels.score_merges(self.totals, *copies, self.work, self.spare, self.kind, merges, scores)
        return scores.tolist()


def row_totals(distances: Matrix) -> NDArray[np.float64]:
    """Each point's summed distance to all points."""
    n = len(distances)
    totals, points = np.zeros(n), np.arange(n)
    width = n if n * n < _THREADED_ENTRIES else -(-n // threads.count())
    threads.for_each(
        lambda low: kernels.add_rows(distances, points, 1.0, totals[low : low + width], low),
        range(0, n, width),
    )
    return totals
