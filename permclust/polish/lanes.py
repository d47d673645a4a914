"""Climbs side by side, with the same result on any number of threads.

The i-th climb of a batch always runs in lane i, whichever thread takes it. A lane has its own scorer and
generator, and a loan from the budget. So a climb depends on nothing that another one is changing.
"""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np

from permclust.objectives.capacitated import CapacitatedClimber
from permclust.polish.climb import CLIMB_COST, Climb, Lesson, Optimum, Task
from permclust.polish.workspace import Workspace
from permclust.problem import Problem
from permclust.search.budget import Budget
from permclust.search.evaluator import Evaluator
from permclust.search.solution import PlannedStart

if TYPE_CHECKING:
    from permclust.polish.local_search import LocalSearch

_FEWEST_POINTS = 2000  # With fewer, a climb is over too soon to be worth handing to a thread.
_MOST_LANES = 32
_MEMORY = 2**28  # Bytes for all lanes. Each holds a number for each point and cluster,
_VECTORS = 16  # and about this many more for each point.
_LOAN = 1 / 12  # Of the evaluations left, so that the usual ten climbs leave over a third.
_LARGEST_LOAN = 2**32
_MOST_LESSONS = 64  # For a lane that is seldom used, older ones are out of date.


def lanes_for(problem: Problem) -> int:
    """How many climbs may run at once; 0 if they must run one by one."""
    is_safe = problem.objective.thread_safe and not problem.specification.constraints
    # Each climb of the capacitated climber is longer than its last, so those are made in turn.
    if (
        not is_safe
        or (problem.objective.has_centres and CapacitatedClimber.suits(problem))
        or problem.n_points < _FEWEST_POINTS
    ):
        return 0
    per_point = _VECTORS + problem.limits.most * problem.objective.needs_matrix
    count = min(_MOST_LANES, _MEMORY // (8 * problem.n_points * per_point))
    return count if count > 1 else 0


class Lane:
    """A `Climb`, with the lessons of other lanes that it has still to take in."""

    def __init__(self, climb: Climb) -> None:
        self._climb = climb
        self._to_learn: list[Lesson] = []
        self.backlog: deque[Lesson] = deque(maxlen=_MOST_LESSONS)

    @property
    def loan(self) -> Budget:
        return self._climb.workspace.budget

    def prepare(self, loan: Budget) -> None:
        """On the run's thread: fix all that the next climb will know."""
        self._climb.workspace.budget = loan
        self._to_learn = list(self.backlog)
        self.backlog.clear()

    def climb(self, task: Task) -> Optimum:
        """On any thread."""
        self._climb.learn(self._to_learn)
        if isinstance(task.start, PlannedStart):
            task = task._replace(start=self._climb.starting_point(task.start))
        found = self._climb(task)
        self.lesson = self._climb.lesson()
        return found


class Lanes:
    """The lanes of one run, each made when it is first needed."""

    def __init__(self, settings: "LocalSearch", evaluator: Evaluator, rng: np.random.Generator) -> None:
        self._settings, self._evaluator, self._rng = settings, evaluator, rng
        self._count = lanes_for(evaluator.problem)
        self._lanes: list[Lane] = []
        self._n_taken = 0
        self._unsettled: list[Lane] = []

    def take(self) -> Lane | None:
        """The batch's next lane, with a new loan; None if the lanes or the evaluations have run out."""
        evaluator = self._evaluator
        evaluations = int(min(_LOAN * evaluator.budget.remaining, _LARGEST_LOAN))
        if self._n_taken == self._count or evaluations <= CLIMB_COST:
            return None
        loan = evaluator.budget.lend(evaluations)
        if self._n_taken == len(self._lanes):
            scorer = evaluator.problem.scorer(evaluator.scorer.incremental)
            workspace = Workspace(evaluator.problem, scorer, loan, self._rng.spawn(1)[0])
            self._lanes.append(Lane(Climb(self._settings, workspace)))
        lane = self._lanes[self._n_taken]
        lane.prepare(loan)
        self._n_taken += 1
        self._unsettled.append(lane)
        return lane

    def settle(self, lane: Lane) -> None:
        """Charge the run for a lane's finished climb, and pass its lesson on."""
        self._unsettled.remove(lane)
        self._evaluator.budget.settle(lane.loan)
        for other in self._lanes:
            if other is not lane:
                other.backlog.append(lane.lesson)

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Lanes are taken within this block. If the run ends in it, their unfinished climbs are recalled."""
        self._n_taken = 0
        try:
            yield
        finally:
            while self._unsettled:
                self._evaluator.budget.recall(self._unsettled.pop().loan)
