"""Means of a few rows each, which stand for a model's clusters where the rows are too many, or private."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from permclust import metrics
from permclust._support.arrays import Ints
from permclust._support.sparse import is_sparse
from permclust.automatic.named_metrics import coordinates
from permclust.automatic.scaling import Scales
from permclust.metrics import Gower, MetricSetting
from permclust.metrics.data import mixed_centroids
from permclust.metrics.settings import DIRECTIONS
from permclust.reduction.cells import cells_of
from permclust.reduction.isolation import FEWEST_ROWS
from permclust.reduction.sampling import SHOWN, some_of

_MOST_OF_A_CLUSTER = 4000  # Its cells cost the square of this.


def some_of_each(labels: Ints, size: int) -> Ints:
    """About ``size`` of the rows that have a cluster, with enough of each cluster to show it."""
    sizes = np.bincount(labels + 1)
    _, *members = np.split(labels.argsort(kind="stable"), sizes.cumsum()[:-1])
    counts = (sizes[1:] * size // sizes[1:].sum()).clip(SHOWN, _MOST_OF_A_CLUSTER)
    return np.concatenate(
        [some_of(rows, count) for rows, count in zip(members, counts, strict=True) if len(rows)]
    )


@dataclass(frozen=True, eq=False)
class Cells:
    """For each of some rows, its cell among the ``owners``; and the cluster of each cell in ``labels``."""

    owners: Ints
    labels: Ints

    @classmethod
    def of(cls, values: Any, metric: MetricSetting, labels: Ints, size: int = FEWEST_ROWS) -> Self:
        """Cells of about ``size`` of these rows, which are near each other in the ``metric``."""
        each = np.arange(len(labels))
        points, owners = coordinates(values, metric, each, each)
        if metric in DIRECTIONS:
            points = points - points.mean(axis=1, keepdims=True) * (metric == "correlation")
            points /= np.linalg.norm(points, axis=1, keepdims=True).clip(1e-300)
        if np.ptp(points, axis=0).any():
            scales = Scales(points, owners)
            is_in_own_units = isinstance(metric, Gower) or metric in ("seuclidean", "mahalanobis")
            points = (scales.by_range() if is_in_own_units else scales.unchanged()).transform(points)
        cells = cells_of(points, labels, size)
        return cls(cells, labels[np.unique(cells, return_index=True)[1]])

    def means(self, values: Any, metric: MetricSetting) -> Any:
        """A row for each cell. A value is NaN where too few of its rows have one."""
        weights = np.ones(len(self.owners))
        if is_sparse(values):
            shares = weights / np.bincount(self.owners)[self.owners]
            return type(values)((shares, (self.owners, np.arange(len(weights))))) @ values
        if isinstance(metric, Gower):
            fewest = min(FEWEST_ROWS, int(np.bincount(self.owners).min()))
            return mixed_centroids(values, map(int, metric.categories), self.owners, weights, fewest)
        return metrics.centroids(values, metric, self.owners, weights)
