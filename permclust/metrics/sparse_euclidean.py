"""Euclidean distances between the rows of a sparse matrix, in memory proportional to its entries."""

from typing import Any, NamedTuple

import numpy as np

from permclust._support.arrays import Floats, Ints
from permclust.metrics.base import Block, Filler, Metric, Rows
from permclust.metrics.scale import exponent_for
from permclust_operators.jit import kernel

# A square below this share of |x|² + |y|² has lost too many digits, and is summed directly.
_CANCELLED = 1e-6


class Compressed(NamedTuple):
    """A CSR or CSC matrix as kernels read it. Line i has the entries ``starts[i]`` to ``starts[i + 1]``."""

    starts: Ints
    indices: Ints
    values: Floats

    @classmethod
    def of(cls, matrix: Any) -> "Compressed":
        return cls(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64), matrix.data)


class SparseEuclidean(Metric):
    """|x|² + |y|² - 2xy. An inverted index gives the products, in a step for each two entries that meet.

    Parameters
    ----------
    points
        A checked CSR array.
    """

    def __init__(self, points: Any) -> None:
        self.n_rows = points.shape[0]
        self.exponent = exponent_for(float(np.abs(points.data).max(initial=0)))
        values = np.ldexp(points.data, self.exponent)
        # Empty features are dropped, since hashing makes far more of them than there are entries.
        features, indices = np.unique(points.indices, return_inverse=True)
        shape = (self.n_rows, max(1, len(features)))
        self._matrix = type(points)((values, indices, points.indptr), shape=shape)
        self._points = Compressed.of(self._matrix)
        self._norms = self._matrix.power(2).sum(axis=1)

    def against(self, columns: Rows) -> Filler:
        index = Compressed.of(self._matrix[columns].tocsc())
        return lambda rows, out: _fill(self._points, self._norms, rows, columns, index, out)


@kernel
def _fill(
    points: Compressed, norms: Floats, rows: Rows, columns: Rows, index: Compressed, out: Block
) -> None:
    products = np.zeros(len(columns))
    for i in range(len(rows)):
        row = rows[i]
        for entry in range(points.starts[row], points.starts[row + 1]):
            feature, value = points.indices[entry], points.values[entry]
            for other in range(index.starts[feature], index.starts[feature + 1]):
                products[index.indices[other]] += value * index.values[other]
        for j in range(len(columns)):
            both_norms = norms[row] + norms[columns[j]]
            square = both_norms - 2.0 * products[j]
            if square < _CANCELLED * both_norms:
                square = _summed_square(points, row, columns[j])
            out[i, j] = np.sqrt(square)
            products[j] = 0.0


@kernel
def _summed_square(points: Compressed, first: int, second: int) -> float:
    """The squared distance between two rows, by merging their sorted entries."""
    starts, indices, values = points
    a, a_end = starts[first], starts[first + 1]
    b, b_end = starts[second], starts[second + 1]
    square = 0.0
    while a < a_end or b < b_end:
        if b == b_end or (a < a_end and indices[a] < indices[b]):
            square += values[a] ** 2
            a += 1
        elif a == a_end or indices[b] < indices[a]:
            square += values[b] ** 2
            b += 1
        else:
            square += (values[a] - values[b]) ** 2
            a += 1
            b += 1
    return square
