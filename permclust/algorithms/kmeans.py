"""Lloyd's k-means, from scikit-learn."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from permclust._support import checks, imports, partitions
from permclust.algorithms.sweep import each_k
from permclust.clusters.means import moments
from permclust.metrics.scale import exponent_for
from permclust.problem import Problem
from permclust.search.evaluator import Evaluator
from permclust.search.reporting import FittedRows


@dataclass(frozen=True)
class KMeans:
    """Lloyd's algorithm on the coordinates. With k free, the objective picks among every k allowed.

    ``result.details`` has the chosen fit's ``"iterations"`` and ``"sse"``, its sum of squared errors.

    Parameters
    ----------
    init
        "k-means++" or "random".
    restarts
        Fits for each k, of which the one with the least SSE counts.
    max_iterations
        The limit for one fit.
    """

    init: str = "k-means++"
    restarts: int = 10
    max_iterations: int = 300

    def __post_init__(self) -> None:
        if self.init not in ("k-means++", "random"):
            raise ValueError(f"init must be 'k-means++' or 'random', not {self.init!r}")
        checks.whole("restarts", self.restarts, 1)
        checks.whole("max_iterations", self.max_iterations, 1)

    def run(self, evaluator: Evaluator, rng: np.random.Generator) -> None:
        """Fit each k to every row that is not an outlier, even where the searches take a sample."""
        cluster = imports.quietly("sklearn.cluster")
        problem = evaluator.problem
        if problem.points is None:
            raise ValueError("k-means needs coordinates in a dense table of numbers; try Linkage('average')")
        kept = problem.space.kept
        points = kept.values(np.arange(len(kept)))
        weights = kept.weights.for_kernels().frequencies
        rescaled = np.ldexp(points, exponent_for(float(np.abs(points).max())))
        for k in each_k(evaluator):
            seed = int(rng.integers(2**32))
            model = cluster.KMeans(
                k, init=self.init, n_init=self.restarts, max_iter=self.max_iterations, random_state=seed
            )
            evaluator.evaluate_partition(
                _solution(model.fit(rescaled, sample_weight=weights), points, weights, problem)
            )


def _solution(model: Any, points: np.ndarray, weights: np.ndarray, problem: Problem) -> FittedRows:
    space = problem.space
    labels = partitions.numbered(model.labels_)[0]
    _, _, scatters = moments(points, weights, labels)
    solution = FittedRows.of_partition(partitions.numbered(labels[space.sample.points]))
    solution.row_labels = problem.numbered(space.kept.row_labels(labels))
    solution.details = {
        "iterations": int(model.n_iter_),
        "sse": float(scatters.sum()) * space.kept.weights.unit,
    }
    return solution
