"""The only way that an algorithm gets a score. It keeps the budget, the cache, the best and the history."""

import weakref
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from permclust._support import partitions
from permclust.objectives.ranks import WORST, Rank, beats
from permclust.objectives.several import Several
from permclust.problem import Problem
from permclust.result import Improvement, Snapshot
from permclust.search import log
from permclust.search.budget import Budget, Stopped
from permclust.search.cache import RankCache
from permclust.search.credit import Tallies
from permclust.search.front import Front
from permclust.search.improver import Improver, LocalSearchSetting, improver_for
from permclust.search.progress import Progress, Scene
from permclust.search.solution import Solution
from permclust.stop import Stop
from permclust_operators.protocols import Labels, Permutation


class Evaluator:
    """Scores permutations for one run, and ends the run, by raising, when a condition of its `Stop` is met.

    Attributes
    ----------
    problem
        The problem being solved.
    best
        The best `Solution` so far, or None. A feasible one is better than any that is not.
    starts
        The permutations that the user asked the run to start from.
    details
        Whatever an algorithm puts here appears in `Result.details`.
    population
        The scored solutions that an algorithm puts here in each iteration are logged, and callbacks see them.
    front
        With several objectives, the `Front` of all that was evaluated. Otherwise None.
    """

    def __init__(
        self,
        problem: Problem,
        stop: Stop,
        local_search: LocalSearchSetting,
        rng: np.random.Generator,
        *,
        starts: Sequence[Permutation] = (),
        incremental: bool = True,
        callback: Callable[[Progress], Any] | None = None,
        on_step: Callable[["Evaluator"], None] | None = None,
    ) -> None:
        self.problem = problem
        self.starts = list(starts)
        self.budget = Budget(stop, problem.n_points)
        self.scorer = problem.scorer(incremental)
        self.tallies = Tallies()
        self.best: Solution | None = None
        self.history: list[Improvement] = []
        self.details: dict[str, Any] = {}
        self.population: Sequence[Solution] = ()
        self.log: list[Snapshot] = []
        self.front = Front(problem, incremental) if isinstance(problem.objective, Several) else None
        self._users_problem = problem
        self._local_search, self._rng = local_search, rng
        self._callback, self._on_step = callback, on_step
        self._cache = RankCache(problem, self.scorer)
        self._best_rank = WORST

    # For any algorithm

    def evaluate(self, permutation: ArrayLike) -> float:
        """The score of a permutation, for one evaluation."""
        return self.solution(permutation).score

    def solution(self, permutation: ArrayLike) -> Solution:
        """`evaluate`, for an algorithm that also wants the ``labels``, or whether they are ``feasible``."""
        solution = Solution(self.problem.check(permutation))
        self.evaluate_all([solution])
        return solution

    def improve(self, permutation: ArrayLike) -> tuple[Permutation, float]:
        """A permutation that is no worse, and its score, found by `LocalSearch()` within the run's budget."""
        given = self.solution(permutation)
        self._improver.restart()  # No earlier solution is to cut this climb short.
        found = self._improver.improve(given)
        if found.permutation is None:
            self.evaluate_all([found])
        better = found if found.rank >= given.rank else given
        return self.permutation_of(better).copy(), better.score

    def iterations(self) -> Iterator[int]:
        """Counts 0, 1, 2, ... for an algorithm's main loop, until the run ends."""
        while True:
            self.check_budget()
            yield self.budget.begin_iteration()
            log.note(self.log, self.population, self.budget, self.tallies)
            self._report()
            self._call_back()
            self.budget.check_iterations()

    # For algorithms that work on solutions

    def evaluate_all(self, solutions: Sequence[Solution]) -> None:
        """Decode and score each solution in place, for one evaluation each. Permutations must be valid."""
        done = 0
        while done < len(solutions):
            size = int(min(self.scorer.batch_size, self.budget.remaining))
            if size < 1:
                raise Stopped("evaluations")
            self._evaluate_batch(solutions[done : done + size])
            done += size
            if self.budget.out_of_time:
                raise Stopped("seconds")

    def evaluate_labels(self, labels: Labels) -> float:
        """Score a label for each point, for one evaluation. The result will have no permutation."""
        solution = Solution.of_partition(partitions.numbered(labels))
        self.evaluate_partition(solution)
        return solution.score

    def evaluate_partition(self, solution: Solution) -> None:
        """Score a solution's labels in place, without a permutation, for one evaluation."""
        assert solution.labels is not None
        self.check_budget()
        solution.rank = self.scorer.rank(solution.labels)
        self.budget.spend(computed=1)
        self._offer([solution])
        self._consider(solution)

    def permutation_of(self, solution: Solution) -> Permutation:
        """The solution's permutation, which is written from its labels when first needed."""
        if solution.permutation is None:
            assert solution.labels is not None
            solution.permutation = self.problem.join(solution.labels)
        return solution.permutation

    def would_improve(self, solution: Solution) -> bool:
        """Whether a scored solution would become the best."""
        return beats(solution.rank, self._best_rank)

    def is_gain(self, solution: Solution, to_beat: Rank) -> bool:
        """Whether a new solution beats its parents' rank or, with several objectives, is on the front."""
        if self.front is not None:
            return solution in self.front.members
        return solution.rank > to_beat and beats(solution.rank, to_beat)

    def check_budget(self) -> None:
        """End the run if no evaluation or no time is left, provided that it has a result."""
        if self.best is not None:
            self.budget.check()

    def for_problem(self, other: Problem) -> "Evaluator":
        """An evaluator for a first stage of this run, on an ``other`` problem. It leaves half the budget."""
        stop = self.budget.stop
        half = replace(stop, evaluations=stop.evaluations and stop.evaluations // 2)
        stage = Evaluator(
            other, half, self._local_search, self._rng, callback=self._callback, on_step=self._on_step
        )
        stage._users_problem = self.problem
        return stage

    def take_over(self, stage: "Evaluator") -> None:
        """Count the work of a first ``stage`` as this run's."""
        self.budget.take_over(stage.budget)
        self.tallies, self.log = stage.tallies, stage.log
        self.details |= stage.details

    def borrowed(self) -> "Evaluator":
        """A weak proxy for plug-ins to keep, so that no reference cycle keeps the matrix after the run."""
        return weakref.proxy(self)

    @cached_property
    def _improver(self) -> Improver:
        return improver_for(self._local_search, self.borrowed(), self._rng)

    def _evaluate_batch(self, batch: Sequence[Solution]) -> None:
        permutations = np.array([self.permutation_of(solution) for solution in batch])
        computed = self._cache.fill_in(batch, permutations)
        self._offer(batch)

        def charge(start: int, stop: int) -> None:
            n_computed = bisect_left(computed, stop) - bisect_left(computed, start)
            self.budget.spend(n_computed, stop - start - n_computed)

        charged = 0
        for count, solution in enumerate(batch, start=1):
            if solution.rank > self._best_rank:  # The history needs the count at this very solution.
                charge(charged, count)
                charged = count
                self._consider(solution)
        charge(charged, len(batch))

    def _offer(self, solutions: Sequence[Solution]) -> None:
        if self.front is not None and sum(map(self.front.offer, solutions)):
            self.budget.renew_patience()

    def _consider(self, solution: Solution) -> None:
        if not self.would_improve(solution):
            return
        budget, score = self.budget, solution.score
        if solution.rank[0] > self._best_rank[0]:  # Scores that were farther from feasible do not count.
            self.history.clear()
        self.best = solution
        self._best_rank = solution.rank
        self.history.append(Improvement(budget.evaluations, score, solution.n_clusters, budget.seconds))
        budget.note_best(solution.rank, self.problem.objective.unit(score))
        self._report()
        if solution.feasible and budget.reaches_target(score):
            raise Stopped("target")

    def _report(self) -> None:
        if self._on_step is not None:
            self._on_step(self)

    def _call_back(self) -> None:
        budget, best = self.budget, self.best
        if self._callback is None or best is None:
            return
        scene = Scene(best, tuple(self.population), partial(_written, self.problem, self._users_problem))
        progress = Progress(
            budget.iterations, budget.evaluations, budget.seconds, best.score, best.n_clusters, scene
        )
        if self._callback(progress):
            raise Stopped("callback")


def _written(problem: Problem, users_problem: Problem, solution: Solution) -> Permutation:
    """A new permutation for a solution of ``problem``, which may be a sample of the user's."""
    assert solution.labels is not None
    if problem is not users_problem:
        return users_problem.encode(problem.row_labels(solution.labels))
    return problem.join(solution.labels) if solution.permutation is None else solution.permutation.copy()
