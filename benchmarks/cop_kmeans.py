"""COP-k-means (Wagstaff, Cardie, Rogers and Schrödl, 2001), the usual baseline for pairs."""

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist
from sklearn.cluster import kmeans_plusplus

from permclust.constraints.links import adjacency

MOST_ITERATIONS = 100


def cop_kmeans(
    X: np.ndarray, k: int, must_link: np.ndarray, cannot_link: np.ndarray, seed: int
) -> np.ndarray | None:
    """The labels of the last pass that placed every point, or None if the first met a dead end.

    It starts from k-means++, and takes the pairs' transitive closure, as its authors do.
    """
    n_groups, group_of = connected_components(adjacency(len(X), must_link), directed=False)
    rivals: list[list[int]] = [[] for _ in range(n_groups)]
    for one, other in group_of[cannot_link].tolist():
        rivals[one].append(other)
        rivals[other].append(one)
    order = np.random.default_rng(seed).permutation(len(X)).tolist()
    centres, _ = kmeans_plusplus(X, k, random_state=seed)
    labels = None
    for _ in range(MOST_ITERATIONS):
        placed = _place(cdist(X, centres).argsort(axis=1).tolist(), order, group_of.tolist(), rivals)
        if placed is None or len(set(placed)) < k or np.array_equal(placed, labels):
            break
        labels = np.array(placed)
        centres = np.array([X[labels == c].mean(axis=0) for c in range(k)])
    return labels


def _place(
    nearest_first: list[list[int]], order: list[int], group_of: list[int], rivals: list[list[int]]
) -> list[int] | None:
    """Give each point in turn the nearest cluster that breaks no pair with the points before it."""
    cluster_of: dict[int, int] = {}
    for point in order:
        group = group_of[point]
        if group not in cluster_of:
            taken = {cluster_of.get(rival) for rival in rivals[group]}
            allowed = [c for c in nearest_first[point] if c not in taken]
            if not allowed:
                return None
            cluster_of[group] = allowed[0]
    return [cluster_of[group] for group in group_of]
