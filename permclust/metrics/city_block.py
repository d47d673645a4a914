"""The city-block distance: the sum of the gaps in each column."""

import numpy as np

from permclust.metrics.base import Filler, Metric, Rows
from permclust.metrics.euclidean import Points
from permclust.metrics.gaps import COLUMNS_AT_ONCE, fill_from_gaps
from permclust.metrics.scale import rescaled


class CityBlock(Metric):
    """Gaps are summed in float64, and only the distance is rounded to float32."""

    def __init__(self, points: Points) -> None:
        self.n_rows = len(points)
        self._points, self.exponent = rescaled(points, COLUMNS_AT_ONCE)

    def against(self, columns: Rows) -> Filler:
        across = np.ascontiguousarray(self._points[columns].T)
        return lambda rows, out: fill_from_gaps(self._points, rows, across, squared=False, out=out)

    def paired(self, rows: Rows, partners: Rows) -> Points:
        gaps = self._points[rows] - self._points[partners]
        return np.ldexp(np.abs(gaps).sum(axis=1), -self.exponent)
