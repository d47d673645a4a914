"""The best move or swap of a node, and the two searches that make them: annealing, and a tabu walk.

For a dense graph, a table of each node's sum to each cluster prices a move in O(1), and a change costs O(n).
A sparse one has no table: a node's edges are added up when it is visited.
"""

from typing import NamedTuple

import numpy as np

from permclust._support.arrays import Floats, Ints
from permclust.objectives.pair_sums.graph import Graph
from permclust_operators.jit import lean_inner_kernel, lean_kernel
from permclust_operators.protocols import Labels

#: A swap is looked for among so many nodes in a row.
PARTNERS = 512
NO_GAIN = -1e300
_ROUNDING = 1e-9  # Of edges that are at most about 1.
_NONE = -1


class Bounds(NamedTuple):
    """The limits on k and on sizes, and whether swaps are tried."""

    fewest: int
    most: int
    floor: int
    ceiling: int
    swaps: bool


class State(NamedTuple):
    """A partition of the nodes into slots.

    Attributes
    ----------
    slots, places, k
        The first ``k[0]`` of the slots are in use. ``places`` is the position of each among them.
    table, inside
        Each slot's sum to each node, and each node's to its own. Empty for a sparse graph.
    sums, near, gains
        Scratch for one node: its sum to each slot, the slots worth a look, and the gain of each swap.
    bans, movable
        For how many more steps each node is tabu; and its size, or 0 while it is.
    scores, best
        What has been gained so far, and at best; and the labels then.
    """

    labels: Labels
    sizes: Ints
    slots: Ints
    places: Ints
    k: Ints
    table: Floats
    inside: Floats
    sums: Floats
    near: Ints
    gains: Floats
    bans: Ints
    movable: Ints
    scores: Floats
    best: Labels


@lean_kernel
def tabulate(graph: Graph, state: State) -> None:
    """Fill the table for the state's labels."""
    n = len(graph.matrix)
    for slot in range(state.k[0]):
        for j in range(n):
            state.table[slot, j] = 0.0
    for i in range(n):
        row, sums = graph.matrix[i], state.table[state.labels[i]]
        for j in range(n):
            sums[j] += row[j]
    for i in range(n):
        state.inside[i] = state.table[state.labels[i], i]


@lean_kernel
def anneal(
    graph: Graph, state: State, bounds: Bounds, temperatures: Floats, draws: Floats, gains: Floats
) -> int:
    """A pass over the nodes at each temperature, by Metropolis' rule. Returns the number of changes.

    ``draws`` are exponential. ``gains`` is left with the best gain that each node was last offered.
    """
    n, changes, turn = len(state.labels), 0, 0
    for temperature in temperatures:
        for node in range(n):
            turn = turn + 1 if turn + 1 < len(draws) else 0
            least = -temperature * draws[turn] + _ROUNDING
            lot = int(draws[turn] * 2**40)
            gain, target, partner = _best_change(graph, state, bounds, node, lot, least)
            gains[node] = gain
            if gain > least:
                _make(graph, state, node, target, partner, gain)
                changes += 1
        _keep_if_best(state)
    return changes


@lean_kernel
def walk(graph: Graph, state: State, bounds: Bounds, tenures: Ints) -> None:
    """For each of the ``tenures``, make the best change of nodes that are not tabu, and ban them for so long.

    A tabu node may still move to a new best (Palubeckis, Ostreika and Tomkevičius, 2014).
    """
    n = len(state.labels)
    for step in range(len(tenures)):
        best, chosen, target, partner = NO_GAIN / 2, _NONE, _NONE, _NONE
        for turn in range(n):
            node = (turn + 31 * step + tenures[step]) % n  # So that ties do not always go one way.
            least = max(best, state.scores[1] - state.scores[0] + _ROUNDING) if state.bans[node] else best
            gain, slot, other = _best_change(graph, state, bounds, node, 7919 * (step + turn), least)
            if gain > least:
                best, chosen, target, partner = gain, node, slot, other
        if chosen != _NONE:
            _make(graph, state, chosen, target, partner, best)
            state.bans[chosen] = state.bans[chosen if partner == _NONE else partner] = tenures[step] + 1
            _keep_if_best(state)
        for node in range(n):
            state.bans[node] = max(state.bans[node] - 1, 0)
            state.movable[node] = 0 if state.bans[node] else graph.sizes[node]


@lean_inner_kernel
def _make(graph: Graph, state: State, node: int, target: int, partner: int, gain: float) -> None:
    if partner == _NONE:
        _move(graph, state, node, target)
    else:
        source = state.labels[node]
        _relabel(graph, state, node, state.labels[partner])
        _relabel(graph, state, partner, source)
    state.scores[0] += gain


@lean_inner_kernel
def _keep_if_best(state: State) -> None:
    if state.scores[0] > state.scores[1] + _ROUNDING:
        state.scores[1] = state.scores[0]
        for node in range(len(state.labels)):
            state.best[node] = state.labels[node]


@lean_inner_kernel
def _best_change(
    graph: Graph, state: State, bounds: Bounds, node: int, lot: int, least: float
) -> tuple[float, int, int]:
    """Its gain, and the slot to move to or else the partner, who is named only for a gain over ``least``."""
    labels, sizes, sums = state.labels, state.sizes, state.sums
    own, size, k = labels[node], graph.sizes[node], state.k[0]
    n_near = _add_up(graph, state, node, lot)
    here = sums[own]
    best, target = NO_GAIN, _NONE
    left = sizes[own] - size
    if left >= bounds.floor or (left == 0 and k > bounds.fewest):
        for place in range(n_near):
            slot = state.near[place]
            if slot != own and sums[slot] - here > best and sizes[slot] + size <= bounds.ceiling:
                best, target = sums[slot] - here, slot
        if left > 0 and k < bounds.most and size >= bounds.floor and -here > best:
            best, target = -here, state.slots[k]

    partner = _NONE
    if bounds.swaps:
        sums[own] = NO_GAIN
        count = min(len(labels), PARTNERS)
        first = min(max(lot % (len(labels) + count) - count, 0), len(labels) - count)
        gain = _price_swaps(graph, state, node, first, count) - here
        if gain > best:
            best = gain
            for place in range(count if gain > least else 0):
                partner = first + place if state.gains[place] - here == gain else partner
    for place in range(n_near):
        sums[state.near[place]] = 0.0
    return best, target, partner


@lean_inner_kernel
def _add_up(graph: Graph, state: State, node: int, lot: int) -> int:
    """Set the node's sums to the slots that are listed in ``near``, and return their number."""
    k = state.k[0]
    if len(graph.matrix):
        for place in range(k):
            slot = state.slots[place]
            state.near[place], state.sums[slot] = slot, state.table[slot, node]
        return k
    first, last = graph.starts[node], graph.starts[node + 1]
    for edge in range(first, last):
        slot = state.labels[graph.neighbours[edge]]
        state.near[edge - first] = slot
        state.sums[slot] += graph.edges[edge]
    state.near[last - first] = state.slots[lot % k]  # One with no edge to the node may be the best.
    return last - first + 1


@lean_inner_kernel
def _price_swaps(graph: Graph, state: State, node: int, first: int, count: int) -> float:
    """Fill ``gains`` for ``count`` partners, but for the node's sum to its own slot. Returns the greatest."""
    last = first + count
    labels, inside, sizes = state.labels[first:last], state.inside[first:last], state.movable[first:last]
    to_own, row = state.table[state.labels[node], first:last], graph.matrix[node, first:last]
    sums, gains, size = state.sums, state.gains, graph.sizes[node]
    for j in range(count):
        gains[j] = sums[np.uint64(labels[j])]
    best = NO_GAIN
    for j in range(count):
        gain = gains[j] + to_own[j] - inside[j] - 2 * row[j]
        gain = gain if sizes[j] == size else NO_GAIN
        gains[j] = gain
        best = gain if gain > best else best
    return best


@lean_inner_kernel
def _move(graph: Graph, state: State, node: int, target: int) -> None:
    source = state.labels[node]
    if state.sizes[target] == 0:  # It is the first slot that is not in use.
        state.k[0] += 1
        for j in range(len(graph.matrix)):
            state.table[target, j] = 0.0
    _relabel(graph, state, node, target)
    state.sizes[source] -= graph.sizes[node]
    state.sizes[target] += graph.sizes[node]
    if state.sizes[source] == 0:
        state.k[0] -= 1
        place, last = state.places[source], state.slots[state.k[0]]
        state.slots[place], state.places[last] = last, place
        state.slots[state.k[0]], state.places[source] = source, state.k[0]


@lean_inner_kernel
def _relabel(graph: Graph, state: State, node: int, target: int) -> None:
    labels, inside, source = state.labels, state.inside, state.labels[node]
    labels[node] = target
    if len(graph.matrix):
        row, old, new = graph.matrix[node], state.table[source], state.table[target]
        for j in range(len(row)):
            edge = np.float64(row[j])
            old[j] -= edge
            new[j] += edge
            inside[j] += (edge if labels[j] == target else 0.0) - (edge if labels[j] == source else 0.0)
        inside[node] = new[node]
