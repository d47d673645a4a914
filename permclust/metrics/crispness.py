"""Judges an embedding by how plainly it falls into clusters."""

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from permclust.metrics.base import Rows
from permclust.metrics.euclidean import Points
from permclust_operators.jit import vector_kernel

_MIXING_PENALTY = 0.27


def crispness(embeddings: list[Points], most_clusters: int, least_size: int) -> list[float]:
    """For each embedding of the same points as unit vectors, its best silhouette less a penalty.

    The silhouette alone is highest for the coarsest split. The penalty is on the length of the mean
    vector, which is 1/√k for k equal, separate clusters, so a finer structure wins if nearly as plain.
    """
    # Clusters only merge as a walk goes on, so one tree, of all the times together, serves for each.
    together = _chords(np.hstack(embeddings) / np.sqrt(len(embeddings)))
    merges = linkage(squareform(together, checks=False), "ward")[:, :2].astype(np.int64)
    return [
        best_cut(_chords(places), merges, most_clusters, least_size)
        - _MIXING_PENALTY * float(np.linalg.norm(places.mean(axis=0)))
        for places in embeddings
    ]


def _chords(places: Points) -> Points:
    """The distances between unit vectors."""
    squares = (-2 * places) @ places.T
    squares += 2
    return np.sqrt(np.abs(squares, out=squares), out=squares)


@vector_kernel
def best_cut(distances: Points, merges: Rows, most_clusters: int, least_size: int) -> float:
    """The best mean silhouette, or 0, among a linkage's cuts. Points in too small a cluster score 0.

    ``distances`` is overwritten: row i becomes the sums of distances to the cluster that point i heads.
    """
    n, best = len(distances), 0.0
    heads, labels, sizes, nearest = np.arange(2 * n), np.arange(n), np.ones(n), np.empty(n)
    for step in range(n - 1):
        if n - step <= most_clusters:
            total = 0.0
            nearest[:] = 1e300
            for head in range(n):
                if sizes[head] > 0:
                    sums, share = distances[head], 1 / sizes[head]
                    for i in range(n):
                        nearest[i] = min(nearest[i], 1e300 if labels[i] == head else sums[i] * share)
            for i in range(n):
                if sizes[labels[i]] >= least_size:
                    own = distances[labels[i], i] / (sizes[labels[i]] - 1)
                    total += (nearest[i] - own) / max(nearest[i], own, 1e-300)
            best = max(best, total / n)
        kept, gone = heads[merges[step, 0]], heads[merges[step, 1]]
        heads[n + step], sizes[kept], sizes[gone] = kept, sizes[kept] + sizes[gone], 0
        sums, added = distances[kept], distances[gone]
        for i in range(n):
            sums[i] += added[i]
            labels[i] = kept if labels[i] == gone else labels[i]
    return best
