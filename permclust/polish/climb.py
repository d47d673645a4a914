"""One climb to a local optimum, by whichever means suit the objective and the constraints."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from permclust._support import checks, partitions
from permclust.constraints.protocol import repaired
from permclust.objectives.climber import Learner
from permclust.objectives.ranks import Rank
from permclust.polish.constrained_climb import ConstrainedClimb
from permclust.polish.general_climb import GeneralClimb
from permclust.polish.incremental_climb import IncrementalClimb
from permclust.polish.memo import Memo
from permclust.polish.workspace import Workspace
from permclust.search.solution import PlannedStart, Solution, by_rank

if TYPE_CHECKING:
    from permclust.polish.local_search import LocalSearch

#: The fewest evaluations for a climb: one to start it, and one to write it back.
CLIMB_COST = 2


class Task(NamedTuple):
    """Where a climb starts, how hard it tries, as in `Effort`, and the rank that it hopes to reach."""

    start: Solution
    tries: int
    thorough: bool
    incumbent: Rank


class Optimum(NamedTuple):
    """The end of a climb. One that ``was_repaired`` is where a safeguard put it, and not a true optimum."""

    solution: Solution
    was_repaired: bool = False


class Lesson(NamedTuple):
    """What one climb found out: the climber's own lessons, and an infeasible solution with its repair."""

    of_climber: Any
    repair: tuple[Solution, Solution] | None


class Climb:
    """Climbs within one `Workspace`. It changes nothing outside that, so several can run at once."""

    def __init__(self, settings: "LocalSearch", workspace: Workspace) -> None:
        self.workspace = workspace
        self._problem = problem = workspace.problem
        self.climber = climber = workspace.scorer.climber()
        self._incremental = None if climber is None else IncrementalClimb(climber, settings, workspace)
        self._general = GeneralClimb(settings, workspace)
        assignment = problem.feasible_set.assignment
        self._constrained = None if assignment is None else ConstrainedClimb(assignment, settings, workspace)
        self._climber_rests = False
        self._climber_keeps_rules = assignment is not None and getattr(climber, "keeps_rules", False)
        self._learner = climber if isinstance(climber, Learner) else None
        self._repairs = Memo(problem.n_points)
        self._last_repair: tuple[Solution, Solution] | None = None

    def __call__(self, task: Task) -> Optimum:
        """A ranked local optimum near the task's start, which is within the problem's limits."""
        self.workspace.budget.spend(computed=1)
        if self._climber_keeps_rules:
            assert task.start.labels is not None
            if not getattr(self.climber, "mends_rules", False):
                fitted = self._problem.feasible_set.fit_to_rules(task.start.labels)
                task = task._replace(start=Solution.of_partition(partitions.numbered(fitted)))
        elif self._constrained is not None:
            return Optimum(self._within_rules(self._constrained, task))
        if self._incremental is None:
            return Optimum(self._general(self._mended(task.start), task.tries, task.thorough))
        found = self._incremental(*task)
        if found.feasible:
            return Optimum(found)
        return Optimum(self._recover(found, task), was_repaired=self._problem.specification.has_safeguards)

    def starting_point(self, solution: Solution) -> Solution:
        """``solution`` within the problem's limits, and built first if it is only planned."""
        if isinstance(solution, PlannedStart):
            labels = solution.build(self.workspace.scorer, self.workspace.rng)
            solution = Solution.of_partition(checks.partition(labels, self._problem.n_points, "a start"))
        assert solution.labels is not None
        fitted = self._problem.fit_to_limits(solution.labels)
        return solution if fitted is solution.labels else Solution.of_partition(partitions.numbered(fitted))

    def lesson(self) -> Lesson:
        """What the last climb found out, which may spare other climbs the work."""
        repair, self._last_repair = self._last_repair, None
        return Lesson(self._learner.lessons() if self._learner else None, repair)

    def learn(self, lessons: list[Lesson]) -> None:
        """Take in what other climbs found out."""
        if self._learner and lessons:
            self._learner.learn([lesson.of_climber for lesson in lessons])
        for lesson in lessons:
            if lesson.repair:
                self._repairs.remember(*lesson.repair)

    def _within_rules(self, constrained: ConstrainedClimb, task: Task) -> Solution:
        """The objective's climber makes no exchange, and knows no pair and no ceiling.

        Its optimum is a good start even if it breaks a rule. But it would draw every climb to the same
        place, so after breaking one it sits out the next climb.
        """
        found = task.start
        if self._incremental is None or self._climber_rests:
            self._climber_rests = False
        else:
            found = self._incremental(*task)
            assert found.labels is not None
            self._climber_rests = not found.feasible
            if found.feasible and np.bincount(found.labels).min() > self._problem.limits.floor:
                return found
        found = constrained(found, task.tries, task.incumbent)
        needs_general = self._incremental is None or self._problem.specification.constraints
        if needs_general and self._pays_for_another():
            found = self._general(max(self._mended(found), found, key=by_rank), task.tries, task.thorough)
        return found

    def _recover(self, infeasible: Solution, task: Task) -> Solution:
        """Repair the end of a climb that ignored the constraints, or else climb again with them in view."""
        known = self._repairs.end_of(infeasible)  # Many climbs end at one place.
        found = infeasible if known is None else known.clone()
        if known is None and self._pays_for_another():
            found = max(self._mended(infeasible), infeasible, key=by_rank)
            if found.feasible:
                self._last_repair = infeasible, found.clone()  # The run may change the one that it is given.
                self._repairs.remember(*self._last_repair)
        if self._problem.specification.constraints and not found.feasible and self._pays_for_another():
            found = self._general(
                max(self._mended(task.start), found, key=by_rank), task.tries, task.thorough
            )
        return found

    def _pays_for_another(self) -> bool:
        """Spend an evaluation on one more stage, if the budget has room for it."""
        budget = self.workspace.budget
        if budget.remaining < CLIMB_COST:
            return False
        budget.spend(computed=1)
        return True

    def _mended(self, solution: Solution) -> Solution:
        """A scored solution, with each broken constraint repaired as far as it can be."""
        assert solution.labels is not None
        scorer = self.workspace.scorer
        numbered = partitions.numbered(repaired(scorer.partition(solution.labels)))
        return Solution.of_partition(numbered, rank=scorer.rank(numbered[0]))
