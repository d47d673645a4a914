"""The city-block distance: the sum of the gaps in each column."""

import numpy as np

from permclust.metrics.base import CHUNK, Block, Filler, Metric, Rows
from permclust.metrics.euclidean import COLUMNS_AT_ONCE, Points
from permclust.metrics.scale import rescaled
from permclust_operators.jit import vector_kernel


class CityBlock(Metric):
    """Gaps are summed in float64, and only the distance is rounded to float32."""

    def __init__(self, points: Points) -> None:
        self.n_rows = len(points)
        self._points, self.exponent = rescaled(points, COLUMNS_AT_ONCE)

    def against(self, columns: Rows) -> Filler:
        across = np.ascontiguousarray(self._points[columns].T)
        return lambda rows, out: _fill(self._points, rows, across, out)

    def paired(self, rows: Rows, partners: Rows) -> Points:
        gaps = self._points[rows] - self._points[partners]
        return np.ldexp(np.abs(gaps).sum(axis=1), -self.exponent)


@vector_kernel
def _fill(points: Points, rows: Rows, across: Points, out: Block) -> None:
    width, n = across.shape
    totals = np.empty(CHUNK)
    for low in range(0, n, CHUNK):
        high = min(low + CHUNK, n)
        for i in range(len(rows)):
            point = points[rows[i]]
            target = out[i, low:high]
            for j in range(len(target)):
                totals[j] = 0.0
            for d in range(0, width, COLUMNS_AT_ONCE):
                x0, x1, x2, x3 = point[d], point[d + 1], point[d + 2], point[d + 3]
                y0 = across[d, low:high]
                y1 = across[d + 1, low:high]
                y2 = across[d + 2, low:high]
                y3 = across[d + 3, low:high]
                for j in range(len(target)):
                    totals[j] += abs(y0[j] - x0) + abs(y1[j] - x1) + abs(y2[j] - x2) + abs(y3[j] - x3)
            for j in range(len(target)):
                target[j] = totals[j]
