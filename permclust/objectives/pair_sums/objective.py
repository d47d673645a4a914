"""The pair sum of a signed matrix, and of distances."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from permclust._support.arrays import Floats, plain
from permclust._support.sparse import is_sparse
from permclust.objectives.pair_sums.climber import PairSumClimber
from permclust.objectives.pair_sums.graph import graph_of
from permclust.objectives.protocol import Objective
from permclust.view import ProblemView
from permclust_operators.jit import vector_kernel
from permclust_operators.protocols import Labels


class _OfPairs(Objective):
    """A subclass gives the matrix. Higher is better."""

    takes_weights = True
    forbids_moves = True

    def _matrix(self, problem: ProblemView) -> tuple[Any, float]:
        """An entry for each pair of points, with 0 on the diagonal; and what an entry of 1 is worth."""
        raise NotImplementedError

    def value(self, labels: Labels, problem: ProblemView) -> float:
        (matrix, unit), weights = self._matrix(problem), plain(problem.weights)
        if not is_sparse(matrix):
            return unit * _sum_of_pairs(matrix, weights, labels)
        rows, columns = np.repeat(np.arange(len(labels)), np.diff(matrix.indptr)), matrix.indices
        shared = np.flatnonzero(labels[rows] == labels[columns])
        return (
            unit * float((matrix.data[shared] * weights[rows[shared]] * weights[columns[shared]]).sum()) / 2
        )

    def climber(self, problem: ProblemView) -> PairSumClimber | None:
        assignment = problem.feasible_set.assignment
        if assignment is not None and assignment.is_annealed:  # Its moves know sizes, but no other loads.
            return None
        return PairSumClimber(problem, *graph_of(self._matrix(problem)[0], problem))

    def start(self, problem: ProblemView, rng: np.random.Generator) -> Labels:
        """A random partition into as many clusters as there may be."""
        return rng.permutation(problem.n_points) % problem.limits.most


@dataclass(frozen=True)
class PairSum(_OfPairs):
    """The sum of an affinity matrix over the pairs that share a cluster, each once.

    Also called clique partitioning (Grötschel and Wakabayashi, 1989), or correlation clustering.
    """

    @property
    def name(self) -> str:
        return "pair_sum"

    def _matrix(self, problem: ProblemView) -> tuple[Any, float]:
        return problem.space.kept.data.values, 1.0


@dataclass(frozen=True)
class Diversity(_OfPairs):
    """The sum of the distances within clusters, which makes them alike. By default their sizes are equal.

    Also called anticlustering, or maximally diverse grouping (Gallego, Laguna, Martí and Duarte, 2013).
    """

    needs_k = True
    needs_exact_distances = True

    @property
    def name(self) -> str:
        return "diversity"

    def _matrix(self, problem: ProblemView) -> tuple[Any, float]:
        return problem.space.distances, math.ldexp(1.0, -problem.space.kept.metric.exponent)


@vector_kernel
def _sum_of_pairs(matrix: Any, weights: Floats, labels: Labels) -> float:
    total = 0.0
    for i in range(len(labels)):
        row = 0.0
        for j in range(i):
            row += matrix[i, j] * weights[j] * (labels[j] == labels[i])
        total += weights[i] * row
    return total
