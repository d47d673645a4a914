"""The kicks that leave a local optimum: nudge a medoid within its cluster, or relocate it to another."""

import numpy as np

from permclust._support.arrays import Floats, Matrix
from permclust.objectives.medoids.assignment import (
    Assignment,
    copy_assignment,
    fill_labels,
    fill_removal_costs,
    swap,
    total_cost,
)
from permclust.objectives.medoids.swaps import Scratch, descend, price
from permclust_operators.draws import weighted
from permclust_operators.jit import inner_kernel, kernel
from permclust_operators.protocols import Labels

SITES = 8  # The new medoid is the most promising of this many points.
DRAWS = 3 + SITES
_NUDGES = 0.3  # The share of kicks that are nudges, which let neighbouring medoids move together.


@kernel
def try_kicks(
    matrix: Matrix,
    state: Assignment,
    saved: Assignment,
    scratch: Scratch,
    floor: int,
    draws: Floats,
    allowance: int,
) -> tuple[float, int]:
    """Descend, and then make a kick for each row of ``draws``. Returns the cost and the trial moves.

    A kick is kept if it loses nothing, so the search can cross the plateaus of whole-number distances.
    """
    used = descend(matrix, state, scratch, allowance)
    current, moved = _cost_with_floor(matrix, state, scratch, floor)
    used += moved
    copy_assignment(state, saved)
    for turn in range(len(draws)):
        if used + SITES > allowance:
            break
        if draws[turn, 0] < _NUDGES:
            _nudge(matrix, state, draws[turn, 1])
        else:
            _relocate(matrix, state, scratch, draws[turn, 1:])
            used += SITES
        used += descend(matrix, state, scratch, allowance - used)
        cost = total_cost(state)
        if cost <= current:
            cost, moved = _cost_with_floor(matrix, state, scratch, floor)
            used += moved
        if cost <= current:
            current = cost
            copy_assignment(state, saved)
        else:
            copy_assignment(saved, state)
    return current, min(used, allowance)


@inner_kernel
def _cost_with_floor(matrix: Matrix, state: Assignment, scratch: Scratch, floor: int) -> tuple[float, int]:
    """The cost once every cluster is filled to the floor, and the trial moves that this took."""
    loss, moved = fill_labels(matrix, state, floor, scratch.points, scratch.sizes)
    return total_cost(state) + loss, moved


@inner_kernel
def _nudge(matrix: Matrix, state: Assignment, draw: float) -> None:
    """Move a medoid to a random member, and leave it there while its neighbours adapt."""
    point = int(draw * len(state.first))
    cluster = state.first[point]
    if state.to_first[point] > 0:
        swap(matrix, state, cluster, point)
        state.changed[cluster] = 0


@inner_kernel
def _relocate(matrix: Matrix, state: Assignment, scratch: Scratch, draws: Floats) -> None:
    """Make the cheapest swap of one of a few sites for one of a random run of the medoids.

    Were all medoids on offer, the same one would go every time. A site never replaces its own medoid at a
    loss, since the descent would only undo that.
    """
    k, costs = len(state.medoids), scratch.swap_costs
    run_start, run_length = int(draws[0] * k), 2 + int(draws[1] * (k - 1))
    fill_removal_costs(state, scratch.removal_costs)
    for j in range(len(scratch.chances)):
        scratch.chances[j] = state.weights[j] * state.to_first[j]

    best_site, best_cluster, least = -1, -1, np.inf
    for draw in draws[2:]:
        site = weighted(scratch.chances, draw)
        if state.to_first[site] == 0:
            continue
        price(matrix, state, scratch, site)
        for place in range(run_start, run_start + run_length):
            c = place if place < k else place - k
            if costs[c] < least and (c != state.first[site] or costs[c] <= 0):
                best_site, best_cluster, least = site, c, costs[c]
    if best_site >= 0:
        swap(matrix, state, best_cluster, best_site)


@kernel
def draw_medoids(matrix: Matrix, weights: Floats, draws: Floats, chances: Floats, labels: Labels) -> None:
    """Label the points by medoids drawn in proportion to their weighted distance from the earlier ones."""
    for c in range(len(draws)):
        row = matrix[weighted(chances if c else weights, draws[c])]
        for j in range(len(labels)):
            if c == 0 or weights[j] * row[j] < chances[j]:
                labels[j], chances[j] = c, weights[j] * row[j]
