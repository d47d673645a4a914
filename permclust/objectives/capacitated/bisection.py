"""A start whose loads are about equal: recursive bisection (Berger and Bokhari, 1987), in any metric."""

import numpy as np

from permclust._support.arrays import Floats, Ints
from permclust.view import ProblemView
from permclust_operators.protocols import Labels

_TIGHT = (
    0.9  # With less of the capacity in use, or of the load required, centres do better to follow the costs.
)


def balanced_start(problem: ProblemView, rng: np.random.Generator) -> Labels | None:
    """None unless the bounds leave little room, and no centre is fixed."""
    rules, k = problem.feasible_set.rules, problem.limits.most
    if (capacity := rules.bounded_loads) is None:
        loads, least, most = np.ones(problem.n_points), problem.limits.floor, problem.ceiling
    else:
        loads, least, most = capacity.loads, np.min(capacity.least), np.max(capacity.most)
    mean = loads.sum() / k
    if len(rules.centres) or (mean <= _TIGHT * most and least <= _TIGHT * mean):
        return None
    labels, parts = np.empty(problem.n_points, dtype=np.int64), [(np.arange(problem.n_points), 0, k)]
    while parts:
        points, first, count = parts.pop()
        if count == 1:
            labels[points] = first
            continue
        half, points = count // 2, points[_along_the_longest_axis(points, problem, rng).argsort()]
        totals = loads[points].cumsum()
        cut = 1 + np.abs(totals - totals[-1] * half / count).argmin()
        cut = np.clip(cut, half, len(points) - (count - half))  # Every cluster gets a point.
        parts += [(points[:cut], first, half), (points[cut:], first + half, count - half)]
    return labels


def _along_the_longest_axis(points: Ints, problem: ProblemView, rng: np.random.Generator) -> Floats:
    """Up to a factor, each point's place on a line between two that are far apart."""

    def squares_from(place: int) -> Floats:
        geometry, point = problem.geometry, points[place]
        if len(geometry.matrix):
            return np.square(geometry.matrix[point, points], dtype=np.float64)
        return np.square(geometry.points[points] - geometry.points[point]).sum(axis=1)

    from_one_end = squares_from(int(squares_from(int(rng.integers(len(points)))).argmax()))
    return from_one_end - squares_from(int(from_one_end.argmax()))
