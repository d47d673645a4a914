"""The sum of squares as an objective."""

from dataclasses import dataclass

from permclust._support.arrays import Ints
from permclust.clusters.means import moments
from permclust.objectives.protocol import Objective
from permclust.objectives.sum_of_squares.climber import SumOfSquaresClimber
from permclust.reduction.labelled import Labelled
from permclust.view import ProblemView
from permclust_operators.protocols import Labels


@dataclass(frozen=True)
class SumOfSquares(Objective):
    """Each point's squared Euclidean distance to the mean of its cluster, summed. Lower is better."""

    minimised = True
    needs_k = True
    needs_coordinates = True
    needs_matrix = False
    is_compact = True
    takes_weights = True
    thread_safe = True

    @property
    def name(self) -> str:
        return "sum_of_squares"

    def value(self, labels: Labels, problem: ProblemView) -> float:
        geometry = problem.space.coordinates
        _, _, scatters = moments(geometry.points, geometry.weights, labels)
        return float(scatters.sum()) * problem.space.squared_unit

    def value_of_rows(self, rows: Ints, labels: Labels, problem: ProblemView) -> float:
        labelled = Labelled.of_rows(problem.space.kept, rows, labels)
        points = labelled.values
        _, _, scatters = moments(points - points[0], labelled.weights, labelled.labels)
        return float(scatters.sum()) * labelled.unit

    def climber(self, problem: ProblemView) -> SumOfSquaresClimber:
        space, limits = problem.space, problem.limits
        return SumOfSquaresClimber(space.coordinates, limits.most, limits.floor, space.squared_unit)
