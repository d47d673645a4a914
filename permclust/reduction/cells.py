"""Divides clusters into small compact cells, whose means can stand for the rows without being any of them."""

import numpy as np

from permclust._support.arrays import Floats
from permclust.clusters.lloyd import means_of
from permclust.metrics.neighbours import Index
from permclust.reduction.isolation import FEWEST_ROWS
from permclust_operators.protocols import Labels


def cells_of(points: Floats, labels: Labels, size: int = FEWEST_ROWS) -> Labels:
    """A cell for each point, of about ``size`` points, within its cluster. It costs a cluster's size squared.

    No cell has fewer than `FEWEST_ROWS`, unless its whole cluster has.
    """
    cells, n_cells = np.empty(len(labels), dtype=np.int64), 0
    for cluster in np.unique(labels):
        members = np.flatnonzero(labels == cluster)
        cells[members] = n_cells + _cells(points[members], len(members) // size)
        n_cells = cells[members].max() + 1
    return cells


def _cells(points: Floats, count: int) -> Labels:
    """Ward's clusters, of which the smallest are dissolved until none is too small."""
    from scipy.cluster.hierarchy import fcluster, linkage

    if count < 2:
        return np.zeros(len(points), dtype=np.int64)
    cells = fcluster(linkage(points, "ward"), count, "maxclust").astype(np.int64) - 1
    while (sizes := np.bincount(cells)).min() < FEWEST_ROWS:
        n_dissolved = (np.count_nonzero(sizes < FEWEST_ROWS) + 2) // 3  # The others may yet be filled.
        kept = np.sort(sizes.argsort(kind="stable")[n_dissolved:])
        is_loose = ~np.isin(cells, kept)
        nearest = Index(means_of(points, cells)[kept]).nearest(points[is_loose])
        cells = kept.searchsorted(cells)
        cells[is_loose] = nearest
    return cells
