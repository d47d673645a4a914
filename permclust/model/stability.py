"""How well the clusters of a named metric are found again in other samples of the rows (Hennig, 2007)."""

from dataclasses import replace
from typing import Any

import numpy as np

from permclust._support.arrays import Floats
from permclust.automatic.agreement import best_matches
from permclust.metrics import CheckedData
from permclust.problem import Problem
from permclust.problem.specification import Specification
from permclust.reduction.points import Points
from permclust.reduction.sampling import SHOWN
from permclust.result import Result
from permclust.solver import solve
from permclust.stop import Stop
from permclust.weights import Weights

_REPEATS, _SHARE = 5, 0.8
_USUAL_SIZE, _MOST_CLUSTERS = 600, 200  # With more clusters, the repeats would take longer than the answer.
_STOP = Stop(evaluations=30)
_RULES = ("max_cluster_size", "must_link", "cannot_link", "constraints", "min_load", "max_load", "centres")


def resampled(data: CheckedData, result: Result, weights: Floats, settings: dict[str, Any]) -> Floats | None:
    """None where rules or an objective of the user's own, which need every row, shaped the clusters."""
    k, objective = result.n_clusters, settings.get("objective", "silhouette")
    if k > _MOST_CLUSTERS or not isinstance(objective, str) or any(settings.get(rule) for rule in _RULES):
        return None
    rng, clustered = np.random.default_rng(0), np.flatnonzero((result.labels >= 0) & (weights > 0))
    size = min(max(_USUAL_SIZE, SHOWN * k), int(_SHARE * len(clustered)))
    totals, counts = np.zeros(k), np.zeros(k)
    for _ in range(_REPEATS):
        rows = np.sort(rng.choice(clustered, size, replace=False))
        values = data.values[np.ix_(rows, rows)] if data.metric == "precomputed" else data.values[rows]
        is_drawn = np.bincount(result.labels[rows], minlength=k) > 0
        try:
            asked = Specification.of(
                size, n_clusters=int(is_drawn.sum()), objective=objective, safeguards=False
            )
            points = Points.of(replace(data, values=values), Weights.of(weights[rows], size))
            again = solve(Problem.of(points.merged(), asked), stop=_STOP, seed=0, progress=False).labels
        except ValueError:  # Too few of these rows differ.
            return None
        totals += best_matches(result.labels[rows], again + 1, k)
        counts += is_drawn
    return totals / counts.clip(1)
