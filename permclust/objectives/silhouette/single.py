"""The score of one partition on its own, with nothing kept for the next."""

import numpy as np

from permclust._support.arrays import Floats, Ints, Matrix
from permclust.clusters.silhouettes import Fit, measure
from permclust.clusters.sums import THREADED_ENTRIES, ClusterSums
from permclust.clusters.updates import RUNS, Plan, Sums, update
from permclust_operators.geometry import Geometry
from permclust_operators.jit import kernel
from permclust_operators.protocols import Labels


def score_once(geometry: Geometry, totals: Floats, labels: Labels, k: int, variant: int) -> float:
    """The score of ``labels`` from 0 to k-1. ``totals`` are the weighted sums of the matrix's rows."""
    if geometry.matrix.size < 2 * THREADED_ENTRIES:
        return _score_once(geometry.matrix, geometry.counts, geometry.weights, totals, labels, k, variant)
    return measure(ClusterSums(geometry, totals, k).assign(labels), Fit.empty(len(labels)), variant)


@kernel
def _score_once(
    distances: Matrix, counts: Ints, weights: Floats, totals: Floats, labels: Labels, k: int, variant: int
) -> float:
    """For a few hundred points, making these arrays in Python would take longer than the score."""
    n = len(labels)
    floats, ints, slots = np.empty((9, n)), np.empty((3, n), np.int64), np.empty((3, k), np.int64)
    table = Sums(totals, np.empty((k, n)), np.zeros(k, np.int64), np.empty(k), labels.copy(), counts, weights)
    plan = Plan(ints[:2].ravel(), np.empty(RUNS * k + 2, np.int64), slots[0], slots[1], slots[2], floats[8])
    update(distances, table, labels, plan, n)
    fit = Fit(floats[0], floats[1], floats[2], floats[3], floats[4], floats[5], floats[6], floats[7], ints[2])
    return measure(table, fit, variant)
