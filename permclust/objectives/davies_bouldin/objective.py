"""The Davies-Bouldin index as an objective."""

from dataclasses import dataclass

import numpy as np

from permclust._support.arrays import Floats, Ints
from permclust.objectives.davies_bouldin.climber import DaviesBouldinClimber
from permclust.objectives.davies_bouldin.index import Spreads, measure
from permclust.objectives.gate import Gate
from permclust.objectives.protocol import Objective
from permclust.objectives.ratios import unitless
from permclust.reduction.labelled import Labelled
from permclust.view import ProblemView
from permclust_operators.protocols import Labels


@dataclass(frozen=True)
class DaviesBouldin(Objective):
    """The mean over clusters of their greatest likeness to another. Lower is better.

    The likeness of two clusters is the sum of their spreads over the distance between their means.
    """

    minimised = True
    needs_coordinates = True
    needs_every_partition = True
    guards = "all"
    is_compact = True
    takes_weights = True
    thread_safe = True

    @property
    def name(self) -> str:
        return "davies_bouldin"

    def value(self, labels: Labels, problem: ProblemView) -> float:
        geometry = problem.space.coordinates
        return _index(geometry.points, geometry.weights, labels)

    def value_of_rows(self, rows: Ints, labels: Labels, problem: ProblemView) -> float:
        labelled = Labelled.of_rows(problem.space.kept, rows, labels)
        return _index(unitless(labelled.values), labelled.weights, labelled.labels)

    def climber(self, problem: ProblemView) -> DaviesBouldinClimber:
        return DaviesBouldinClimber(problem.space.coordinates, problem.limits.floor, Gate(problem))


def _index(points: Floats, weights: Floats, labels: Labels) -> float:
    return measure(points, Spreads.of(labels, np.ones_like(labels), weights, points.shape[1]))
