"""A decoder that cuts a permutation at its best places."""

import math
from dataclasses import dataclass

import numpy as np

from permclust._support import checks, memory
from permclust._support.arrays import Ints
from permclust.decoders.protocol import BatchDecoder, Candidates
from permclust.decoders.split_cuts import LANES, Sizes, split_each
from permclust.decoders.split_embedding import embedding
from permclust.decoders.split_encoding import tour_of_clusters
from permclust.objectives.ranks import best_level
from permclust.view import ProblemView
from permclust_operators.protocols import Labels, Permutation

_FEWEST_SPANS = 64  # So few cost no more than reading the path.


@dataclass(frozen=True)
class Split(BatchDecoder, trusted=True):
    """Cuts a permutation into the segments of least scatter, by dynamic programming (Prins, 2004).

    A segment's scatter is its points' summed squared distance to their mean. For the sum of squares that
    is the objective itself, and for any other it is a stand-in that places the cuts. With k free, the path
    is cut for every k, and the objective chooses among those; of equal scores the fewer clusters win.

    Parameters
    ----------
    places
        About how many places are tried for each cluster, at long edges all along the path. Each cut then
        slides to its best position nearby. None tries every position, which is exact and takes O(kn²).
        Up to 64 points, every position is tried anyway.
    """

    places: int | None = 4

    def __post_init__(self) -> None:
        checks.whole("places", self.places, 1, optional=True)

    def check(self, problem: ProblemView) -> None:
        """Refuse a problem whose table of costs would not fit in memory."""
        n_spans = self._n_spans(problem)
        advice = "lower its places, or use Separators"
        memory.require(4 * n_spans**2, f"Split's table for {n_spans:,} places", advice)

    def candidates(self, permutations: Ints, problem: ProblemView) -> Candidates:
        """The best cut of each permutation."""
        if problem.limits.fewest == problem.limits.most:
            return Candidates(self._cut_for_each_k(permutations, problem)[:, 0])
        return Candidates(np.array([self._best_k(permutation, problem) for permutation in permutations]))

    def encode(self, labels: Labels, problem: ProblemView) -> Permutation:
        """The clusters in the order of a short tour. A cut of less scatter, if there is one, still wins."""
        return tour_of_clusters(labels, problem)

    def _best_k(self, permutation: Permutation, problem: ProblemView) -> Labels:
        (labelings,) = self._cut_for_each_k(permutation[None], problem)
        finest_first = list(range(len(labelings)))[::-1]
        # A new scorer, so that the rounding of earlier updates cannot change the choice.
        ranks = problem.scorer().rank_each(labelings, finest_first)
        return labelings[finest_first[best_level(ranks)]].copy()

    def _cut_for_each_k(self, paths: Ints, problem: ProblemView) -> Ints:
        """Labels by path, by k from the fewest, and by point."""
        sizes = _sizes(problem)
        labels = np.empty((len(paths), sizes.most - sizes.fewest + 1, problem.n_points), dtype=np.int64)
        weights = problem.geometry.weights
        split_each(embedding(problem), weights / weights.mean(), paths, sizes, self._n_spans(problem), labels)
        return labels

    def _n_spans(self, problem: ProblemView) -> int:
        """Into how many spans the places divide a path."""
        if self.places is None:
            return problem.n_points
        wanted = max(_FEWEST_SPANS, self.places * problem.limits.most)
        return min(problem.n_points, LANES * math.ceil(wanted / LANES))


def _sizes(problem: ProblemView) -> Sizes:
    """The problem's limits, without any k that the sizes rule out."""
    limits, n = problem.limits, problem.n_points
    most = min(limits.most, n // limits.floor)
    # A sample may need a little more room.
    ceiling = max(problem.ceiling, math.ceil(n / most))
    fewest = max(limits.fewest, math.ceil(n / ceiling))
    return Sizes(int(fewest), int(most), int(limits.floor), int(ceiling))
