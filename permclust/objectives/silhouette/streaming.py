"""Exact silhouettes in O(n) memory, for rows that have no matrix."""

import numpy as np

from permclust._support.arrays import Floats, sums_by
from permclust.clusters.silhouettes import PLAIN, Fit, measure
from permclust.clusters.updates import Sums
from permclust.metrics.sums import sum_by_cluster, sum_by_symmetry
from permclust.reduction.labelled import Labelled
from permclust_operators.protocols import Labels

_TASK = "Scoring every point"
_MOST_FOR_SYMMETRY = 256  # Clusters, since symmetry keeps a sum for each of them and each point.


def shares(labelled: Labelled, variant: int = PLAIN) -> Floats:
    """Each point's silhouette, divided by its cluster's mass for the macro variant."""
    order = np.argsort(labelled.labels, kind="stable")
    positions, labels, weights = labelled.positions[order], labelled.labels[order], labelled.weights[order]
    masses = sums_by(labels, weights)
    values = np.empty(len(order))

    def finish(part: slice, sums: Floats) -> None:
        values[order[part]] = shares_from_sums(sums, masses, labels[part], variant)

    if len(masses) <= _MOST_FOR_SYMMETRY:
        finish(slice(None), sum_by_symmetry(labelled.metric, positions, weights, labels, _TASK))
    else:
        sum_by_cluster(labelled.metric, positions, positions, weights, labels, finish, _TASK)
    return values


def shares_from_sums(sums: Floats, masses: Floats, labels: Labels, variant: int) -> Floats:
    """The shares of some points, given their ``labels`` and their k-by-m ``sums`` to whole clusters."""
    fit, in_use = Fit.empty(len(labels)), np.ones(len(masses), dtype=np.int64)
    counts, weights = np.ones_like(labels), np.ones(len(labels))  # These change no point's own share.
    measure(Sums(sums.sum(axis=0), sums, in_use, masses, labels, counts, weights), fit, variant)
    return fit.shares
