"""Extends a sample's clusters to every row, in O(nk).

A row joins the cluster that is nearest on average. Its mean distance to a cluster is a smooth function of
where it lies, so a weighted sum of its distances to a few delegates comes close. Only where that leaves two
clusters within the fit's error is the row measured against their members.
"""

from collections.abc import Callable

import numpy as np

from permclust import progress, threads
from permclust._support import memory
from permclust._support.arrays import Floats, Ints
from permclust.clusters.streaming import sum_by_cluster
from permclust.metrics.base import Metric
from permclust_operators.jit import vector_kernel
from permclust_operators.protocols import Labels

_DELEGATES = 16  # For each cluster. Fewer fit worse, and so leave more rows near a border.
_MEMBERS = 512  # They place a cluster's centre within a twentieth of its radius.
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


class _NearestCluster:
    """Finds the cluster of least mean distance, from ``members`` in random order and their ``labels``."""

    def __init__(self, metric: Metric, members: Ints, labels: Labels, most_members: Ints) -> None:
        def cluster(c: int) -> _Cluster:
            return _Cluster(metric, members[labels == c][: most_members[c]], members[:_FITTED])

        self._clusters = list(threads.in_order(cluster, range(len(most_members)), threaded=metric.threaded))
        self._weights = np.array([one.weights for one in self._clusters], dtype=np.float32)
        self._offsets = np.array([one.offset for one in self._clusters])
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
            means[c, doubtful] = cluster.mean_distances(rows[doubtful])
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


def extend(metric: Metric, sample: Ints, sample_labels: Labels, twins_of: Callable[[Ints], Ints]) -> Labels:
    """A label for every row. One that has a twin in the sample, by ``twins_of``, gets the twin's label."""
    n, k = metric.n_rows, int(sample_labels.max()) + 1
    labels = np.zeros(n, dtype=np.int64)
    if k == 1:
        return labels
    nearest_cluster = _with_enough_members(metric, sample, sample_labels)
    step = min(_ROWS_AT_ONCE, 1 + _ENTRIES_AT_ONCE // (k * _DELEGATES))

    def work(start: int) -> None:
        rows = np.arange(start, min(start + step, n))
        twins = twins_of(rows)
        labels[start : start + step] = sample_labels[twins]
        labels[rows[twins < 0]] = nearest_cluster(rows[twins < 0])
        advance(len(rows))

    with progress.bar("Labelling every point", n) as advance:
        threads.for_each(work, range(0, n, step), threaded=metric.threaded)
    labels[sample] = sample_labels
    return labels


def _with_enough_members(metric: Metric, sample: Ints, sample_labels: Labels) -> _NearestCluster:
    """Where clusters have few points in the sample, more rows are labelled first, to serve as members."""
    rng, sizes = np.random.default_rng(0), np.bincount(sample_labels)
    order = rng.permutation(len(sample))
    members, labels = sample[order], sample_labels[order]
    nearest_cluster = _NearestCluster(metric, members, labels, sizes)
    wanted = min(metric.n_rows, _MEMBERS * len(sizes))
    if wanted < 2 * len(sample):
        return nearest_cluster
    more = rng.choice(metric.n_rows, wanted, replace=False)
    more = more[~np.isin(more, sample)]
    parts = np.array_split(more, 1 + len(more) * len(sizes) * _DELEGATES // _ENTRIES_AT_ONCE)
    labels = np.concatenate([labels, *threads.in_order(nearest_cluster, parts, threaded=metric.threaded)])
    return _NearestCluster(metric, np.concatenate([members, more]), labels, np.maximum(sizes, _MEMBERS))


def mean_distances(metric: Metric, rows: Ints, members: Ints, labels: Labels) -> Floats:
    """k by m: the mean distance from each of ``rows`` to each cluster of ``members``, by their ``labels``."""
    sizes = np.bincount(labels)[:, None]
    memory.require(8 * len(sizes) * len(rows), "resizing the clusters", "fewer clusters need less")
    means = np.empty((len(sizes), len(rows)))

    def store(part: slice, sums: Floats) -> None:
        means[:, part] = sums / sizes

    sum_by_cluster(metric, rows, members, labels, store, "Measuring the clusters")
    return means
