"""The kernel of the distances that add up a gap for each column: Euclidean and city-block."""

import math

import numpy as np

from permclust._support.arrays import Floats
from permclust.metrics.base import CHUNK, Block, Filler, Rows
from permclust_operators.jit import lean_kernel

_AT_ONCE = 4  # The kernel adds this many coordinates in one pass over its running sums.


def gap_filler(points: Floats, columns: Rows, squared: bool) -> Filler:
    """Measures by the sum of the gaps, or if ``squared`` by the root of the sum of their squares."""
    width = points.shape[1]
    across = np.zeros((_AT_ONCE * math.ceil(width / _AT_ONCE), len(columns)))
    across[:width] = points.take(columns, axis=0).T
    return lambda rows, out: _fill(points, rows, across, squared, np.empty(CHUNK), out)


@lean_kernel
def _fill(points: Floats, rows: Rows, across: Floats, squared: bool, totals: Floats, out: Block) -> None:
    """``across`` has a row for each coordinate, padded with zeros, so inner loops run over many points."""
    width, n = points.shape[1], across.shape[1]
    for low in range(0, n, CHUNK):
        high = min(low + CHUNK, n)
        for i in range(len(rows)):
            point = points[rows[i]]
            target = out[i, low:high]
            for d in range(0, width, _AT_ONCE):
                x0 = point[d]
                x1 = point[d + 1] if d + 1 < width else 0.0
                x2 = point[d + 2] if d + 2 < width else 0.0
                x3 = point[d + 3] if d + 3 < width else 0.0
                y0 = across[d, low:high]
                y1 = across[d + 1, low:high]
                y2 = across[d + 2, low:high]
                y3 = across[d + 3, low:high]
                if squared:
                    for j in range(len(target)):
                        part = (y0[j] - x0) ** 2 + (y1[j] - x1) ** 2 + (y2[j] - x2) ** 2 + (y3[j] - x3) ** 2
                        totals[j] = totals[j] + part if d else part
                else:
                    for j in range(len(target)):
                        part = abs(y0[j] - x0) + abs(y1[j] - x1) + abs(y2[j] - x2) + abs(y3[j] - x3)
                        totals[j] = totals[j] + part if d else part
            if squared:
                for j in range(len(target)):
                    target[j] = np.sqrt(np.float32(totals[j]))
            else:
                for j in range(len(target)):
                    target[j] = totals[j]
