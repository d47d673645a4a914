"""A decoder whose cuts are genes of their own."""

from dataclasses import dataclass

import numpy as np

from permclust._support.arrays import Ints
from permclust.decoders.chaining import grouped
from permclust.decoders.protocol import BatchDecoder, Candidates
from permclust.view import ProblemView
from permclust_operators.jit import kernel, lean_inner_kernel
from permclust_operators.protocols import Labels, Permutation


@dataclass(frozen=True)
class Separators(BatchDecoder, trusted=True):
    """Genes from ``n_points`` on mark the cuts, so every partition has a permutation.

    A separator that would leave a piece under the size limit is ignored. If too few pieces then remain, the
    first separators are used after all, and slide just far enough to respect the limit.
    """

    takes_weights = True

    def n_genes(self, problem: ProblemView) -> int:
        """The points, and a separator for each possible cut."""
        return problem.n_points + problem.limits.most - 1

    def candidates(self, permutations: Ints, problem: ProblemView) -> Candidates:
        """The one cut of each permutation."""
        labels = np.empty((len(permutations), problem.n_points), dtype=np.int64)
        _separate(permutations, problem.geometry.counts, problem.limits.fewest, problem.limits.floor, labels)
        return Candidates(labels)

    def encode(self, labels: Labels, problem: ProblemView) -> Permutation:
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
def _separate(permutations: Ints, counts: Ints, fewest: int, floor: int, labels: Ints) -> None:
    n, n_genes = labels.shape[1], permutations.shape[1]
    path = np.empty(n_genes, np.int64)
    marks = np.empty(n_genes + 1, np.int64)  # For each separator, the number of points before it.
    cuts = np.empty(n_genes + 1, np.int64)
    lightest = floor
    for point in range(n):
        lightest = min(lightest, counts[point])
    enough = -(-floor // lightest)  # Any so many points fill a cluster.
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
            start, stop = cuts[pieces - 1], marks[i]
            if _fills(path, counts, start, stop, floor) and _fills(path, counts, stop, n, floor):
                cuts[pieces] = marks[i]
                pieces += 1
        if pieces < fewest:
            pieces = fewest
            for i in range(1, pieces):
                earliest, latest = cuts[i - 1] + enough, n - (pieces - i) * enough
                cuts[i] = min(max(marks[i - 1], earliest), latest)
        cuts[pieces] = n

        for piece in range(pieces):
            for i in range(cuts[piece], cuts[piece + 1]):
                labels[row, path[i]] = piece


@lean_inner_kernel
def _fills(path: Ints, counts: Ints, start: int, stop: int, floor: int) -> bool:
    """Whether the points from ``start`` to ``stop`` stand for at least ``floor`` rows."""
    if stop - start >= floor:
        return True
    rows = 0
    for i in range(start, stop):
        rows += counts[path[i]]
    return rows >= floor
