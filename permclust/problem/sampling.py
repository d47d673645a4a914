"""Chooses the sample that is searched when the matrix of all rows would not fit.

An even random sample shows the large clusters. It would miss an outlier or a small isolated group, so every
row is checked against it, in O(n), and those that lie far from it are added.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from permclust import progress, threads
from permclust._support import memory
from permclust._support.arrays import Floats, Ints, Matrix, blocks
from permclust.metrics.base import Metric
from permclust.metrics.scan import Scan
from permclust.problem.outliers import SPACING_RANK
from permclust.problem.requested import HANDFUL
from permclust_operators.jit import kernel

USUAL_SIZE = 5000
POINTS_PER_CLUSTER = 20  # Enough to show where a cluster lies, and how wide it is.
_FEWEST_CLUSTERS = 10  # A sample must have room for a handful of points in at least this many.
_FAR_SHARE = 0.1  # The most far rows, as a share of the even sample.
_FAR = 3  # In spacings. Outliers and islands are farther off than this, so none is passed over.
_UNRESOLVED = 0.05  # With more of its own points far off, a sample is too thin for the data's many clusters.
_ORDINARY = 0.9  # A spacing above this quantile is that of stray points, and makes no row near.
_EMPTY = 0.25  # Along a tail, the middle of a step has about as many rows as its far end, or more.
_FIRST_PIVOTS, _PIVOT_GROWTH = 32, 4
_ROWS_AT_ONCE = 2**16


@dataclass(frozen=True)
class Sample:
    """Some ``rows``, in order, and those among them that were added for being ``far`` from the rest."""

    rows: Ints
    far: Ints
    has_grown: bool = False


@dataclass(frozen=True)
class _EvenSample:
    """Random ``rows``, in random order.

    A point's ``reach`` is the distance within which it has a handful of points. The farthest of those is
    ``across`` from it: across the gap, if the point is isolated. Its ``spacing`` is that around this one.
    """

    rows: Ints
    reach: Floats
    across: Ints
    spacing: Floats

    @classmethod
    def of(cls, metric: Metric, size: int) -> "_EvenSample":
        rows = np.random.default_rng(0).choice(metric.n_rows, size, replace=False)
        reach, spacing, across = np.empty(size), np.empty(size), np.empty(size, dtype=np.int64)
        fill, step = metric.against(rows), metric.block_rows(size)

        def work(start: int) -> None:
            part = slice(start, start + step)
            block = np.empty((len(rows[part]), size), dtype=np.float32)
            fill(rows[part], block)
            _survey(block, reach[part], across[part], spacing[part])

        threads.for_each(work, range(0, size, step), threaded=metric.threaded)
        return cls(rows, reach, across, spacing[across].clip(max=np.quantile(spacing, _ORDINARY)))

    @property
    def is_too_thin(self) -> bool:
        """Whether many of its points are in groups of less than a handful, beside groups of more."""
        beside = self.reach[self.across]
        return bool(np.mean((self.reach > _FAR * beside) & (beside > 0)) > _UNRESOLVED)


def choose(
    metric: Metric, memory_limit: int, fewest: int, n_clusters: int, may_grow: bool, named: Ints
) -> Sample:
    """Every row if the matrix fits, and otherwise a sample, which depends on the data alone.

    The sample must have room for the ``fewest`` clusters, and suits ``n_clusters`` if memory allows. If it
    ``may_grow``, it does so while the data has more clusters than it can show. It holds the rows that are
    ``named`` in a pair.
    """
    n, room = metric.n_rows, math.isqrt(memory_limit // 4)
    if n <= room:
        return Sample(np.arange(n), named[:0])
    least = min(n, HANDFUL * max(_FEWEST_CLUSTERS, fewest) + len(named))
    if room < least:
        raise MemoryError(
            f"the smallest useful sample, of {least:,} points, needs {memory.text(4 * least**2)} "
            f"for its distances, but memory_limit is {memory.text(memory_limit)}"
        )

    room -= len(named)
    largest = room - int(_FAR_SHARE * room)
    size = usual = min(largest, max(USUAL_SIZE, POINTS_PER_CLUSTER * n_clusters))
    even = _EvenSample.of(metric, size)
    while may_grow and size < largest and even.is_too_thin:
        size = min(2 * size, largest)
        even = _EvenSample.of(metric, size)
    far = _spread_out(metric, *_far_rows(metric, even), int(_FAR_SHARE * size))
    others = np.union1d(even.rows, named)
    return Sample(np.union1d(others, far), np.setdiff1d(far, others), size > usual)


def is_crowded(n_points: int, n_groups: int) -> bool:
    """Whether a sample has so few points for each group that it shows, that it has missed others."""
    return 3 * n_points < 2 * POINTS_PER_CLUSTER * n_groups


def clusters_shown_by(n_points: int) -> int:
    """The most clusters that a search of so many points looks for by default. It binds only a sample."""
    return max(USUAL_SIZE, n_points) // POINTS_PER_CLUSTER


def are_gaps(metric: Metric, ends: Ints) -> NDArray[np.bool_]:
    """For each pair of rows in ``ends``: whether far fewer rows lie between them than at the first."""
    lengths = metric.between(ends[:, 0], ends[:, 1]).diagonal()
    fill = metric.against(ends.T.ravel())

    def count(part: slice) -> Ints:
        block = np.empty((part.stop - part.start, ends.size), dtype=np.float32)
        fill(np.arange(part.start, part.stop), block)
        from_first, from_second = np.split(block / np.tile(lengths, 2), 2, axis=1)
        is_between = np.maximum(from_first, from_second) < 2 / 3
        return np.array([(from_first < 1 / 3).sum(axis=0), is_between.sum(axis=0)])

    at_first, between = np.sum(
        list(threads.in_order(count, blocks(metric.n_rows, ends.size), threaded=metric.threaded)), axis=0
    )
    return between < _EMPTY * at_first


def _far_rows(metric: Metric, even: _EvenSample) -> tuple[Ints, Floats]:
    """The rows that are far from the sample, and about the reach of each.

    A row is near if any few pivots from the sample show it to be, so only the rest meet more of them.
    """
    counts = [_FIRST_PIVOTS]
    while counts[-1] < len(even.rows):
        counts.append(_PIVOT_GROWTH * counts[-1])
    scans = [Scan(metric, even.rows[:count]) for count in counts]

    def far_among(start: int) -> tuple[Ints, Floats]:
        rows = np.arange(start, min(start + _ROWS_AT_ONCE, metric.n_rows))
        advance(len(rows))
        for scan in scans:
            pivots, gaps = scan.nearest(rows)
            reach = np.maximum(gaps, even.reach[pivots])
            is_far = reach > _FAR * even.spacing[pivots]
            rows, reach = rows[is_far], reach[is_far]
        return rows, reach

    starts = range(0, metric.n_rows, _ROWS_AT_ONCE)
    with progress.bar("Choosing a sample", metric.n_rows) as advance:
        rows, reaches = zip(*threads.in_order(far_among, starts, threaded=metric.threaded), strict=True)
    return np.concatenate(rows), np.concatenate(reaches)


def _spread_out(metric: Metric, rows: Ints, reach: Floats, most: int) -> Ints:
    """Up to ``most`` far rows, the farthest first. A group gives two handfuls, and leaves room for others."""
    order = np.argsort(-reach, kind="stable")
    rows, reach = rows[order], reach[order]
    chosen = rows[:0]
    while len(rows) and len(chosen) < most:
        batch, rows, reach = rows[: 2 * HANDFUL], rows[2 * HANDFUL :], reach[2 * HANDFUL :]
        chosen = np.concatenate([chosen, batch])
        are_near = _FAR * metric.between(rows, batch) < reach[:, None]
        is_still_far = are_near.sum(axis=1) < HANDFUL
        rows, reach = rows[is_still_far], reach[is_still_far]
    return chosen[:most]


@kernel
def _survey(block: Matrix, reach: Floats, across: Ints, spacing: Floats) -> None:
    """For the point of each row: its reach, the point at that distance, and the spacing around it."""
    nearest = np.empty(1 + SPACING_RANK, np.int64)  # The point itself is one of them.
    for i in range(len(block)):
        row = block[i]
        found, limit = 0, np.inf
        for j in range(len(row)):
            if row[j] >= limit:
                continue
            found = min(found + 1, len(nearest))
            place = found - 1
            while place > 0 and row[nearest[place - 1]] > row[j]:
                nearest[place] = nearest[place - 1]
                place -= 1
            nearest[place] = j
            limit = row[nearest[-1]] if found == len(nearest) else np.inf
        across[i] = nearest[HANDFUL - 1]
        reach[i], spacing[i] = row[across[i]], limit
        if limit == 0:  # Among copies, the spacing is the step to another point.
            for j in range(len(row)):
                if row[j] > 0 and (spacing[i] == 0 or row[j] < spacing[i]):
                    spacing[i] = row[j]
