"""A decoder whose cuts are genes of their own."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permclust._support import checks
from permclust.decoders.chaining import grouped
from permclust.decoders.protocol import Candidates, best_candidate
from permclust_operators.jit import kernel
from permclust_operators.protocols import Labels, Permutation

Ints = NDArray[np.int64]


@dataclass(frozen=True)
class Separators:
    """Genes from ``n_points`` on mark the cuts, so every partition has a permutation.

    A separator that would leave a piece under the size limit is ignored. If too few pieces then remain, the
    first separators are used after all, and slide just far enough to respect the limit.
    """

    def n_genes(self, problem: Any) -> int:
        """The points, and a separator for each possible cut."""
        return int(problem.n_points + problem.limits.most - 1)

    def candidates(self, permutations: Ints, problem: Any) -> Candidates:
        """The one cut of each permutation."""
        labels = np.empty((len(permutations), problem.n_points), dtype=np.int64)
        _separate(permutations, problem.limits.fewest, problem.limits.floor, labels)
        return Candidates(labels)

    def decode(self, permutation: Permutation, problem: Any) -> Labels:
        """A label for each point."""
        checked = checks.permutation(permutation, self.n_genes(problem))
        return best_candidate(self.candidates(checked[None], problem), problem)

    def encode(self, labels: Labels, problem: Any) -> Permutation:
        """The clusters with a separator between each two, and the spare separators at the end."""
        n, path = problem.n_points, grouped(labels, problem)
        permutation, places = np.empty(self.n_genes(problem), dtype=np.int64), np.arange(n) + labels[path]
        is_separator = np.ones(len(permutation), dtype=bool)
        permutation[places], is_separator[places] = path, False
        permutation[is_separator] = np.arange(n, len(permutation))
        return permutation


@kernel
def _separate(permutations: Ints, fewest: int, floor: int, labels: Ints) -> None:
    n, genes = labels.shape[1], permutations.shape[1]
    path, marks, cuts = (
        np.empty(genes, np.int64),
        np.empty(genes + 1, np.int64),
        np.empty(genes + 1, np.int64),
    )
    for row in range(len(permutations)):
        points = 0
        for i in range(genes):
            path[points], marks[i - points] = permutations[row, i], points
            points += permutations[row, i] < n
        pieces, cuts[0] = 1, 0
        for i in range(genes - n):
            if cuts[pieces - 1] + floor <= marks[i] <= n - floor:
                cuts[pieces] = marks[i]
                pieces += 1
        if pieces < fewest:
            pieces = fewest
            for i in range(1, pieces):
                cuts[i] = min(max(marks[i - 1], cuts[i - 1] + floor), n - (pieces - i) * floor)
        cuts[pieces] = n
        for piece in range(pieces):
            for i in range(cuts[piece], cuts[piece + 1]):
                labels[row, path[i]] = piece
