"""Agglomerative clustering, from SciPy."""

from dataclasses import dataclass

import numpy as np

from permclust._support import memory, partitions
from permclust._support.arrays import Ints, Matrix
from permclust.algorithms.sweep import each_k
from permclust.polish.agglomeration import MergeCost, agglomerate
from permclust.search.evaluator import Evaluator
from permclust_operators.geometry import Geometry

METHODS = ("single", "complete", "average", "centroid", "ward")
#: SciPy takes no weights. For the methods that depend on them: the power of the distances, and the cost.
_WEIGHTED = {
    "average": (1, MergeCost(0.0, less_within=False)),
    "centroid": (2, MergeCost(0.0)),
    "ward": (2, MergeCost(1.0)),
}


@dataclass(frozen=True)
class Linkage:
    """Cuts the tree of a linkage, in the problem's metric. With k free, the objective picks the cut.

    The tree is built in one call, which neither a time limit nor Ctrl-C can cut short.

    ``method`` is "single", "complete", "average", "centroid" or "ward". The last two have their usual meaning
    only for Euclidean distances.
    """

    method: str = "ward"

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise ValueError(f"method must be one of {', '.join(METHODS)}, not {self.method!r}")

    def run(self, evaluator: Evaluator, rng: np.random.Generator) -> None:
        """Build the tree once, and score each cut."""
        problem = evaluator.problem
        n, most = problem.n_points, problem.limits.most
        memory.require(
            8 * n * n, f"{self.method} linkage of {n:,} points", "a lower memory_limit uses a sample"
        )
        merges = (
            self._merges(problem.geometry, problem.distances) if n > 1 else np.empty((0, 2), dtype=np.int64)
        )
        # SciPy's own cuts go by height, which misses k where heights tie or, as with centroids, fall.
        finest = partitions.merged(np.arange(n), merges[: n - most])[0]
        for k in each_k(evaluator):
            evaluator.evaluate_labels(partitions.merged(finest, merges[n - most : n - k])[0])

    def _merges(self, geometry: Geometry, distances: Matrix) -> Ints:
        """The steps of the linkage, as pairs of points."""
        from scipy.cluster.hierarchy import linkage

        if geometry.is_even or self.method not in _WEIGHTED:
            pairs = np.concatenate([row[i + 1 :] for i, row in enumerate(distances)], dtype=np.float64)
            return partitions.merges_of(linkage(pairs, self.method))
        power, cost = _WEIGHTED[self.method]
        between = np.power(distances, power, dtype=np.float64)
        between *= geometry.weights
        between *= geometry.weights[:, None]
        return agglomerate(np.arange(len(distances)), geometry, between, cost, floor=1, fewest=1)[0]
