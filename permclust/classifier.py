"""Assigns new points to the clusters of a result, in a way that suits the metric."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from permclust._support.points import as_points
from permclust.metrics import ALONG_THE_DATA, MetricSetting
from permclust.result import Result

_BLOCK = 2**20


class Classifier:
    """Labels for new points. It keeps the clustered points, and never a matrix of distances.

    A copy of a clustered point gets that point's label. Any other point goes to a cluster, never to
    -1: for Euclidean distance the one with the nearest centroid, and otherwise that of the nearest
    clustered point, so that a point on the arm of a spiral joins that arm.

    Parameters
    ----------
    X, metric
        As in the problem. With "precomputed", a new point is its distances to the rows of ``X``.
    result
        The clusters of ``X``.
    """

    def __init__(self, X: NDArray[Any], metric: MetricSetting, result: Result) -> None:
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
        if self._metric in ("euclidean", "l2"):
            found = self._result.classify(new)
        else:
            found = labels[kept[self._nearest(self._points[kept], new)]]
        keys, order = self._sorted
        place = np.searchsorted(keys, wanted := _keys(new)).clip(max=len(keys) - 1)
        return np.where(keys[place] == wanted, labels[order[place]], found)

    @cached_property
    def _sorted(self) -> tuple[NDArray[Any], NDArray[np.intp]]:
        assert self._points is not None
        keys = _keys(self._points)
        order = np.argsort(keys, kind="stable")
        return keys[order], order

    def _nearest(self, known: NDArray[np.float64], new: NDArray[np.float64]) -> NDArray[np.intp]:
        if self._metric in ALONG_THE_DATA:
            from scipy.spatial import KDTree

            unit = max(np.abs(known).max(), np.abs(new).max()) or 1.0  # Squares must not overflow.
            return KDTree(known / unit).query(new / unit)[1]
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


def _keys(points: NDArray[np.float64]) -> NDArray[Any]:
    """Each row as one value that sorts and compares. Adding zero turns -0.0 into 0.0."""
    return np.ascontiguousarray(points + 0.0).view(f"V{8 * points.shape[1]}").ravel()
