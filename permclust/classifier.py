"""Assigns new points to the clusters of a result, in a way that suits the metric."""

from collections.abc import Callable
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
        found = self._in_geometry(self._points, new, kept)
        originals = _originals(self._points, new, kept)
        return np.where(originals >= 0, labels[originals], found)

    def _in_geometry(self, known: Points, new: Points, kept: NDArray[np.intp]) -> NDArray[np.int64]:
        labels, known = self._result.labels[kept], known[kept]
        if self._geometry is not None:
            known, new = self._geometry.transform(known), self._geometry.transform(new)
        if self._metric in ("euclidean", "l2"):
            centroids = [known[labels == cluster].mean(axis=0) for cluster in range(labels.max() + 1)]
            return _nearest_straight(np.array(centroids), new)
        if self._metric in ALONG_THE_DATA:
            return labels[_nearest_straight(known, new)]
        return labels[self._nearest(known, new)]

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


def _originals(known: Points, new: Points, kept: NDArray[np.intp]) -> NDArray[np.intp]:
    """For each new point, the known one of which it is a copy or nearly so; -1 if there is none."""
    from scipy.spatial import KDTree

    low, ranges = known[kept].min(axis=0), np.ptp(known[kept], axis=0)
    ranges[ranges == 0] = ranges.max() or 1.0
    tree = KDTree((known - low) / ranges, balanced_tree=False)
    gaps, nearest = tree.query((new - low) / ranges, p=np.inf, distance_upper_bound=_NEAR_COPY)
    return np.where(np.isfinite(gaps), nearest, -1)
