"""Steepest descent over points' moves.

A move shifts two centres, so its exact effect takes a pass over two clusters. The index's gradient in the
centres and spreads estimates every move at once instead. The most promising are then made in a batch, which
is halved until the exact index falls.
"""

from typing import NamedTuple

import numpy as np

from permclust._support.arrays import Floats, Ints
from permclust.objectives.davies_bouldin.index import Spreads, can_leave, copy_spreads, measure, move
from permclust.objectives.ranks import ROUNDING
from permclust_operators.geometry import Geometry, squared_distance, squared_distances
from permclust_operators.jit import kernel, vector_kernel

TAKEN = 1e300  # Marks a point that is out of the running.


class Scratch(NamedTuple):
    """Working space."""

    by_spread: Floats  # The derivative of k times the index in each cluster's spread,
    by_centre: Floats  # and in its centre, including what the centre does to the spread.
    leaving: Floats  # The estimated change if each point left its cluster,
    changes: Floats  # and if it made its best move,
    targets: Ints  # which is to this cluster.
    squares: Floats
    pulls: Floats

    @classmethod
    def empty(cls, n: int, width: int, k: int) -> "Scratch":
        leaving, changes, squares, pulls = np.zeros((4, n))
        targets = np.zeros(n, dtype=np.int64)
        return cls(np.zeros(k), np.zeros((k, width)), leaving, changes, targets, squares, pulls)


@kernel
def descend(
    geometry: Geometry, state: Spreads, saved: Spreads, scratch: Scratch, floor: int, tries: int, rounds: int
) -> tuple[float, int]:
    """Descend until ``tries`` single moves fail in a row. Returns the index, and the rounds used.

    A round is an estimate of all moves or an exact measurement. ``state`` must be measured already.
    """
    changes = scratch.changes
    value = measure(geometry.points, state)
    copy_spreads(state, saved)
    used, failures, share = 0, 0, 0.5
    is_estimated = False
    while failures < tries and used + 1 < rounds:
        if not is_estimated:
            _estimate_moves(geometry, state, scratch, floor)
            is_estimated = True
            used += 1
        best = 0
        for j in range(len(changes)):
            if changes[j] < changes[best]:
                best = j
        if changes[best] == TAKEN:
            break

        # The batch is the best move, and all that promise to come within `share` of its gain.
        move(state, best, scratch.targets[best])
        moved = 1
        if changes[best] < 0 and failures == 0:
            for j in range(len(changes)):
                if changes[j] < changes[best] * (1 - share) and j != best and can_leave(state, j, floor):
                    move(state, j, scratch.targets[j])
                    moved += 1
        trial = measure(geometry.points, state)
        used += 1

        if trial < value * (1 - ROUNDING):
            value, failures, is_estimated = trial, 0, False
            share = min(1.0, 2 * share)
            copy_spreads(state, saved)
            continue
        copy_spreads(saved, state)
        if moved > 1 and share > ROUNDING:
            share /= 2
        else:
            changes[best] = TAKEN
            failures += 1
    return value, used


@vector_kernel
def _estimate_moves(geometry: Geometry, state: Spreads, scratch: Scratch, floor: int) -> None:
    """Fill in ``changes`` and ``targets``.

    A point x of weight w that joins a cluster of mass m shifts its centre c by w (x - c) / (m + w), and its
    spread S by about w (|x - c| - S) / (m + w). One that leaves does the opposite, over m - w.
    """
    labels, weights, centres = state.labels, state.weights, state.centres
    leaving, changes, targets = scratch.leaving, scratch.changes, scratch.targets
    squares, pulls = scratch.squares, scratch.pulls
    _fill_gradient(geometry.points, state, scratch)
    for j in range(len(labels)):
        changes[j] = TAKEN
    for c in range(len(centres)):
        squared_distances(geometry.columns, centres[c], squares)
        by_spread, spread = scratch.by_spread[c], state.spreads[c]
        for j in range(len(labels)):
            pulls[j] = by_spread * (np.sqrt(squares[j]) - spread)
        for axis in range(centres.shape[1]):
            column, centre, slope = geometry.columns[axis], centres[c, axis], scratch.by_centre[c, axis]
            for j in range(len(labels)):
                pulls[j] += slope * (column[j] - centre)
        mass = state.masses[c]
        for j in range(len(labels)):
            pulls[j] *= weights[j] / max(mass - weights[j] if labels[j] == c else mass + weights[j], 1.0)
        for j in range(len(labels)):
            if labels[j] == c:
                leaving[j] = -pulls[j]
            elif pulls[j] < changes[j]:
                changes[j] = pulls[j]
                targets[j] = c
    for j in range(len(labels)):
        changes[j] = changes[j] + leaving[j] if can_leave(state, j, floor) else TAKEN


@vector_kernel
def _fill_gradient(points: Floats, state: Spreads, scratch: Scratch) -> None:
    centres, by_spread, by_centre = state.centres, scratch.by_spread, scratch.by_centre
    k, width = centres.shape
    for c in range(k):
        by_spread[c] = 0.0
        for axis in range(width):
            by_centre[c, axis] = 0.0
    for a in range(k):
        b = state.worst[a]
        gap = np.sqrt(squared_distance(centres[a], centres[b]))
        if gap == 0:
            continue
        by_spread[a] += 1 / gap
        by_spread[b] += 1 / gap
        likeness = (state.spreads[a] + state.spreads[b]) / gap
        for axis in range(width):
            slope = likeness * ((centres[a, axis] - centres[b, axis]) / gap) / gap
            by_centre[a, axis] -= slope
            by_centre[b, axis] += slope
    for j in range(len(points)):
        own = np.uint64(state.labels[j])
        square = 0.0
        for axis in range(width):
            square += (points[j, axis] - centres[own, axis]) ** 2
        if square > 0:
            weight = state.weights[j] * by_spread[own] / (state.masses[own] * np.sqrt(square))
            for axis in range(width):
                by_centre[own, axis] += weight * (centres[own, axis] - points[j, axis])
