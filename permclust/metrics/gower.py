"""Gower's distance (1971), for tables that mix measurements and categories, and may have gaps."""

import numpy as np

from permclust.metrics.base import CHUNK, Block, Filler, Metric, Rows, Statistics
from permclust.metrics.euclidean import Points
from permclust_operators.jit import kernel

_NOTHING_SHARED = 1.0  # Two rows with no column in common show no likeness, so they are as far as can be.


def statistics_of(points: Points) -> Statistics:
    """The least and greatest value of each column; NaN for an empty one."""
    return {"lows": np.fmin.reduce(points), "highs": np.fmax.reduce(points)}


class GowerDistance(Metric):
    """The mean, over the columns that both rows have, of a difference from 0 to 1.

    That is the gap as a share of the column's range or, for ``categories``, 1 if the levels differ.
    ``names`` are the rows' numbers, for messages.
    """

    def __init__(self, points: Points, categories: list[int], statistics: Statistics, names: Rows) -> None:
        empty = np.isnan(points).all(axis=1)
        if empty.any():
            raise ValueError(f"every cell of row {names[empty.argmax()]} is missing; leave that row out")
        self.n_rows, width = points.shape
        lows = statistics["lows"] / 2  # Halved, so that no finite input overflows.
        ranges = statistics["highs"] / 2 - lows
        ranges[ranges == 0] = np.inf  # A column that did not vary tells no rows apart.
        self._points = (points / 2 - lows) / ranges
        # Levels are whole numbers, so a gap that is capped at 1 says whether they differ.
        self._points[:, categories] = points[:, categories]
        self._caps = np.full(width, np.inf)
        self._caps[categories] = 1.0

    def against(self, columns: Rows) -> Filler:
        across = np.ascontiguousarray(self._points[columns].T)
        return lambda rows, out: _fill(self._points, rows, across, self._caps, out)


@kernel
def _fill(points: Points, rows: Rows, across: Points, caps: Points, out: Block) -> None:
    width, n = across.shape
    totals = np.empty(CHUNK)
    shared = np.empty(CHUNK)
    for low in range(0, n, CHUNK):
        high = min(low + CHUNK, n)
        for i in range(len(rows)):
            target = out[i, low:high]
            for j in range(len(target)):
                totals[j] = 0.0
                shared[j] = 0.0
            for d in range(width):
                value, cap = points[rows[i], d], caps[d]
                others = across[d, low:high]
                for j in range(len(target)):
                    gap = abs(others[j] - value)
                    is_missing = np.isnan(gap)
                    totals[j] += 0.0 if is_missing else min(gap, cap)
                    shared[j] += 0.0 if is_missing else 1.0
            for j in range(len(target)):
                target[j] = totals[j] / shared[j] if shared[j] > 0 else _NOTHING_SHARED
