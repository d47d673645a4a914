"""Scores and ranks the partitions of one run."""

from collections.abc import Iterator
from functools import cached_property

from permclust._support import checks, partitions
from permclust._support.arrays import Ints
from permclust.clusters.table import ClusterTable
from permclust.constraints.protocol import Partition, total_violation
from permclust.objectives.climber import Climber
from permclust.objectives.ranks import Rank, best_level
from permclust.view import ProblemView
from permclust_operators.protocols import Labels


class Scorer:
    """The general scorer, which calls `Objective.value`. A subclass overrides what it can do faster.

    Labels run from 0 to k-1 with no gap. A scorer may keep state, so it serves one run.

    Attributes
    ----------
    batch_size
        How many partitions it may be given between looks at the clock.
    """

    batch_size: int = 1

    def __init__(self, problem: ProblemView, incremental: bool = True) -> None:
        self.problem = problem
        self.incremental = incremental

    @cached_property
    def table(self) -> ClusterTable:
        """The table of clusters that this run's starts and constraints share."""
        return self.problem.space.cluster_table(self.problem.limits.most, self.incremental)

    def climber(self) -> Climber | None:
        """A new climber, which may share this scorer's state."""
        return self.problem.objective.climber(self.problem)

    def score(self, labels: Labels) -> float:
        """The objective's value, or minus that if it is minimised."""
        objective = self.problem.objective
        value = checks.value(objective.value(labels.copy(), self.problem), self.problem.objective_name)
        return -value if objective.minimised else value

    def partition(self, labels: Labels) -> Partition:
        """``labels`` as constraints see them."""
        return Partition(labels, self.problem, self.table)

    def violation(self, labels: Labels) -> float:
        """How far ``labels`` are from meeting every constraint: 0 if they are feasible."""
        return total_violation(self.partition(labels))

    def rank(self, labels: Labels) -> Rank:
        """The `Rank` of a partition."""
        return -self.violation(labels), self.score(labels)

    def rank_each(self, labelings: Ints, chosen: list[int]) -> list[Rank]:
        """The ranks of the ``chosen`` rows of ``labelings``."""
        return [self.rank(labelings[row]) for row in chosen]

    def score_levels(self, labels: Labels, merges: Ints, skip: int = 0) -> list[float]:
        """The score after the first ``skip`` of ``merges``, and after each later one.

        A merge is a pair of points, whose clusters are joined.
        """
        return [self.score(level) for level in _levels(labels, merges, skip)]

    def best_level(self, labels: Labels, merges: Ints) -> tuple[int, Rank]:
        """How many of ``merges`` give the best partition, constraints included; and its rank."""
        ranks = [self.rank(level) for level in _levels(labels, merges, 0)]
        level = best_level(ranks)
        return level, ranks[level]


def _levels(labels: Labels, merges: Ints, skip: int) -> Iterator[Labels]:
    labels = partitions.merged(labels, merges[:skip])[0]
    yield labels
    for merge in merges[skip:]:
        labels = partitions.merged(labels, merge[None])[0]
        yield labels
