"""Principal components, which bound the cost of wide data and drop most of its noise."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from permclust.metrics.base import Block
from permclust.metrics.euclidean import Points

_MOST = 50
_BENT = 2  # The axes that bending adds are about as large as the negative ones.
_ROUNDING = 1e-10  # A component with less than this share of the first one's variance is rounding error.


@dataclass(frozen=True, eq=False)
class Components:
    """The ``centre`` of some points, and a column of ``axes`` for each component, the largest first."""

    centre: Points
    axes: Points

    def transform(self, points: Points) -> Points:
        """The coordinates of ``points`` along the axes."""
        return (points - self.centre) @ self.axes


def principal(points: Points) -> Components:
    """The leading components of ``points``, of which some differ."""
    centre = points.mean(axis=0)
    centred = points - centre
    if points.shape[1] <= len(points):
        return Components(centre, _leading_eigenpairs(centred.T @ centred)[1])
    squares, vectors = _leading_eigenpairs(centred @ centred.T)
    return Components(centre, centred.T @ vectors / np.sqrt(squares))


def from_distances(distances: Block) -> Points:
    """Coordinates that keep ``distances`` as well as any can: classical scaling (Torgerson, 1952)."""
    squares = (distances / distances.max()).astype(np.float64) ** 2
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    values, vectors = linalg.eigh(-squares / 2)
    # Negative values measure how far the distances are from Euclidean. Axes that small only bend the cloud.
    least = min(values[-1], max(-_BENT * values[0], _ROUNDING * values[-1]))
    kept = np.flatnonzero(values >= least)[::-1][:_MOST]
    return vectors[:, kept] * np.sqrt(values[kept])


def _leading_eigenpairs(matrix: Points) -> tuple[Points, Points]:
    """The largest positive eigenvalues of a symmetric ``matrix``, descending, and a column for each."""
    values, vectors = linalg.eigh(matrix, subset_by_index=(max(0, len(matrix) - _MOST), len(matrix) - 1))
    kept = np.flatnonzero(values > _ROUNDING * values[-1])[::-1]
    return values[kept], vectors[:, kept]
