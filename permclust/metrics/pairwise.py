"""SciPy's metrics, and a user's own function of two points."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from permclust._support import checks
from permclust.metrics.base import Block, Filler, Metric, Rows
from permclust.metrics.scale import exponent_for

_PROBED_ROWS = 4  # Their distances show the scale, and whether the metric is symmetric.
_FEWEST_BLOCK_ROWS = 32  # Each call of cdist copies the columns' points.
_FUNCTION_STRIP = 16  # A strip's corner is computed twice, which is dear for a function.
_ROUNDING = 1e-12  # How far below zero a distance may come out.


class Pairwise(Metric):
    """Distances from `scipy.spatial.distance.cdist`. ``names`` are the rows' numbers, for messages."""

    def __init__(self, points: NDArray[np.float64], metric: Any, names: Rows) -> None:
        self.n_rows = len(points)
        self.threaded = not callable(metric)
        self._points = points
        self._metric = metric
        self._names = names
        self._name = checks.name_of(metric) if callable(metric) else repr(metric)
        everything = np.arange(len(points))
        first = everything[:_PROBED_ROWS]
        try:
            probe = self._unrounded(first, everything)
        except ValueError as error:
            if "Unknown Distance Metric" not in str(error):
                raise
            raise ValueError(
                f"unknown metric {metric!r}: use 'euclidean', 'shape', 'minimax', 'gower', 'haversine', "
                "'precomputed', a name from scipy.spatial.distance, or a function"
            ) from None
        self.exponent = exponent_for(float(probe.max()))
        if not np.allclose(probe[:, first], probe[:, first].T, rtol=1e-5, atol=1e-9 * probe.max()):
            raise ValueError(f"the metric {self._name} is not symmetric: d(u, v) differs from d(v, u)")

    def against(self, columns: Rows) -> Filler:
        def fill(rows: Rows, out: Block) -> None:
            block = self._unrounded(rows, columns)
            out[:] = np.ldexp(block, self.exponent) if self.exponent else block

        return fill

    def block_rows(self, n_columns: int) -> int:
        return max(_FEWEST_BLOCK_ROWS, super().block_rows(n_columns))

    def matrix(self, rows: Rows) -> Block:
        if self.threaded:
            return super().matrix(rows)

        def fill(part: slice, out: Block) -> None:
            self.against(rows[: part.stop])(rows[part], out)

        return self.mirrored(len(rows), fill, _FUNCTION_STRIP)

    def _unrounded(self, rows: Rows, columns: Rows) -> NDArray[np.float64]:
        block = cdist(self._points[rows], self._points[columns], self._metric)
        block[rows[:, None] == columns] = 0
        if not (block.min() >= -_ROUNDING and block.max() < np.inf):
            i, j = np.argwhere(~(np.isfinite(block) & (block >= -_ROUNDING)))[0]
            raise ValueError(
                f"the metric {self._name} gives {block[i, j]} between rows {self._names[rows[i]]} and "
                f"{self._names[columns[j]]}; a distance must be finite and not negative"
            )
        return np.maximum(block, 0, out=block)
