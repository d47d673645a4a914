"""Groups components into clusters that are narrower than a limit.

Two components that are too far apart conflict, and must be in different clusters: this is graph colouring.
It is done by tabu search, as in TabuCol (Hertz and de Werra, 1987), with a penalty for small clusters too.
"""

from typing import NamedTuple

import numpy as np

from permclust._support.arrays import ZERO, Floats, Ints, Matrix
from permclust_operators.jit import kernel

_TENURE = 10  # A component may not go back for up to this many steps, plus one for each that is in conflict.


class Graph(NamedTuple):
    """The ``components`` of one level, of which two conflict if ``farthest`` has them ``limit`` apart."""

    farthest: Matrix
    components: Ints
    sizes: Ints
    limit: float


class Colours(NamedTuple):
    """``fewest`` clusters must be used and ``most`` may be, each for at least ``floor`` points."""

    fewest: int
    most: int
    floor: int


@kernel
def clique_width(farthest: Matrix, components: Ints, count: int) -> float:
    """A diameter that ``count`` clusters cannot get below, by farthest-first choice (Gonzalez, 1985).

    Of ``count + 1`` components that are all so far apart, two must share a cluster.
    """
    if len(components) <= count:
        return 0.0
    reach = np.empty(len(components))
    newest = 0
    for i in range(len(components)):
        reach[i] = np.inf
        if farthest[components[0], components[i]] > farthest[components[0], components[newest]]:
            newest = i
    for _ in range(count):
        reach[newest] = -1.0
        row = farthest[components[newest]]
        for i in range(len(components)):
            reach[i] = min(reach[i], row[components[i]])
        for i in range(len(components)):
            if reach[i] > reach[newest]:
                newest = i
    return reach[newest]


@kernel
def diameter(graph: Graph, clusters: Ints) -> float:
    """The greatest distance within one of the components' ``clusters``."""
    greatest = 0.0
    for i in range(len(clusters)):
        row = graph.farthest[graph.components[i]]
        for j in range(i + 1):
            if clusters[j] == clusters[i]:
                greatest = max(greatest, row[graph.components[j]])
    return greatest


@kernel
def recolour(
    graph: Graph, colours: Colours, clusters: Ints, draws: Floats, patience: int, allowance: int
) -> tuple[bool, int]:
    """Change ``clusters`` until there is no penalty, or ``patience`` steps in a row have not lowered it.

    Returns whether there is none, and the trial moves: one for each component that is counted or looked at.
    """
    count = len(clusters)
    conflicts = np.zeros((count, colours.most), np.int64)  # That each component would have in each cluster.
    tabu_until = np.zeros((count, colours.most), np.int64)
    totals = np.zeros(colours.most, np.int64)
    penalty = 0
    for i in range(count):
        penalty += conflicts[i, clusters[i]]
        _count(graph, conflicts, totals, i, clusters[i], ZERO + 1)
    for c in range(colours.most):
        penalty += _shortfall(colours, c, totals[c])

    used, step, least, last_gain = count, 0, penalty, 0
    while penalty > 0 and step - last_gain < patience and used + count <= allowance:
        step += 1
        is_short = False
        for c in range(colours.most):
            is_short |= _shortfall(colours, c, totals[c]) > 0

        # Ties go to the first met, so the scan begins at random.
        first = int(draws[2 * step % len(draws)] * count * colours.most)
        mover, target, best_change, in_conflict = -1, -1, 0, 0
        for place in range(count):
            i = (first + place) % count
            own, size = clusters[i], graph.sizes[i]
            in_conflict += conflicts[i, own] > 0
            if conflicts[i, own] == 0 and not is_short:
                continue
            used += 1
            leaving = _shortfall(colours, own, totals[own] - size) - _shortfall(colours, own, totals[own])
            leaving -= conflicts[i, own]
            for turn in range(first // count, first // count + colours.most):
                c = turn if turn < colours.most else turn - colours.most
                joining = _shortfall(colours, c, totals[c] + size) - _shortfall(colours, c, totals[c])
                if c == own or (conflicts[i, own] == 0 and joining >= 0 and leaving >= 0):
                    continue
                change = leaving + joining + conflicts[i, c]
                is_allowed = tabu_until[i, c] < step or penalty + change < least
                if is_allowed and (mover < 0 or change < best_change):
                    mover, target, best_change = i, c, change
        if mover < 0:
            continue

        source = clusters[mover]
        _count(graph, conflicts, totals, mover, source, ZERO - 1)
        _count(graph, conflicts, totals, mover, target, ZERO + 1)
        clusters[mover] = target
        tabu_until[mover, source] = step + in_conflict + int(draws[(2 * step + 1) % len(draws)] * _TENURE)
        penalty += best_change
        if penalty < least:
            least, last_gain = penalty, step
    return penalty == 0, used


@kernel
def _count(graph: Graph, conflicts: Ints, totals: Ints, member: int, cluster: int, sign: int) -> None:
    """Add a component to the counts for a cluster, or with a ``sign`` of -1 take it away."""
    row = graph.farthest[graph.components[member]]
    for j in range(len(conflicts)):
        conflicts[j, cluster] += sign * (row[np.uint64(graph.components[j])] >= graph.limit)
    totals[cluster] += sign * graph.sizes[member]


@kernel
def _shortfall(colours: Colours, cluster: int, size: int) -> int:
    """The points that a cluster lacks or, if it may be empty and that is fewer, those that it has."""
    lacking = max(0, colours.floor - size)
    return lacking if cluster < colours.fewest else min(lacking, size)
