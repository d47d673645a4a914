"""The pair sums of a signed matrix, of distances, and of nearest neighbours."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from permclust._support.arrays import Floats, Ints, plain
from permclust._support.sparse import is_sparse
from permclust.objectives.pair_sums.climber import PairSumClimber
from permclust.objectives.pair_sums.graph import graph_of
from permclust.objectives.protocol import Objective
from permclust.view import ProblemView
from permclust_operators.jit import kernel, vector_kernel
from permclust_operators.links import linked
from permclust_operators.protocols import Labels


class _OfPairs(Objective):
    """A subclass gives the matrix, whose sum is better the higher it is."""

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


@dataclass(frozen=True)
class Connectivity(_OfPairs):
    """1/j for each point whose j-th nearest neighbour, of ten, is in another cluster. Lower is better.

    From Handl and Knowles (2007). It is the whole sum of those shares, less their pair sum.
    """

    minimised = True
    is_compact = True
    needs_matrix = False
    needs_every_partition = True

    @property
    def name(self) -> str:
        return "connectivity"

    def _matrix(self, problem: ProblemView) -> tuple[Any, float]:
        return _links(problem.neighbours), 1.0

    def value(self, labels: Labels, problem: ProblemView) -> float:
        """From the parted pairs alone, so that it is exactly 0 where there are none."""
        return _sum_of_parted(problem.neighbours, labels)

    def start(self, problem: ProblemView, rng: np.random.Generator) -> Labels:
        """As few clusters as there may be, parted where the links are weak."""
        labels = linked(np.arange(problem.n_points), problem.limits.fewest, problem, rng)
        return np.unique(labels, return_inverse=True)[1]


def _links(neighbours: Ints) -> Any:
    """A symmetric sparse matrix, to which each point adds 1/j for its j-th nearest neighbour."""
    from scipy import sparse

    n, width = neighbours.shape
    shares = np.tile(1 / np.arange(1, width + 1), n)
    links = sparse.csr_array((shares, neighbours.flatten(), width * np.arange(n + 1)), shape=(n, n))
    return links + links.T


@kernel
def _sum_of_parted(neighbours: Ints, labels: Labels) -> float:
    total = 0.0
    for point in range(len(labels)):
        for j in range(neighbours.shape[1]):
            if labels[neighbours[point, j]] != labels[point]:
                total += 1 / (j + 1)
    return total


@vector_kernel
def _sum_of_pairs(matrix: Any, weights: Floats, labels: Labels) -> float:
    total = 0.0
    for i in range(len(labels)):
        row = 0.0
        for j in range(i):
            row += matrix[i, j] * weights[j] * (labels[j] == labels[i])
        total += weights[i] * row
    return total
