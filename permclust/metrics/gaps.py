"""The kernel of the distances that add up a gap for each column: Euclidean and city-block."""

import numpy as np
from numpy.typing import NDArray

from permclust.metrics.base import CHUNK, Block, Rows
from permclust_operators.jit import vector_kernel

#: The kernel adds this many columns in one pass over its running sums, so points are padded with zeros.
COLUMNS_AT_ONCE = 4


@vector_kernel
def fill_from_gaps(
    points: NDArray[np.float64], rows: Rows, across: NDArray[np.float64], squared: bool, out: Block
) -> None:
    """The sum of the gaps, or if ``squared`` the root of the sum of their squares.

    ``across`` has a row for each coordinate, so the inner loops run over many points at once.
    """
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
                if squared:
                    for j in range(len(target)):
                        totals[j] += (
                            (y0[j] - x0) ** 2 + (y1[j] - x1) ** 2 + (y2[j] - x2) ** 2 + (y3[j] - x3) ** 2
                        )
                else:
                    for j in range(len(target)):
                        totals[j] += abs(y0[j] - x0) + abs(y1[j] - x1) + abs(y2[j] - x2) + abs(y3[j] - x3)
            if squared:
                for j in range(len(target)):
                    target[j] = np.sqrt(np.float32(totals[j]))
            else:
                for j in range(len(target)):
                    target[j] = totals[j]
