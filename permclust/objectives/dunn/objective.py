"""Dunn's index as an objective."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from permclust._support.arrays import Ints
from permclust.objectives.dunn.climber import DunnClimber
from permclust.objectives.dunn.index import index_of_points, index_of_rows
from permclust.objectives.protocol import Objective
from permclust.objectives.ratios import HIGHEST_RATIO
from permclust_operators.protocols import Labels

if TYPE_CHECKING:
    from permclust.problem import Problem


@dataclass(frozen=True)
class Dunn(Objective):
    """The least distance between clusters over the greatest within one, in any metric. Higher is better."""

    needs_every_partition = True
    needs_exact_distances = True
    guards = "all"
    scores_any_rows = True
    thread_safe = True
    best_score = HIGHEST_RATIO

    @property
    def name(self) -> str:
        return "dunn"

    def value(self, labels: Labels, problem: "Problem") -> float:
        return index_of_points(labels, problem)

    def value_of_rows(self, rows: Ints, labels: Labels, problem: "Problem") -> float:
        return index_of_rows(rows, labels, problem)

    def climber(self, problem: "Problem") -> DunnClimber:
        return DunnClimber(problem)
