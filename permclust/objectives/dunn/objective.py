"""Dunn's index as an objective."""

from dataclasses import dataclass

from permclust._support.arrays import Ints
from permclust.objectives.dunn.climber import DunnClimber
from permclust.objectives.dunn.index import index_of, index_of_points
from permclust.objectives.protocol import Objective
from permclust.reduction.labelled import Labelled
from permclust.view import ProblemView
from permclust_operators.protocols import Labels


@dataclass(frozen=True)
class Dunn(Objective):
    """The least distance between clusters over the greatest within one, in any metric. Higher is better."""

    needs_every_partition = True
    needs_exact_distances = True
    guards = "all"
    is_compact = True
    takes_weights = True  # Repeating a row changes neither distance.
    thread_safe = True

    @property
    def name(self) -> str:
        return "dunn"

    def value(self, labels: Labels, problem: ProblemView) -> float:
        return index_of_points(labels, problem)

    def value_of_rows(self, rows: Ints, labels: Labels, problem: ProblemView) -> float:
        return index_of(Labelled.of_rows(problem.space.kept, rows, labels))

    def climber(self, problem: ProblemView) -> DunnClimber:
        return DunnClimber(problem)
