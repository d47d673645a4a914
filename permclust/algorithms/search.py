"""The settings that the permutation searches share."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from permclust.algorithms.variation import Operators, Variation, as_setting
from permclust.polish import LocalSearch, MergedCells
from permclust.search.evaluator import Evaluator
from permclust.search.improver import LocalSearchSetting, improver_for
from permclust.search.run import Run
from permclust.stop import PLAIN_STOP, Stop
from permclust_operators import (
    arbitrary_insertion,
    farthest_insertion,
    nearest_insertion,
    nearest_neighbour,
    neighbour_insertion,
    neighbour_or_opt,
    neighbour_two_opt,
    random_permutation,
    refound_cluster,
    shift_border,
    split_or_dissolve,
    trade_member,
    waste_clusters,
)

#: The last two suit only the raw problem, and are left out elsewhere.
CLUSTER_MOVES = (refound_cluster, split_or_dissolve, shift_border, waste_clusters, trade_member)
#: The paper starts at random, and has neither local search nor restarts.
AS_PUBLISHED: dict[str, Any] = {
    "construction": random_permutation,
    "local_search": None,
    "restart_after": None,
}
#: Moves that bring a point beside one of its nearest neighbours.
NEIGHBOUR_MOVES = (neighbour_two_opt, neighbour_insertion, neighbour_or_opt)
#: A pure search starts from short tours of several kinds, and never works on labels.
PURE: dict[str, Any] = {
    "construction": (nearest_neighbour, farthest_insertion, arbitrary_insertion, nearest_insertion),
    "local_search": None,
    "restart_after": None,
}
# With local search each iteration achieves far more, so a few without a real gain are enough.
_POLISHED_STOP = replace(PLAIN_STOP, patience=3, tolerance=1e-3)


@dataclass(frozen=True, kw_only=True)
class Search:
    """The settings that every permutation search has.

    Parameters
    ----------
    construction
        Makes the starts. Like every operator setting, it takes one operator, a list, or an `Adaptive`.
    local_search
        Applied to every new solution: a `LocalSearch`, a function ``f(permutation, evaluator, rng)`` that
        returns a permutation, or None.
    """

    construction: Operators = MergedCells()
    local_search: LocalSearchSetting | None = LocalSearch()

    def __post_init__(self) -> None:
        self._freeze("construction")
        setting = self.local_search
        is_usable = setting is None or callable(setting) or hasattr(setting, "in_run")
        if isinstance(setting, type) or not is_usable:
            raise TypeError(f"local_search must be a LocalSearch(), a function or None, not {setting!r}")

    def _freeze(self, name: str) -> None:
        object.__setattr__(self, name, as_setting(name, getattr(self, name)))

    @property
    def default_stop(self) -> Stop:
        """The `Stop` of a run that is given none."""
        return PLAIN_STOP if self.local_search is None else _POLISHED_STOP

    def begin(self, evaluator: Evaluator, rng: np.random.Generator, restart_after: int | None = None) -> Run:
        """A `Run` with this search's starts and local search."""
        improver = None if self.local_search is None else improver_for(self.local_search, evaluator, rng)
        return Run(evaluator, Variation(self.construction, evaluator, rng).start, improver, restart_after)
