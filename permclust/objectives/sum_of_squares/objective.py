"""The sum of squares as an objective."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from permclust._support.arrays import Ints
from permclust.clusters.means import moments
from permclust.objectives.protocol import Objective
from permclust.objectives.sum_of_squares.climber import SumOfSquaresClimber
from permclust_operators.protocols import Labels

if TYPE_CHECKING:
    from permclust.problem import Problem


@dataclass(frozen=True)
class SumOfSquares(Objective):
    """Each point's squared Euclidean distance to the mean of its cluster, summed. Lower is better."""

    minimised = True
    needs_k = True
    needs_coordinates = True
    needs_matrix = False
    scores_any_rows = True
    thread_safe = True

    @property
    def name(self) -> str:
        return "sum_of_squares"

    def value(self, labels: Labels, problem: "Problem") -> float:
        _, _, scatters = moments(problem.space.coordinates.points, labels)
        return float(scatters.sum()) * problem.space.squared_unit

    def value_of_rows(self, rows: Ints, labels: Labels, problem: "Problem") -> float:
        points = problem.X[rows]
        _, _, scatters = moments(points - points[0], labels)
        return float(scatters.sum())

    def climber(self, problem: "Problem") -> SumOfSquaresClimber:
        space, limits = problem.space, problem.limits
        return SumOfSquaresClimber(space.coordinates, limits.most, limits.floor, space.squared_unit)
