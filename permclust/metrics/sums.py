"""Exact sums over clusters without a matrix: distances are computed a block at a time, and dropped."""

from collections.abc import Callable

import numpy as np

from permclust import progress, threads
from permclust._support.arrays import ZERO, Floats, Ints, Matrix
from permclust.clusters.updates import add_rows
from permclust.metrics.base import Metric
from permclust_operators.jit import vector_kernel
from permclust_operators.protocols import Labels

_ROWS_PER_TASK = 256  # Enough that Python's share of a thread's work is small.
_ENTRIES_PER_TASK = 2**24  # Few enough that Ctrl-C, which waits for a task, is quick.
_TILE_COLUMNS = 4096  # Their coordinates and their sums stay in the processor's cache.
_FEWEST_STRIPS = 8  # Each strip's corner is computed twice.


def sum_by_cluster(
    metric: Metric,
    rows: Ints,
    members: Ints,
    weights: Floats,
    labels: Labels,
    use: Callable[[slice, Floats], None],
    task: str | None,
) -> None:
    """Sum the distances from ``rows`` to each cluster of ``members``, which carry ``weights`` and ``labels``.

    ``use(part, sums)`` is called, from any thread, with the k-by-m sums of each ``rows[part]``.
    ``task`` is the text of its progress bar.
    """
    bounds = np.concatenate([[0], np.bincount(labels).cumsum()])
    by_cluster = np.argsort(labels, kind="stable")
    fill, weights = metric.against(members[by_cluster]), weights[by_cluster]
    step = metric.block_rows(len(members))
    batch = max(step, min(_ROWS_PER_TASK, _ENTRIES_PER_TASK // len(members)))

    def work(start: int) -> None:
        part = rows[start : start + batch]
        block = np.empty((min(step, len(part)), len(members)), dtype=np.float32)
        sums = np.zeros((len(bounds) - 1, len(part)))
        for at in range(0, len(part), step):
            some = part[at : at + step]
            fill(some, block[: len(some)])
            _sum_runs(block[: len(some)], weights, bounds, sums, at)
        use(slice(start, start + len(part)), sums)
        advance(len(part))

    with progress.bar(task, len(rows)) as advance:
        threads.for_each(work, range(0, len(rows), batch), threaded=metric.threaded)


def sum_by_symmetry(metric: Metric, rows: Ints, weights: Floats, labels: Labels, task: str) -> Floats:
    """All k-by-n sums, for sorted ``labels``, from half of the distances.

    A strip of rows is measured against all rows up to its end. Summing along it gives the strip's own sums,
    and summing down it gives what it adds to those of the earlier rows.
    """
    n = len(rows)
    step = metric.block_rows(min(n, _TILE_COLUMNS) if metric.threaded else n)
    height = max(step, min(_ROWS_PER_TASK, n // _FEWEST_STRIPS))
    width = max(height, _TILE_COLUMNS) if metric.threaded else n
    fills = [metric.against(rows[low : low + width]) for low in range(0, n, width)]
    bounds = np.searchsorted(labels, np.arange(labels[-1] + 2))

    def strip(start: int) -> tuple[Floats, Floats]:
        stop = min(start + height, n)
        along = np.zeros((len(bounds) - 1, stop - start))
        down = np.zeros((labels[stop - 1] - labels[start] + 1, start))
        for low, fill in zip(range(0, stop, width), fills, strict=False):
            high = min(low + width, n)
            if high > stop:
                high, fill = stop, metric.against(rows[low:stop])
            runs = bounds.clip(low, high) - low
            for at in range(start, stop, step):
                part = slice(at, min(at + step, stop))
                block = np.empty((len(rows[part]), high - low), dtype=np.float32)
                fill(rows[part], block)
                _sum_runs(block, weights[low:high], runs, along, at - start)
                _sum_down(block, weights[part], labels[part] - labels[start], down, low)
        return along, down

    sums = np.zeros((len(bounds) - 1, n))
    starts = range(0, n, height)
    with progress.bar(task, n * n) as advance:
        strips = threads.in_order(strip, starts, threaded=metric.threaded)
        for start, (along, down) in zip(starts, strips, strict=True):
            stop = start + along.shape[1]
            sums[:, start:stop] = along
            sums[labels[start] : labels[stop - 1] + 1, :start] += down
            advance(stop**2 - start**2)
    return sums


@vector_kernel
def _sum_down(block: Matrix, weights: Floats, labels: Labels, sums: Floats, low: int) -> None:
    """Add each row of ``block`` to the sums of its label, from column ``low`` on and as far as they go."""
    high = min(low + block.shape[1], sums.shape[1])
    rows, start = np.arange(len(block)), 0
    for stop in range(1, len(block) + 1):
        if stop == len(block) or labels[stop] != labels[start]:
            add_rows(block, weights, rows[start:stop], 1.0, sums[labels[start], low:high], ZERO)
            start = stop


@vector_kernel
def _sum_runs(block: Matrix, weights: Floats, bounds: Ints, sums: Floats, at: int) -> None:
    for i in range(len(block)):
        for c in range(len(bounds) - 1):
            run = block[i, bounds[c] : bounds[c + 1]]
            run_weights = weights[bounds[c] : bounds[c + 1]]
            total = 0.0
            for j in range(len(run)):
                total += run_weights[j] * run[j]
            sums[c, at + i] += total
