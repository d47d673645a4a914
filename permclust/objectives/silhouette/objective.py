"""The silhouette as an objective."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from permclust._support.arrays import Floats, Ints
from permclust.objectives.protocol import MOST_SCORED_EXACTLY, Objective
from permclust.objectives.silhouette import streaming
from permclust.objectives.silhouette.estimate import estimate
from permclust.objectives.silhouette.scorer import SilhouetteScorer
from permclust.objectives.silhouette.scoring import MACRO, PLAIN, POOLED
from permclust.objectives.silhouette.single import score_once
from permclust_operators.protocols import Labels

if TYPE_CHECKING:
    from permclust.metrics.base import Metric
    from permclust.problem import Problem

_VARIANTS = {"plain": PLAIN, "pooled": POOLED, "macro": MACRO}
# With more clusters than one for this many points, the table of sums would rival the matrix in size.
_POINTS_PER_CLUSTER = 16


@dataclass(frozen=True)
class Silhouette(Objective):
    """The mean over points of (b − a) / max(a, b), where a is the mean distance to the point's own cluster.

    Parameters
    ----------
    variant
        With "plain", b is the mean distance to the nearest other cluster. With "pooled" it is that to all
        points outside the cluster. "macro" is as "plain", but averages each cluster and then the clusters.
    """

    variant: Literal["plain", "pooled", "macro"] = "plain"

    guards = "all"
    scores_any_rows = True
    thread_safe = True
    best_score = 1.0

    def __post_init__(self) -> None:
        if self.variant not in _VARIANTS:
            raise ValueError(f"variant must be one of {', '.join(_VARIANTS)}, not {self.variant!r}")

    @property
    def name(self) -> str:
        return "silhouette" if self.variant == "plain" else f"{self.variant}_silhouette"

    def value(self, labels: Labels, problem: "Problem") -> float:
        k = int(labels[labels.argmax()]) + 1  # Quicker than `max` for a short array.
        if k > _POINTS_PER_CLUSTER + len(labels) // _POINTS_PER_CLUSTER:
            return self.value_of_rows(problem.rows, labels, problem)
        return score_once(problem.distances, problem.space.totals, labels, k, _VARIANTS[self.variant])

    def scorer(self, problem: "Problem", incremental: bool = True) -> SilhouetteScorer:
        return SilhouetteScorer(problem, _VARIANTS[self.variant], problem.limits.most, incremental)

    def value_of_rows(self, rows: Ints, labels: Labels, problem: "Problem") -> float:
        parts = int(labels.max()) + 1 if self.variant == "macro" else len(rows)
        return float(self.shares(rows, labels, problem).sum() / parts)

    def estimate(self, labels: Labels, problem: "Problem") -> tuple[float, float]:
        kept = problem.row_map.kept
        if len(kept.rows) <= MOST_SCORED_EXACTLY:
            return super().estimate(labels, problem)
        return self.estimate_in(kept.metric, labels)

    def estimate_in(self, metric: "Metric", labels: Labels) -> tuple[float, float]:
        """The estimated score and its error, where the rows not labelled -1 are those of ``metric``."""
        compact = labels.astype(np.min_scalar_type(-1 - labels.max()))  # Small labels are compared faster.
        return estimate(metric, compact[compact >= 0], _VARIANTS[self.variant])

    def shares(self, rows: Ints, labels: Labels, problem: "Problem") -> Floats:
        """Each row's silhouette, divided by its cluster's size for "macro"."""
        metric, positions = problem.row_map.metric_for(rows)
        return streaming.shares(metric, positions, labels, _VARIANTS[self.variant])

    def unit(self, score: float) -> float:
        return 1.0
