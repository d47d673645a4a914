"""Medoids as an objective."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from permclust._support import partitions
from permclust._support.arrays import Floats, Ints
from permclust.objectives.capacitated import CapacitatedClimber, balanced_start
from permclust.objectives.climber import Climber
from permclust.objectives.medoids.climber import MedoidsClimber
from permclust.objectives.medoids.cost import best_members, best_of, exact_cost
from permclust.objectives.medoids.kicks import draw_medoids
from permclust.objectives.protocol import MOST_SCORED_EXACTLY, Objective
from permclust.reduction.labelled import Labelled
from permclust.view import ProblemView
from permclust_operators.protocols import Labels


@dataclass(frozen=True)
class Medoids(Objective):
    """Each point's distance to the best member of its cluster, summed, in any metric. Lower is better.

    ``result.details["medoids"][c]`` is the row of X that is the medoid of cluster c.
    """

    minimised = True
    needs_k = True
    needs_every_partition = True
    needs_exact_distances = True
    is_compact = True
    has_centres = True
    takes_weights = True
    thread_safe = True

    @property
    def name(self) -> str:
        return "medoids"

    def value(self, labels: Labels, problem: ProblemView) -> float:
        return exact_cost(problem.space.labelled(labels), self.centres(labels, problem))

    def value_of_rows(self, rows: Ints, labels: Labels, problem: ProblemView) -> float:
        labelled = Labelled.of_rows(problem.space.kept, rows, labels)
        return exact_cost(labelled, _with_fixed(best_of(labelled), labelled, problem))

    def estimate(self, labels: Labels, problem: ProblemView) -> tuple[float, float]:
        """The exact cost of the medoids that `details` names."""
        return exact_cost(*_with_medoids(labels, problem)), 0.0

    def centres(self, labels: Labels, problem: ProblemView) -> Ints:
        medoids, fixed = best_members(problem.geometry, labels), problem.feasible_set.rules.centres
        medoids[labels[fixed]] = fixed
        return medoids

    def assignment_costs(self, labels: Labels, problem: ProblemView) -> Floats:
        return problem.distances[self.centres(labels, problem)].astype(np.float64)

    def climber(self, problem: ProblemView) -> Climber | None:
        if CapacitatedClimber.suits(problem):
            return CapacitatedClimber(problem, self.centres)
        return None if len(problem.feasible_set.rules.centres) else MedoidsClimber(problem)

    def start(self, problem: ProblemView, rng: np.random.Generator) -> Labels:
        """Spread-out random medoids, which cost k rows of the matrix where merged cells cost all n."""
        if CapacitatedClimber.suits(problem) and (balanced := balanced_start(problem, rng)) is not None:
            return balanced
        labels = np.zeros(problem.n_points, dtype=np.int64)
        draws = rng.random(problem.limits.most)
        draw_medoids(problem.distances, problem.geometry.weights, draws, np.empty(len(labels)), labels)
        return partitions.numbered(labels)[0]

    def details(self, labels: Labels, problem: ProblemView) -> dict[str, Any]:
        if not problem.sampled:
            return {"medoids": problem.rows[self.centres(labels[problem.rows], problem)]}
        labelled, medoids = _with_medoids(labels, problem)
        return {"medoids": labelled.points.rows[labelled.positions[medoids]]}


def _with_medoids(labels: Labels, problem: ProblemView) -> tuple[Labelled, Ints]:
    """The points that a label for each row makes, and their medoids."""
    rows = np.flatnonzero(labels >= 0)
    labelled = Labelled.of_rows(problem.space.kept, rows, labels[rows])
    medoids = best_of(labelled, by_halving=len(labelled.labels) > MOST_SCORED_EXACTLY)
    return labelled, _with_fixed(medoids, labelled, problem)


def _with_fixed(medoids: Ints, labelled: Labelled, problem: ProblemView) -> Ints:
    fixed = labelled.entries_of(problem.specification.rules.centres)
    medoids[labelled.labels[fixed]] = fixed
    return medoids
