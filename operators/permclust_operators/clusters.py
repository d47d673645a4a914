"""Operators that move whole clusters, or whole neighbourhoods of points. None needs a matrix."""

import numpy as np
from numpy.typing import NDArray

from permclust_operators.adoption import ORPHAN, adopt
from permclust_operators.draws import around, below, misfit, weighted
from permclust_operators.protocols import Labels, ProblemView
from permclust_operators.traits import declare, on_labels


@declare(trusted=True)
@on_labels
def inherit_clusters(
    a: Labels, b: Labels, problem: ProblemView, rng: np.random.Generator
) -> tuple[Labels, Labels]:
    """Each child takes one parent's clusters in a region where the two differ, and the other's elsewhere.

    If the objective is not compact, regions mean nothing, and it takes a random half of the clusters.
    """
    if not problem.is_compact:
        return _inherit_half(a, b, problem, rng), _inherit_half(b, a, problem, rng)
    disputed = _disputed(a, b)
    if not len(disputed):
        return a, b
    remoteness = problem.distances_from(disputed[below(len(disputed), rng)])
    # The nearer of two disputed points sets the radius, so about a third of them are in the region.
    radius = min(remoteness[disputed[below(len(disputed), rng)]] for _ in range(2))
    share = np.count_nonzero(remoteness <= radius) / len(a)
    return _inherit(a, b, remoteness, share, problem), _inherit(b, a, remoteness, share, problem)


@declare(trusted=True)
@on_labels
def refound_cluster(labels: Labels, problem: ProblemView, rng: np.random.Generator) -> Labels:
    """Dissolve one cluster into its neighbours, and found another around a point that fits badly."""
    child = dissolve(labels, problem, rng)
    new = child.max() + 1
    mean_size = len(labels) / (new + 1)
    child[around(misfit(child, problem, rng), problem.limits.floor, mean_size, problem, rng)] = new
    return child


@declare(trusted=True)
@on_labels
def split_or_dissolve(labels: Labels, problem: ProblemView, rng: np.random.Generator) -> Labels:
    """Split a wide cluster in two, or share one out among its neighbours. With k fixed, do both."""
    k, limits = labels.max() + 1, problem.limits
    if limits.fewest == limits.most:
        return _split(dissolve(labels, problem, rng), problem, rng)
    if k <= limits.fewest or (k < limits.most and rng.random() < 0.5):
        return _split(labels, problem, rng)
    return dissolve(labels, problem, rng)


@declare(trusted=True)
@on_labels
def shift_border(labels: Labels, problem: ProblemView, rng: np.random.Generator) -> Labels:
    """A cluster takes over a point just beyond its border, and that point's nearest neighbours."""
    return annex_border(labels, problem, rng)


def annex_border(labels: Labels, problem: ProblemView, rng: np.random.Generator) -> Labels:
    """The labels that `shift_border` makes."""
    inside = below(len(labels), rng)
    cluster = labels[inside]
    beyond = int(np.where(labels == cluster, np.inf, problem.distances_from(inside)).argmin())
    mean_size = len(labels) / (labels.max() + 1)
    child = labels.copy()
    child[around(beyond, 2, mean_size, problem, rng)] = cluster
    return child


def dissolve(labels: Labels, problem: ProblemView, rng: np.random.Generator) -> Labels:
    """New labels with one cluster fewer: its points are shared out, or half of the time stay together."""
    sizes = np.bincount(labels)
    if len(sizes) == 1:
        return labels.copy()
    # Half of the time a small one is likelier: two clusters that share one true group are each small.
    weights = sizes.astype(np.float64) ** -2 if rng.random() < 0.5 else np.ones(len(sizes))
    doomed = weighted(weights, rng.random())
    members = np.flatnonzero(labels == doomed)
    child = labels - (labels > doomed)
    child[members] = ORPHAN
    adopt(child, len(sizes) - 1, problem)
    if rng.random() < 0.5:
        child[members] = child[members[below(len(members), rng)]]
    return child


def _split(labels: Labels, problem: ProblemView, rng: np.random.Generator) -> Labels:
    """Divide a cluster between a point that fits it badly and another that is far from that one."""
    first = misfit(labels, problem, rng)
    members = np.flatnonzero(labels == labels[first])
    from_first = problem.distances_from(first)[members]
    second = members[weighted(np.square(from_first, dtype=np.float64), rng.random())]
    from_second = problem.distances_from(second)[members]
    child = labels.copy()
    child[members[from_second < from_first]] = labels.max() + 1
    return child


def _disputed(a: Labels, b: Labels) -> NDArray[np.int64]:
    """The points whose cluster is not the same set of points in both partitions."""
    sizes = np.bincount(a)
    partner = np.empty(len(sizes), dtype=np.int64)  # The cluster in b of one member of each cluster in a.
    partner[a] = b
    in_both = np.bincount(a, partner[a] == b)
    is_shared = (in_both == sizes) & (in_both == np.bincount(b)[partner])
    return np.flatnonzero(~is_shared[a])


def _inherit(
    near: Labels, far: Labels, remoteness: NDArray[np.float32], share: float, problem: ProblemView
) -> Labels:
    """The least remote ``share`` of the clusters of ``near``, and those of ``far`` least overlapped."""
    near_sizes = np.bincount(near)
    n_near = 1 + int(share * max(0, len(near_sizes) - 2) + 0.5)
    near_rank = _ranks(np.bincount(near, remoteness) / near_sizes)[near]
    taken = near_rank < n_near

    overlap = np.bincount(far, taken) / np.bincount(far)
    n_far = int(np.count_nonzero(overlap < 0.5))
    n_far = min(max(n_far, problem.limits.fewest - n_near), problem.limits.most - n_near)
    far_rank = _ranks(overlap)[far]

    child = np.where(far_rank < n_far, n_near + far_rank, ORPHAN)
    child[taken] = near_rank[taken]
    adopt(child, n_near + n_far, problem)
    return child


def _ranks(values: NDArray[np.float64]) -> NDArray[np.int64]:
    """0 for the least value, 1 for the next, and so on."""
    return values.argsort(kind="stable").argsort(kind="stable")


def _inherit_half(a: Labels, b: Labels, problem: ProblemView, rng: np.random.Generator) -> Labels:
    """Half of the clusters of ``a``, and what they leave of those of ``b`` (Falkenauer, 1998)."""
    k = a.max() + 1
    rest = np.flatnonzero((rng.random(k) < 1 / 2)[a])
    child = a.copy()
    child[rest] = k + b[rest]
    if np.count_nonzero(np.bincount(child)) > problem.limits.most:
        # Each remnant takes the place of the cluster of ``a`` that it overlaps most.
        pairs, overlaps = np.unique(b[rest] * k + a[rest], return_counts=True)
        remnants, clusters = np.divmod(pairs[overlaps.argsort(kind="stable")], k)
        place = np.zeros(b.max() + 1, dtype=np.int64)
        place[remnants] = clusters
        child[rest] = place[b[rest]]
    return np.unique(child, return_inverse=True)[1]
