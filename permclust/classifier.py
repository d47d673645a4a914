"""Assigns new points to the clusters of a result, in a way that suits the metric."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from permclust._support.points import as_points
from permclust.metrics import ALONG_THE_DATA, MetricSetting
from permclust.metrics.euclidean import Points
from permclust.result import Result

if TYPE_CHECKING:
    from permclust.automatic import Geometry

_BLOCK = 2**20
_STRAIGHT = ("euclidean", "l2")
_NEAR_COPY = 1e-3  # A point within this share of every column's range is the same point, rounded.


class Classifier:
    """Labels for new points. It keeps the clustered points, and never a matrix of distances.

    A copy or near copy of a clustered point gets that point's label. Any other goes to a cluster, never
    to -1: for Euclidean distance the one with the nearest centroid, and otherwise that of the nearest
    clustered point, so that a point on the arm of a spiral joins that arm.

    Parameters
    ----------
    X, metric
        As in the problem. With "precomputed", a new point is its distances to the rows of ``X``.
    result
        The clusters of ``X``.
    geometry
        What ``metric="auto"`` chose. Without one, "auto" is Euclidean.
    """

    _geometry: "Geometry | None" = None  # A pickle need not hold one.

    def __init__(
        self, X: NDArray[Any], metric: MetricSetting, result: Result, geometry: "Geometry | None" = None
    ) -> None:
        if metric == "auto":
            metric = "euclidean" if geometry is None else geometry.metric
        self._geometry = geometry
        self._points = None if metric == "precomputed" else X
        self._metric, self._result, self._width = metric, result, X.shape[1]

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_targets", "_copies")}

    def classify(self, points: ArrayLike) -> NDArray[np.int64]:
        """A label for each row of ``points``."""
        new, labels = as_points(points), self._result.labels
        if new.shape[1] != self._width:
            raise ValueError(f"the new points have {new.shape[1]} columns, and need {self._width}")
        kept = np.flatnonzero(labels >= 0)
        if self._points is None:
            if new.min() < 0:
                raise ValueError("Negative values in data: a precomputed distance cannot be below 0")
            nearest = new.argmin(axis=1)
            copies = new[np.arange(len(new)), nearest] == 0
            return labels[np.where(copies, nearest, kept[new[:, kept].argmin(axis=1)])]
        originals = self._copies.originals(new)
        return np.where(originals >= 0, labels[originals], self._by_distance(new))

    def _by_distance(self, new: Points) -> NDArray[np.int64]:
        targets, labels = self._targets
        if self._geometry is not None:
            new = self._geometry.transform(new)
        if self._metric in (*_STRAIGHT, *ALONG_THE_DATA):
            return labels[_nearest_straight(targets, new)]
        return labels[self._nearest(targets, new)]

    @cached_property
    def _targets(self) -> tuple[Points, NDArray[np.int64]]:
        """The places of which a new point takes the nearest, and their labels."""
        assert self._points is not None
        kept = self._result.labels >= 0
        known, labels = self._points[kept], self._result.labels[kept]
        if self._geometry is not None:
            known = self._geometry.transform(known)
        if self._metric not in _STRAIGHT:
            return known, labels
        clusters = np.arange(self._result.n_clusters)
        return np.array([known[labels == cluster].mean(axis=0) for cluster in clusters]), clusters

    @cached_property
    def _copies(self) -> "_Copies":
        assert self._points is not None
        return _Copies(self._points, self._points[self._result.labels >= 0])

    def _nearest(self, known: NDArray[np.float64], new: NDArray[np.float64]) -> NDArray[np.intp]:
        distances, step = _distances_to(known, self._metric), max(1, _BLOCK // len(known))
        nearest = np.empty(len(new), dtype=np.intp)
        for start in range(0, len(new), step):
            block = distances(new[start : start + step])
            if np.isnan(block).any():
                row = start + np.argwhere(np.isnan(block))[0][0]
                raise ValueError(f"the metric gives NaN for row {row} of the new points")
            nearest[start : start + step] = block.argmin(axis=1)
        return nearest


def _distances_to(known: NDArray[np.float64], metric: Any) -> Callable[[NDArray[Any]], NDArray[Any]]:
    from scipy.spatial.distance import cdist

    from permclust.metrics.pairwise import ALIASES, options_for

    name, options = metric if callable(metric) else ALIASES.get(metric, metric), options_for(known, metric)
    return lambda new: cdist(new, known, name, **options)


def _nearest_straight(known: Points, new: Points) -> NDArray[np.int64]:
    from scipy.spatial import KDTree

    unit = max(np.abs(known).max(), np.abs(new).max()) or 1.0  # Squares must not overflow.
    return KDTree(known / unit).query(new / unit)[1].astype(np.int64)


class _Copies:
    """Finds copies and near copies of the ``known`` points, by the ranges of the ``clustered`` ones."""

    def __init__(self, known: Points, clustered: Points) -> None:
        from scipy.spatial import KDTree

        self._low, self._ranges = clustered.min(axis=0), np.ptp(clustered, axis=0)
        self._ranges[self._ranges == 0] = self._ranges.max() or 1.0
        self._tree = KDTree((known - self._low) / self._ranges, balanced_tree=False)

    def originals(self, new: Points) -> NDArray[np.intp]:
        """For each new point, the known one that it copies, or -1."""
        boxed = (new - self._low) / self._ranges
        gaps, nearest = self._tree.query(boxed, p=np.inf, distance_upper_bound=_NEAR_COPY)
        return np.where(np.isfinite(gaps), nearest, -1)
