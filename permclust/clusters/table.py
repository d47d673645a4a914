"""What a run can ask about the clusters of a partition, whether or not the problem has a matrix."""

from typing import Protocol

from permclust._support.arrays import Floats, Ints
from permclust_operators.protocols import Labels


class ClusterTable(Protocol):
    """Dissimilarity is distance where there is a matrix, and squared distance where there is none.

    Labels run from 0 to k-1 with no gap. A table keeps state, so it serves one run.
    """

    def assignment_costs(self, labels: Labels) -> Floats:
        """k by n: how badly each point would fit each cluster, for each unit of its weight."""

    def between(self, labels: Labels) -> Floats:
        """k by k: the summed, weighted dissimilarity from the points of one cluster to those of another."""

    def expect_merges(self, labels: Labels, merges: Ints) -> None:
        """A hint that the next partition is ``labels`` after joining each pair of points in ``merges``."""
