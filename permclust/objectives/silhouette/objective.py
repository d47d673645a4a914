"""The silhouette as an objective."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from permclust._support.arrays import Ints
from permclust.clusters.silhouettes import MACRO, PLAIN, POOLED
from permclust.objectives.protocol import MOST_SCORED_EXACTLY, Objective
from permclust.objectives.silhouette import streaming
from permclust.objectives.silhouette.estimate import estimate
from permclust.objectives.silhouette.scorer import SilhouetteScorer
from permclust.objectives.silhouette.single import score_once
from permclust.reduction.labelled import Labelled
from permclust.view import ProblemView
from permclust_operators.protocols import Labels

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
    is_compact = True
    takes_weights = True
    thread_safe = True

    def __post_init__(self) -> None:
        if self.variant not in _VARIANTS:
            raise ValueError(f"variant must be one of {', '.join(_VARIANTS)}, not {self.variant!r}")

    @property
    def name(self) -> str:
        return "silhouette" if self.variant == "plain" else f"{self.variant}_silhouette"

    def value(self, labels: Labels, problem: ProblemView) -> float:
        k = int(labels[labels.argmax()]) + 1  # Quicker than `max` for a short array.
        if k > _POINTS_PER_CLUSTER + len(labels) // _POINTS_PER_CLUSTER:
            return self.value_of(problem.space.labelled(labels))
        return score_once(problem.geometry, problem.space.totals, labels, k, _VARIANTS[self.variant])

    def scorer(self, problem: ProblemView, incremental: bool = True) -> SilhouetteScorer:
        return SilhouetteScorer(problem, _VARIANTS[self.variant], problem.limits.most, incremental)

    def value_of_rows(self, rows: Ints, labels: Labels, problem: ProblemView) -> float:
        return self.value_of(Labelled.of_rows(problem.space.kept, rows, labels))

    def value_of(self, labelled: Labelled) -> float:
        """The exact value, from a block of distances at a time."""
        total = (streaming.shares(labelled, _VARIANTS[self.variant]) * labelled.weights).sum()
        return float(
            total / (labelled.labels.max() + 1 if self.variant == "macro" else labelled.weights.sum())
        )

    def estimate(self, labels: Labels, problem: ProblemView) -> tuple[float, float]:
        kept = problem.space.kept
        if not problem.sampled or len(kept) <= MOST_SCORED_EXACTLY:
            return super().estimate(labels, problem)
        compact = labels.astype(np.min_scalar_type(-1 - labels.max()))  # Small labels are compared faster.
        return estimate(kept.metric, kept.weights, compact[kept.rows], _VARIANTS[self.variant])

    def unit(self, score: float) -> float:
        return 1.0
