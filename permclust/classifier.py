"""Assigns new points to the clusters of a result, in a way that suits the metric."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from permclust import metrics
from permclust._support.arrays import Floats, Ints, has_gaps
from permclust._support.columns import Columns
from permclust._support.row_index import RowIndex
from permclust._support.sparse import as_sparse, comparable_rows, is_sparse
from permclust.metrics import ALONG_THE_DATA, EUCLIDEAN, CheckedData, FittedMetric
from permclust.result import Result

if TYPE_CHECKING:
    from permclust.automatic import Geometry

_NEAR_COPY = 1e-3  # A point within this share of every column's range is the same point, rounded.
_GAP = -1e9  # In ranges of its column: far from any value, so that a gap matches only a gap.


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
        self._geometry, self._labels = geometry, result.labels
        kept = np.flatnonzero(result.labels >= 0)
        self._copies = _copies_of(data, kept)
        labels, medoids = result.labels, result.medoids
        if geometry is not None:
            points = geometry.transform(data.values[kept])
            data = CheckedData(points, Columns(points.shape[1]), geometry.metric)
            labels = labels[kept]
            medoids = None if medoids is None else kept.searchsorted(medoids)
        self._targets, self._target_labels = _targets(data, labels, medoids)

    def classify(self, new: Any) -> Ints:
        """A label for each of the checked rows ``new``."""
        originals = self._copies.originals(new)
        labels = np.where(originals >= 0, self._labels[originals], -1)
        rows = np.flatnonzero(can_be_placed(new, self._targets.metric))
        is_new = originals[rows] < 0
        if is_new.any():  # Copies are measured too, so that a message counts the rows as they were given.
            points = new[rows] if self._geometry is None else self._geometry.transform(new[rows])
            nearest = self._target_labels[self._targets.nearest(points)]
            labels[rows[is_new]] = nearest[is_new]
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


def _copies_of(data: CheckedData, kept: Ints) -> "_AtNoDistance | _SparseCopies | _NearCopies":
    if data.metric == "precomputed":
        return _AtNoDistance()
    if is_sparse(data.values):
        return _SparseCopies(data.values)
    return _NearCopies(data.values, kept, list(data.columns.levels))


class _AtNoDistance:
    """Finds copies among rows of distances to the known points."""

    def originals(self, new: Floats) -> Ints:
        """For each new point, the known one that it copies, or -1."""
        return np.where(new.min(axis=1) == 0, new.argmin(axis=1), -1)


class _SparseCopies:
    """Finds exact copies of sparse rows."""

    def __init__(self, known: Any) -> None:
        self._index = RowIndex(comparable_rows(known))

    def originals(self, new: Any) -> Ints:
        """For each new point, the known one that it copies, or -1."""
        return self._index.find(comparable_rows(as_sparse(new)))


class _NearCopies:
    """Finds copies and near copies of the ``known`` points, by the ranges of the ``kept`` ones."""

    def __init__(self, known: Floats, kept: Ints, categories: list[int]) -> None:
        from scipy.spatial import KDTree

        self._lows = np.nan_to_num(np.fmin.reduce(known[kept]))
        self._ranges = np.nan_to_num(np.fmax.reduce(known[kept]) - self._lows)
        self._ranges[self._ranges == 0] = self._ranges.max() or 1.0
        self._ranges[categories] = 1.0  # Two levels are never near, however many there are.
        self._tree = KDTree(self._boxed(known), balanced_tree=False)

    def originals(self, new: Floats) -> Ints:
        """For each new point, the known one that it copies, or -1."""
        gaps, nearest = self._tree.query(self._boxed(new), p=np.inf, distance_upper_bound=_NEAR_COPY)
        return np.where(np.isfinite(gaps), nearest, -1)

    def _boxed(self, rows: Floats) -> Floats:
        return np.nan_to_num((rows - self._lows) / self._ranges, nan=_GAP)
