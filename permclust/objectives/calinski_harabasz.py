"""The Calinski-Harabasz index (1974). At any one k it ranks partitions as the sum of squares does."""

from dataclasses import dataclass

import numpy as np

from permclust._support.arrays import Floats, Ints
from permclust.clusters.means import moments
from permclust.objectives.climber import Effort, Sweep
from permclust.objectives.protocol import Objective
from permclust.objectives.ratios import ratio, unitless
from permclust.objectives.sum_of_squares.climber import SumOfSquaresClimber
from permclust.reduction.labelled import Labelled
from permclust.view import ProblemView
from permclust_operators.geometry import Geometry
from permclust_operators.protocols import Labels


@dataclass(frozen=True)
class CalinskiHarabasz(Objective):
    """The variance between the clusters' means over the variance within clusters. Higher is better."""

    needs_coordinates = True
    needs_every_partition = True
    guards = "all"
    is_compact = True
    takes_weights = True
    thread_safe = True

    @property
    def name(self) -> str:
        return "calinski_harabasz"

    def value(self, labels: Labels, problem: ProblemView) -> float:
        geometry = problem.space.coordinates
        return variance_ratio(geometry.points, geometry.weights, labels)

    def value_of_rows(self, rows: Ints, labels: Labels, problem: ProblemView) -> float:
        labelled = Labelled.of_rows(problem.space.kept, rows, labels)
        return variance_ratio(unitless(labelled.values), labelled.weights, labelled.labels)

    def climber(self, problem: ProblemView) -> "CalinskiHarabaszClimber":
        return CalinskiHarabaszClimber(problem.space.coordinates, problem.limits.floor)


def variance_ratio(points: Floats, weights: Floats, labels: Labels) -> float:
    """(B / (k - 1)) / (W / (n - k)), for the sums of squares B between clusters and W within them."""
    centres, masses, scatters = moments(points, weights, labels)
    n, k = float(masses.sum()), len(masses)
    if k == 1:
        return 0.0
    offsets = centres - masses @ centres / n
    between = float(masses @ np.square(offsets).sum(axis=1))
    return ratio(between * (n - k), float(scatters.sum()) * (k - 1))


class CalinskiHarabaszClimber:
    """Lowers the sum of squares at the k that it is given. Starts and operators are what change k."""

    def __init__(self, geometry: Geometry, floor: int) -> None:
        self._geometry, self._floor = geometry, floor

    @property
    def labels(self) -> Labels:
        return self._least_squares.labels

    def start(self, labels: Labels) -> float:
        k = int(labels.max()) + 1
        self._least_squares = SumOfSquaresClimber(self._geometry, k, self._floor, 1.0)
        self._least_squares.start(labels)
        return self._index()

    def sweep(self, effort: Effort, rng: np.random.Generator) -> Sweep:
        # Measured afresh, since a running sum of squares near zero is all rounding, and it is the divisor.
        sweep = self._least_squares.sweep(effort, rng)
        return sweep._replace(score=self._index())

    def _index(self) -> float:
        return variance_ratio(self._geometry.points, self._geometry.weights, self.labels)
