"""The climb itself: incremental for the built-in objectives, by full evaluations for a user's own."""

import numpy as np

from permclust._support import partitions
from permclust.objectives import table_kernels as kernels
from permclust.objectives.table import Table
from permclust.polish.local_search import LocalSearch
from permclust.search.evaluator import Evaluator
from permclust_operators.protocols import Labels

_CALL_WORK = 40_000_000  # Points visited in one call of a kernel, which Ctrl-C must wait for.
_MOST_SWEEPS = 1000  # Gains that are really rounding could otherwise go round for ever.


class TableClimb:
    """Climbs on a `Table`. It remembers the pairs of clusters between which no move helped."""

    def __init__(self, settings: LocalSearch, evaluator: Evaluator, table: Table) -> None:
        self._settings, self._budget, self._table = settings, evaluator.budget, table
        self._limits, n = evaluator.problem.limits, evaluator.problem.n_points
        self._fewest = self._limits.fewest if settings.merge else n
        self._tags = np.random.PCG64(0).random_raw(n).view(np.int64)
        self._settled = np.zeros(2**14, dtype=np.int64)

    def __call__(
        self, labels: Labels, tries: int, salt: int = 0, rival: float = -np.inf
    ) -> tuple[Labels, float]:
        """The local optimum and its score. A new ``salt`` makes it look at every pair afresh.

        A climb that is gaining too slowly ever to reach ``rival`` ends early.
        """
        table, budget = self._table, self._budget
        table.assign(labels)
        score = table.score()
        rules = salt, self._limits.floor, self._fewest, tries
        for _ in range(_MOST_SWEEPS):
            allowance, before = int(min(self._allowance(), max(_CALL_WORK // len(labels), 2 * tries))), score
            if allowance < 2 or budget.out_of_time or (budget.reaches_target(score) and not self._loose()):
                break
            score, left, changed = kernels.descend(
                *table.arrays, self._tags, self._settled, *rules, allowance
            )
            budget.trial_moves += allowance - left
            if not changed or (left and score + self._settings.hope * (score - before) < rival):
                break
        return table.labels, score

    def _loose(self) -> bool:
        return self._limits.floor > 1 and self._table.has_loose_cluster()

    def _allowance(self) -> float:
        """Trial moves left, keeping one evaluation for writing the result back."""
        return (self._budget.remaining - 1) * len(self._tags)


class FunctionClimb:
    """The same moves for a user's objective, at one evaluation each. The silhouette only orders them."""

    def __init__(self, settings: LocalSearch, evaluator: Evaluator, table: Table) -> None:
        self._settings, self._evaluator, self._table = settings, evaluator, table

    def __call__(
        self, labels: Labels, tries: int, salt: int = 0, rival: float = -np.inf
    ) -> tuple[Labels, float]:
        """The local optimum and its score. The caller has paid for scoring ``labels``."""
        self._labels, self._score = labels, self._evaluator.scorer.score_levels(labels, None)[0]
        while self._step(tries):
            pass
        return self._labels, self._score

    def _step(self, tries: int) -> bool:
        table, settings = self._table, self._settings
        table.assign(self._labels)
        table.score()
        own, near = table.labels.copy(), table.work[kernels.NEAR_SLOT].astype(np.int64)
        fit = table.work[kernels.SPARE].copy()
        if near.min() < 0:
            return False
        order, start = fit.argsort(kind="stable"), self._score
        borders = (own * len(table.sizes) + near)[order]
        current = own
        for first in np.sort(np.unique(borders, return_index=True)[1]):
            points, batch, failures = order[borders == borders[first]], 1, 0
            while len(points) and failures < tries:
                moved = current.copy()
                moved[points[:batch]] = near[points[0]]
                if self._accept(moved):
                    current, points, batch, failures = moved, points[batch:], 2 * batch, 0
                elif batch > 1:
                    batch = 1
                else:
                    points, failures = points[1:], failures + 1
            merged = np.where(current == own[order[first]], near[order[first]], current)
            if settings.merge and self._accept(merged):
                return True
        return self._score > start

    def _accept(self, labels: Labels) -> bool:
        evaluator, budget = self._evaluator, self._evaluator.budget
        numbers, _, _ = partitions.numbered(labels)
        if (
            budget.remaining < 2
            or budget.out_of_time
            or not evaluator.problem.limits.allow(np.bincount(numbers))
        ):
            return False
        budget.computed += 1
        if (score := evaluator.scorer.score_levels(numbers, None)[0]) <= self._score:
            return False
        self._labels, self._score = numbers, score
        return True
