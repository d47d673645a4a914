"""What the permutation searches share: where they start, local search, and when they start again."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from permclust.algorithms.variation import Operators, Variation, as_setting
from permclust.polish import LocalSearch, MergedCells, Polisher
from permclust.search.evaluator import Evaluator
from permclust.search.solution import Solution
from permclust.stop import PLAIN_STOP, Stop
from permclust_operators import (
    random_permutation,
    refound_cluster,
    shift_border,
    split_or_dissolve,
)

CLUSTER_MOVES = (refound_cluster, split_or_dissolve, shift_border)
#: The paper starts at random, and has neither local search nor restarts.
AS_PUBLISHED: dict[str, Any] = {
    "construction": random_permutation,
    "local_search": None,
    "restart_after": None,
}


@dataclass(frozen=True, kw_only=True)
class Search:
    """The settings that every permutation search has.

    Parameters
    ----------
    construction
        Makes the starts. Like every operator setting, it takes one operator, a list, or an `Adaptive`.
    local_search
        Applied to every new solution; None switches it off.
    """

    construction: Operators = MergedCells()
    local_search: LocalSearch | None = LocalSearch()

    def __post_init__(self) -> None:
        self._freeze("construction")
        if not isinstance(self.local_search, LocalSearch | None):
            raise TypeError(f"local_search must be a LocalSearch() or None, not {self.local_search!r}")

    def _freeze(self, name: str, optional: bool = False) -> None:
        if not optional or getattr(self, name) is not None:
            object.__setattr__(self, name, as_setting(name, getattr(self, name)))

    @property
    def default_stop(self) -> Stop:
        """The `Stop` of a run that is given none. With local search, each iteration achieves far more."""
        return replace(PLAIN_STOP, patience=3, tolerance=1e-3) if self.local_search else PLAIN_STOP


class Run:
    """One run of a `Search`: makes its starts, finishes its solutions, and notices when it is stuck."""

    def __init__(
        self, search: Search, evaluator: Evaluator, rng: np.random.Generator, restart_after: int | None = None
    ) -> None:
        self._polisher, self._rng = Polisher(search.local_search, evaluator), rng
        self.finish = self._polisher.finish
        self._construct, self._given = self.variation(search.construction), list(evaluator.starts)
        # The record is the best merit since the last start.
        self._patience, self.record, self._stale = restart_after or math.inf, -math.inf, 0

    def variation(self, setting: Operators) -> Variation:
        """Make an operator setting ready for this run."""
        return Variation(setting, self._polisher, self._rng)

    def starts(self, count: int) -> list[Solution]:
        """All the user's starts that are not used yet, and new ones up to ``count``, scored."""
        self.record, self._stale, self._polisher.leader = -math.inf, 0, -math.inf
        given, self._given = self._given, []
        solutions = self.finish([Solution(permutation) for permutation in given])
        while len(solutions) < count:
            if solutions:
                self._polisher.evaluator.budget.check()
            solutions += self.finish(self._construct())
        return solutions

    def stuck(self, merit: float) -> bool:
        """Note an iteration's best merit, and say whether it is time to start afresh."""
        self._stale = 0 if merit > self.record else self._stale + 1
        self.record = max(self.record, merit)
        if stuck := self._stale >= self._patience:
            self._polisher.exhaust_best()
        return stuck
