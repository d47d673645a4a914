"""Applies local search within one run, and writes what it finds back into permutations."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from permclust import threads
from permclust.objectives.ranks import WORST, Rank
from permclust.polish.climb import CLIMB_COST, Climb, Optimum, Task
from permclust.polish.lanes import Lane, Lanes, lanes_for
from permclust.polish.memo import Memo
from permclust.polish.workspace import Workspace
from permclust.search.evaluator import Evaluator
from permclust.search.improver import Improver
from permclust.search.solution import PlannedStart, Solution

if TYPE_CHECKING:
    from permclust.polish.local_search import LocalSearch

_THOROUGH = 16  # A new best is climbed again, with this many times the tries.
_DRIFT = 1e-7  # How far, in the objective's unit, an incremental score may be from the full one.


class _Job(NamedTuple):
    """A new solution, and the lane that climbs from it. Without a lane it waits for its turn."""

    solution: Solution
    lane: Lane | None = None
    task: Task | None = None


class Polisher(Improver):
    """Turns new solutions into local optima.

    A local optimum gets its permutation only when an operator asks for it, or when it is the best so far.
    The best is always decoded and scored anew, so a result never rests on a climber or an encoder.
    """

    def __init__(self, settings: "LocalSearch", evaluator: Evaluator, rng: np.random.Generator) -> None:
        self._settings, self._evaluator = settings, evaluator
        self._problem, self._budget = evaluator.problem, evaluator.budget
        self._climb = Climb(settings, Workspace(evaluator.problem, evaluator.scorer, evaluator.budget, rng))
        self._lanes = Lanes(settings, evaluator, rng)
        self.works_side_by_side = lanes_for(self._problem) > 0
        self._incumbent = WORST
        self._optima = Memo(self._problem.n_points)
        self._intensified: int | None = None
        # Once a decoder has failed to express an optimum, only what it decodes to counts.
        self._encodes_all = self._problem.decoding.encodes

    def restart(self) -> None:
        self._incumbent = WORST

    def improve(self, solution: Solution) -> Solution:
        if isinstance(solution, PlannedStart):
            solution = self._climb.starting_point(solution)
        if solution.labels is None or self._budget.remaining < CLIMB_COST:
            self._evaluator.evaluate_all([solution])
            if self._budget.remaining < CLIMB_COST:
                return solution
        start = self._climb.starting_point(solution)
        found = self._optima.end_of(start)
        if found is None:
            return self._accept(start, self._climb(self._task(start)))
        self._budget.spend(cached=1)
        return self._noted(found)

    def improve_all(self, solutions: Iterable[Solution]) -> Generator[Solution, None, None]:
        """Lanes climb ahead, and their optima are accepted in order, so no thread's pace changes the run."""
        if not self.works_side_by_side:
            yield from super().improve_all(solutions)
            return
        done = threads.in_order(_work_on, self._jobs(solutions))
        with closing(done), self._lanes.batch():
            for job, found in done:
                if job.lane is None or job.task is None or found is None:
                    yield self.improve(job.solution)
                    continue
                was_cut_short = job.lane.loan.remaining < CLIMB_COST
                self._lanes.settle(job.lane)
                if was_cut_short and self._budget.remaining >= CLIMB_COST:
                    found = self._climb(self._task(found.solution))
                yield self._accept(job.task.start, found)

    def intensify(self) -> None:
        """Try every move on the best solution, if moves are cheap."""
        best = self._evaluator.best
        if self._climb.climber is None or best is None or best.partition == self._intensified:
            return
        if self._budget.remaining >= CLIMB_COST:
            self._intensified = best.partition
            task = Task(self._climb.starting_point(best), self._problem.n_points, True, self._incumbent)
            self._write_back(self._climb(task).solution)

    def _jobs(self, solutions: Iterable[Solution]) -> Iterator[_Job]:
        """Give a lane to each solution whose optimum is not known, and will not be by its turn."""
        begun = set()
        for solution in solutions:
            start, is_new = solution, True
            if not isinstance(solution, PlannedStart):
                if solution.labels is None:
                    self._evaluator.evaluate_all([solution])
                start = self._climb.starting_point(solution)
                is_new = start.partition not in begun and self._optima.end_of(start) is None
                begun.add(start.partition)
            lane = self._lanes.take() if is_new else None
            yield _Job(solution) if lane is None else _Job(solution, lane, self._task(start))

    def _task(self, start: Solution) -> Task:
        return Task(start, self._settings.tries, False, self._incumbent)

    def _accept(self, start: Solution, end: Optimum) -> Solution:
        """Take the end of a climb into the run.

        A new best is climbed once more, thoroughly. One that was repaired would only break the rule again.
        """
        found = end.solution
        self._write_back(found)
        if found is self._evaluator.best and not end.was_repaired and self._budget.remaining >= CLIMB_COST:
            again, _ = self._climb(Task(found, _THOROUGH * self._settings.tries, True, self._incumbent))
            self._write_back(again)
            found = again if again.rank >= found.rank else found
        self._optima.remember(start, found)
        return self._noted(found)

    def _noted(self, found: Solution) -> Solution:
        self._incumbent = max(self._incumbent, found.rank)
        self._evaluator.check_budget()
        return found

    def _write_back(self, found: Solution) -> None:
        """Show the evaluator a solution that may be the best, or whose rank cannot be taken on trust."""
        if self._encodes_all and not self._evaluator.would_improve(found):
            return
        feasibility, score = found.rank
        promised: Rank = feasibility, score - _DRIFT * self._problem.objective.unit(score)
        self._evaluator.evaluate_all([found])
        if found.rank < promised:
            self._encodes_all = False


def _work_on(job: _Job) -> tuple[_Job, Optimum | None]:
    return job, None if job.lane is None or job.task is None else job.lane.climb(job.task)
