"""Principal components, which bound the cost of wide data and drop most of its noise."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from permclust.metrics.base import Block
from permclust.metrics.euclidean import Points

_MOST = 50
_MOST_EXACT = 300  # With more rows and more columns than this, a randomised method is sooner done.
_BENT = 2  # The axes that bending adds are about as large as the negative ones.
_ROUNDING = 1e-10  # A component with less than this share of the first one's variance is rounding error.


@dataclass(frozen=True, eq=False)
class Components:
    """The ``centre`` of some points, and a column of ``axes`` for each component, the largest first.

    With ``by_direction``, a point's coordinates are scaled to length 1.
    """

    centre: Points
    axes: Points
    by_direction: bool = False

    def transform(self, points: Points) -> Points:
        """The coordinates of ``points`` along the axes."""
        return self.finished((points - self.centre) @ self.axes)

    def finished(self, coordinates: Points) -> Points:
        """`transform`, given the products with the axes."""
        if not self.by_direction:
            return coordinates
        return coordinates / np.linalg.norm(coordinates, axis=1, keepdims=True).clip(_ROUNDING)


def principal(points: Points) -> Components:
    """The leading components of ``points``, of which some differ."""
    centre = points.mean(axis=0)
    centred = points - centre
    if min(points.shape) > _MOST_EXACT:
        from sklearn.utils.extmath import randomized_svd

        _, roots, axes = randomized_svd(centred.astype(np.float32), _MOST, n_iter=3, random_state=0)
        return Components(centre, axes[roots**2 > _ROUNDING * roots[0] ** 2].T.astype(np.float64))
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
