"""Applies local search within one run, and writes what it finds back into permutations."""

from typing import TYPE_CHECKING

import numpy as np

from permclust._support import partitions
from permclust.constraints.protocol import repaired
from permclust.objectives.ranks import WORST, Rank
from permclust.polish.constrained_climb import ConstrainedClimb
from permclust.polish.general_climb import GeneralClimb
from permclust.polish.incremental_climb import IncrementalClimb
from permclust.search.evaluator import Evaluator
from permclust.search.improver import Improver
from permclust.search.solution import Solution, by_rank

if TYPE_CHECKING:
    from permclust.polish.local_search import LocalSearch

_REMEMBERED_LABELS = 1_000_000  # Of local optima, in all: 8 MB.
_THOROUGH = 16  # A new best is climbed again, with this many times the tries.
_DRIFT = 1e-7  # How far, in the objective's unit, an incremental score may be from the full one.
_CLIMB_COST = 2  # The fewest evaluations for a climb: one to start it, and one to write it back.


class Polisher(Improver):
    """Turns new solutions into local optima.

    A local optimum gets its permutation only when an operator asks for it, or when it is the best so far.
    The best is always decoded and scored anew, so a result never rests on a climber or an encoder.
    """

    def __init__(self, settings: "LocalSearch", evaluator: Evaluator, rng: np.random.Generator) -> None:
        self._settings, self._evaluator = settings, evaluator
        self._problem, self._budget = evaluator.problem, evaluator.budget
        climber = evaluator.scorer.climber()
        self._incremental = None if climber is None else IncrementalClimb(climber, settings, evaluator, rng)
        self._general = GeneralClimb(settings, evaluator)
        assignment = self._problem.feasible_set.assignment
        self._constrained = (
            None if assignment is None else ConstrainedClimb(assignment, settings, evaluator, rng)
        )
        self._climber_rests = False
        self._incumbent = WORST
        self._optima: dict[int | None, Solution] = {}
        self._intensified: int | None = None
        # Once a decoder has failed to express an optimum, only what it decodes to counts.
        self._encodes_all = hasattr(self._problem.decoder, "encode")

    def restart(self) -> None:
        self._incumbent = WORST

    def improve(self, solution: Solution) -> Solution:
        evaluator, budget = self._evaluator, self._budget
        if solution.labels is None or budget.remaining < _CLIMB_COST:
            evaluator.evaluate_all([solution])
            if budget.remaining < _CLIMB_COST:
                return solution
        start = self._within_limits(solution)
        found = self._optima.get(start.partition)
        if found is not None:
            budget.spend(cached=1)
        else:
            found = self._climb(start, self._settings.tries, thorough=False)
            if found is evaluator.best and budget.remaining >= _CLIMB_COST:
                again = self._climb(found, _THOROUGH * self._settings.tries, thorough=True)
                found = again if again.rank >= found.rank else found
            self._remember(start, found)
        self._incumbent = max(self._incumbent, found.rank)
        evaluator.check_budget()
        return found

    def intensify(self) -> None:
        """Try every move on the best solution, if moves are cheap."""
        best = self._evaluator.best
        if self._incremental is None or best is None or best.partition == self._intensified:
            return
        if self._budget.remaining >= _CLIMB_COST:
            self._intensified = best.partition
            self._climb(self._within_limits(best), self._problem.n_points, thorough=True)

    def _within_limits(self, solution: Solution) -> Solution:
        assert solution.labels is not None
        fitted = self._problem.fit_to_limits(solution.labels)
        return solution if fitted is solution.labels else Solution.of_partition(partitions.numbered(fitted))

    def _remember(self, start: Solution, found: Solution) -> None:
        if len(self._optima) * self._problem.n_points > _REMEMBERED_LABELS:
            self._optima.clear()
        self._optima[start.partition] = found
        self._optima[found.partition] = found

    def _climb(self, start: Solution, tries: int, thorough: bool) -> Solution:
        """A local optimum near ``start``, which the evaluator has seen if it is the best so far."""
        self._budget.spend(computed=1)
        if self._constrained is not None:
            found = self._climb_within_rules(self._constrained, start, tries, thorough)
        elif self._incremental is None:
            found = self._general(self._mended(start), tries)
        else:
            found = self._incremental(start, tries, thorough, self._incumbent)
            if not found.feasible:
                found = self._recover(found, start, tries)
        if not self._encodes_all or self._evaluator.would_improve(found):
            self._write_back(found)
        return found

    def _climb_within_rules(
        self, constrained: ConstrainedClimb, start: Solution, tries: int, thorough: bool
    ) -> Solution:
        """The objective's climber makes no exchange, and knows no pair and no ceiling.

        Its optimum is a good start even if it breaks a rule. But it would draw every climb to the same
        place, so after breaking one it sits out the next climb.
        """
        found = start
        if self._incremental is None or self._climber_rests:
            self._climber_rests = False
        else:
            found = self._incremental(start, tries, thorough, self._incumbent)
            assert found.labels is not None
            self._climber_rests = not found.feasible
            if found.feasible and np.bincount(found.labels).min() > self._problem.limits.floor:
                return found
        found = constrained(found, tries, self._incumbent)
        needs_general = self._incremental is None or self._problem.settings["constraints"]
        if needs_general and self._budget.remaining >= _CLIMB_COST:
            self._budget.spend(computed=1)
            found = self._general(max(self._mended(found), found, key=by_rank), tries)
        return found

    def _recover(self, infeasible: Solution, start: Solution, tries: int) -> Solution:
        """Repair the end of a climb that ignored the constraints, or else climb again with them in view."""
        found = self._optima.get(infeasible.partition, infeasible)  # Many climbs end at one place.
        if found is infeasible and self._budget.remaining >= _CLIMB_COST:
            self._budget.spend(computed=1)
            found = max(self._mended(infeasible), infeasible, key=by_rank)
            if found.feasible:
                self._remember(infeasible, found)
        has_own_rules = bool(self._problem.settings["constraints"])
        if has_own_rules and not found.feasible and self._budget.remaining >= _CLIMB_COST:
            self._budget.spend(computed=1)
            found = self._general(max(self._mended(start), found, key=by_rank), tries)
        return found

    def _mended(self, solution: Solution) -> Solution:
        """A scored solution, with each broken constraint repaired as far as it can be."""
        assert solution.labels is not None
        scorer = self._evaluator.scorer
        labels, k, hashed = partitions.numbered(repaired(scorer.partition(solution.labels)))
        mended = Solution.of_partition((labels, k, hashed))
        mended.rank = scorer.rank(labels)
        return mended

    def _write_back(self, found: Solution) -> None:
        feasibility, score = found.rank
        promised: Rank = feasibility, score - _DRIFT * self._problem.objective.unit(score)
        self._evaluator.evaluate_all([found])
        if found.rank < promised:
            self._encodes_all = False
