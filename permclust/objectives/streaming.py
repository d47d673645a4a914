"""Exact sums over clusters without a matrix: distances are computed a block at a time, and dropped."""

from collections.abc import Callable

import numpy as np

from permclust import progress, threads
from permclust.metrics.base import Block, Metric, Rows
from permclust.objectives import table_kernels
from permclust.objectives.table_kernels import Floats, Ints
from permclust_operators.jit import vector_kernel
from permclust_operators.protocols import Labels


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

    sum_by_cluster(metric, rows[order], rows, labels, measure, "Scoring every point")
    return out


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
