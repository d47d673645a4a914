"""For data whose matrix would not fit: choose a sample to search, and extend its labels to every point."""

import math

import numpy as np
from numpy.typing import NDArray

from permclust import progress, threads
from permclust._support import memory
from permclust.clusters.streaming import sum_by_cluster
from permclust.constraints.sizes import Limits
from permclust.metrics.base import Metric, Rows
from permclust_operators.protocols import Labels

_USUAL_SIZE = 5000
_POINTS_PER_CLUSTER = 20
_FEWEST_PER_CLUSTER = 5
_REFINEMENTS = 3
_SETTLED = 0.001  # The share of points that may still change cluster when refining ends.


def choose(metric: Metric, memory_limit: int, most_clusters: int, fewest_clusters: int) -> Rows:
    """Every row if the matrix fits. Otherwise an even random sample, plus the rows that it leaves far away.

    Those rows make small isolated groups and outliers appear whole. The choice depends on the data alone.
    """
    n, room = metric.n_rows, math.isqrt(memory_limit // 4)
    if n <= room:
        return np.arange(n)
    least = min(n, _FEWEST_PER_CLUSTER * max(10, fewest_clusters))
    if room < least:
        raise MemoryError(
            f"the smallest useful sample, of {least:,} points, needs {memory.text(4 * least**2)} "
            f"for its distances, but memory_limit is {memory.text(memory_limit)}"
        )
    size = min(room, max(_USUAL_SIZE, _POINTS_PER_CLUSTER * most_clusters))
    shuffled = np.random.default_rng(0).permutation(n)
    even, rest = shuffled[: size - size // 10], shuffled[size - size // 10 :]
    reach = _reach(metric, rest, even)
    farthest = np.argsort(-reach, kind="stable")[: size // 10]
    far = farthest[reach[farthest] > 3 * np.quantile(reach, 0.9)]
    return np.sort(np.concatenate([even, rest[far]]))


def extend(metric: Metric, sample: Rows, sample_labels: Labels, floor: int) -> Labels:
    """A label for every row. Each joins the cluster nearest on average, and then that is refined."""
    n, k = metric.n_rows, int(sample_labels.max()) + 1
    labels = np.zeros(n, dtype=np.int64)
    labels[sample] = sample_labels
    rest = np.setdiff1d(np.arange(n), sample)
    members = sample
    for turn in range(1 + _REFINEMENTS if k > 1 else 0):
        rest = rest[labels[rest].argsort(kind="stable")]  # Wide data is measured faster in order.
        before, labels[rest] = labels[rest], _nearest(metric, rest, members, labels[members])
        if turn and np.mean(before != labels[rest]) < _SETTLED:
            break
        # Each refinement judges by other, and more, of the points that now have labels.
        members = np.concatenate(
            [sample, np.random.default_rng(turn).permutation(rest)[: len(sample) << turn + 1]]
        )

    def distance_to(points: Rows) -> NDArray[np.float64]:
        total = np.empty(n)
        one_cluster = np.zeros(len(points), dtype=np.int64)
        sum_by_cluster(
            metric,
            np.arange(n),
            points,
            one_cluster,
            lambda part, sums: np.copyto(total[part], sums[0]),
            "Resizing",
        )
        return total / len(points)

    return Limits(k, k, floor).fit(labels, distance_to)


def _nearest(metric: Metric, rows: Rows, members: Rows, labels: Labels) -> Labels:
    nearest, sizes = np.empty(len(rows), dtype=np.int64), np.bincount(labels)[:, None]

    def pick(part: slice, sums: NDArray[np.float64]) -> None:
        nearest[part] = (sums / sizes).argmin(axis=0)

    sum_by_cluster(metric, rows, members, labels, pick, "Labelling every point")
    return nearest


def _reach(metric: Metric, rows: Rows, sample: Rows) -> NDArray[np.float32]:
    """The distance from each of ``rows`` to its fifth nearest point in ``sample``."""
    reach, fill, step = (
        np.empty(len(rows), dtype=np.float32),
        metric.against(sample),
        metric.block_rows(len(sample)),
    )

    def work(start: int) -> None:
        some = rows[start : start + step]
        block = np.empty((len(some), len(sample)), dtype=np.float32)
        fill(some, block)
        block.partition(4, axis=1)
        reach[start : start + step] = block[:, 4]
        advance(len(some))

    with progress.bar("Choosing a sample", len(rows)) as advance:
        threads.for_each(work, range(0, len(rows), step), threaded=metric.threaded)
    return reach
