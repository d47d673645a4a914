"""Finds each row's nearest cluster in O(k), and measures in full only the rows that are near a border.

A row's mean distance to a cluster is a smooth function of where it lies, so a weighted sum of its distances
to a few delegates comes close. Only where that leaves two clusters within the fit's error is the row measured
against their members.
"""

import numpy as np

from permclust import threads
from permclust._support.arrays import Floats, Ints
from permclust.metrics.base import Metric
from permclust_operators.jit import vector_kernel
from permclust_operators.protocols import Labels

_DELEGATES = 16  # For each cluster. Fewer fit worse, and so leave more rows near a border.
_FITTED = 256  # A fit uses this many of the cluster's members, and as many rows from anywhere.
_RIDGE = 1e-6  # It keeps the weights of delegates that are nearly alike from growing large.
_ROWS_AT_ONCE, _ENTRIES_AT_ONCE = 2**15, 2**24  # Few enough that Ctrl-C, which waits for them, is quick.


class _Cluster:
    """The mean distance to some ``members``: exactly, and by least squares from its `delegates`."""

    def __init__(self, metric: Metric, members: Ints, anywhere: Ints) -> None:
        self._fill, self._size = metric.against(members), len(members)
        self._step = metric.block_rows(len(members))
        self.delegates = np.resize(members, _DELEGATES)
        fitted = np.concatenate([members[-_FITTED:], anywhere])
        distances = metric.between(fitted, self.delegates).astype(np.float64)
        self.weights, self.offset, self.error = _fit(distances, self.mean_distances(fitted))

    def mean_distances(self, rows: Ints) -> Floats:
        means = np.empty(len(rows))
        for start in range(0, len(rows), self._step):
            part = slice(start, start + self._step)
            block = np.empty((len(rows[part]), self._size), dtype=np.float32)
            self._fill(rows[part], block)
            means[part] = block.mean(axis=1)
        return means


def _fit(distances: Floats, means: Floats) -> tuple[Floats, float, float]:
    """The weights and offset that best give ``means`` from rows of ``distances``, and the largest error.

    The weights are drawn towards a plain mean, which is right far from the cluster.
    """
    excess = means - distances.mean(axis=1)
    centred = distances - distances.mean(axis=1, keepdims=True)
    centred -= centred.mean(axis=0)
    products = np.einsum("ij,ik->jk", centred, centred)  # Unlike BLAS, einsum ignores the thread count.
    products += (_RIDGE * products.trace() or 1.0) * np.eye(_DELEGATES)
    changes = np.linalg.solve(products, np.einsum("ij,i->j", centred, excess))
    weights = 1 / _DELEGATES + changes - changes.mean()
    errors = means - np.einsum("ij,j->i", distances, weights)
    return weights, float(errors.max() + errors.min()) / 2, float(np.ptp(errors)) / 2


class NearestCluster:
    """The cluster of least mean distance, less its discount. Each one's ``members`` are in random order."""

    def __init__(self, metric: Metric, members: list[Ints], discounts: Floats, anywhere: Ints) -> None:
        def cluster(rows: Ints) -> _Cluster:
            return _Cluster(metric, rows, anywhere[:_FITTED])

        self._clusters = list(threads.in_order(cluster, members, threaded=metric.threaded))
        self._discounts = discounts
        self.rows_at_once = min(_ROWS_AT_ONCE, 1 + _ENTRIES_AT_ONCE // (len(members) * _DELEGATES))
        self._weights = np.array([one.weights for one in self._clusters], dtype=np.float32)
        self._offsets = np.array([one.offset for one in self._clusters]) - discounts
        self._errors = np.array([one.error for one in self._clusters])
        self._fill = metric.against(np.concatenate([one.delegates for one in self._clusters]))
        self._step = metric.block_rows(self._weights.size)

    def __call__(self, rows: Ints) -> Labels:
        means = self._rough_means(rows)
        errors = self._errors[:, None]
        may_be_nearest = means - errors <= (means + errors).min(axis=0)
        is_near_a_border = may_be_nearest.sum(axis=0) > 1
        means[~may_be_nearest] = np.inf
        for c, cluster in enumerate(self._clusters):
            doubtful = np.flatnonzero(may_be_nearest[c] & is_near_a_border)
            means[c, doubtful] = cluster.mean_distances(rows[doubtful]) - self._discounts[c]
        return means.argmin(axis=0)

    def _rough_means(self, rows: Ints) -> Floats:
        means = np.empty((len(self._clusters), len(rows)))
        for start in range(0, len(rows), self._step):
            some = rows[start : start + self._step]
            block = np.empty((len(some), self._weights.size), dtype=np.float32)
            self._fill(some, block)
            _weigh(block, self._weights, self._offsets, means, start)
        return means


@vector_kernel
def _weigh(block: np.ndarray, weights: np.ndarray, offsets: Floats, means: Floats, at: int) -> None:
    for i in range(len(block)):
        for c in range(len(weights)):
            total = np.float32(0.0)
            for j in range(_DELEGATES):
                total += weights[c, j] * block[i, np.uint64(c * _DELEGATES + j)]
            means[c, at + i] = total + offsets[c]
