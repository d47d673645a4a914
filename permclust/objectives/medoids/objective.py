"""Medoids as an objective."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from permclust._support import partitions
from permclust._support.arrays import Ints
from permclust.objectives.medoids.climber import MedoidsClimber
from permclust.objectives.medoids.cost import best_members, best_rows, exact_cost
from permclust.objectives.medoids.kicks import draw_medoids
from permclust.objectives.protocol import MOST_SCORED_EXACTLY, Objective
from permclust_operators.protocols import Labels

if TYPE_CHECKING:
    from permclust.problem import Problem


@dataclass(frozen=True)
class Medoids(Objective):
    """Each point's distance to the best member of its cluster, summed, in any metric. Lower is better.

    ``result.details["medoids"][c]`` is the row of X that is the medoid of cluster c.
    """

    minimised = True
    needs_k = True
    needs_every_partition = True
    needs_exact_distances = True
    scores_any_rows = True
    thread_safe = True

    @property
    def name(self) -> str:
        return "medoids"

    def value(self, labels: Labels, problem: "Problem") -> float:
        return exact_cost(problem, problem.rows, labels, best_members(problem.distances, labels))

    def value_of_rows(self, rows: Ints, labels: Labels, problem: "Problem") -> float:
        return exact_cost(problem, rows, labels, best_rows(problem, rows, labels))

    def estimate(self, labels: Labels, problem: "Problem") -> tuple[float, float]:
        """The exact cost of the medoids that `details` names."""
        return exact_cost(problem, np.arange(len(labels)), labels, _medoids_of_rows(labels, problem)), 0.0

    def climber(self, problem: "Problem") -> MedoidsClimber:
        return MedoidsClimber(problem)

    def start(self, problem: "Problem", rng: np.random.Generator) -> Labels:
        """Spread-out random medoids, which cost k rows of the matrix where merged cells cost all n."""
        labels = np.zeros(problem.n_points, dtype=np.int64)
        draw_medoids(problem.distances, rng.random(problem.limits.most), np.ones(len(labels)), labels)
        return partitions.numbered(labels)[0]

    def details(self, labels: Labels, problem: "Problem") -> dict[str, Any]:
        if problem.sampled:
            return {"medoids": _medoids_of_rows(labels, problem)}
        return {"medoids": best_members(problem.distances, labels)}


def _medoids_of_rows(labels: Labels, problem: "Problem") -> Ints:
    """No row is ever set aside, so a position among the labelled rows is a row."""
    return best_rows(problem, np.arange(len(labels)), labels, by_halving=len(labels) > MOST_SCORED_EXACTLY)
