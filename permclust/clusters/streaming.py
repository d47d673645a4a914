"""Exact sums over clusters without a matrix: distances are computed a block at a time, and dropped."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from permclust import progress, threads
from permclust._support.arrays import Floats, Ints, Matrix
from permclust.clusters.updates import add_rows
from permclust_operators.jit import vector_kernel
from permclust_operators.protocols import Labels

if TYPE_CHECKING:
    from permclust.metrics.base import Metric

_ROWS_PER_TASK = 256  # Enough that Python's share of a thread's work is small.
_ENTRIES_PER_TASK = 2**24  # Few enough that Ctrl-C, which waits for a task, is quick.


def sum_by_cluster(
    metric: "Metric",
    rows: Ints,
    members: Ints,
    labels: Labels,
    use: Callable[[slice, Floats], None],
    task: str,
) -> None:
    """Sum the distances from ``rows`` to each cluster of ``members``, which carry ``labels``.

    ``use(part, sums)`` is called, from any thread, with the k-by-m sums of each ``rows[part]``.
    """
    bounds = np.concatenate([[0], np.bincount(labels).cumsum()])
    fill = metric.against(members[np.argsort(labels, kind="stable")])
    step = metric.block_rows(len(members))
    batch = max(step, min(_ROWS_PER_TASK, _ENTRIES_PER_TASK // len(members)))

    def work(start: int) -> None:
        part = rows[start : start + batch]
        block = np.empty((min(step, len(part)), len(members)), dtype=np.float32)
        sums = np.empty((len(bounds) - 1, len(part)))
        for at in range(0, len(part), step):
            some = part[at : at + step]
            fill(some, block[: len(some)])
            _sum_runs(block[: len(some)], bounds, sums, at)
        use(slice(start, start + len(part)), sums)
        advance(len(part))

    with progress.bar(task, len(rows)) as advance:
        threads.for_each(work, range(0, len(rows), batch), threaded=metric.threaded)


def sum_by_symmetry(metric: "Metric", rows: Ints, labels: Labels, task: str) -> Floats:
    """All k-by-n sums, for sorted ``labels``, from half of the distances. For metrics that are costly."""
    n = len(rows)
    step = metric.block_rows(n)
    bounds = np.searchsorted(labels, np.arange(labels[-1] + 2))
    sums = np.zeros((len(bounds) - 1, n))
    with progress.bar(task, n * n) as advance:
        for start in range(0, n, step):
            stop = min(start + step, n)
            block = np.empty((stop - start, stop), dtype=np.float32)
            metric.against(rows[:stop])(rows[start:stop], block)
            _sum_runs(block, np.minimum(bounds, stop), sums, start)
            for c in range(labels[start], labels[stop - 1] + 1):
                members = np.arange(max(bounds[c], start), min(bounds[c + 1], stop)) - start
                add_rows(block, members, 1.0, sums[c, :start], 0)
            advance(stop**2 - start**2)
    return sums


@vector_kernel
def _sum_runs(block: Matrix, bounds: Ints, sums: Floats, at: int) -> None:
    for i in range(len(block)):
        for c in range(len(bounds) - 1):
            run = block[i, bounds[c] : bounds[c + 1]]
            total = 0.0
            for j in range(len(run)):
                total += np.float64(run[j])
            sums[c, at + i] = total
