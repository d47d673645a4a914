"""Applies local search within one run, and writes what it finds back into permutations."""

import math
from collections.abc import Callable
from functools import cached_property

from permclust._support import checks, partitions
from permclust.objectives.table import KINDS, Table
from permclust.objectives.table_kernels import GAIN
from permclust.polish.climbs import FunctionClimb, TableClimb
from permclust.polish.local_search import LocalSearch
from permclust.search.evaluator import Evaluator
from permclust.search.solution import Solution, merit
from permclust_operators.protocols import Labels

_REMEMBERED_LABELS = 1_000_000
_THOROUGH = 16  # A new best is climbed again, with this many times the tries.


class Polisher:
    """Turns new solutions into scored ones: local optima if there is a `LocalSearch`, else as they are.

    A local optimum gets its permutation only when an operator asks for it, or when it is the best so far.
    The best is always decoded and scored anew, so a result never rests on the encoder having succeeded.
    """

    def __init__(self, settings: LocalSearch | None, evaluator: Evaluator) -> None:
        self._settings, self.evaluator, problem = settings, evaluator, evaluator.problem
        self.starts_made = self._exhausted = 0
        #: The best merit since the search last started afresh.
        self.leader = -math.inf
        self._optima: dict[int, Solution] = {}
        # Once a decoder has failed to express an optimum, only what it decodes to counts.
        self._encodes_all = hasattr(problem.decoder, "encode")
        if settings and problem.kind is not None and problem.settings["min_cluster_size"] is None:
            evaluator.screen = self._is_sound

    @cached_property
    def table(self) -> Table:
        """The table that climbs and starts share. It has room for a start's extra cells."""
        problem = self.evaluator.problem
        slots = min(problem.n_points, problem.limits.most + min(problem.limits.most // 2, 100) + 8)
        return Table(
            problem.distances,
            problem.space.totals,
            problem.kind or KINDS["silhouette"],
            slots,
            self.evaluator.incremental,
        )

    @cached_property
    def _climb(self) -> Callable[..., tuple[Labels, float]]:
        assert self._settings is not None
        climb = FunctionClimb if self.evaluator.problem.kind is None else TableClimb
        return climb(self._settings, self.evaluator, self.table)

    def finish(self, solutions: list[Solution]) -> list[Solution]:
        """Score ``solutions``, and credit the operators that made the good ones."""
        to_beat, finished = [solution.score + GAIN for solution in solutions], list(solutions)
        try:
            if self._settings is None:
                self.evaluator.evaluate_all(solutions)
            else:
                for place, solution in enumerate(solutions):
                    finished[place] = self._polish(solution, self._settings.tries)
        finally:
            for solution, found, score in zip(solutions, finished, to_beat, strict=True):
                if found.score > score and found.sound:
                    for call in filter(None, solution.origin):
                        call.pop()()
                solution.origin = ()
        return finished

    def exhaust_best(self) -> None:
        """Try every point of the best solution in every cluster, for about k evaluations a sweep."""
        evaluator, best = self.evaluator, self.evaluator.best
        if self._settings and evaluator.problem.kind is not None and evaluator.budget.remaining >= 2:
            assert best is not None and best.labels is not None
            if best.partition != self._exhausted:
                self._exhausted, evaluator.budget.computed = best.partition, evaluator.budget.computed + 1
                self._climb_from(best.labels, evaluator.problem.n_points, ~best.partition)

    def _polish(self, solution: Solution, tries: int) -> Solution:
        evaluator, problem, budget = self.evaluator, self.evaluator.problem, self.evaluator.budget
        if solution.labels is None or budget.remaining < 2:
            evaluator.evaluate_all([solution])
            if budget.remaining < 2:
                return solution
        assert solution.labels is not None
        labels, _, name = partitions.numbered(
            problem.limits.repair(solution.labels, problem.space.distance_to)
        )
        if found := self._optima.get(name):
            budget.cached += 1
        else:
            budget.computed += 1
            found = self._climb_from(labels, tries, 0)
            if found is evaluator.best and budget.remaining >= 2:
                assert found.labels is not None
                budget.computed += 1
                found = self._climb_from(found.labels, _THOROUGH * tries, found.partition)
            if len(self._optima) * problem.n_points > _REMEMBERED_LABELS:
                self._optima.clear()
            self._optima[name] = self._optima[found.partition] = found
        self.leader = max(self.leader, merit(found))
        if evaluator.best is not None:
            budget.check()
        return found

    def _climb_from(self, labels: Labels, tries: int, salt: int) -> Solution:
        evaluator, found = self.evaluator, Solution()
        labels, found.score = self._climb(labels, tries, salt, self.leader)
        if islands := evaluator.problem.islands:
            labels = self._with_islands(labels, islands)
            found.score = self.table.score_levels(labels, None)[0]
        found.labels, found.n_clusters, found.partition = partitions.numbered(labels)
        found.sound = evaluator.screen is None or self._table_is_sound()
        if self._encodes_all and not evaluator.would_improve(found):
            return found
        promised = found.score
        evaluator.evaluate_all([found])
        if evaluator.screen is not None and found is not evaluator.best:  # The best was just screened.
            found.sound = self._is_sound(found.labels)
        self._encodes_all &= found.score >= promised - 1e-7
        return found

    def _is_sound(self, labels: Labels) -> bool:
        self.table.assign(labels)
        self.table.score()
        return self._table_is_sound()

    def _table_is_sound(self) -> bool:
        labels, sizes = self.table.labels, self.table.sizes
        absorbed = any(
            sizes[labels[island[0]]] > 2 * len(island) for island in self.evaluator.problem.islands
        )
        return not absorbed and not self.table.has_loose_cluster()

    def _with_islands(self, labels: Labels, islands: list[Labels]) -> Labels:
        problem, labels = self.evaluator.problem, labels.copy()
        for number, island in enumerate(islands):
            labels[island] = len(labels) + number
        return problem.limits.repair(checks.labels(labels, len(labels), "labels"), problem.space.distance_to)
