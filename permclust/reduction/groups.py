"""Finds the groups of points that are plain without any search: copies, and groups with a gap all round.

Such a group is a cluster of single linkage. Those are runs in the order in which Prim's algorithm reaches the
points, and the gap around a run is the shorter of the tree's edges that enter and leave it.
"""

from dataclasses import dataclass, field

import numpy as np

from permclust._support.arrays import NO_ROWS, Floats, Ints, Matrix
from permclust.clusters.spanning_tree import prim_order
from permclust.reduction.isolation import FEWEST_ROWS, ISLAND, is_wide
from permclust.reduction.sampling import SHOWN
from permclust_operators.jit import inner_kernel, kernel

_APART = 2.0  # A group is plain when its gap is this many times the longest edge within it.
_SMALL = 0.05  # An island holds at most this share of the mass.
_EXCEPTIONS = 0.25  # Groups that hold more than this share between them are the rule, and no exception.


@dataclass(frozen=True)
class Groups:
    """The plain groups of a space.

    Attributes
    ----------
    original
        For each point, the first of those at no distance from it, which is usually itself.
    islands
        The points of each small group that is isolated, unless small groups are the rule.
    count
        The number of plain groups of unequal points if they hold most of the mass, and otherwise 0.
    isolated, plain
        The points of each isolated group, and of each plain one. One may lie within another.
    """

    original: Ints
    islands: list[Ints] = field(default_factory=list)
    count: int = 0
    isolated: list[Ints] = field(default_factory=list)
    plain: list[Ints] = field(default_factory=list)

    def some_islanders(self) -> Ints:
        """Enough of each island's points to show it in a sample."""
        return np.concatenate([NO_ROWS, *(island[:SHOWN] for island in self.islands)])

    def among(self, points: Ints) -> "Groups":
        """The groups of some ``points``, which are in order and include a part of each island."""
        _, firsts, copied = np.unique(self.original[points], return_index=True, return_inverse=True)
        islands = [np.flatnonzero(np.isin(points, island)) for island in self.islands]
        return Groups(firsts[copied], islands, self.count, islands)


def find_groups(distances: Matrix, weights: Floats, worth: Floats) -> Groups:
    """Survey a space, in the time that it takes to read its matrix. Each point is ``worth`` some rows."""
    n = len(distances)
    order, lengths = prim_order(distances)
    edges = np.concatenate([[np.inf], lengths[1:], [np.inf]])  # Edge i comes just before place i.
    first_of_run = np.maximum.accumulate(np.where(edges[:-1] > 0, np.arange(n), 0))
    original = np.empty(n, dtype=np.int64)
    original[order] = order[first_of_run]

    runs = np.empty((2 * n, 4), dtype=np.int64)
    runs = runs[: _plain_runs(distances, order, edges, worth, runs)]
    runs = runs[(runs[:, 2:] > 0).any(axis=1)].tolist()  # Mere copies matter only if they are isolated.
    plain = [order[start:stop] for start, stop, is_spread, _ in runs if is_spread]
    isolated = [order[start:stop] for start, stop, _, is_isolated in runs if is_isolated]

    shares = weights / weights.sum()
    finest = _disjoint(sorted(plain, key=len), n)
    holds_most = sum(shares[group].sum() for group in finest) >= 1 - _EXCEPTIONS
    in_small_groups = sum(share for group in finest if (share := shares[group].sum()) <= _SMALL)
    islands = [
        group for group in isolated if shares[group].sum() <= _SMALL and in_small_groups <= _EXCEPTIONS
    ]
    largest_first = _disjoint(sorted(islands, key=len, reverse=True), n)
    return Groups(original, largest_first, len(finest) if holds_most else 0, isolated, plain)


def _disjoint(groups: list[Ints], n: int) -> list[Ints]:
    """Each of ``groups`` that overlaps none of those taken before it."""
    taken = np.zeros(n, dtype=bool)
    chosen = []
    for group in groups:
        if not taken[group].any():
            taken[group] = True
            chosen.append(group)
    return chosen


@kernel
def _plain_runs(distances: Matrix, order: Ints, edges: Floats, worth: Floats, runs: Ints) -> int:
    """List each plain group of enough rows: its start and stop, whether it is spread out, and if isolated."""
    n, count = len(order), 0
    for start in range(n):
        longest, rows = 0.0, 0.0
        for stop in range(start + 1, n + 1):
            if _APART * longest >= edges[start]:
                break
            rows += worth[order[stop - 1]]
            if rows >= FEWEST_ROWS and stop - start < n and _APART * longest < edges[stop]:
                across = order[stop] if edges[stop] <= edges[start] else _parent(distances, order, start)
                is_isolated = is_wide(min(edges[start], edges[stop]), ISLAND, distances[across], worth)
                runs[count, 0], runs[count, 1] = start, stop
                runs[count, 2], runs[count, 3] = longest > 0, is_isolated
                count += 1
            longest = max(longest, edges[stop])
    return count


@inner_kernel
def _parent(distances: Matrix, order: Ints, place: int) -> int:
    """The earlier point that the one at ``place`` joined."""
    row, parent = distances[order[place]], order[0]
    for earlier in order[:place]:
        parent = earlier if row[earlier] < row[parent] else parent
    return parent
