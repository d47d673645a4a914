"""The best silhouette among the levels of a hierarchy."""

import numpy as np

from permclust._support.arrays import Ints, Matrix
from permclust.clusters.silhouettes import PLAIN, Fit, measure, merge
from permclust.clusters.sums import ClusterSums, row_totals
from permclust.clusters.updates import Sums
from permclust_operators.geometry import Geometry
from permclust_operators.jit import kernel
from permclust_operators.protocols import Labels


def best_silhouette(distances: Matrix, labels: Labels, merges: Ints, least_size: int) -> float:
    """The highest mean silhouette, or 0, of ``labels`` and after each of ``merges``: pairs of points.

    Points in a cluster of fewer than ``least_size`` score 0.
    """
    geometry = Geometry.of(distances, np.ones(len(labels)), np.ones_like(labels))
    table = ClusterSums(geometry, row_totals(geometry), int(labels.max()) + 1).assign(labels)
    return _best_total(table, Fit.empty(len(labels)), PLAIN, merges, least_size) / len(labels)


@kernel
def _best_total(table: Sums, fit: Fit, variant: int, merges: Ints, least_size: int) -> float:
    best = 0.0
    measure(table, fit, variant)
    for level in range(len(merges) + 1):
        if level > 0:
            merge(table, fit, variant, merges[level - 1, 0], merges[level - 1, 1])
        total = 0.0
        for j in range(len(fit.shares)):
            if fit.mass[j] >= least_size:
                total += fit.shares[j]
        best = max(best, total)
    return best
