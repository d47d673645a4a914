"""Gower's distance (1971), for tables that mix measurements and categories, and may have gaps."""

from typing import NamedTuple

import numpy as np

from permclust.metrics.base import CHUNK, Block, Filler, Metric, Rows, Statistics
from permclust.metrics.euclidean import Points
from permclust_operators.jit import vector_kernel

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
        values = (points / 2 - lows) / ranges
        # Levels are whole numbers, so a gap that is capped at 1 says whether they differ.
        values[:, categories] = points[:, categories]
        self._caps = np.full(width, np.inf)
        self._caps[categories] = 1.0
        self._weights = np.where(np.isnan(values), 0.0, 1.0)
        self._values = np.nan_to_num(values, copy=False)

    def against(self, columns: Rows) -> Filler:
        points = Cells(self._values, self._weights)
        across = Cells(*(np.ascontiguousarray(part[columns].T) for part in points))
        return lambda rows, out: _fill(points, rows, across, self._caps, out)


class Cells(NamedTuple):
    """A missing cell has weight 0 and any other 1. Unlike a test for NaN, that lets the kernel vectorise."""

    values: Points
    weights: Points


@vector_kernel
def _fill(points: Cells, rows: Rows, across: Cells, caps: Points, out: Block) -> None:
    width, n = across.values.shape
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
                if points.weights[rows[i], d] == 0:
                    continue
                value = points.values[rows[i], d]
                cap = caps[d]
                others = across.values[d, low:high]
                weights = across.weights[d, low:high]
                for j in range(len(target)):
                    gap = abs(others[j] - value)
                    totals[j] += weights[j] * (gap if gap < cap else cap)
                    shared[j] += weights[j]
            for j in range(len(target)):
                target[j] = totals[j] / shared[j] if shared[j] > 0 else _NOTHING_SHARED
