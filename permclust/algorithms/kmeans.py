"""Lloyd's k-means, from scikit-learn."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from permclust._support import checks, imports, partitions
from permclust.algorithms.sweep import each_k
from permclust.metrics.scale import exponent_for
from permclust.search.evaluator import Evaluator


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
        cluster, problem = imports.quietly("sklearn.cluster"), evaluator.problem
        if problem.points is None:
            raise ValueError(
                "k-means needs coordinates, and a precomputed matrix has none; try Linkage('average')"
            )
        points = problem.X[problem.space.kept]
        points = np.ldexp(points, exponent_for(float(np.abs(points).max())))
        for k in each_k(evaluator):
            seed = int(rng.integers(2**32))
            model = cluster.KMeans(
                k, init=self.init, n_init=self.restarts, max_iter=self.max_iterations, random_state=seed
            ).fit(points)
            evaluator.evaluate_labels(model.labels_[problem.space.sample], partial(_report, evaluator, model))


def _report(evaluator: Evaluator, model: Any) -> None:
    problem = evaluator.problem
    labels, k, _ = partitions.numbered(model.labels_)
    points = problem.X[problem.space.kept]
    sse = sum(
        float(np.square(part - part.mean(axis=0)).sum()) for part in (points[labels == c] for c in range(k))
    )
    evaluator.details.update(iterations=int(model.n_iter_), sse=sse)
    evaluator.row_labels = np.full(problem.n_rows, -1)
    evaluator.row_labels[problem.space.kept] = labels
