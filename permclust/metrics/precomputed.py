"""A matrix of distances that the user supplies."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permclust._support import memory
from permclust._support.sparse import is_sparse
from permclust.columns import frames
from permclust.columns.points import whole
from permclust.metrics.base import Block, Filler, Metric, Rows
from permclust.metrics.scale import exponent_for

_TILE = 256
_SAMPLED = 32  # Rows and columns from which a typical distance is estimated.
_SCALE_ROWS = 8  # By the triangle inequality one row gives the scale; more cover other dissimilarities.
_ROUNDING = 1e-5  # The share of a typical distance that rounding may account for.
_EPSILONS = 16  # One minus a similarity is wrong by a few epsilons, however small the distances are,
_MOST_ROUNDING = 1e-3  # but more than this share of the largest is no rounding.


def as_matrix(data: Any) -> NDArray[Any]:
    """``data``, once it is known to be square, finite and, but for rounding, a table of distances.

    A square array is not copied. A flat one is taken as the upper triangle that SciPy's ``pdist`` returns.
    """
    if is_sparse(data):
        raise TypeError("a precomputed matrix must hold every distance, so it cannot be a sparse matrix")
    matrix = _numbers(data)
    if matrix.ndim == 1:
        matrix = _expanded(matrix)
    noise = _check_values(matrix)
    if matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"a precomputed matrix must be square, not of shape {matrix.shape}")
    diagonal = matrix.diagonal()
    if diagonal.max() > noise:
        row = int(diagonal.argmax())
        raise ValueError(
            f"the precomputed matrix must have a zero diagonal, but row {row} has {diagonal[row]}"
        )
    _check_symmetry(matrix, noise)
    return matrix


def without_rounding(distances: NDArray[Any]) -> NDArray[Any]:
    """New rows' distances to the fitted points, with 0 for any that rounding has made negative."""
    _check_values(distances)
    return np.maximum(distances, 0)


def _numbers(data: Any) -> NDArray[Any]:
    is_plain = isinstance(data, np.ndarray) and data.dtype.kind in "biuf" and not np.ma.is_masked(data)
    if is_plain and data.size and data.ndim in (1, 2):
        return np.asarray(data)
    table = frames.typed(data)
    numbers = table.array if isinstance(table, frames.Plain) else whole(table, missing=True).points
    return numbers[:, 0] if numbers.shape[1] == 1 and np.ndim(data) == 1 else numbers


def _expanded(triangle: NDArray[Any]) -> NDArray[Any]:
    from scipy.spatial.distance import squareform

    n = math.isqrt(2 * len(triangle)) + 1
    if n * (n - 1) // 2 != len(triangle):
        raise ValueError(
            "a precomputed matrix must be square, or hold the n(n-1)/2 distances that pdist returns and "
            f"squareform takes, not {len(triangle):,}"
        )
    memory.require(triangle.itemsize * n * n, f"the square matrix of {n:,} points", "pass the points instead")
    return squareform(triangle)


def _check_values(matrix: NDArray[Any]) -> float:
    """Refuse what is not finite or plainly negative, and return the error that rounding can explain."""
    least, most = float(matrix.min()), float(matrix.max())
    noise = _noise(matrix, most) if math.isfinite(least) and math.isfinite(most) else 0.0
    if least >= -noise and most < np.inf:
        return noise
    for row, values in enumerate(matrix):
        wrong = ~np.isfinite(values) | (values.astype(np.float64) < -noise)
        if wrong.any():
            column = int(wrong.argmax())
            raise ValueError(_fault(values[column], f"row {row}, column {column}"))
    return noise


def _fault(value: float, place: str) -> str:
    if np.isnan(value):
        return f"the precomputed matrix holds a missing value or NaN at {place}"
    if np.isinf(value):
        return f"the precomputed matrix holds infinity at {place}"
    # scikit-learn's checks look for its own first words.
    return f"Negative values in data: the precomputed matrix holds a negative distance, {value}, at {place}"


def _noise(matrix: NDArray[Any], most: float) -> float:
    # Rounding is judged against a typical distance, so that one far-off point cannot excuse everything.
    row_step, column_step = (1 + size // _SAMPLED for size in matrix.shape)
    typical = float(np.median(matrix[::row_step, ::column_step].astype(np.float64)))
    epsilon = float(np.finfo(matrix.dtype).eps) if matrix.dtype.kind == "f" else 0.0
    return max(_ROUNDING * typical, min(_EPSILONS * epsilon, _MOST_ROUNDING * most), 0.0)


def _check_symmetry(matrix: NDArray[Any], noise: float) -> None:
    for top in range(0, len(matrix), _TILE):
        for left in range(0, top + 1, _TILE):
            tile = matrix[top : top + _TILE, left : left + _TILE]
            mirror = matrix[left : left + _TILE, top : top + _TILE].T
            if (tile == mirror).all():
                continue
            wrong = np.abs(tile.astype(np.float64) - mirror) > _ROUNDING * np.abs(tile) + noise
            if wrong.any():
                i, j = np.argwhere(wrong)[0] + (top, left)
                raise ValueError(
                    f"the precomputed matrix is not symmetric: row {i}, column {j} holds {matrix[i, j]}, "
                    f"but row {j}, column {i} holds {matrix[j, i]}"
                )


class Precomputed(Metric):
    """Reads ``rows`` of a checked matrix, which it neither copies nor changes."""

    def __init__(self, matrix: NDArray[Any], rows: Rows) -> None:
        self.n_rows = len(rows)
        self._matrix = matrix
        self._rows = rows
        some = matrix[np.ix_(rows[:: 1 + len(rows) // _SCALE_ROWS], rows)]
        self.exponent = exponent_for(float(some.max()))

    def against(self, columns: Rows) -> Filler:
        wanted = self._rows[columns]
        in_order = np.array_equal(wanted, np.arange(len(self._matrix)))
        place = np.full(self.n_rows, -1)
        place[columns] = np.arange(len(columns))

        def fill(rows: Rows, out: Block) -> None:
            block = self._matrix[self._rows[rows]]
            if not in_order:
                block = block.take(wanted, axis=1)
            if self.exponent:
                block = np.ldexp(block, self.exponent, dtype=np.float64)
            np.maximum(block, 0, out=out)  # Rounding may have left a distance just below zero,
            own = np.flatnonzero(place[rows] >= 0)
            out[own, place[rows[own]]] = 0  # or a point just off itself.

        return fill

    def paired(self, rows: Rows, partners: Rows) -> NDArray[np.float64]:
        distances = self._matrix[self._rows[rows], self._rows[partners]].astype(np.float64)
        return np.where(rows == partners, 0.0, np.maximum(distances, 0.0))
