"""A matrix of distances that the user supplies."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from permclust._support.points import as_numbers
from permclust.metrics.base import Block, Filler, Metric, Rows
from permclust.metrics.scale import exponent_for

_TILE = 256
_ROUNDING = 1e-5


def as_matrix(data: Any) -> NDArray[Any]:
    """``data``, not copied, once it is known to be square, finite, not negative, symmetric and hollow."""
    matrix = as_numbers(data)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"a precomputed matrix must be square, not of shape {matrix.shape}")
    least, most = float(matrix.min()), float(matrix.max())
    if not (least >= 0 and most < np.inf):
        row = next(i for i, values in enumerate(matrix) if not (values.min() >= 0 and values.max() < np.inf))
        column = int(np.argmin(np.isfinite(matrix[row]) & (matrix[row] >= 0)))
        value = matrix[row, column]
        kind = (
            "NaN" if np.isnan(value) else "infinity" if np.isinf(value) else f"a negative distance, {value},"
        )
        raise ValueError(f"the precomputed matrix holds {kind} at row {row}, column {column}")
    # Rounding is judged against a typical distance, so that one far-off point cannot excuse everything.
    step = 1 + len(matrix) // 32
    noise = _ROUNDING * float(np.median(matrix[::step, ::step]))
    if (diagonal := matrix.diagonal()).max() > noise:
        row = int(diagonal.argmax())
        raise ValueError(
            f"the precomputed matrix must have a zero diagonal, but row {row} has {diagonal[row]}"
        )
    for top in range(0, len(matrix), _TILE):
        for left in range(0, top + 1, _TILE):
            tile, mirror = (
                matrix[top : top + _TILE, left : left + _TILE],
                matrix[left : left + _TILE, top : top + _TILE].T,
            )
            if (tile == mirror).all():
                continue
            wrong = np.abs(tile.astype(np.float64) - mirror) > _ROUNDING * tile + noise
            if wrong.any():
                i, j = np.argwhere(wrong)[0] + (top, left)
                raise ValueError(
                    f"the precomputed matrix is not symmetric: row {i}, column {j} holds {matrix[i, j]}, "
                    f"but row {j}, column {i} holds {matrix[j, i]}"
                )
    return matrix


class Precomputed(Metric):
    """Reads ``rows`` of a checked matrix, which it neither copies nor changes."""

    def __init__(self, matrix: NDArray[Any], rows: Rows) -> None:
        self.n_rows, self._matrix, self._rows = len(rows), matrix, rows
        # By the triangle inequality one row gives the scale; a few more cover other dissimilarities.
        some = matrix[np.ix_(rows[:: 1 + len(rows) // 8], rows)]
        self._exponent = exponent_for(float(some.max()))

    def against(self, columns: Rows) -> Filler:
        wanted = self._rows[columns]
        in_order = len(wanted) == len(self._matrix) and bool((wanted == np.arange(len(wanted))).all())
        place = np.full(self.n_rows, -1)
        place[columns] = np.arange(len(columns))

        def fill(rows: Rows, out: Block) -> None:
            block = self._matrix[self._rows[rows]]
            block = block if in_order else block.take(wanted, axis=1)
            out[:] = np.ldexp(block, self._exponent, dtype=np.float64) if self._exponent else block
            own = np.flatnonzero(place[rows] >= 0)
            out[own, place[rows[own]]] = 0

        return fill
