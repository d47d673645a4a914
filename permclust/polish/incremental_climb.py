"""Drives an objective's climber: sweep after sweep, within the run's budget."""

from typing import TYPE_CHECKING

import numpy as np

from permclust._support import checks
from permclust.objectives import Climber, Effort
from permclust.objectives.ranks import ROUNDING, Rank
from permclust.polish.workspace import Workspace
from permclust.search.solution import Solution

if TYPE_CHECKING:
    from permclust.polish.local_search import LocalSearch

_MOST_SWEEPS = 10_000  # Gains that are really rounding could otherwise go round for ever.
_WORTH_A_LOOK = 100  # Trial moves in a sweep, beside which checking the constraints costs little.
_UNLIMITED = 2**62  # Trial moves, as a number that a kernel can hold.


class IncrementalClimb:
    """The caller pays one evaluation for the start, and the climb leaves one for writing its end back."""

    def __init__(self, climber: Climber, settings: "LocalSearch", workspace: Workspace) -> None:
        self._climber, self._settings, self._workspace = climber, settings, workspace
        self._problem, self._scorer = workspace.problem, workspace.scorer
        # Under a user's rules, an optimum that breaks them is the start of another climb instead.
        self._is_repaired = self._problem.specification.has_safeguards
        self._subject = f"the climber of {self._problem.objective_name}"

    def __call__(self, start: Solution, tries: int, thorough: bool, incumbent: Rank) -> Solution:
        """The local optimum, ranked.

        A climb ends early if it gains too slowly to reach ``incumbent``. So does a costly one that breaks a
        safeguard, since the repair would undo its further gains.
        """
        assert start.labels is not None
        budget, settings, n = self._workspace.budget, self._settings, self._problem.n_points
        score_to_reach = incumbent[1] if incumbent[0] == 0 else -np.inf
        score = self._climber.start(start.labels.copy())
        for _ in range(_MOST_SWEEPS):
            if not budget.can_step:
                break
            allowance = int(min((budget.remaining - 1) * n, _UNLIMITED))
            if budget.reaches_target(score) and (found := self._solution(score)).feasible:
                return found
            sweep = self._climber.sweep(
                Effort(allowance, tries, settings.merge, thorough, settings.tenure), self._workspace.rng
            )
            if sweep.trial_moves < 0:
                raise ValueError(f"{self._subject} made {sweep.trial_moves} trial moves")
            budget.spend(trial_moves=min(int(sweep.trial_moves), allowance))  # Any more just end the run.
            gain = sweep.score - score
            score = sweep.score
            has_settled = gain <= ROUNDING * abs(score)
            is_hopeless = score + settings.hope * gain < score_to_reach
            if sweep.complete and (has_settled or is_hopeless):
                break
            is_worth_a_look = self._is_repaired and sweep.trial_moves > _WORTH_A_LOOK
            if is_worth_a_look and not (found := self._solution(score)).feasible:
                return found

        return self._solution(score)

    def _solution(self, score: float) -> Solution:
        """Where the climber stands."""
        problem = self._problem
        labels, k, hashed = checks.partition(self._climber.labels, problem.n_points, self._subject)
        if k > problem.limits.most:
            raise ValueError(f"{self._subject} made more clusters than problem.limits allows")
        rank = -self._scorer.violation(labels), checks.value(score, problem.objective_name)
        return Solution.of_partition((labels, k, hashed), rank=rank)
