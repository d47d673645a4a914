"""Exact sums over clusters without a matrix: distances are computed a block at a time, and dropped."""

from collections.abc import Callable

import numpy as np

from permclust import progress, threads
from permclust.metrics.base import Block, Metric, Rows
from permclust.objectives import table_kernels
from permclust.objectives.table_kernels import Floats, Ints
from permclust_operators.jit import vector_kernel
from permclust_operators.protocols import Labels

_TASK = "Scoring every point"
_MOST_FOR_SYMMETRY = 256  # Clusters; it keeps a sum for each of them and each point.


def sum_by_cluster(
    metric: Metric, rows: Rows, members: Rows, labels: Labels, use: Callable[[slice, Floats], None], task: str
) -> None:
    """Sum the distances from ``rows`` to each cluster of ``members``, which carry ``labels``.

    ``use(part, sums)`` is called, from any thread, with the k-by-m sums of each ``rows[part]``.
    """
    order = np.argsort(labels, kind="stable")
    bounds = np.concatenate([[0], np.bincount(labels).cumsum()])
    fill, step = metric.against(members[order]), metric.block_rows(len(members))
    batch = max(step, min(256, 2**24 // len(members)))

    def work(start: int) -> None:
        mine = rows[start : start + batch]
        block = np.empty((min(step, len(mine)), len(members)), dtype=np.float32)
        sums = np.empty((len(bounds) - 1, len(mine)))
        for at in range(0, len(mine), step):
            some = mine[at : at + step]
            fill(some, block[: len(some)])
            _sum_runs(block[: len(some)], bounds, sums, at)
        use(slice(start, start + len(mine)), sums)
        progress_bar(len(mine))

    with progress.bar(task, len(rows)) as progress_bar:
        threads.for_each(work, range(0, len(rows), batch), threaded=metric.threaded)


def shares(metric: Metric, rows: Rows, labels: Labels, kind: int) -> Floats:
    """Each row's silhouette of the given ``kind``; ``labels`` run from 0 to k-1."""
    order, sizes, out = np.argsort(labels, kind="stable"), np.bincount(labels), np.empty(len(rows))

    def measure(part: slice, sums: Floats) -> None:
        work = np.empty((table_kernels.WORK_ROWS, sums.shape[1]))
        table_kernels.measure(sums.sum(axis=0), sums, sizes, labels[order[part]], work, kind)
        out[order[part]] = work[table_kernels.SPARE]

    if not metric.threaded and len(sizes) <= _MOST_FOR_SYMMETRY:
        measure(slice(None), _sum_by_symmetry(metric, rows[order], labels[order]))
    else:
        sum_by_cluster(metric, rows[order], rows, labels, measure, _TASK)
    return out


def _sum_by_symmetry(metric: Metric, rows: Rows, labels: Labels) -> Floats:
    """All k-by-n sums, for sorted ``labels``, from half of the distances. For metrics that are dear."""
    n, step = len(rows), metric.block_rows(len(rows))
    bounds = np.searchsorted(labels, np.arange(labels[-1] + 2))
    sums = np.zeros((len(bounds) - 1, n))
    with progress.bar(_TASK, n * n) as advance:
        for start in range(0, n, step):
            stop = min(start + step, n)
            block = np.empty((stop - start, stop), dtype=np.float32)
            metric.against(rows[:stop])(rows[start:stop], block)
            _sum_runs(block, np.minimum(bounds, stop), sums, start)
            for c in range(labels[start], labels[stop - 1] + 1):
                members = np.arange(max(bounds[c], start), min(bounds[c + 1], stop)) - start
                table_kernels.add_rows(block, members, 1.0, sums[c, :start], 0)
            advance(stop**2 - start**2)
    return sums


def score(metric: Metric, rows: Rows, labels: Labels, kind: int) -> float:
    """The score of ``rows`` with ``labels`` from 0 to k-1."""
    parts = labels.max() + 1 if kind == table_kernels.MACRO else len(rows)
    return float(shares(metric, rows, labels, kind).sum() / parts)


@vector_kernel
def _sum_runs(block: Block, bounds: Ints, sums: Floats, at: int) -> None:
    for i in range(len(block)):
        for c in range(len(bounds) - 1):
            run, total = block[i, bounds[c] : bounds[c + 1]], 0.0
            for j in range(len(run)):
                total += np.float64(run[j])
            sums[c, at + i] = total
