"""Finds the groups of points that lie far from everything else.

A group is a cluster of single linkage. Those are runs in the order in which Prim's algorithm reaches the
points, and the gap around a run is the shorter of the tree edges that enter and leave it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from permclust.metrics.spanning_tree import spanning_tree
from permclust_operators.geometry import Geometry
from permclust_operators.jit import kernel

Ints = NDArray[np.int64]
Matrix = NDArray[np.float32]

_THE_FEW = 0.25  # The largest share of the points that can count as exceptions.
_ISLAND = 0.05  # The largest share of the points that counts as a small group.


@dataclass(frozen=True)
class Isolation:
    """The points to set aside, the smallest isolated group's size, and the small groups beyond doubt."""

    outliers: Ints
    smallest_group: int | None
    islands: list[Ints]

    def in_rows(self, rows: Ints) -> "Isolation":
        """The same, with each point replaced by its row."""
        return Isolation(rows[self.outliers], self.smallest_group, [rows[group] for group in self.islands])


NOTHING = Isolation(np.empty(0, dtype=np.int64), None, [])


def survey(distances: Matrix, min_cluster_size: int | None) -> Isolation:
    """Look for isolated groups. A group that ``min_cluster_size`` allows as a cluster is never an outlier."""
    n = len(distances)
    few = min(3 if n < 25 else 5, min_cluster_size or n)
    if n < 4:
        return Isolation(np.empty(0, dtype=np.int64), None, [])
    order, _, lengths = spanning_tree(Geometry.of_matrix(distances))
    edges = np.concatenate([[np.inf], lengths[1:], [np.inf]])
    some = np.arange(0, n, 1 + n // 64)
    centre = some[distances[some].sum(axis=1).argmin()]
    radius = float(np.partition(distances[centre], 3 * (n - 1) // 4)[3 * (n - 1) // 4])  # Of the bulk.
    groups, clear = _isolated_groups(distances, order, edges, radius, few)
    outliers = _outliers(distances, order, edges, radius, few, groups)
    return Isolation(outliers, min(map(len, groups), default=None), _islands(clear, n))


def _isolated_groups(
    distances: Matrix, order: Ints, edges: NDArray[np.float32], radius: float, few: int
) -> tuple[list[Ints], list[Ints]]:
    """Groups of at least ``few`` points whose gap stands out, and those of them that are beyond all doubt."""
    runs = np.empty((len(order), 2), dtype=np.int64)
    groups, clear = [], []
    for start, stop in runs[: _standing_out(edges, few, 0.01 * radius, runs)].tolist():
        group, gap = order[start:stop], min(edges[start], edges[stop])
        spacing = _gap_and_spacing(distances, group, group, distinct=True)[1]
        if gap > radius / 2 or gap > 2 * spacing:
            groups.append(group)
        if gap > 4 * spacing and gap > 2 * edges[start + 1 : stop].max():
            clear.append(group)
    return groups, clear


def _islands(groups: list[Ints], n: int) -> list[Ints]:
    """The small groups that lie in no other small group, if they are the exception and not the rule."""
    islands, taken = [], np.zeros(n, dtype=bool)
    for group in sorted(groups, key=len, reverse=True):
        if len(group) <= _ISLAND * n and not taken[group[0]]:
            taken[group] = True
            islands.append(group)
    return islands if taken.mean() <= _THE_FEW else []


def _outliers(
    distances: Matrix, order: Ints, edges: NDArray[np.float32], radius: float, few: int, groups: list[Ints]
) -> Ints:
    n = len(order)
    bounds = np.flatnonzero(edges > radius)
    apart = [order[start:stop] for start, stop in zip(bounds, bounds[1:], strict=False) if stop - start < few]
    if not apart or sum(map(len, apart)) > _THE_FEW * n:
        return np.empty(0, dtype=np.int64)
    every, sheltered = np.concatenate(apart), np.zeros(n, dtype=bool)
    for group in groups:
        sheltered[group] |= np.isin(group, every).mean() > 0.5  # A sparse cluster, far from a dense one.
    found = np.zeros(n, dtype=bool)
    for group in apart:
        # A tail thins out gradually, so its gaps are like the spacing of the points before them.
        gap, spacing = _gap_and_spacing(distances, group, group)
        plain = gap > (4 if gap > 4 * radius else 8) * spacing
        if not plain and not sheltered[group[0]]:  # Its nearest neighbour may be another outlier.
            gap, spacing = _gap_and_spacing(distances, group, every)
            plain = gap > 30 * spacing
        found[group] = plain
    return np.flatnonzero(found)


def _gap_and_spacing(
    distances: Matrix, group: Ints, ignored: Ints, distinct: bool = False
) -> tuple[float, float]:
    """The distance from ``group`` to the nearest point not ``ignored``, and on to that one's tenth neighbour.

    Where that is zero, as on a grid, the spacing is the step to the next place outside ``group``, or with
    ``distinct`` to any other place. With no such place, or only one as far off as the group, it stays zero.
    """
    reach = distances[group[:: 1 + len(group) // 256]].min(axis=0)
    reach[ignored] = np.inf
    nearest = int(reach.argmin())
    row, rank = distances[nearest].copy(), min(10, len(reach) - 1 - len(ignored))
    spacing = float(np.partition(row, rank)[rank])
    if spacing == 0:
        if not distinct:
            row[ignored] = 0
        spacing = float(row[row > 0].min()) if row.any() else 0.0
    return float(reach[nearest]), spacing


@kernel
def _standing_out(edges: NDArray[np.float32], few: int, least: float, runs: Ints) -> int:
    """List the runs, of ``few`` to half of the points, whose gap is well beyond the edges inside them."""
    n, count = len(edges) - 1, 0
    for start in range(n):
        longest, total = 0.0, 0.0
        for stop in range(start + 1, min(n, start + n // 2) + 1 if edges[start] > least else 0):
            gap = min(edges[start], edges[stop])
            if stop - start >= few and gap > max(
                least, 1.25 * longest, 3 * longest - 2 * total / (stop - start - 1)
            ):
                runs[count, 0], runs[count, 1] = start, stop
                count += 1
            longest, total = max(longest, edges[stop]), total + edges[stop]
            if 1.25 * longest >= edges[start]:
                break
    return count
