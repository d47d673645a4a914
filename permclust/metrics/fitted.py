"""Finds the fitted point that is nearest to each new row, in any metric."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from permclust import threads
from permclust._support.arrays import blocks
from permclust._support.columns import Columns
from permclust._support.sparse import is_sparse
from permclust.metrics import catalogue
from permclust.metrics.base import Rows, Statistics
from permclust.metrics.cosine import directions
from permclust.metrics.data import CheckedData, checked_new_rows
from permclust.metrics.euclidean import Points
from permclust.metrics.scale import exponent_for
from permclust.metrics.scan import Scan, nearest_centre
from permclust.metrics.settings import ALONG_THE_DATA, CITY_BLOCK, EUCLIDEAN, Gower, MetricSetting, name_of

_MOST_TREE_COLUMNS = 16  # In more, a k-d tree visits most points, and a plain scan is faster.
_FOR_TREES = (*EUCLIDEAN, *CITY_BLOCK, "cosine", "correlation")
_FEW_POINTS = 100  # So few, such as centroids, are sooner all measured than searched.
_THREADED_QUERIES = 2000
_FARTHEST = 1e150  # Its square can be held.
_CSR_PARTS = ("data", "indices", "indptr")


@dataclass(frozen=True, eq=False)
class FittedMetric:
    """A metric with the points and statistics that it was fitted to. It holds no matrix of distances.

    Attributes
    ----------
    metric, columns
        As in `CheckedData`.
    rows
        The rows of the data that can be nearest.
    points
        Their values; None for a precomputed matrix.
    statistics
        Gower's ranges, the variances of "seuclidean", or the inverse covariance of "mahalanobis".
    """

    metric: MetricSetting
    columns: Columns
    rows: Rows
    points: Any
    statistics: Statistics

    @classmethod
    def of(cls, data: CheckedData, rows: Rows | None = None) -> Self:
        """Fit to ``rows`` of ``data``, by default all."""
        rows = np.arange(data.values.shape[0]) if rows is None else rows
        if data.metric == "precomputed":
            return cls(data.metric, data.columns, rows, None, {})
        points = data.values[rows]
        return cls(data.metric, data.columns, rows, points, catalogue.statistics_of(points, data.metric))

    def read(self, X: Any) -> Any:
        """New rows as a user passes them, checked and in the fitted columns."""
        return checked_new_rows(X, self.columns, self.metric)

    def nearest(self, new: Any) -> Rows:
        """For each row that `read` returned, the nearest of `rows`.

        Distances along the data exist only between fitted points, so there the straight one decides.
        """
        if self.metric == "precomputed":
            return self.rows[new[:, self.rows].argmin(axis=1)]
        metric = "euclidean" if self.metric in ALONG_THE_DATA else self.metric
        if is_sparse(self.points) or is_sparse(new):
            from scipy.sparse import csr_array, vstack

            both = vstack([csr_array(self.points), csr_array(new)], format="csr")
        elif metric in EUCLIDEAN and len(self.rows) <= _FEW_POINTS:
            return self.rows[_nearest_of_few(self._placed(self.points), self._placed(new))]
        elif metric in _FOR_TREES and self.columns.width <= _MOST_TREE_COLUMNS:
            workers = threads.count() if len(new) >= _THREADED_QUERIES else 1
            norm = 1 if metric in CITY_BLOCK else 2
            return self.rows[self._tree.query(self._placed(new), p=norm, workers=workers)[1]]
        else:
            both = np.vstack([self.points, new])
        names = np.concatenate([self.rows, np.arange(new.shape[0])])
        distances = catalogue.among(both, metric, self.statistics, names)
        known, others = np.split(np.arange(len(names)), [len(self.rows)])
        return self.rows[Scan(distances, known).nearest(others)[0]]

    @cached_property
    def _tree(self) -> Any:
        from scipy.spatial import KDTree

        return KDTree(self._placed(self.points), balanced_tree=False)

    def _placed(self, rows: Points) -> Points:
        """Coordinates in which the straight distance ranks points as the metric does, and cannot overflow."""
        if self.metric in ("cosine", "correlation"):
            return directions(rows, np.arange(len(rows)), centred=self.metric == "correlation")
        if self._exponent == 0 and max(rows.max(), -rows.min()) < _FARTHEST:
            return rows
        with np.errstate(over="ignore"):
            return np.ldexp(rows, self._exponent).clip(-_FARTHEST, _FARTHEST)

    @cached_property
    def _exponent(self) -> int:
        return exponent_for(float(max(self.points.max(), -self.points.min())))

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """Everything as arrays of numbers or text, which `numpy.savez` stores without pickle."""
        if callable(self.metric):
            raise ValueError(f"the metric {name_of(self.metric)} is a function, which cannot be saved")
        arrays = {"metric": np.array(name_of(self.metric)), "width": np.array(self.columns.width)}
        arrays["rows"] = self.rows
        if self.columns.names is not None:
            arrays["names"] = np.array(self.columns.names, dtype=str)
        for position, levels in self.columns.levels.items():
            arrays[f"levels.{position}"] = np.array(levels, dtype=str)
        for name, statistic in self.statistics.items():
            arrays[f"statistics.{name}"] = statistic
        if is_sparse(self.points):
            arrays |= {f"sparse.{part}": getattr(self.points, part) for part in _CSR_PARTS}
        elif self.points is not None:
            arrays["points"] = self.points
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        """The inverse of `to_arrays`."""
        name, width, rows = str(arrays["metric"]), int(arrays["width"]), arrays["rows"]
        names = tuple(arrays["names"].tolist()) if "names" in arrays else None
        levels = {int(key): tuple(texts.tolist()) for key, texts in _group(arrays, "levels.").items()}
        points = arrays.get("points")
        if parts := _group(arrays, "sparse."):
            from scipy.sparse import csr_array

            points = matrix = csr_array(tuple(parts[part] for part in _CSR_PARTS), shape=(len(rows), width))
            matrix.check_format()  # Kernels trust these indices.
        metric = Gower(tuple(levels)) if name == "gower" else name
        return cls(metric, Columns(width, names, levels), rows, points, _group(arrays, "statistics."))


def _group(arrays: Mapping[str, NDArray[Any]], prefix: str) -> dict[str, NDArray[Any]]:
    return {key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)}


def _nearest_of_few(known: Points, new: Points) -> Rows:
    parts = blocks(len(new), len(known))
    return np.concatenate(list(threads.in_order(lambda part: nearest_centre(new[part], known), parts)))
