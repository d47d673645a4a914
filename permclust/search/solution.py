"""One member of a search."""

from collections.abc import Callable
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np

from permclust.objectives.ranks import WORST, Rank
from permclust_operators.protocols import Labels, Permutation

if TYPE_CHECKING:
    from permclust.objectives import Scorer
    from permclust.search.credit import Call

#: Makes a start's labels, with the scorer and the generator of the thread that will climb from it.
Builder: TypeAlias = Callable[["Scorer", np.random.Generator], Labels]


class Solution:
    """A permutation and the labels that it decodes to. Either may be None until it is needed.

    The arrays are never changed, so solutions can share them.

    Attributes
    ----------
    labels
        A label for each point in the search.
    rank
        Its `Rank`, once it is scored.
    n_clusters, partition
        Known when its labels are. ``partition`` is a hash that equal partitions share.
    origin
        Until it is finished, the call of the operator that made it.
    fitness
        Its DEAP fitness, in a genetic algorithm.
    scores
        With several objectives, its score in each, once it is evaluated.
    """

    __slots__ = ("permutation", "labels", "rank", "n_clusters", "partition", "origin", "fitness", "scores")

    n_clusters: int
    fitness: Any
    scores: tuple[float, ...]

    def __init__(self, permutation: Permutation | None = None, origin: "Call | None" = None) -> None:
        self.permutation = permutation
        self.labels: Labels | None = None
        self.partition: int | None = None
        self.rank: Rank = WORST
        self.origin = origin

    @classmethod
    def of_partition(
        cls, numbered: tuple[Labels, int, int], origin: "Call | None" = None, rank: Rank = WORST
    ) -> Self:
        """A solution from what `partitions.numbered` returns."""
        solution = cls(None, origin)
        solution.labels, solution.n_clusters, solution.partition = numbered
        solution.rank = rank
        return solution

    @property
    def score(self) -> float:
        """The objective, for which higher is better."""
        return self.rank[1]

    @property
    def feasible(self) -> bool:
        """Whether it meets every constraint."""
        return self.rank[0] == 0

    @property
    def is_unchanged(self) -> bool:
        """Whether this new solution is a clone, or a copy of a parent that its operator was given."""
        return self.origin is None or any(map(self.is_copy_of, self.origin.parents))

    def clone(self) -> "Solution":
        """A child equal to this solution."""
        child = Solution(self.permutation)
        child.labels, child.n_clusters, child.partition = self.labels, self.n_clusters, self.partition
        child.rank = self.rank
        return child

    def is_copy_of(self, other: "Solution") -> bool:
        """Whether both have one partition or one permutation, as far as those are known."""
        if self.partition is not None and self.partition == other.partition:
            return True
        if self.permutation is None or other.permutation is None:
            return False
        return self.permutation.tobytes() == other.permutation.tobytes()


class PlannedStart(Solution):
    """A start that has no labels yet. Only a local search that works side by side is given one."""

    def __init__(self, build: Builder, origin: "Call") -> None:
        super().__init__(None, origin)
        self.build = build


#: The key by which solutions are sorted, worst first.
by_rank = attrgetter("rank")
