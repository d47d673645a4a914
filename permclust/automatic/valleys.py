"""Counts points on the line between two clusters, to see whether the density falls between them.

A cloud that is uniform, or that has one peak and convex contours, has no such valley.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist

from permclust.automatic.centres import means_of
from permclust.automatic.mixtures import WIDTH
from permclust.metrics.euclidean import Points
from permclust_operators.protocols import Labels

_IN_THE_TUBE = 0.9  # The share of the two clusters' points that the tube around the line holds.
_ROUND_POINTS = 0.5  # For each column, this many points of a round cluster steady the covariance.

Pair = tuple[int, int]


class Valley(NamedTuple):
    """The points in two regions of equal volume: at the lower of two clusters' centres, and midway."""

    peak: int
    middle: int

    @property
    def significance(self) -> float:
        """By how many standard errors the middle is emptier than the peak."""
        return (self.peak - self.middle) / max(1, self.peak + self.middle) ** 0.5


def between(points: Points, labels: Labels, pairs: Iterable[Pair]) -> list[Valley]:
    """The valley of each of the ``pairs`` of clusters. ``points`` are principal components."""
    return [_valley(points[:, :WIDTH], labels == first, labels == second) for first, second in pairs]


def pooled(valleys: list[Valley]) -> Valley:
    """All the counts together."""
    return Valley(sum(valley.peak for valley in valleys), sum(valley.middle for valley in valleys))


def neighbouring(points: Points, labels: Labels) -> list[Pair]:
    """The pairs of clusters that the minimum spanning tree of their means links."""
    means = means_of(points, labels)
    ranks = cdist(means, means).argsort(axis=None).argsort().reshape(len(means), -1)
    firsts, seconds = minimum_spanning_tree(1 + ranks).nonzero()  # A length of 0 would mean no link.
    return list(zip(firsts, seconds, strict=True))


def facing(points: Points, pieces: Labels, owners: Labels) -> list[Pair]:
    """The pairs of ``pieces`` that are each other's nearest among those with another owner."""
    means = means_of(points, pieces)
    nearest = np.where(owners[:, None] == owners, np.inf, cdist(means, means)).argmin(axis=1)
    return [(one, other) for one, other in enumerate(nearest) if one < other and nearest[other] == one]


def _valley(points: Points, first: NDArray[np.bool_], second: NDArray[np.bool_]) -> Valley:
    start, end = points[first].mean(axis=0), points[second].mean(axis=0)
    if np.array_equal(start, end):
        return Valley(0, 0)
    residuals = np.vstack([points[first] - start, points[second] - end])
    scatter = residuals.T @ residuals
    round_part = _ROUND_POINTS * np.trace(scatter) / len(residuals) + 1e-9 * ((end - start) ** 2).sum()
    # After whitening, the line between the centres is Fisher's discriminant.
    whiten = np.linalg.inv(np.linalg.cholesky(scatter + round_part * np.eye(len(scatter)))).T
    line = (end - start) @ whiten
    offsets = (points - start) @ whiten / np.linalg.norm(line)
    along = offsets @ line / np.linalg.norm(line)  # 0 at one centre, and 1 at the other.
    across = (offsets**2).sum(axis=1) - along**2
    # Points of every cluster count, since a border with a third one would pass for a valley.
    along = along[across <= np.quantile(across[first | second], _IN_THE_TUBE) + 1e-9]
    at_start, middle, at_end = np.histogram(along, [-0.25, 0.25, 0.75, 1.25])[0].tolist()
    return Valley(min(at_start, at_end), middle)
