"""Exact silhouettes in O(n) memory, for rows that have no matrix."""

from typing import TYPE_CHECKING

import numpy as np

from permclust._support.arrays import Floats, Ints
from permclust.clusters.streaming import sum_by_cluster, sum_by_symmetry
from permclust.clusters.updates import Sums
from permclust.objectives.silhouette.scoring import PLAIN, Fit, measure
from permclust_operators.protocols import Labels

if TYPE_CHECKING:
    from permclust.metrics.base import Metric

_TASK = "Scoring every point"
_MOST_FOR_SYMMETRY = 256  # Clusters, since symmetry keeps a sum for each of them and each point.


def shares(metric: "Metric", rows: Ints, labels: Labels, variant: int = PLAIN) -> Floats:
    """Each row's share of the score; ``labels`` run from 0 to k-1."""
    order = np.argsort(labels, kind="stable")
    sizes = np.bincount(labels)
    values = np.empty(len(rows))

    def finish(part: slice, sums: Floats) -> None:
        fit = Fit.empty(sums.shape[1])
        measure(Sums(sums.sum(axis=0), sums, sizes, labels[order[part]]), fit, variant)
        values[order[part]] = fit.shares

    if len(sizes) <= _MOST_FOR_SYMMETRY:
        finish(slice(None), sum_by_symmetry(metric, rows[order], labels[order], _TASK))
    else:
        sum_by_cluster(metric, rows[order], rows, labels, finish, _TASK)
    return values
