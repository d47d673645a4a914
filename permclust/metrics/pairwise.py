"""SciPy's metrics, and a user's own function of two points."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from permclust._support import checks
from permclust.metrics.base import Block, Filler, Metric, Rows
from permclust.metrics.scale import exponent_for

ALIASES = {"manhattan": "cityblock", "l1": "cityblock"}


class Pairwise(Metric):
    """Distances from `scipy.spatial.distance.cdist`. ``names`` are the rows' numbers, for messages."""

    def __init__(self, points: NDArray[np.float64], metric: Any, names: Rows) -> None:
        self.n_rows, self._points, self._names = len(points), points, names
        self._metric = metric if callable(metric) else ALIASES.get(metric, metric)
        self._name = checks.name_of(metric) if callable(metric) else repr(metric)
        self.threaded = not callable(metric)
        self._options = options_for(points, metric)
        first, everything = np.arange(min(len(points), 4)), np.arange(len(points))
        try:
            probe = self._distances(first, everything)
        except ValueError as error:
            if "Unknown Distance Metric" not in str(error):
                raise
            raise ValueError(
                f"unknown metric {metric!r}: use 'euclidean', 'shape', 'minimax', 'precomputed', "
                "a name from scipy.spatial.distance, or a function"
            ) from None
        self._exponent = exponent_for(float(probe.max()))
        if not np.allclose(probe[:, first], probe[:, first].T, rtol=1e-5, atol=1e-9 * probe.max()):
            raise ValueError(f"the metric {self._name} is not symmetric: d(u, v) differs from d(v, u)")

    def against(self, columns: Rows) -> Filler:
        def fill(rows: Rows, out: Block) -> None:
            block = self._distances(rows, columns)
            out[:] = np.ldexp(block, self._exponent) if self._exponent else block

        return fill

    def block_rows(self, n_columns: int) -> int:
        return max(32, super().block_rows(n_columns))

    def matrix(self, rows: Rows) -> Block:
        if self.threaded:
            return super().matrix(rows)
        return self.mirrored(
            len(rows), lambda part, out: self.against(rows[: part.stop])(rows[part], out), 16
        )

    def _distances(self, rows: Rows, columns: Rows) -> NDArray[np.float64]:
        block = cdist(self._points[rows], self._points[columns], self._metric, **self._options)
        block[rows[:, None] == columns] = 0
        if not (block.min() >= -1e-12 and block.max() < np.inf):
            i, j = np.argwhere(~(np.isfinite(block) & (block >= -1e-12)))[0]
            raise ValueError(
                f"the metric {self._name} gives {block[i, j]} between rows {self._names[rows[i]]} and "
                f"{self._names[columns[j]]}; a distance must be finite and not negative"
            )
        if self._metric in ("cosine", "correlation"):  # 1 - cos leaves rounding where it should be zero.
            block[block < 1e-15] = 0
        return np.maximum(block, 0, out=block)


def options_for(points: NDArray[np.float64], metric: Any) -> dict[str, Any]:
    """The statistics that SciPy would otherwise take from each block anew."""
    if metric == "seuclidean":
        variance = points.var(axis=0, ddof=min(1, len(points) - 1))
        return {"V": np.where(variance > 0, variance, 1.0)}
    if metric == "mahalanobis":
        covariance = np.atleast_2d(np.cov(points.T)) if len(points) > points.shape[1] else np.zeros((1, 1))
        spread = np.sqrt(covariance.diagonal())
        if not spread.all() or np.linalg.matrix_rank(covariance / np.outer(spread, spread)) < len(spread):
            raise ValueError("the metric 'mahalanobis' needs more rows than columns, and independent columns")
        return {"VI": np.linalg.inv(covariance)}
    return {}
