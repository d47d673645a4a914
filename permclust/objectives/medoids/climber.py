"""The climber for medoids: descents by nearby swaps, kicks, and a pass over every swap."""

import numpy as np

from permclust.objectives.climber import Effort, Sweep
from permclust.objectives.medoids.assignment import Assignment, assign, fill_labels
from permclust.objectives.medoids.cost import best_members, exact_cost
from permclust.objectives.medoids.kicks import DRAWS, try_kicks
from permclust.objectives.medoids.swaps import Scratch, try_points
from permclust.objectives.ranks import ROUNDING
from permclust.view import ProblemView
from permclust_operators.protocols import Labels

_DISTANCES_PER_CALL = 2**27  # The most that one call may read, since Ctrl-C must wait for it.
_FEWEST_KICKS = 8  # A sweep makes one for each cluster, and enough to hide the cost of the call.


class MedoidsClimber:
    """Searches among sets of medoids, and holds the best partition that any of them gave.

    A climb ends after a sweep without a gain for every two ``tries``. A thorough one also tries every swap.
    """

    def __init__(self, problem: ProblemView) -> None:
        n, k = problem.n_points, problem.limits.most
        self._problem, self._matrix, self._floor = problem, problem.distances, problem.limits.floor
        self._state = Assignment.empty(problem.geometry.weights, k)
        self._saved = Assignment.empty(problem.geometry.weights, k)
        self._scratch = Scratch.empty(n, k)
        self.labels = np.zeros(n, dtype=np.int64)
        self._cost = np.inf  # Of the labels, exactly.
        self._record = np.inf  # The least cost of a set of medoids, as the matrix has it.
        self._failures = 0  # Sweeps since the last gain.
        self._points_tried = 0  # By the pass over every swap, since the last gain.

    def start(self, labels: Labels) -> float:
        self._cost = self._record = np.inf
        self._hold_if_better(labels)
        return -self._cost

    def sweep(self, effort: Effort, rng: np.random.Generator) -> Sweep:
        matrix, state, scratch = self._matrix, self._state, self._scratch
        n, k = len(matrix), len(state.medoids)
        if k == 1:
            return Sweep(-self._cost, 0)
        allowance = min(effort.allowance, _DISTANCES_PER_CALL // n)

        used = 0
        if effort.thorough and self._points_tried < n:
            used = min(allowance, n - self._points_tried)
            try_points(matrix, state, scratch, self._points_tried, self._points_tried + used)
            self._points_tried += used

        draws = rng.random((max(_FEWEST_KICKS, k), DRAWS))
        cost, spent = try_kicks(matrix, state, self._saved, scratch, self._floor, draws, allowance - used)
        self._failures += 1
        if cost < self._record * (1 - ROUNDING):
            self._record = cost
            labels = np.empty(n, dtype=np.int64)
            fill_labels(matrix, state, self._floor, labels, scratch.sizes)
            self._hold_if_better(labels)
        return Sweep(-self._cost, used + spent, complete=self._failures >= effort.tries // 2)

    def _hold_if_better(self, labels: Labels) -> None:
        """Score a partition by its own best members, and go on from those if it is the best."""
        medoids = best_members(self._problem.geometry, labels)
        cost = exact_cost(self._problem.space.labelled(labels), medoids)
        if cost >= self._cost * (1 - ROUNDING):
            return
        is_new = self._cost == np.inf or (medoids != self._state.medoids).any()
        self.labels, self._cost = labels, cost
        self._failures = self._points_tried = 0
        if is_new:
            self._state.medoids[:] = medoids
            assign(self._matrix, self._state)
