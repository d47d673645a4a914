"""The Davies-Bouldin index as an objective."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from permclust._support.arrays import Floats, Ints
from permclust.objectives.davies_bouldin.climber import DaviesBouldinClimber
from permclust.objectives.davies_bouldin.index import Spreads, measure
from permclust.objectives.gate import Gate
from permclust.objectives.protocol import Objective
from permclust.objectives.ratios import unitless_points
from permclust_operators.protocols import Labels

if TYPE_CHECKING:
    from permclust.problem import Problem


@dataclass(frozen=True)
class DaviesBouldin(Objective):
    """The mean over clusters of their greatest likeness to another. Lower is better.

    The likeness of two clusters is the sum of their spreads over the distance between their means.
    """

    minimised = True
    needs_coordinates = True
    needs_every_partition = True
    guards = "all"
    scores_any_rows = True
    thread_safe = True
    best_score = 0.0

    @property
    def name(self) -> str:
        return "davies_bouldin"

    def value(self, labels: Labels, problem: "Problem") -> float:
        return _index(problem.space.coordinates.points, labels)

    def value_of_rows(self, rows: Ints, labels: Labels, problem: "Problem") -> float:
        return _index(unitless_points(rows, problem), labels)

    def climber(self, problem: "Problem") -> DaviesBouldinClimber:
        return DaviesBouldinClimber(problem.space.coordinates, problem.limits.floor, Gate(problem))


def _index(points: Floats, labels: Labels) -> float:
    return measure(points, Spreads.of(labels, points.shape[1]))
