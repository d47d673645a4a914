"""The points that a search works on, and the distances between them."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permclust import metrics
from permclust._support import memory
from permclust.metrics.base import Block, Rows
from permclust.objectives.table import row_totals
from permclust.problem import isolation, sampling
from permclust.problem.limits import Wishes
from permclust_operators.constructions import nearest_path

_NEIGHBOURS = 10
_REBUILT = ("distances", "totals", "neighbours", "path")


class Space:
    """Sets outliers aside, takes a sample if the rest are too many, and holds the one matrix.

    Attributes
    ----------
    kept, outliers
        The rows of the data that are clustered, and those set aside.
    metric
        Distances among the kept rows, numbered from 0.
    sample
        The positions in ``kept`` of the points in the search: all of them, unless the matrix would not fit.
    islands
        The points in the search of each small group that is plainly isolated.
    """

    sample: Rows

    def __init__(
        self, data: NDArray[Any], metric: metrics.MetricSetting, wishes: Wishes, memory_limit: int
    ) -> None:
        self.data, self.kept = data, np.arange(len(data))
        self.outliers: Rows = self.kept[:0]
        self.smallest_group: int | None = None
        islands = []
        # Whether a point is far off is judged by straight lines, which these metrics would stretch or shrink.
        plain = "euclidean" if metric in metrics.ALONG_THE_DATA else metric
        if wishes.min_cluster_size != 1:
            self._measure(plain, wishes, memory_limit)
            found = isolation.survey(self.distances, wishes.min_cluster_size)
            self.outliers, self.smallest_group = self.sample[found.outliers], found.smallest_group
            islands = [self.sample[island] for island in found.islands]
            self.kept = np.delete(self.kept, self.outliers)
        if wishes.min_cluster_size == 1 or len(self.outliers) or plain != metric:
            self._measure(metric, wishes, memory_limit)
        self.rows = self.kept[self.sample]
        self.islands = [points for rows in islands if len(points := np.flatnonzero(np.isin(self.rows, rows)))]
        if metric == "precomputed" and len(self.rows) == len(data):  # Let go of the caller's matrix.
            self.data = self.distances
            self.metric = metrics.build(self.data, metric, self.kept)

    def _measure(self, metric: metrics.MetricSetting, wishes: Wishes, memory_limit: int) -> None:
        vars(self).pop("distances", None)
        self.metric = metrics.build(self.data, metric, self.kept)
        fewest = wishes.n_clusters or wishes.min_clusters or 2
        self.sample = sampling.choose(self.metric, memory_limit, wishes.most(len(self.kept)), fewest)

    @cached_property
    def distances(self) -> Block:
        """The read-only float32 matrix."""
        n = len(self.sample)
        memory.require(4 * n * n, f"the matrix of {n:,} points", "a lower memory_limit searches a sample")
        return _frozen(self.metric.matrix(self.sample))

    @cached_property
    def totals(self) -> NDArray[np.float64]:
        """The sum of each row of the matrix."""
        return row_totals(self.distances)

    @cached_property
    def neighbours(self) -> Rows:
        """Each point's nearest other points, nearest first."""
        n = len(self.sample)
        count = min(_NEIGHBOURS, n - 1)
        found = np.empty((n, count), dtype=np.int64)
        for start in range(0, n, 64):
            # A distance's bits, then the point's number: one key, which sorts ties the same way everywhere.
            keys = self.distances[start : start + 64].view(np.int32).astype(np.int64) << 32 | np.arange(n)
            keys[np.arange(len(keys)), start + np.arange(len(keys))] = 2**63 - 1
            keys.partition(count, axis=1)
            found[start : start + 64] = np.sort(keys[:, :count], axis=1) & 0xFFFFFFFF
        return _frozen(found)

    @cached_property
    def path(self) -> Rows:
        """A short path through the points, which orders each cluster when labels are encoded."""
        return nearest_path(self.distances, 0)

    def distance_to(self, points: Rows) -> NDArray[np.float32]:
        """Every point's mean distance to ``points``, or to an even 32 of them."""
        return self.distances[points[:: 1 + len(points) // 32]].mean(axis=0)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in _REBUILT}


def _frozen(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array
