"""Finds the points that lie far from everything else.

A point is an outlier when its few nearest neighbours are beyond the radius of the data's bulk, and many
times farther than the points there are from each other.
"""

import numpy as np
from numpy.typing import NDArray

from permclust._support.arrays import Ints, Matrix
from permclust.problem.requested import HANDFUL
from permclust_operators.jit import kernel

_BULK = 0.75  # The share of the points that are within the bulk's radius of its centre.
_FAR = 6.0  # A tail thins out gradually, so none of its gaps is this many times the spacing before it.
SPACING_RANK = 10  # The spacing at a point is the distance to this neighbour.
_CENTRE_CANDIDATES = 64
_TINY_DATA, _TINY_HANDFUL = 25, 3  # In fewer than 25 points, three are already a cluster.


def find_outliers(distances: Matrix, min_cluster_size: int | None) -> Ints:
    """The outliers. A group that ``min_cluster_size`` allows as a cluster is never among them."""
    n = len(distances)
    group_size = min(_TINY_HANDFUL if n < _TINY_DATA else HANDFUL, min_cluster_size or n)
    radius = _bulk_radius(distances)
    kept = np.ones(n, dtype=np.bool_)
    far = np.zeros(n, dtype=np.bool_)
    # Setting some aside may expose others, which had those as their neighbours.
    while (n_kept := int(kept.sum())) > group_size:
        crowd = min(SPACING_RANK, n_kept // 2)
        if not _mark_far(distances, kept, radius, crowd, np.empty(group_size, dtype=np.int64), far):
            break
        kept &= ~far
    return np.flatnonzero(far)


def _bulk_radius(distances: Matrix) -> float:
    """Copies of the centre do not count, or a mass of equal rows would make all the others look far."""
    candidates = np.arange(0, len(distances), 1 + len(distances) // _CENTRE_CANDIDATES)
    centre = candidates[distances[candidates].sum(axis=1).argmin()]
    from_centre = distances[centre][distances[centre] > 0]
    if not len(from_centre):
        return 0.0
    rank = int(_BULK * (len(from_centre) - 1))
    return float(np.partition(from_centre, rank)[rank])


@kernel
def _mark_far(
    distances: Matrix,
    kept: NDArray[np.bool_],
    radius: float,
    crowd: int,
    nearest: Ints,
    far: NDArray[np.bool_],
) -> int:
    """Mark each point whose nearest group of ``len(nearest)`` reaches far off, to a crowded place."""
    n, size = len(kept), len(nearest)
    marked = 0
    for point in range(n):
        row = distances[point]
        found = 0
        for step in range(n if kept[point] else 0):  # From the point on, as near rows are often alike.
            other = point + step if point + step < n else point + step - n
            if not kept[other] or (found == size and row[other] >= row[nearest[size - 1]]):
                continue
            found = min(found + 1, size)
            place = found - 1
            while place > 0 and row[nearest[place - 1]] > row[other]:
                nearest[place] = nearest[place - 1]
                place -= 1
            nearest[place] = other
            if found == size and row[nearest[size - 1]] <= radius:
                break
        if found < size or row[nearest[size - 1]] <= radius:
            continue

        around, close = distances[nearest[size - 1]], row[nearest[size - 1]] / _FAR
        n_close = 0
        for other in range(n):
            n_close += kept[other] & (around[other] > 0) & (around[other] < close)
        if n_close >= crowd:
            far[point] = True
            marked += 1
    return marked
