"""The only way that an algorithm gets a score. It keeps the budget, the cache, the best and the history."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from permclust._support import checks, partitions
from permclust.decoders import protocol
from permclust.objectives.scorer import Scorer, best_level
from permclust.objectives.table_kernels import GAIN
from permclust.problem import Problem
from permclust.result import Improvement
from permclust.search.budget import Budget, Stopped
from permclust.search.solution import Solution, merit
from permclust.stop import Stop
from permclust_operators.protocols import Labels, Permutation

_CACHE_ENTRIES = 50_000
_BATCH_WORK = 50_000_000  # Entries of the matrix read between looks at the clock.


@dataclass(frozen=True)
class Progress:
    """Where a run stands after an iteration. ``score`` and ``n_clusters`` are those of the best so far."""

    iteration: int
    evaluations: int
    seconds: float
    score: float
    n_clusters: int


class Evaluator:
    """Scores permutations for one run, and ends the run, by raising, when a condition of its `Stop` is met.

    Attributes
    ----------
    problem
        The problem being solved.
    best
        The best `Solution` so far, or None.
    starts
        The permutations that the user asked the run to start from.
    details
        Whatever an algorithm puts here appears in `Result.details`.
    screen
        If set, says whether a partition is sound. An unsound one is the best only while there is no other.
    """

    def __init__(
        self,
        problem: Problem,
        stop: Stop,
        callback: Callable[[Progress], Any] | None = None,
        advance: Callable[..., None] | None = None,
    ) -> None:
        self._advance = advance
        self.problem, self.budget, self._callback = problem, Budget(stop, problem.n_points), callback
        self.best: Solution | None = None
        self.history: list[Improvement] = []
        self.starts: list[Permutation] = []
        self.details: dict[str, Any] = {}
        self.screen: Callable[[Labels], bool] | None = None
        #: Whether each score is an update of the last. An algorithm may switch it off before it starts.
        self.incremental = True
        #: Calls and improvements, by the operator's name.
        self.tallies: dict[str, list[int]] = {}
        #: The labels of every row, from an algorithm that labels them itself.
        self.row_labels: Labels | None = None
        self._cache: dict[Any, tuple[float, int]] = {}
        self._to_beat = -np.inf
        self._named: dict[str, Any] = {}

    @cached_property
    def scorer(self) -> Scorer:
        """This run's scorer."""
        return self.problem.scorer(incremental=self.incremental)

    def evaluate(self, permutation: ArrayLike) -> float:
        """The score of a permutation, for one evaluation."""
        solution = Solution(self.problem.check(permutation))
        self.evaluate_all([solution])
        return solution.score

    def iterations(self) -> Iterator[int]:
        """Counts 0, 1, 2, ... for an algorithm's main loop, until the run ends."""
        budget = self.budget
        while True:
            if self.best is not None:
                budget.check()
            budget.iterations += 1
            yield budget.iterations - 1
            if self._callback is not None and (best := self.best) is not None:
                progress = Progress(
                    budget.iterations, budget.evaluations, budget.seconds, best.score, best.n_clusters
                )
                if self._callback(progress):
                    raise Stopped("callback")
            budget.check_iterations()

    def permutation_of(self, solution: Solution) -> Permutation:
        """The solution's permutation, which is written from its labels when first needed."""
        if solution.permutation is None:
            assert solution.labels is not None
            solution.permutation = self.problem.join(solution.labels)
        return solution.permutation

    def evaluate_all(self, solutions: Sequence[Solution]) -> None:
        """Decode and score each solution in place, for one evaluation each. Permutations must be valid."""
        size = max(1, _BATCH_WORK // self.problem.n_points**2) if self.problem.kind is not None else 1
        done = 0
        while done < len(solutions):
            if self.budget.remaining < 1:
                raise Stopped("evaluations")
            batch = solutions[done : done + int(min(size, self.budget.remaining))]
            self._evaluate_batch(batch)
            done += len(batch)
            if self.budget.out_of_time:
                raise Stopped("seconds")

    def evaluate_labels(self, labels: Labels, on_best: Callable[[], None] | None = None) -> float:
        """Score labels that have no permutation, for one evaluation. ``on_best`` runs if they are best."""
        if self.best is not None:
            self.budget.check()
        solution = Solution()
        solution.labels, solution.n_clusters, solution.partition = partitions.numbered(labels)
        solution.score = self.scorer.score_levels(solution.labels, None)[0]
        self.budget.computed += 1
        try:
            self._consider(solution)
        finally:
            if on_best is not None and self.best is solution:
                on_best()
        return solution.score

    def name_for(self, operator: Any) -> str:
        """The name under which an operator is counted. A second operator of one name gets a number."""
        name = plain = checks.name_of(operator)
        number = 1
        while self._named.setdefault(name, operator) is not operator:
            number += 1
            name = f"{plain} ({number})"
        return name

    def would_improve(self, solution: Solution) -> bool:
        """Whether a scored solution would become the best."""
        if self.best is None or solution.sound != self.best.sound:
            return self.best is None or solution.sound
        return solution.score > self.best.score + GAIN * abs(self.best.score)

    def _evaluate_batch(self, batch: Sequence[Solution]) -> None:
        permutations = np.array([self.permutation_of(solution) for solution in batch])
        (labels, merges), counts, names = protocol.candidates(
            self.problem.decoder, permutations, self.problem
        )
        cache, budget = self._cache, self.budget
        if len(cache) > _CACHE_ENTRIES:
            cache.clear()
        keys = (
            names
            if merges is None
            else [hash((n, row[m].tobytes())) for n, row, m in zip(names, labels, merges, strict=True)]
        )
        new = {key: row for row, key in enumerate(keys) if key not in cache}
        if merges is not None:
            for key, row in new.items():
                scores = self.scorer.score_levels(labels[row], merges[row])
                cache[key] = scores[level := best_level(scores)], level
        elif new:
            cache.update(
                (key, (score, 0))
                for key, score in zip(new, self.scorer.score_each(labels, list(new.values())), strict=True)
            )
        for row, solution in enumerate(batch):
            solution.score, level = cache[keys[row]]
            if merges is not None and level:
                solution.labels, solution.n_clusters, solution.partition = partitions.merged(
                    labels[row], merges[row][:level]
                )
            else:
                solution.labels, solution.n_clusters, solution.partition = (
                    labels[row],
                    counts[row],
                    names[row],
                )
            if new.pop(keys[row], None) is None:
                budget.cached += 1
            else:
                budget.computed += 1
            if solution.score > self._to_beat:
                self._consider(solution)

    def _consider(self, solution: Solution) -> None:
        assert solution.labels is not None
        if self.screen is not None:
            solution.sound = self.screen(solution.labels)
        if not self.would_improve(solution):
            return
        budget = self.budget
        if self.best is not None and not self.best.sound and solution.sound:
            self.history.clear()
        self.best, self._to_beat = solution, solution.score if solution.sound else -np.inf
        self.history.append(
            Improvement(budget.evaluations, solution.score, solution.n_clusters, budget.seconds)
        )
        budget.note_best(merit(solution))
        if self._advance is not None:
            score = "" if self.problem.sampled else f", score {solution.score:.4f}"
            self._advance(0, f"Searching: {solution.n_clusters} clusters{score}")
        if solution.sound and budget.reaches_target(solution.score):
            raise Stopped("target")
