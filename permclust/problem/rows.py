"""Which rows of the user's data are the points in the search."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permclust import metrics
from permclust._support import partitions
from permclust._support.arrays import Floats, Ints
from permclust._support.row_index import RowIndex
from permclust._support.sparse import comparable_rows
from permclust.constraints.assignment import Assignment
from permclust.constraints.sizes import Limits
from permclust.problem import extension
from permclust_operators.protocols import Labels


@dataclass(eq=False)
class KeptRows:
    """The rows of ``data`` that are clustered, with the distances among them."""

    data: NDArray[Any]
    metric_setting: metrics.MetricSetting
    rows: Ints

    @cached_property
    def metric(self) -> metrics.Metric:
        """The metric, which numbers the kept rows from 0."""
        return metrics.build(self.data, self.metric_setting, self.rows)


class RowMap:
    """Maps between rows and points.

    Attributes
    ----------
    kept
        The rows that are not set aside.
    sample
        The positions among them of the points in the search: all, unless their matrix would not fit.
    rows, outliers
        The row of each point in the search, and the rows set aside.
    """

    def __init__(self, kept: KeptRows, sample: Ints) -> None:
        self.kept, self.sample = kept, sample
        self.n_rows = kept.data.shape[0]
        self.rows = kept.rows[sample]
        self.sampled = len(sample) < len(kept.rows)
        is_outlier = np.ones(self.n_rows, dtype=bool)
        is_outlier[kept.rows] = False
        self.outliers = np.flatnonzero(is_outlier)

    def row_labels(self, labels: Labels, floor: int) -> Labels:
        """From a label for each point to a label for each row, with at least ``floor`` rows in a cluster."""
        if not self.sampled:
            return self.with_outliers(labels)
        k, metric = int(labels.max()) + 1, self.kept.metric

        def distance_to(rows: Ints) -> Floats:
            return extension.mean_distances(metric, np.arange(metric.n_rows), rows, np.zeros_like(rows))[0]

        extended = Limits(k, k, floor).fit(self._extended(labels), distance_to)
        partitions.renumber(extended, k)
        if len(self.outliers):  # Two arrays of int64 for all rows would be the peak of memory.
            extended = extended.astype(np.min_scalar_type(k))
        return self.with_outliers(extended)

    def ruled_row_labels(self, labels: Labels, assignment: Assignment) -> Labels:
        """`row_labels` for a sample, under the rules of an ``assignment`` of the kept rows."""
        extended = self._extended(labels)
        if not assignment.allows(extended):
            costs = extension.mean_distances(self.kept.metric, np.arange(len(extended)), self.sample, labels)
            extended = assignment.repair(costs, extended)
        return self.with_outliers(partitions.numbered(extended)[0])

    def held_out(self, labels: Labels) -> tuple[Ints, Labels]:
        """As many rows as the sample has, from outside it, each in its nearest cluster of ``labels``."""
        n = len(self.kept.rows)
        drawn = np.random.default_rng(1).choice(n, min(n, 2 * len(self.sample)), replace=False)
        others = np.sort(drawn[~np.isin(drawn, self.sample)][: len(self.sample)])
        nearest = extension.mean_distances(self.kept.metric, others, self.sample, labels).argmin(axis=0)
        return self.kept.rows[others], np.unique(nearest, return_inverse=True)[1]

    def _extended(self, labels: Labels) -> Labels:
        kept = self.kept
        if kept.metric_setting == "precomputed":
            return extension.extend(kept.metric, self.sample, labels, lambda rows: np.full(len(rows), -1))
        data = comparable_rows(kept.data)
        index = RowIndex(data[self.rows])

        def twins_of(rows: Ints) -> Ints:
            return index.find(data.take(kept.rows[rows], axis=0))

        return extension.extend(kept.metric, self.sample, labels, twins_of)

    def with_outliers(self, labels: Labels) -> Labels:
        """From a label for each kept row to a label for each row."""
        if self.sampled and not len(self.outliers):  # A copy could be large.
            return labels
        by_row = np.full(self.n_rows, -1, dtype=np.int64)
        by_row[self.kept.rows] = labels
        return by_row

    def metric_for(self, rows: Ints) -> tuple[metrics.Metric, Ints]:
        """A metric that covers ``rows``, which may include outliers, and their numbers in it."""
        kept = self.kept
        if len(self.outliers) and np.isin(self.outliers, rows).any():
            return metrics.build(kept.data, kept.metric_setting, rows), np.arange(len(rows))
        return kept.metric, np.searchsorted(kept.rows, rows)
