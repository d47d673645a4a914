"""Shortens a path by 2-opt and Or-opt moves between near neighbours (Johnson and McGeoch, 1997)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from permclust_operators.jit import kernel, lean_inner_kernel
from permclust_operators.moves import reverse
from permclust_operators.protocols import Labels, Permutation

_LONGEST_SEGMENT = 3  # That Or-opt moves, as in Or (1976).
_ROUNDING = 1e-9  # As a share of the longest distance.


class _Path(NamedTuple):
    """``toll`` is added to an edge between two clusters. It outweighs what any one move can save."""

    points: Permutation
    places: NDArray[np.int64]
    distances: NDArray[np.float32]
    labels: Labels
    toll: float
    is_settled: NDArray[np.bool_]


def shortened(
    path: Permutation, distances: NDArray[np.float32], neighbours: NDArray[np.int64], labels: Labels
) -> Permutation:
    """A path that is no longer, has the same two ends, and passes between clusters no more often."""
    toll = 4 * float(distances.max())
    state = _Path(path.copy(), path.argsort(), distances, labels, toll, np.zeros(len(path), dtype=np.bool_))
    _descend(state, neighbours, np.arange(len(path)))
    return state.points


@kernel
def _descend(path: _Path, neighbours: NDArray[np.int64], everyone: NDArray[np.int64]) -> None:
    has_changed = True
    while has_changed:
        has_changed = False
        for point in range(len(everyone)):
            while not path.is_settled[point]:
                path.is_settled[point] = True
                for side in (-1, 1):
                    has_changed |= _replace_edge(path, point, side, neighbours[point], everyone)


@lean_inner_kernel
def _replace_edge(
    path: _Path, point: int, side: int, near: NDArray[np.int64], everyone: NDArray[np.int64]
) -> bool:
    """Make the first move that gains by giving ``point`` a shorter edge in place of that on one ``side``."""
    i = path.places[point]
    if not 0 <= i + side < len(everyone):
        return False
    length = _cost(path, i, i + side)
    for other in everyone if length > path.distances[point, near[-1]] else near:
        if path.distances[point, other] < length and other != point:
            j = path.places[other]
            gain = length - _cost(path, i, j)
            if gain > 0 and (_two_opt(path, i, j, side, gain) or _or_opt(path, i, j, side, gain)):
                return True
    return False


@lean_inner_kernel
def _two_opt(path: _Path, i: int, j: int, side: int, gain: float) -> bool:
    if not 0 <= j + side < len(path.points):
        return False
    if gain + _cost(path, j, j + side) - _cost(path, i + side, j + side) <= _ROUNDING * path.toll:
        return False
    _reverse(path, min(i, j) + (side > 0), max(i, j) - (side < 0))
    return True


@lean_inner_kernel
def _or_opt(path: _Path, i: int, j: int, side: int, gain: float) -> bool:
    """Move a segment that begins at position i, and runs away from ``side``, so that i comes beside j."""
    n = len(path.points)
    for extra in range(_LONGEST_SEGMENT):
        end = i - side * extra
        if not 0 <= end - side < n or end == j:
            return False
        saved = gain + _cost(path, end, end - side) - _cost(path, i + side, end - side)
        first, last = min(i, end), max(i, end)
        for beside in (j - 1, j + 1):
            if not 0 <= beside < n or first <= beside <= last:
                continue
            if saved + _cost(path, j, beside) - _cost(path, end, beside) > _ROUNDING * path.toll:
                _move(path, first, last, min(j, beside), (i == first) != (j < beside))
                return True
    return False


@lean_inner_kernel
def _move(path: _Path, first: int, last: int, after: int, is_turned: bool) -> None:
    """Put the segment from ``first`` to ``last`` just after the position ``after``."""
    if not is_turned:
        _reverse(path, first, last)
    if after > last:
        _reverse(path, last + 1, after)
        _reverse(path, first, after)
    else:
        _reverse(path, after + 1, first - 1)
        _reverse(path, after + 1, last)


@lean_inner_kernel
def _reverse(path: _Path, first: int, last: int) -> None:
    reverse(path.points, first, last)
    for place in range(first, last + 1):
        path.places[path.points[place]] = place
    for place in (first - 1, first, last, last + 1):
        path.is_settled[path.points[place]] = False


@lean_inner_kernel
def _cost(path: _Path, i: int, j: int) -> float:
    a, b = path.points[i], path.points[j]
    return np.float64(path.distances[a, b]) + path.toll * (path.labels[a] != path.labels[b])
