"""Judges an embedding by how plainly it falls into clusters."""

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from permclust import threads
from permclust._support import partitions
from permclust._support.arrays import Matrix, frozen
from permclust.clusters.levels import best_silhouette
from permclust.metrics.euclidean import Points

_MIXING_PENALTY = 0.27
_THREADED = 400  # Points, below which threads gain nothing.


def crispness(embeddings: list[Points], most_clusters: int, least_size: int) -> list[float]:
    """For each embedding of the same points as unit vectors, its best silhouette less a penalty.

    The silhouette alone is highest for the coarsest split. The penalty is on the length of the mean
    vector, which is 1/√k for k equal, separate clusters, so a finer structure wins if nearly as plain.
    """
    # Clusters only merge as a walk goes on, so one tree, of all the times together, serves for each.
    together = _chords(np.hstack(embeddings) / np.sqrt(len(embeddings)))
    merges = partitions.merges_of(linkage(squareform(together, checks=False), "ward"))
    n = len(together)
    first = max(0, n - most_clusters)
    finest = partitions.merged(np.arange(n), merges[:first])[0]

    def judge(places: Points) -> float:
        silhouette = best_silhouette(_as_matrix(_chords(places)), finest, merges[first:], least_size)
        return silhouette - _MIXING_PENALTY * float(np.linalg.norm(places.mean(axis=0)))

    return list(threads.in_order(judge, embeddings, threaded=n >= _THREADED))


def _as_matrix(distances: Points) -> Matrix:
    return frozen(distances.astype(np.float32))


def _chords(places: Points) -> Points:
    """The distances between unit vectors."""
    squares = (-2 * places) @ places.T
    squares += 2
    return np.sqrt(np.abs(squares, out=squares), out=squares)
