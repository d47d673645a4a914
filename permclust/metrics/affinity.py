"""A signed matrix of how much each pair of points gains by sharing a cluster. It holds no distances."""

from typing import Any

import numpy as np

from permclust._support.arrays import Floats
from permclust._support.sparse import as_sparse, is_sparse
from permclust.columns import as_points

_ROUNDING = 1e-9  # As a share of two mirrored entries.
_PLACE_COLUMNS, _SMOOTHINGS = 8, 2


def checked(data: Any) -> Any:
    """A dense or CSR copy of a matrix that is square, symmetric and finite, with 0 on its diagonal."""
    try:
        matrix: Any = as_sparse(data) if is_sparse(data) else as_points(data)
    except ValueError as error:
        raise ValueError(
            f"an affinity matrix must be finite numbers, but {str(error).split('. ')[0]}"
        ) from None
    if matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"an affinity matrix must be square, not of shape {matrix.shape}")
    rows, columns = (abs(matrix - matrix.T) - _ROUNDING * abs(matrix) > 0).nonzero()
    if len(rows):
        i, j = rows[0], columns[0]
        raise ValueError(
            f"the affinity matrix is not symmetric: row {i}, column {j} holds {matrix[i, j]}, "
            f"but row {j}, column {i} holds {matrix[j, i]}"
        )
    if not is_sparse(matrix):
        np.fill_diagonal(matrix, 0)
        return matrix
    matrix.data[matrix.indices == np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))] = 0
    matrix.eliminate_zeros()
    return matrix


def places(matrix: Any) -> Floats:
    """Coordinates for operators that want some: random ones, drawn towards those of attracting points."""
    attraction = matrix.maximum(0) if is_sparse(matrix) else np.maximum(matrix, 0)
    totals = np.asarray(attraction.sum(axis=1))[:, None]
    found = np.random.default_rng(0).normal(size=(matrix.shape[0], _PLACE_COLUMNS))
    for _ in range(_SMOOTHINGS):
        found = found / 2 + attraction @ found / np.where(totals > 0, totals, 1)
    return found
