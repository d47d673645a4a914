"""One member of a search."""

import math
from typing import Any

from permclust_operators.protocols import Labels, Permutation


class Solution:
    """A permutation and the labels that it decodes to. Either may be None until it is needed.

    Attributes
    ----------
    labels
        A label for each point in the search.
    score
        Its score or, until it has been scored, the best of its parents'.
    origin
        Until it has been scored, the calls of operators that made it.
    n_clusters, partition
        Set once it is scored. ``partition`` is a hash that equal partitions share.
    sound
        False if it has a cluster that default settings must not return. It then ranks below all others.
    fitness
        Its DEAP fitness, in a genetic algorithm.
    """

    __slots__ = ("permutation", "labels", "score", "n_clusters", "partition", "sound", "fitness", "origin")

    n_clusters: int
    partition: int
    fitness: Any

    def __init__(
        self,
        permutation: Permutation | None = None,
        labels: Labels | None = None,
        score: float = -math.inf,
        origin: tuple[Any, ...] = (),
    ) -> None:
        self.permutation, self.labels, self.score, self.origin, self.sound = (
            permutation,
            labels,
            score,
            origin,
            True,
        )

    def clone(self) -> "Solution":
        """A child equal to this solution. It shares the arrays, which are never changed."""
        return Solution(self.permutation, self.labels, self.score)

    def __deepcopy__(self, memo: Any) -> "Solution":
        return self  # DEAP's hall of fame copies its members, but a scored solution never changes.


def merit(solution: Solution) -> float:
    """What searches rank by: the score, less the whole range of silhouettes if it is not sound."""
    return solution.score if solution.sound else solution.score - 2.0
