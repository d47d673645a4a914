"""Notes a search's diversity and its operators' credit as it goes."""

from collections.abc import Sequence

import numpy as np

from permclust._support.arrays import Ints
from permclust.result import Snapshot
from permclust.search.budget import Budget
from permclust.search.credit import Tallies
from permclust.search.solution import Solution, by_rank
from permclust_operators.jit import lean_kernel
from permclust_operators.protocols import Labels

_GROWTH = 16  # The gap between snapshots is one in so many of the iterations so far, so a log stays short.
_MEMBERS = 8  # That are compared with the best. More would cost a pure search a share of its speed.


def note(log: list[Snapshot], population: Sequence[Solution], budget: Budget, tallies: Tallies) -> None:
    """Add a snapshot to the ``log``, if one is due."""
    last = log[-1].iteration if log else 0
    if population and budget.iterations > last + last // _GROWTH:
        log.append(Snapshot(budget.iterations, budget.evaluations, diversity(population), tallies.counts()))


def diversity(population: Sequence[Solution]) -> float:
    """As `Snapshot` defines it."""
    best, *others = sorted(population, key=by_rank, reverse=True)
    chosen = others[:: 1 + (len(others) - 1) // _MEMBERS] if others else []
    total = 0.0
    for other in chosen:
        if other.partition != best.partition:
            assert best.labels is not None and other.labels is not None
            total += _jaccard_distance(best.labels, other.labels, np.zeros((3, len(best.labels)), np.int64))
    return total / max(1, len(chosen))


@lean_kernel
def _jaccard_distance(a: Labels, b: Labels, scratch: Ints) -> float:
    """Between the sets of pairs that share a cluster, in O(n) for any k. ``scratch`` holds zeros."""
    last_of, before, seen = scratch[0], scratch[1], scratch[2]  # The first two chain the clusters of a.
    in_a = in_b = in_both = 0
    for point in range(len(a)):
        before[point], last_of[a[point]] = last_of[a[point]], point + 1
        in_b += seen[b[point]]
        seen[b[point]] += 1
    for cluster in range(len(a)):
        seen[cluster] = 0
    for cluster in range(len(a)):
        link, size = last_of[cluster], 0
        while link:
            in_a += size
            in_both += seen[b[link - 1]]
            seen[b[link - 1]] += 1
            link, size = before[link - 1], size + 1
        link = last_of[cluster]
        while link:
            seen[b[link - 1]] = 0
            link = before[link - 1]
    in_either = in_a + in_b - in_both
    return (in_either - in_both) / max(1, in_either)
