"""Mutations that waste a cluster to win a record. They suit only the raw problem, with k given.

A cluster of two points far apart is nobody's nearest. Where the data has fewer than k natural clusters, the
raw silhouette is therefore often highest with those clusters intact, and the rest wasted on such pairs.
"""

import numpy as np
from numpy.typing import NDArray

from permclust_operators.adoption import ORPHAN, adopt
from permclust_operators.clusters import annex_border, dissolve
from permclust_operators.draws import around, below, misfit, weighted
from permclust_operators.protocols import Labels, ProblemView
from permclust_operators.traits import declare, on_labels

_TINY = 5  # The most points in a cluster that counts as wasted.
_FAR_POWER = 16  # Distance to this power all but picks the farthest point, yet leaves some choice.
_SEVERAL_RATE = 0.5  # How often more than one cluster is wasted at once.
_NEARBY_RATE = 0.6  # How often a traded member's successor is one of its neighbours.


def _waste_can_pay(problem: ProblemView) -> bool:
    return problem.is_raw and problem.limits.fewest == problem.limits.most


@declare(trusted=True, suits=_waste_can_pay)
@on_labels
def waste_clusters(labels: Labels, problem: ProblemView, rng: np.random.Generator) -> Labels:
    """Dissolve one or more clusters, and for each found a cluster of two points far apart."""
    k = labels.max() + 1
    count = 1 + below(max(1, k - 2), rng) if rng.random() < _SEVERAL_RATE else 1
    for _ in range(count):
        labels = dissolve(labels, problem, rng)
    for _ in range(count):
        labels[_far_pair(labels, problem, rng)] = labels.max() + 1
    return labels


@declare(trusted=True, suits=_waste_can_pay)
@on_labels
def trade_member(labels: Labels, problem: ProblemView, rng: np.random.Generator) -> Labels:
    """A tiny cluster trades one of its points for another. With no tiny cluster, this is `shift_border`."""
    sizes = np.bincount(labels)
    if len(sizes) == 1 or sizes.min() > _TINY:
        return annex_border(labels, problem, rng)
    cluster = weighted((sizes <= _TINY).astype(np.float64), rng.random())
    members = np.flatnonzero(labels == cluster)
    leaving = members[below(len(members), rng)]
    staying = members[members != leaving]

    if rng.random() < _NEARBY_RATE:
        weights = around(leaving, 2 * _TINY, 8 * _TINY, problem, rng).astype(np.float64)
    else:
        weights = _remoteness(staying if len(staying) else members, problem)
    weights[members] = 0
    entering = weighted(weights, rng.random())

    child = labels.copy()
    child[members] = ORPHAN  # With the cluster empty, the leaving point cannot come straight back.
    adopt(child, len(sizes), problem)
    child[staying] = cluster
    child[entering] = cluster
    return child


def _far_pair(labels: Labels, problem: ProblemView, rng: np.random.Generator) -> list[int]:
    spare = np.bincount(labels)[labels] > 2  # Taking from another pair would leave a point alone.

    def far_from(point: int) -> int:
        return weighted(spare * _remoteness(np.array([point]), problem), rng.random())

    first = misfit(labels, problem, rng)
    if rng.random() < 0.5 or not spare[first]:
        first = far_from(first)
    return [first, far_from(first)]


def _remoteness(points: NDArray[np.int64], problem: ProblemView) -> NDArray[np.float64]:
    """Weights that strongly favour whatever is far from ``points``."""
    total = np.array([problem.distances_from(point) for point in points], dtype=np.float64).sum(axis=0)
    return (total / (total.max() or 1)) ** _FAR_POWER
