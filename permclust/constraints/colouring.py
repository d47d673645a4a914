"""Gives each linked group a cluster, its colour, that none of its neighbours has.

``costs`` has a row for each group and a column for each colour. The problem is NP-hard, so it is solved
exactly only on forests, and tabu search removes the conflicts that remain.
"""

from typing import NamedTuple

import numpy as np

from permclust._support.arrays import Floats, Ints
from permclust.constraints.links import Graph
from permclust_operators.jit import kernel

_OUTSIDE, _ROOT = -2, -1  # In place of a parent in the forest.
_PATIENCE = 500  # Steps without a gain. Each reads every group, and the next start may fare better.
_TENURE = 10  # A group may not go back for up to this many steps, plus a share of the groups in trouble,
_TENURE_SHARE = 0.6  # as in Galinier and Hao (1999).


class Room(NamedTuple):
    """A cluster holds from ``floor`` to ``ceiling`` points, and ``spare`` points are in no pair."""

    floor: int
    ceiling: int
    spare: int


@kernel
def recolour_forest(graph: Graph, costs: Floats, penalty: float, order: Ints, colours: Ints) -> bool:
    """Give the best colours to a forest grown from roots in ``order``, by dynamic programming.

    The other groups keep theirs, and a conflict costs ``penalty``. Returns whether there were no others.
    """
    starts, others = graph.starts, graph.others
    n, k = costs.shape
    parents = np.empty(n, np.int64)
    forest = np.empty(n, np.int64)
    size = _grow_forest(graph, order, parents, forest)

    subtree = np.zeros((n, k))  # The least cost of a group's subtree, for each colour of the group.
    for place in range(size - 1, -1, -1):
        group = forest[place]
        for edge in range(starts[group], starts[group + 1]):
            if parents[others[edge]] == _OUTSIDE:
                subtree[group, colours[others[edge]]] += penalty
        best, least, second = 0, np.inf, np.inf
        for c in range(k):
            subtree[group, c] += costs[group, c]
            if subtree[group, c] < least:
                best, least, second = c, subtree[group, c], least
            elif subtree[group, c] < second:
                second = subtree[group, c]
        if parents[group] != _ROOT:  # Only in this colour does the parent cost its child anything.
            subtree[parents[group], best] += min(second - least, penalty)

    for place in range(size):
        group = forest[place]
        if parents[group] != _ROOT:
            subtree[group, colours[parents[group]]] += penalty
        for c in range(k):
            if subtree[group, c] < subtree[group, colours[group]]:
                colours[group] = c
    return size == n


@kernel
def _grow_forest(graph: Graph, order: Ints, parents: Ints, forest: Ints) -> int:
    """List groups among which there is no cycle, each after its parent. Returns their number."""
    starts, others = graph.starts, graph.others
    contacts = np.zeros(len(order), np.int64)  # Each group's neighbours in the forest.
    for group in range(len(order)):
        parents[group] = _OUTSIDE
    size, visited = 0, 0
    for root in order:
        if parents[root] != _OUTSIDE or contacts[root]:
            continue
        parents[root] = _ROOT
        forest[size] = root
        size += 1
        for edge in range(starts[root], starts[root + 1]):
            contacts[others[edge]] += 1
        while visited < size:
            parent = forest[visited]
            visited += 1
            for edge in range(starts[parent], starts[parent + 1]):
                child = others[edge]
                if parents[child] == _OUTSIDE and contacts[child] == 1:
                    parents[child] = parent
                    forest[size] = child
                    size += 1
                    for onward in range(starts[child], starts[child + 1]):
                        contacts[others[onward]] += 1
    return size


@kernel
def independent_set(graph: Graph, order: Ints, chosen: Ints) -> None:
    """Set ``chosen`` to 1 for each group in ``order`` that has no chosen neighbour."""
    for group in order:
        chosen[group] = 1
        for edge in range(graph.starts[group], graph.starts[group + 1]):
            if chosen[graph.others[edge]]:
                chosen[group] = 0


@kernel
def resolve_conflicts(graph: Graph, costs: Floats, room: Room, draws: Floats, colours: Ints) -> int:
    """Tabu search (Hertz and de Werra, 1987), with a step for each draw. Returns the violation that is left.

    The violation counts the conflicts, the points above the ceiling, and the points below the floor that
    the spare ones cannot supply. Of the moves that lower it most, the cheapest is made.
    """
    weights, starts, others = graph
    n, k = costs.shape
    clashes = np.zeros((n, k), np.int64)  # Each group's neighbours of each colour.
    loads = np.zeros(k, np.int64)
    violation, lacking = 0, 0
    for group in range(n):
        loads[colours[group]] += weights[group]
        for edge in range(starts[group], starts[group + 1]):
            clashes[group, colours[others[edge]]] += 1
            violation += others[edge] < group and colours[others[edge]] == colours[group]
    for c in range(k):
        violation += max(0, loads[c] - room.ceiling)
        lacking += max(0, room.floor - loads[c])
    violation += max(0, lacking - room.spare)

    tabu_until = np.zeros((n, k), np.int64)
    current, least, last_gain = colours.copy(), violation, 0
    for step in range(len(draws)):
        if least == 0 or step > last_gain + _PATIENCE:
            break
        mover, target, best_change, best_cost, best_lacking, in_trouble = -1, 0, 0, 0.0, 0, 0
        for group in range(n):
            a, weight = current[group], weights[group]
            could_supply = lacking > room.spare and loads[a] > room.floor
            if not (clashes[group, a] or loads[a] > room.ceiling or could_supply):
                continue
            in_trouble += 1
            for b in range(k):
                over_a, under_a = _misfit_change(loads[a], -weight, room)
                over_b, under_b = _misfit_change(loads[b], weight, room)
                now_lacking = lacking + under_a + under_b
                change = clashes[group, b] - clashes[group, a] + over_a + over_b
                change += max(0, now_lacking - room.spare) - max(0, lacking - room.spare)
                if b == a or (tabu_until[group, b] > step and violation + change >= least):
                    continue
                cost = costs[group, b] - costs[group, a]
                if mover < 0 or change < best_change or (change == best_change and cost < best_cost):
                    mover, target, best_change, best_cost, best_lacking = group, b, change, cost, now_lacking
        if mover < 0:
            continue

        source = current[mover]
        current[mover] = target
        loads[source] -= weights[mover]
        loads[target] += weights[mover]
        for edge in range(starts[mover], starts[mover + 1]):
            clashes[others[edge], source] -= 1
            clashes[others[edge], target] += 1
        tabu_until[mover, source] = step + 2 + int(_TENURE * draws[step] + _TENURE_SHARE * in_trouble)
        violation += best_change
        lacking = best_lacking
        if violation < least:
            least, last_gain = violation, step
            for group in range(n):
                colours[group] = current[group]
    return least


@kernel
def _misfit_change(load: int, added: int, room: Room) -> tuple[int, int]:
    """The change in a cluster's points above the ceiling, and in those that it lacks."""
    over = max(0, load + added - room.ceiling) - max(0, load - room.ceiling)
    under = max(0, room.floor - load - added) - max(0, room.floor - load)
    return over, under
