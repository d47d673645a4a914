"""Assigns new points to the clusters of a result, in a way that suits the metric."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from permclust import metrics
from permclust._support.arrays import Ints, has_gaps
from permclust._support.columns import Columns
from permclust._support.sparse import is_sparse
from permclust.copies import copies_of
from permclust.metrics import ALONG_THE_DATA, EUCLIDEAN, CheckedData, FittedMetric
from permclust.result import Result

if TYPE_CHECKING:
    from permclust.automatic import Geometry


class Classifier:
    """Labels for new points.

    A copy or near copy of a clustered point gets that point's label. Any other goes to the nearest medoid
    if there are medoids, to the nearest centroid for Euclidean distance, and otherwise to the cluster of the
    nearest clustered point, so that a point on the arm of a spiral joins that arm.

    Parameters
    ----------
    data
        What was clustered. With "precomputed" its values are not needed: a new point is its distances.
    result
        The clusters of ``data``.
    geometry
        What ``metric="auto"`` chose, which then takes the place of the metric.
    """

    def __init__(self, data: CheckedData, result: Result, geometry: "Geometry | None" = None) -> None:
        self._geometry = geometry
        kept = np.flatnonzero(result.labels >= 0)
        self._copies = copies_of(data, result.labels)
        labels, medoids = result.labels, result.medoids
        if geometry is not None:
            points = geometry.transform(data.values[kept])
            data = CheckedData(points, Columns(points.shape[1]), geometry.metric)
            labels = labels[kept]
            medoids = None if medoids is None else kept.searchsorted(medoids)
        self._targets, self._target_labels = _targets(data, labels, medoids)

    def classify(self, new: Any) -> Ints:
        """A label for each of the checked rows ``new``."""
        labels = np.full(new.shape[0], -1)
        is_placed = can_be_placed(new, self._targets.metric)
        if is_placed.any():
            points = new if is_placed.all() else new[is_placed]
            if self._geometry is not None:
                points = self._geometry.transform(points)
            labels[is_placed] = self._target_labels[self._targets.nearest(points)]
        self._copies.relabel(new, labels)
        return labels


def can_be_placed(values: Any, metric: metrics.MetricSetting) -> Any:
    """Which rows have at least one cell or, for places on the Earth, both."""
    if is_sparse(values) or metric == "precomputed" or not has_gaps(values):
        return np.ones(values.shape[0], dtype=bool)
    gaps = np.isnan(values)
    return ~gaps.any(axis=1) if metric == "haversine" else ~gaps.all(axis=1)


def _targets(data: CheckedData, labels: Ints, medoids: Ints | None) -> tuple[FittedMetric, Ints]:
    """The places of which a new point takes the nearest, and the label of each by its row."""
    if data.metric in EUCLIDEAN and medoids is None:
        centroids = metrics.centroids(data.values, data.metric, labels)
        if centroids is not None:
            return FittedMetric.of(replace(data, values=centroids)), np.arange(len(centroids))
    fitted = FittedMetric.of(data, np.flatnonzero(labels >= 0))
    if medoids is not None and data.metric not in ALONG_THE_DATA:
        points = None if data.metric == "precomputed" else data.values[medoids]
        fitted = replace(fitted, rows=medoids, points=points)
    return fitted, labels
