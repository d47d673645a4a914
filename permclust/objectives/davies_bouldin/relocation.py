"""The kick that leaves a local optimum: dissolve one cluster, and found another.

The index favours small, tight clusters at the edge of the data, which no run of single moves would reach.
"""

import numpy as np

from permclust._support.arrays import Floats
from permclust.objectives.davies_bouldin.descent import TAKEN, Scratch
from permclust.objectives.davies_bouldin.index import Spreads, can_leave, move
from permclust_operators.draws import weighted
from permclust_operators.geometry import Geometry, squared_distance, squared_distances
from permclust_operators.jit import kernel

DRAWS = 7
_HIGHEST_POWER = 16  # Of a site's squared distance from its centre. It all but picks the farthest point.
_NEARBY = 0.25  # The share of relocations that found the cluster again beside its old place.
_NEIGHBOURHOOD = 4  # Beside means among the nearest points, this many times the floor in number.


@kernel
def relocate(geometry: Geometry, state: Spreads, scratch: Scratch, floor: int, draws: Floats) -> bool:
    """Refound a random cluster. Returns False if it could not be filled to the floor."""
    victim_draw, merge_draw, place_draw, power_draw, site_draw, kind_draw, size_draw = draws
    n, k = len(state.labels), len(state.sizes)
    victim = int(victim_draw * k)
    _dissolve(geometry, state, victim, merge_draw < 0.5)

    squares = scratch.squares
    if place_draw < _NEARBY:
        squared_distances(geometry.columns, state.centres[victim], squares)
        site = _take_nearest(squares)
        for _ in range(int(site_draw * min(n, _NEIGHBOURHOOD * floor))):
            site = _take_nearest(squares)
    else:
        site = _remote_point(geometry, state, squares, _HIGHEST_POWER**power_draw - 1, site_draw)

    squared_distances(geometry.columns, geometry.points[site], squares)
    if kind_draw < 0.5:  # A cluster of real size, from the points that the site serves better.
        for j in range(n):
            own = state.labels[j]
            is_drawn = squares[j] < size_draw * squared_distance(geometry.points[j], state.centres[own])
            if is_drawn and can_leave(state, j, floor):
                move(state, j, victim)
                squares[j] = TAKEN
    for _ in range(n):
        if state.sizes[victim] >= floor:
            break
        point = _take_nearest(squares)
        if can_leave(state, point, floor):
            move(state, point, victim)
    return state.sizes[victim] >= floor


@kernel
def _dissolve(geometry: Geometry, state: Spreads, victim: int, whole: bool) -> None:
    """Give the points of ``victim`` to its worst neighbour if ``whole``, and otherwise each to the nearest.

    Nearness is measured from a spread beyond the centre, so that a tiny cluster is not swamped.
    """
    for j in range(len(state.labels)):
        if state.labels[j] != victim:
            continue
        target, least = state.worst[victim], np.inf
        for c in range(0 if whole else len(state.sizes)):
            distance = np.sqrt(squared_distance(geometry.points[j], state.centres[c])) - state.spreads[c]
            if c != victim and distance < least:
                target, least = c, distance
        move(state, j, target)


@kernel
def _remote_point(geometry: Geometry, state: Spreads, weights: Floats, power: float, draw: float) -> int:
    """A random point, in proportion to a ``power`` of its squared distance from its centre."""
    farthest = 0.0
    for j in range(len(weights)):
        weights[j] = squared_distance(geometry.points[j], state.centres[state.labels[j]])
        farthest = max(farthest, weights[j])
    if farthest > 0:
        for j in range(len(weights)):
            weights[j] = (weights[j] / farthest) ** int(power)
    return weighted(weights, draw)


@kernel
def _take_nearest(squares: Floats) -> int:
    """The position of the least of ``squares``, which is then out of the running."""
    nearest = 0
    for j in range(len(squares)):
        if squares[j] < squares[nearest]:
            nearest = j
    squares[nearest] = TAKEN
    return nearest
