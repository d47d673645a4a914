"""Reduces any data to a bounded number of distinct points in a unit box of few dimensions."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from permclust import threads
from permclust._support.arrays import sample_of
from permclust._support.row_index import RowIndex
from permclust.metrics.base import Rows
from permclust.metrics.euclidean import Euclidean, Points

#: Up to this many dimensions a neighbour graph factorises cheaply, and a few points show a direction.
FEW_DIMENSIONS = 3
_MOST_LANDMARKS, _MOST_WIDE_LANDMARKS = 10_000, 2_500
_MOST_DIMENSIONS = 32
_MOST_TREE_DIMENSIONS = 8  # Beyond this, a k-d tree is slower than comparing all pairs.
_FAR, _AROUND = 4, 11  # A far row is this many times as far from a landmark as so many landmarks are.
_STRAY_SHARE = 20  # Far rows add at most one landmark for so many others.
_GRID = 2.0**36


class Landmarks(NamedTuple):
    """Distinct ``points``, the ``counts`` of sampled rows at each, and for every row its landmark."""

    points: Points
    counts: Rows
    owners: Rows


def landmarks(points: Points) -> Landmarks:
    """Every distinct point, or those of a fixed random sample where there are too many."""
    coordinates = _coordinates(points)
    most = _MOST_LANDMARKS if coordinates.shape[1] <= FEW_DIMENSIONS else _MOST_WIDE_LANDMARKS
    firsts, owners = RowIndex(coordinates).distinct()
    if len(firsts) <= most:
        distinct, places = np.unique(coordinates[firsts], axis=0, return_inverse=True)
        owners = places.ravel()[owners]
        return Landmarks(distinct, np.bincount(owners), owners)
    # Rows are drawn in the order of their hashes, so that their own order does not matter.
    drawn = np.repeat(firsts, np.bincount(owners))[sample_of(np.arange(len(points)), most)]
    chosen = np.unique(coordinates[drawn], axis=0)
    owners = nearest(chosen, coordinates, 1)[:, 0]
    stray = firsts[_are_far(coordinates, chosen, owners)[firsts]]
    drawn = np.concatenate([drawn, stray[sample_of(np.arange(len(stray)), most // _STRAY_SHARE)]])
    chosen, counts = np.unique(coordinates[drawn], axis=0, return_counts=True)
    return Landmarks(chosen, counts, nearest(chosen, coordinates, 1)[:, 0] if len(stray) else owners)


def _are_far(coordinates: Points, chosen: Points, owners: Rows) -> NDArray[np.bool_]:
    """Marks the rows that are far from their landmark, as those of a small group that has none are."""
    around = chosen[nearest(chosen, chosen, min(len(chosen), _AROUND))] - chosen[:, None]
    limits = _FAR**2 * np.einsum("ijk,ijk->ij", around, around).max(axis=1)
    gaps = coordinates - chosen[owners]
    return np.einsum("ij,ij->i", gaps, gaps) > limits[owners]


def nearest(points: Points, queries: Points, count: int) -> Rows:
    """The ``count`` nearest of ``points`` to each query, in no particular order."""
    found = np.empty((len(queries), count), dtype=np.int64)
    if points.shape[1] <= _MOST_TREE_DIMENSIONS:
        tree = KDTree(points)

        def search(part: slice) -> None:
            found[part] = tree.query(queries[part], count)[1].reshape(-1, count)
    else:
        fill = Euclidean(np.vstack([points, queries])).against(np.arange(len(points)))
        rows = len(points) + np.arange(len(queries))

        def search(part: slice) -> None:
            block = np.empty((len(rows[part]), len(points)), dtype=np.float32)
            fill(rows[part], block)
            found[part] = block.argpartition(count - 1)[:, :count]

    threads.for_each(search, [slice(low, low + 1024) for low in range(0, len(queries), 1024)])
    return found


def _coordinates(points: Points) -> Points:
    """The columns that vary, in a unit box; their leading principal components if there are many."""
    low, high = points.min(axis=0) / 2, points.max(axis=0) / 2  # Halved, so that nothing overflows.
    varies = np.flatnonzero(high > low)
    if len(varies) == 0:
        return np.zeros((len(points), 1))

    def boxed(rows: Points) -> Points:
        return _snapped((rows[:, varies] / 2 - low[varies]) / (high - low).max())

    if len(varies) <= FEW_DIMENSIONS:
        return boxed(points)
    sample = boxed(points[sample_of(np.arange(len(points)), _MOST_WIDE_LANDMARKS)])
    _, spreads, axes = np.linalg.svd(sample - sample.mean(axis=0), full_matrices=False)
    axes = axes[spreads >= 1e-6 * spreads[0]][:_MOST_DIMENSIONS]
    # Unlike a matrix product, einsum rounds every row alike, so equal rows stay equal.
    parts = np.array_split(points, 1 + points.size // 2**20)
    return _snapped(np.vstack([np.einsum("ij,kj->ik", boxed(part), axes) for part in parts]))


def _snapped(values: Points) -> Points:
    # A fine grid absorbs the rounding of a change of units, which would otherwise decide ties.
    return np.ascontiguousarray(np.rint(values * _GRID) / _GRID)
