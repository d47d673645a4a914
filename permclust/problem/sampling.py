"""For data whose matrix would not fit: choose a sample to search, and extend its labels to every point."""

import math

import numpy as np

from permclust import progress, threads
from permclust._support import memory
from permclust._support.arrays import Floats, Ints, Matrix
from permclust.clusters.streaming import sum_by_cluster
from permclust.constraints.sizes import Limits
from permclust.metrics.base import Metric
from permclust.problem.requested import HANDFUL
from permclust_operators.protocols import Labels

_USUAL_SIZE = 5000
_POINTS_PER_CLUSTER = 20
_FEWEST_CLUSTERS = 10  # A sample must have room for a handful of points in at least this many.
_FAR_SHARE = 0.1  # The share of a sample that is kept for rows which its even part leaves far away:
_FAR_REACH = 3  # those whose reach is this many times what nine rows in ten stay within.
_REFINEMENTS = 3
_SETTLED = 0.001  # The share of points that may still change cluster when refining ends.


def choose(metric: Metric, memory_limit: int, most_clusters: int, fewest_clusters: int, named: Ints) -> Ints:
    """Every row if the matrix fits. Otherwise an even random sample, plus the rows that it leaves far away.

    Those rows make small isolated groups and outliers appear whole. The choice depends on the data alone.
    The rows that are ``named`` in a pair are always taken.
    """
    n, room = metric.n_rows, math.isqrt(memory_limit // 4)
    if n <= room:
        return np.arange(n)
    least = min(n, HANDFUL * max(_FEWEST_CLUSTERS, fewest_clusters) + len(named))
    if room < least:
        raise MemoryError(
            f"the smallest useful sample, of {least:,} points, needs {memory.text(4 * least**2)} "
            f"for its distances, but memory_limit is {memory.text(memory_limit)}"
        )
    size = min(room - len(named), max(_USUAL_SIZE, _POINTS_PER_CLUSTER * most_clusters))
    n_far = int(_FAR_SHARE * size)
    even, rest = np.split(np.random.default_rng(0).permutation(n), [size - n_far])
    reach = _reach(metric, rest, even)
    farthest = np.argsort(-reach, kind="stable")[:n_far]
    far = farthest[reach[farthest] > _FAR_REACH * np.quantile(reach, 1 - _FAR_SHARE)]
    return np.unique(np.concatenate([even, rest[far], named]))


def extend(metric: Metric, sample: Ints, sample_labels: Labels, twins: Ints, floor: int) -> Labels:
    """A label for every row: that of its twin in the sample, or else of the cluster nearest on average."""
    k = int(sample_labels.max()) + 1
    labels = sample_labels[twins]
    labels[sample] = sample_labels
    is_open = twins < 0
    is_open[sample] = False
    rest = np.flatnonzero(is_open)
    members = sample
    for turn in range(1 + _REFINEMENTS if k > 1 and len(rest) else 0):
        rest = rest[labels[rest].argsort(kind="stable")]  # Wide data is measured faster in order.
        before = labels[rest]
        labels[rest] = _nearest(metric, rest, members, labels[members])
        if turn > 0 and np.mean(before != labels[rest]) < _SETTLED:
            break
        # Each refinement judges by other, and twice as many, of the points that now have labels.
        more = np.random.default_rng(turn).permutation(rest)[: len(sample) * 2 ** (turn + 1)]
        members = np.concatenate([sample, more])
    return Limits(k, k, floor).fit(
        labels, lambda points: mean_distances(metric, points, np.zeros_like(points))[0]
    )


def mean_distances(metric: Metric, members: Ints, labels: Labels) -> Floats:
    """k by n: each row's mean distance to each cluster of ``members``, which carry ``labels``."""
    sizes = np.bincount(labels)[:, None]
    memory.require(8 * len(sizes) * metric.n_rows, "resizing the clusters", "fewer clusters need less")
    means = np.empty((len(sizes), metric.n_rows))

    def store(part: slice, sums: Floats) -> None:
        means[:, part] = sums / sizes

    sum_by_cluster(metric, np.arange(metric.n_rows), members, labels, store, "Resizing")
    return means


def _nearest(metric: Metric, rows: Ints, members: Ints, labels: Labels) -> Labels:
    nearest = np.empty(len(rows), dtype=np.int64)
    sizes = np.bincount(labels)[:, None]

    def pick(part: slice, sums: Floats) -> None:
        nearest[part] = (sums / sizes).argmin(axis=0)

    sum_by_cluster(metric, rows, members, labels, pick, "Labelling every point")
    return nearest


def _reach(metric: Metric, rows: Ints, sample: Ints) -> Matrix:
    """The distance from each of ``rows`` within which ``sample`` has a handful of points."""
    reach = np.empty(len(rows), dtype=np.float32)
    fill = metric.against(sample)
    step = metric.block_rows(len(sample))

    def work(start: int) -> None:
        some = rows[start : start + step]
        block = np.empty((len(some), len(sample)), dtype=np.float32)
        fill(some, block)
        block.partition(HANDFUL - 1, axis=1)
        reach[start : start + step] = block[:, HANDFUL - 1]
        advance(len(some))

    with progress.bar("Choosing a sample", len(rows)) as advance:
        threads.for_each(work, range(0, len(rows), step), threaded=metric.threaded)
    return reach
