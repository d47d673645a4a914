"""A decoder whose cuts are genes of their own."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from permclust._support.arrays import Ints
from permclust.decoders.chaining import grouped
from permclust.decoders.protocol import BatchDecoder, Candidates
from permclust_operators.jit import kernel
from permclust_operators.protocols import Labels, Permutation

if TYPE_CHECKING:
    from permclust.problem import Problem


@dataclass(frozen=True)
class Separators(BatchDecoder, trusted=True):
    """Genes from ``n_points`` on mark the cuts, so every partition has a permutation.

    A separator that would leave a piece under the size limit is ignored. If too few pieces then remain, the
    first separators are used after all, and slide just far enough to respect the limit.
    """

    def n_genes(self, problem: "Problem") -> int:
        """The points, and a separator for each possible cut."""
        return problem.n_points + problem.limits.most - 1

    def candidates(self, permutations: Ints, problem: "Problem") -> Candidates:
        """The one cut of each permutation."""
        labels = np.empty((len(permutations), problem.n_points), dtype=np.int64)
        _separate(permutations, problem.limits.fewest, problem.limits.floor, labels)
        return Candidates(labels)

    def encode(self, labels: Labels, problem: "Problem") -> Permutation:
        """The clusters with a separator between each two, and the spare separators at the end."""
        n, n_genes = problem.n_points, self.n_genes(problem)
        path = grouped(labels, problem)
        places = np.arange(n) + labels[path]  # Cluster c comes after c separators.
        is_separator = np.ones(n_genes, dtype=bool)
        is_separator[places] = False
        permutation = np.empty(n_genes, dtype=np.int64)
        permutation[places] = path
        permutation[is_separator] = np.arange(n, n_genes)
        return permutation


@kernel
def _separate(permutations: Ints, fewest: int, floor: int, labels: Ints) -> None:
    n, n_genes = labels.shape[1], permutations.shape[1]
    path = np.empty(n_genes, np.int64)
    marks = np.empty(n_genes + 1, np.int64)  # For each separator, the number of points before it.
    cuts = np.empty(n_genes + 1, np.int64)
    for row in range(len(permutations)):
        n_points = 0
        for i in range(n_genes):  # Both lists are written, and only the right one moves on: no branch.
            gene = permutations[row, i]
            path[n_points] = gene
            marks[i - n_points] = n_points
            n_points += gene < n

        cuts[0] = 0
        pieces = 1
        for i in range(n_genes - n):
            if cuts[pieces - 1] + floor <= marks[i] <= n - floor:
                cuts[pieces] = marks[i]
                pieces += 1
        if pieces < fewest:
            pieces = fewest
            for i in range(1, pieces):
                earliest, latest = cuts[i - 1] + floor, n - (pieces - i) * floor
                cuts[i] = min(max(marks[i - 1], earliest), latest)
        cuts[pieces] = n

        for piece in range(pieces):
            for i in range(cuts[piece], cuts[piece + 1]):
                labels[row, path[i]] = piece
