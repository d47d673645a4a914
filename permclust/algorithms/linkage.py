"""Agglomerative clustering, from SciPy."""

from dataclasses import dataclass

import numpy as np

from permclust._support import memory, partitions
from permclust.algorithms.sweep import each_k
from permclust.search.evaluator import Evaluator

METHODS = ("single", "complete", "average", "centroid", "ward")


@dataclass(frozen=True)
class Linkage:
    """Cuts the tree of a linkage, in the problem's metric. With k free, the objective picks the cut.

    SciPy builds the tree in one call, which neither a time limit nor Ctrl-C can cut short.

    ``method`` is "single", "complete", "average", "centroid" or "ward". The last two have their usual meaning
    only for Euclidean distances.
    """

    method: str = "ward"

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise ValueError(f"method must be one of {', '.join(METHODS)}, not {self.method!r}")

    def run(self, evaluator: Evaluator, rng: np.random.Generator) -> None:
        """Build the tree once, and score each cut."""
        from scipy.cluster.hierarchy import linkage

        problem = evaluator.problem
        n, most = problem.n_points, problem.limits.most
        memory.require(
            8 * n * n, f"{self.method} linkage of {n:,} points", "a lower memory_limit uses a sample"
        )
        merges = np.empty((0, 2), dtype=np.int64)
        if n > 1:
            pairs = np.concatenate(
                [row[i + 1 :] for i, row in enumerate(problem.distances)], dtype=np.float64
            )
            merges = partitions.merges_of(linkage(pairs, self.method))
        # SciPy's own cuts go by height, which misses k where heights tie or, as with centroids, fall.
        finest = partitions.merged(np.arange(n), merges[: n - most])[0]
        for k in each_k(evaluator):
            evaluator.evaluate_labels(partitions.merged(finest, merges[n - most : n - k])[0])
