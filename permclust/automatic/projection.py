"""Gives sparse rows a few dense coordinates: latent semantic analysis (Deerwester and others, 1990)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from permclust.metrics.base import Rows
from permclust.metrics.euclidean import Points

_WIDTH = 50


@dataclass(frozen=True, eq=False)
class Projection:
    """Multiplies some ``columns`` by ``axes``. ``by_direction`` first gives every row the length 1."""

    columns: Rows
    axes: Points
    by_direction: bool

    def transform(self, rows: Any) -> Points:
        """The coordinates of sparse or dense ``rows``."""
        matrix = sparse.csr_array(rows)
        if not np.isfinite(matrix.data).all():
            raise ValueError("the clusters were found in a sparse matrix, so new rows can have no gaps")
        return (_directions(matrix) if self.by_direction else matrix)[:, self.columns] @ self.axes


def of(matrix: Any, by_direction: bool | None = None) -> Projection:
    """The leading singular vectors of a checked CSR ``matrix``, or its own columns if they are as few.

    By default the rows of a wide matrix count by direction, since a text's length says little of its subject.
    """
    if matrix.shape[1] <= _WIDTH:
        return Projection(np.arange(matrix.shape[1]), np.eye(matrix.shape[1]), bool(by_direction))
    from sklearn.utils.extmath import randomized_svd

    by_direction = by_direction is not False
    columns = np.union1d(matrix.indices, [0])  # Hashing makes far more columns than are used.
    used = (_directions(matrix) if by_direction else matrix)[:, columns]
    _, _, axes = randomized_svd(used, min(_WIDTH, *used.shape), random_state=0)
    return Projection(columns, np.ascontiguousarray(axes.T), by_direction)


def _directions(matrix: Any) -> Any:
    from sklearn.preprocessing import normalize

    return normalize(normalize(matrix, "max"))  # The first step keeps the squares from overflowing.
