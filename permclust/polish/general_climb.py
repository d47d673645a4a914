"""The climb that serves any objective and any constraint, at one evaluation a move."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from permclust._support import partitions
from permclust._support.arrays import Floats, Ints
from permclust.objectives.ranks import beats
from permclust.polish.plain_moves import PlainMoves
from permclust.polish.workspace import Workspace
from permclust.search.solution import Solution
from permclust.stop import USUAL_BUDGET
from permclust_operators.protocols import Labels

if TYPE_CHECKING:
    from permclust.polish.local_search import LocalSearch

# One climb may use this share of the budget, so that most of it is left after the first population.
_SHARE_OF_BUDGET = 0.01
_FEWEST_MOVES = 10
#: On a new best, plain moves go on until so many fail in a row, or this share of all that were tried.
_PATIENCE, _SHARE_OF_FAILURES = 400, 0.25
_PATIENT_SHARE_OF_BUDGET = 0.1  # A small budget allows less patience.


class GeneralClimb:
    """Moves the worst-fitting points across each border, in groups that double while that helps.

    Where a user's own constraint stops a point, the point tries an exchange with one from across the border.
    Unless the objective is compact, `PlainMoves` follow. Either way of moving gets only a few trials in a
    climb if it gained nothing the last time.
    """

    def __init__(self, settings: "LocalSearch", workspace: Workspace) -> None:
        problem = workspace.problem
        self._merge, self._limits = settings.merge, problem.limits
        self._workspace, self._scorer = workspace, workspace.scorer
        self._counts = problem.counts
        self._exchanges = bool(problem.specification.constraints)
        budget = workspace.budget.stop.evaluations or USUAL_BUDGET
        self._most_moves = max(_FEWEST_MOVES, int(_SHARE_OF_BUDGET * budget))
        self._patience = min(_PATIENCE, int(_PATIENT_SHARE_OF_BUDGET * budget))
        self._ceiling = problem.ceiling if problem.feasible_set.rules.max_size else np.inf
        self._plain = (
            None if problem.objective.is_compact else PlainMoves(problem, settings.merge, workspace.rng)
        )
        self._borders_pay = self._plain_moves_pay = True

    def __call__(self, start: Solution, tries: int, thorough: bool) -> Solution:
        """The best partition reached from a scored solution that has no permutation."""
        self._current = start
        self._moves_left: float = self._most_moves if self._borders_pay else _FEWEST_MOVES
        self._broke_a_rule = False
        while self._can_move():
            before = self._current
            self._sweep(tries)
            if self._current is before:
                break
        if self._plain is not None:
            self._borders_pay = thorough or self._current is not start
            self._descend(self._plain, thorough)
        return self._current

    def _descend(self, moves: PlainMoves, thorough: bool) -> None:
        """Take any plain move that is no worse, which also crosses plateaus, until too many fail in a row."""
        self._moves_left = np.inf if thorough else self._most_moves
        patience = self._patience if thorough and self._plain_moves_pay else _FEWEST_MOVES
        start, n_trials, failures = self._current, 0, 0
        while self._can_move() and failures < max(patience, _SHARE_OF_FAILURES * n_trials):
            before = self._current
            assert before.labels is not None
            has_gained = self._accept(moves.propose(before.labels, before.n_clusters), takes_ties=True)
            moves.credit(max(self._current.score - before.score, 0.0))
            n_trials += 1
            failures = 0 if has_gained else failures + 1
            if has_gained and thorough:
                patience = self._patience
            if self._current.feasible and self._workspace.budget.reaches_target(self._current.score):
                break
        if thorough:
            self._plain_moves_pay = beats(self._current.rank, start.rank)

    def _sweep(self, tries: int) -> None:
        labels = self._current.labels
        assert labels is not None
        costs = self._scorer.table.assignment_costs(labels)
        for source, target, points in self._borders(labels, costs.copy()):
            if not self._can_move():
                return
            labels = self._shift(labels, points, target, tries)
            if self._exchanges and self._broke_a_rule and self._current.feasible:
                labels = self._exchange(labels, source, target, costs[target] - costs[source], tries)
            if self._merge and self._accept(np.where(labels == source, target, labels)):
                return  # The other borders are out of date.

    def _borders(self, labels: Labels, costs: Floats) -> Iterator[tuple[int, int, Ints]]:
        """Each cluster and a neighbour, with the points nearest to that one. The worst fits come first."""
        k, n = costs.shape
        if k < 2:
            return
        own = costs[labels, np.arange(n)]
        costs[labels, np.arange(n)] = np.inf
        nearest = costs.argmin(axis=0)
        misfit = own / np.maximum(costs.min(axis=0), np.finfo(float).tiny ** 0.5)
        worst_first = np.argsort(-misfit, kind="stable")
        borders = (labels * k + nearest)[worst_first]
        for border in dict.fromkeys(borders.tolist()):
            yield border // k, border % k, worst_first[borders == border]

    def _shift(self, labels: Labels, points: Ints, target: int, tries: int) -> Labels:
        group, failures = 1, 0
        while len(points) and failures < tries:
            moved = labels.copy()
            moved[points[:group]] = target
            if self._accept(moved):
                labels = moved
                points = points[group:]
                group *= 2
                failures = 0
            elif group > 1:
                group = 1
            else:
                points = points[1:]
                failures += 1
        return labels

    def _exchange(self, labels: Labels, source: int, target: int, regrets: Floats, tries: int) -> Labels:
        """Swap the points of two clusters in pairs, those with the least ``regrets`` at leaving first."""
        order = np.argsort(regrets, kind="stable")
        leaving, returning = order[labels[order] == source], order[labels[order] == target][::-1]
        failures = 0
        for one, other in zip(leaving.tolist(), returning.tolist(), strict=False):
            swapped = labels.copy()
            swapped[one], swapped[other] = target, source
            if self._accept(swapped):
                labels = swapped
                failures = 0
            elif (failures := failures + 1) == tries:
                break
        return labels

    def _accept(self, labels: Labels, takes_ties: bool = False) -> bool:
        """Score ``labels`` if they are within the limits, move there if they are better, and say if so."""
        numbers, k, hashed = partitions.numbered(labels)
        sizes = partitions.sizes_in_rows(numbers, self._counts)
        is_too_large = self._current.feasible and sizes.max() > self._ceiling
        if not self._can_move() or is_too_large or not self._limits.allow(sizes):
            return False
        self._moves_left -= 1
        self._workspace.budget.spend(computed=1)
        rank = self._scorer.rank(numbers)
        self._broke_a_rule = rank[0] < self._current.rank[0]
        is_better = beats(rank, self._current.rank)
        if is_better or (takes_ties and rank == self._current.rank):
            self._current = Solution.of_partition((numbers, k, hashed), rank=rank)
        return is_better

    def _can_move(self) -> bool:
        return self._moves_left > 0 and self._workspace.budget.can_step
