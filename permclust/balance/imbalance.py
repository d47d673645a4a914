"""How unlike some groups are, worked out from their sums and counts, in time that is linear in the rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from permclust._support.arrays import Floats, Ints, plain
from permclust.balance.equitable import equitable_groups
from permclust.clusters.means import moments
from permclust.objectives import Effort, Objective, Sweep
from permclust.view import ProblemView
from permclust_operators.jit import lean_kernel
from permclust_operators.protocols import Labels

_TRIALS_PER_CALL = 2**20  # Ctrl-C must wait for a call.
_HOT, _COLD = 0.5, 1e-3  # As shares of a row's mean square, which is the scale of what a swap changes.


@dataclass(frozen=True, eq=False)
class Imbalance(Objective):
    """Lower is better. Its whole part counts the pairs of rows of one level that share a group needlessly.

    Its fraction is s / (1 + s), where s is the mean square of the groups' means of the centred coordinates.

    Parameters
    ----------
    levels
        For each row and category, its level. No two categories share a number.
    passes
        How many swaps a climb tries for each row.
    """

    levels: Ints
    passes: int

    minimised = True
    needs_k = True
    needs_matrix = False

    @property
    def name(self) -> str:
        return "imbalance"

    def value(self, labels: Labels, problem: ProblemView) -> float:
        sums, counts = self.tables(labels, problem)
        each, extra = np.divmod(counts.sum(axis=0), len(counts))
        least = len(counts) * each**2 + extra * (2 * each + 1)
        squares = float(((sums / np.bincount(labels)[:, None]) ** 2).mean())
        return int(((counts**2).sum(axis=0) - least).sum()) // 2 + squares / (1 + squares)

    def tables(self, labels: Labels, problem: ProblemView) -> tuple[Floats, Ints]:
        """For each group: the sum of each coordinate, and the count of each level."""
        k, n_levels = int(labels.max()) + 1, int(self.levels.max(initial=-1)) + 1
        means, sizes, _ = moments(problem.space.points, plain(problem.weights), labels)
        cells = (labels[:, None] * n_levels + self.levels).ravel()
        return means * sizes[:, None], np.bincount(cells, minlength=k * n_levels).reshape(k, n_levels)

    def start(self, problem: ProblemView, rng: np.random.Generator) -> Labels:
        """Groups in which the first two categories are shared out evenly."""
        none = np.zeros(problem.n_points, dtype=np.int64)
        first, second = [*(column - column.min() for column in self.levels.T), none, none][:2]
        return equitable_groups(first, second, problem.limits.most, rng)

    def climber(self, problem: ProblemView) -> "_Swapper":
        return _Swapper(self, problem)


class _Swapper:
    """Anneals by random swaps, of which none makes the levels less even. Rows that are in a pair stay."""

    keeps_rules = True

    def __init__(self, objective: Imbalance, problem: ProblemView) -> None:
        self._objective, self._problem = objective, problem
        self._points = problem.space.points
        self._free = np.delete(np.arange(problem.n_points), problem.feasible_set.rules.named)

    def start(self, labels: Labels) -> float:
        self.labels = labels
        self._sums, self._counts = self._objective.tables(labels, self._problem)
        self._schedule: Iterator[Floats] | None = None
        self._score = -self._objective.value(labels, self._problem)
        return self._score

    def sweep(self, effort: Effort, rng: np.random.Generator) -> Sweep:
        n = len(self._free)
        if effort.thorough or n < 2:
            return Sweep(self._score, 0)
        self._schedule = self._schedule or self._temperatures()
        temperatures = next(self._schedule, None)
        if temperatures is None:
            self._score = -self._objective.value(self.labels, self._problem)
            return Sweep(self._score, 0)
        partners = self._free[rng.integers(n, size=(len(temperatures), n))]
        slack = temperatures[:, None] * rng.standard_exponential(partners.shape)
        _swap(
            self._points,
            self._objective.levels,
            self._free,
            partners,
            slack,
            self.labels,
            self._sums,
            self._counts,
        )
        return Sweep(self._score, partners.size, complete=False)

    def _temperatures(self) -> Iterator[Floats]:
        scale = np.einsum("ij,ij", self._points, self._points) / len(self._points)
        temperatures = scale * np.geomspace(_HOT, _COLD, self._objective.passes)
        step = max(1, _TRIALS_PER_CALL // len(self._points))
        for first in range(0, len(temperatures), step):
            yield temperatures[first : first + step]


@lean_kernel
def _swap(
    points: Floats,
    levels: Ints,
    rows: Ints,
    partners: Ints,
    slack: Floats,
    labels: Labels,
    sums: Floats,
    counts: Ints,
) -> None:
    """Swap each row with its partner, if that evens the levels or adds under ``slack`` to the squares."""
    for turn in range(len(partners)):
        for place in range(len(rows)):
            i, j = rows[place], partners[turn, place]
            a, b = labels[i], labels[j]
            added_pairs = 0
            for category in range(levels.shape[1]):
                mine, theirs = levels[i, category], levels[j, category]
                if mine != theirs:
                    added_pairs += (
                        counts[b, mine] - counts[a, mine] + counts[a, theirs] - counts[b, theirs] + 2
                    )
            if a == b or added_pairs > 0:
                continue
            added_squares = 0.0
            for column in range(points.shape[1]):
                step = points[j, column] - points[i, column]
                added_squares += 2 * step * (sums[a, column] - sums[b, column] + step)
            if added_pairs == 0 and added_squares > slack[turn, place]:
                continue

            labels[i], labels[j] = b, a
            for column in range(points.shape[1]):
                step = points[j, column] - points[i, column]
                sums[a, column] += step
                sums[b, column] -= step
            for category in range(levels.shape[1]):
                mine, theirs = levels[i, category], levels[j, category]
                counts[a, mine] -= 1
                counts[b, mine] += 1
                counts[b, theirs] -= 1
                counts[a, theirs] += 1
