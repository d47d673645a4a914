"""The sum of squares as an objective."""

from dataclasses import dataclass

import numpy as np

from permclust._support.arrays import Floats, Ints
from permclust.clusters.means import ClusterMeans, moments
from permclust.objectives.capacitated import CapacitatedClimber, balanced_start
from permclust.objectives.climber import Climber
from permclust.objectives.protocol import Objective
from permclust.objectives.sum_of_squares import wide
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
    has_centres = True
    takes_weights = True
    thread_safe = True

    @property
    def name(self) -> str:
        return "sum_of_squares"

    def value(self, labels: Labels, problem: ProblemView) -> float:
        geometry = problem.space.coordinates
        fixed = problem.feasible_set.rules.centres
        return _squares(geometry.points, geometry.weights, labels, fixed) * problem.space.squared_unit

    def value_of_rows(self, rows: Ints, labels: Labels, problem: ProblemView) -> float:
        labelled = Labelled.of_rows(problem.space.kept, rows, labels)
        points, fixed = labelled.values, labelled.entries_of(problem.specification.rules.centres)
        return _squares(points - points[0], labelled.weights, labelled.labels, fixed) * labelled.unit

    def assignment_costs(self, labels: Labels, problem: ProblemView) -> Floats:
        return ClusterMeans(problem.space.coordinates).assignment_costs(
            labels, problem.feasible_set.rules.centres
        )

    def start(self, problem: ProblemView, rng: np.random.Generator) -> Labels | None:
        if CapacitatedClimber.suits(problem):
            return balanced_start(problem, rng)
        space, k = problem.space, problem.limits.most
        if wide.is_wide(space.coordinates, k):
            return wide.start(space.rounded, space.coordinates.weights, k, rng)
        return None

    def climber(self, problem: ProblemView) -> Climber | None:
        if CapacitatedClimber.suits(problem):
            return CapacitatedClimber(problem, None)
        if len(problem.feasible_set.rules.centres):
            return None
        space, limits = problem.space, problem.limits
        rounded = space.rounded if wide.is_wide(space.coordinates, limits.most) else None
        return SumOfSquaresClimber(space.coordinates, limits.most, limits.floor, space.squared_unit, rounded)


def _squares(points: Floats, weights: Floats, labels: Labels, fixed: Ints) -> float:
    """A cluster with a ``fixed`` centre adds its mass times that one's squared distance from its mean."""
    means, masses, scatters = moments(points, weights, labels)
    if len(fixed):
        scatters[labels[fixed]] += masses[labels[fixed]] * np.square(
            means[labels[fixed]] - points[fixed]
        ).sum(axis=1)
    return float(scatters.sum())
