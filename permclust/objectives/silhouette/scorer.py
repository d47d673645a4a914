"""Scores silhouettes from the table of sums, many partitions to a call."""

from functools import cached_property

import numpy as np

from permclust._support.arrays import Floats, Ints, Matrix
from permclust.clusters.silhouettes import Fit, measure, merge
from permclust.clusters.sums import THREADED_ENTRIES, ClusterSums
from permclust.clusters.updates import Plan, Sums, join, update
from permclust.constraints.compiled import TableRules, level_violations, table_rules, table_violation
from permclust.objectives.ranks import Rank, best_level, highest_level
from permclust.objectives.scorer import Scorer
from permclust.objectives.silhouette.climbing import SilhouetteClimber
from permclust.view import ProblemView
from permclust_operators.jit import kernel
from permclust_operators.protocols import Labels

_BATCH_ENTRIES = 50_000_000  # Entries of the matrix that may be read between looks at the clock.


class SilhouetteScorer(Scorer):
    """Measures the constraints in the same call as the score, where they too can be read from the table."""

    table: ClusterSums

    def __init__(self, problem: ProblemView, variant: int, slots: int, incremental: bool = True) -> None:
        super().__init__(problem, incremental)
        self.table = ClusterSums(problem.geometry, problem.space.totals, slots, incremental)
        self.batch_size = max(1, _BATCH_ENTRIES // problem.n_points**2)
        self._variant = variant
        self._fit = Fit.empty(problem.n_points)

    @cached_property
    def _rules(self) -> TableRules | None:
        return table_rules(self.problem.constraints)

    def climber(self) -> SilhouetteClimber:
        return SilhouetteClimber(self.table, self._fit, self._variant, self.problem.limits)

    def score(self, labels: Labels) -> float:
        return measure(self.table.assign(labels), self._fit, self._variant)

    def rank(self, labels: Labels) -> Rank:
        if self._rules is None:
            return super().rank(labels)
        score = self.score(labels)
        return -table_violation(self.table.table, self._rules), score

    def rank_each(self, labelings: Ints, chosen: list[int]) -> list[Rank]:
        sums = self.table
        worth_threads = sums.distances.size >= 2 * THREADED_ENTRIES
        is_single = len(chosen) == 1  # Then a default run need not compile the kernel for batches.
        if self._rules is None or worth_threads or is_single or not self.incremental:
            return super().rank_each(labelings, chosen)
        ranks = np.empty((2, len(chosen)))
        rows = np.array(chosen, dtype=np.int64)
        _rank_each(
            sums.distances,
            sums.table,
            sums.plan,
            self._fit,
            self._variant,
            self._rules,
            labelings,
            rows,
            ranks,
        )
        return list(zip(*ranks.tolist(), strict=True))

    def score_levels(self, labels: Labels, merges: Ints, skip: int = 0) -> list[float]:
        scores = np.empty(len(merges) + 1)
        _score_levels(self.table.assign(labels).copy(), self._fit, self._variant, merges, scores)
        return scores[skip:].tolist()

    def best_level(self, labels: Labels, merges: Ints) -> tuple[int, Rank]:
        """The level of the highest score is usually feasible, and then no other need be checked.

        Every level is within the limits, since decoders offer no other.
        """
        if self._rules is None:
            return super().best_level(labels, merges)
        scores = self.score_levels(labels, merges)
        level = highest_level(scores)
        if not self._rules.guarded or self._is_feasible_after(merges[:level], self._rules):
            return level, (0.0, scores[level])
        ranks = list(zip(self._feasibilities(merges, self._rules), scores, strict=True))
        level = best_level(ranks)
        return level, ranks[level]

    def _is_feasible_after(self, merges: Ints, rules: TableRules) -> bool:
        table = self.table.table.copy()
        join(table, merges)
        return table_violation(table, rules) == 0

    def _feasibilities(self, merges: Ints, rules: TableRules) -> list[float]:
        """Minus the violation of each level, where the table holds the finest."""
        violations = np.empty(len(merges) + 1)
        level_violations(self.table.table.copy(), rules, merges, violations)
        return (-violations).tolist()


@kernel
def _rank_each(
    distances: Matrix,
    table: Sums,
    plan: Plan,
    fit: Fit,
    variant: int,
    rules: TableRules,
    labelings: Ints,
    rows: Ints,
    ranks: Floats,
) -> None:
    for i in range(len(rows)):
        update(distances, table, labelings[rows[i]], plan, len(plan.points))
        ranks[0, i] = -table_violation(table, rules)
        ranks[1, i] = measure(table, fit, variant)


@kernel
def _score_levels(table: Sums, fit: Fit, variant: int, merges: Ints, scores: Floats) -> None:
    scores[0] = measure(table, fit, variant)
    for i in range(len(merges)):
        scores[i + 1] = merge(table, fit, variant, merges[i, 0], merges[i, 1])
