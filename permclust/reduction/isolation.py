"""The one rule for what lies apart: the *gap* around it is several times the *spacing* across that gap.

The spacing at a point is the distance to its tenth nearest neighbour. A tail thins out gradually, so none of
its gaps is wide beside the spacing before it. The more that follows from a verdict, the wider the gap.
"""

import numpy as np
from numpy.typing import NDArray

from permclust._support.arrays import Floats, Ints, Matrix
from permclust.metrics.neighbours import fill_nearest
from permclust_operators.jit import inner_kernel, kernel

#: Fewer rows than this are too few to be called a cluster.
FEWEST_ROWS = 5
SPACING_RANK = 10
#: The gap, in spacings, from which a point is worth a look, a group is an island, and a row is an outlier.
FAR, ISLAND, OUTLIER = 3.0, 4.0, 6.0

_BULK = 0.75  # The share of the rows that are within the bulk's radius of its centre.
_CENTRE_CANDIDATES = 64
_TINY_DATA, _FEWEST_IN_TINY_DATA = 25, 3  # In fewer than 25 rows, three are already a cluster.


@inner_kernel
def is_wide(gap: float, spacings: float, from_across: Matrix, worth: Floats) -> bool:
    """Whether a ``gap`` is over so many ``spacings``, given the distances from the point across it.

    Only points of some ``worth`` count. If those are few, the spacing reaches half of them.
    """
    n_points, n_close = 0, 0
    for j in range(len(worth)):
        n_points += worth[j] > 0
        n_close += (worth[j] > 0) & (from_across[j] > 0) & (from_across[j] * spacings < gap)
    return n_close >= max(1, min(SPACING_RANK, n_points // 2))


def find_outliers(distances: Matrix, worth: Floats, min_cluster_size: int | None) -> Ints:
    """The points whose gap to enough rows for a cluster is wide, and beyond the radius of the data's bulk.

    Each point is ``worth`` some rows. A group that ``min_cluster_size`` allows is never among them.
    """
    enough = _FEWEST_IN_TINY_DATA if worth.sum() < _TINY_DATA else FEWEST_ROWS
    enough = min(enough, min_cluster_size or enough)
    radius, worth = _bulk_radius(distances, worth), worth.copy()
    is_outlier = np.zeros(len(worth), dtype=np.bool_)
    # Setting some aside may expose others, which had those as their neighbours.
    while worth.sum() > enough and _mark_outliers(distances, worth, enough, radius, is_outlier):
        worth[is_outlier] = 0
    return np.flatnonzero(is_outlier)


def _bulk_radius(distances: Matrix, worth: Floats) -> float:
    """Copies of the centre do not count, or a mass of equal rows would make all the others look far."""
    candidates = np.arange(0, len(distances), 1 + len(distances) // _CENTRE_CANDIDATES)
    from_centre = distances[candidates[np.einsum("ij,j->i", distances[candidates], worth).argmin()]]
    outwards = from_centre.argsort()
    within = (worth * (from_centre > 0))[outwards].cumsum()
    edge = within.searchsorted(_BULK * (within[-1] - 1), side="right")
    return float(from_centre[outwards[edge]])


@kernel
def _mark_outliers(
    distances: Matrix, worth: Floats, enough: int, radius: float, is_outlier: NDArray[np.bool_]
) -> int:
    n, marked = len(worth), 0
    to_others, nearest = np.empty(n, np.float32), np.zeros(enough, np.int64)
    for point in range(n):
        if worth[point] == 0 or _has_company(distances[point], worth, point, enough, radius):
            continue
        for j in range(n):
            to_others[j] = distances[point, j] if worth[j] > 0 else np.inf
        fill_nearest(to_others, -1.0, nearest)
        reached, rows = 0, worth[nearest[0]]
        while rows < enough and reached + 1 < enough:
            reached += 1
            rows += worth[nearest[reached]]
        across = nearest[reached]
        is_outlier[point] = is_wide(to_others[across], OUTLIER, distances[across], worth)
        marked += is_outlier[point]
    return marked


@inner_kernel
def _has_company(distances: Matrix, worth: Floats, point: int, enough: int, radius: float) -> bool:
    """Whether ``enough`` rows are within the ``radius``. It begins at the point: near rows are alike."""
    rows = 0.0
    for step in range(point, point + len(worth)):
        other = step if step < len(worth) else step - len(worth)
        rows += worth[other] if distances[other] <= radius else 0.0
        if rows >= enough:
            return True
    return False
