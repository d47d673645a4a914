"""The city-block distance: the sum of the gaps in each column."""

import numpy as np

from permclust.metrics.base import Filler, Metric, Rows
from permclust.metrics.euclidean import Points
from permclust.metrics.gaps import gap_filler
from permclust.metrics.scale import rescaled


class CityBlock(Metric):
    """Gaps are summed in float64, and only the distance is rounded to float32."""

    def __init__(self, points: Points) -> None:
        self.n_rows = len(points)
        self._points, self.exponent = rescaled(points)

    def against(self, columns: Rows) -> Filler:
        return gap_filler(self._points, columns, squared=False)

    def paired(self, rows: Rows, partners: Rows) -> Points:
        gaps = self._points[rows] - self._points[partners]
        return np.ldexp(np.abs(gaps).sum(axis=1), -self.exponent)
