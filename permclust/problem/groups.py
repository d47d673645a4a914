"""Finds the groups of points that are plain without any search: copies, and groups with a gap all round.

Such a group is a cluster of single linkage. Those are runs in the order in which Prim's algorithm reaches the
points, and the gap around a run is the shorter of the tree's edges that enter and leave it.
"""

from dataclasses import dataclass, field

import numpy as np

from permclust._support.arrays import Floats, Ints, Matrix
from permclust.clusters.spanning_tree import prim_order
from permclust.problem.outliers import SPACING_RANK
from permclust.problem.requested import HANDFUL
from permclust_operators.jit import kernel

_APART = 2.0  # A group is plain when its gap is this many times the longest edge within it.
_ISOLATED = 4.0  # It is an island when its gap is also this many times the spacing on the other side,
_SMALL = 0.05  # and it holds at most this share of the points.
_EXCEPTIONS = 0.25  # Groups that hold more than this share between them are the rule, and no exception.
_DELEGATES = 256


@dataclass(frozen=True)
class Groups:
    """The plain groups of a space.

    Attributes
    ----------
    original
        For each point, the first of its copies, which is usually itself.
    islands
        The points of each small group that is isolated beyond doubt.
    count
        The number of plain groups if they hold most of the points, and otherwise 0.
    small
        The points of each small plain group, isolated or not. One may lie within another.
    """

    original: Ints
    islands: list[Ints] = field(default_factory=list)
    count: int = 0
    small: list[Ints] = field(default_factory=list)

    def some_islanders(self) -> Ints:
        """Two handfuls of each island's points, which show it in a sample."""
        return np.concatenate([self.original[:0], *(island[: 2 * HANDFUL] for island in self.islands)])

    def isolated_copies(self, distances: Matrix, most: int) -> Ints:
        """Five copies of each isolated point that has from five to ``most``, as a code for no value may."""
        counts = np.bincount(self.original)
        repeated = np.flatnonzero((counts >= HANDFUL) & (counts <= most))
        groups = (np.flatnonzero(self.original == point) for point in repeated)
        return np.concatenate(
            [repeated[:0], *(group[:HANDFUL] for group in groups if is_isolated(distances, group))]
        )

    def among(self, points: Ints) -> "Groups":
        """The groups of some ``points``, which are in order and include a part of each island."""
        _, firsts, copied = np.unique(self.original[points], return_index=True, return_inverse=True)
        islands = [np.flatnonzero(np.isin(points, island)) for island in self.islands]
        return Groups(firsts[copied], islands, self.count)


def find_groups(distances: Matrix) -> Groups:
    """Survey a space, in the time that it takes to read its matrix."""
    n = len(distances)
    order, lengths = prim_order(distances)
    edges = np.concatenate([[np.inf], lengths[1:], [np.inf]])  # Edge i comes just before place i.
    first_of_run = np.maximum.accumulate(np.where(edges[:-1] > 0, np.arange(n), 0))
    original = np.empty(n, dtype=np.int64)
    original[order] = order[first_of_run]

    runs = np.empty((n, 2), dtype=np.int64)
    plain = [order[start:stop] for start, stop in runs[: _plain_runs(edges, HANDFUL, runs)].tolist()]
    finest = _disjoint(sorted(plain, key=len), n)
    holds_most = sum(map(len, finest)) >= (1 - _EXCEPTIONS) * n
    small = [group for group in plain if len(group) <= _SMALL * n]
    are_the_rule = sum(map(len, _disjoint(sorted(small, key=len), n))) > _EXCEPTIONS * n
    islands = [] if are_the_rule else [group for group in small if is_isolated(distances, group)]
    largest_first = _disjoint(sorted(islands, key=len, reverse=True), n)
    return Groups(original, largest_first, len(finest) * holds_most, small)


def _disjoint(groups: list[Ints], n: int) -> list[Ints]:
    """Each of ``groups`` that overlaps none of those taken before it."""
    taken = np.zeros(n, dtype=bool)
    chosen = []
    for group in groups:
        if not taken[group].any():
            taken[group] = True
            chosen.append(group)
    return chosen


def is_isolated(distances: Matrix, group: Ints) -> bool:
    """Whether the gap around a plain ``group`` is wide beside the spacing across it."""
    reach = distances[group[:: 1 + len(group) // _DELEGATES]].min(axis=0)
    reach[group] = np.inf
    across = reach.argmin()
    around = distances[across]
    return bool(np.count_nonzero((around > 0) & (around < reach[across] / _ISOLATED)) >= SPACING_RANK)


@kernel
def _plain_runs(edges: Floats, fewest: int, runs: Ints) -> int:
    """List the runs that are plain groups of at least ``fewest`` points, and not mere copies of one."""
    n, count = len(edges) - 1, 0
    for start in range(n):
        longest = 0.0
        for stop in range(start + 1, n + 1):
            if _APART * longest >= edges[start]:
                break
            if fewest <= stop - start < n and 0 < _APART * longest < edges[stop]:
                runs[count, 0], runs[count, 1] = start, stop
                count += 1
            longest = max(longest, edges[stop])
    return count
