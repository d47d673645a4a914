"""Local search with several objectives: a climb in each of them, in a random order."""

from typing import TYPE_CHECKING

import numpy as np

from permclust.objectives import Objective
from permclust.objectives.ranks import WORST
from permclust.objectives.several import members_of
from permclust.polish.climb import CLIMB_COST, Climb, Task
from permclust.polish.workspace import Workspace
from permclust.search.evaluator import Evaluator
from permclust.search.improver import Improver
from permclust.search.solution import Solution

if TYPE_CHECKING:
    from permclust.polish.local_search import LocalSearch

#: With no hope of this rank, a thorough climb ends after one descent. To anneal, or to move whole clusters,
#: would forget the other objectives.
_OUT_OF_REACH = 0.0, np.inf
_MOST_CLIMBERS = 64  # Each holds a few numbers for every point. When there are so many, they start again.
#: Climbs are most of the cost, and seldom lift a beaten child to the front. Only this share of those climb.
_OTHERS_CLIMBED = 0.1


class InTurn(Improver):
    """The start and the end of each climb are evaluated, so that any of them may join the front."""

    def __init__(self, settings: "LocalSearch", evaluator: Evaluator, rng: np.random.Generator) -> None:
        self._settings, self._evaluator, self._rng = settings, evaluator, rng
        self._objectives = members_of(evaluator.problem.objective)
        self._climbs: dict[tuple[int, int | None], Climb] = {}

    def improve(self, solution: Solution) -> Solution:
        """The last solution on the way that joined the front, or else the last of all."""
        evaluator = self._evaluator
        evaluator.evaluate_all([solution])
        way = [solution]
        is_promising = evaluator.is_gain(solution, WORST) or not solution.feasible
        if not is_promising and self._rng.random() > _OTHERS_CLIMBED:
            return solution
        for place in self._rng.permutation(len(self._objectives)):
            if evaluator.budget.remaining < CLIMB_COST:
                break
            climb = self._climb(self._objectives[place], way[-1].n_clusters)
            start = climb.starting_point(way[-1])
            found, _ = climb(Task(start, self._settings.tries, thorough=True, incumbent=_OUT_OF_REACH))
            if found.partition != way[-1].partition:
                evaluator.evaluate_all([found])
                way.append(found)
        return next((step for step in reversed(way) if evaluator.is_gain(step, WORST)), way[-1])

    def _climb(self, objective: Objective, k: int) -> Climb:
        """An objective that cannot choose k climbs with the k that it is given."""
        key = id(objective), k if objective.needs_k else None
        if key not in self._climbs:
            if len(self._climbs) == _MOST_CLIMBERS:
                self._climbs.clear()
            problem = self._evaluator.problem
            if objective.needs_k and problem.n_clusters is None:
                problem = problem.with_clusters(k)
            problem = problem.for_objective(objective)
            workspace = Workspace(problem, problem.scorer(), self._evaluator.budget, self._rng)
            self._climbs[key] = Climb(self._settings, workspace)
        return self._climbs[key]
