"""Counts points on the line between two clusters, to see whether the density falls between them.

A cloud that is uniform, or that has one peak and convex contours, has no such valley.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist
from scipy.special import rel_entr

from permclust.automatic.mixtures import WIDTH
from permclust.clusters.lloyd import means_of
from permclust.metrics.euclidean import Points
from permclust_operators.protocols import Labels

_IN_THE_TUBE = 0.9  # The share of the two clusters' points that the tube around the line holds.
_ROUND_POINTS = 0.25  # For each column, this many points of a round cluster steady the covariance.
_NARROWEST = 0.02  # The least half-width of a window, as a share of the line.

Pair = tuple[int, int]


class Valley(NamedTuple):
    """The points around the lower of two clusters' centres, and those in the ``middle`` between them.

    ``flat`` is how many of all these would be in the middle if the density were even.
    """

    peak: int
    middle: int
    flat: float

    @property
    def significance(self) -> float:
        """By how many standard errors the middle is emptier: the signed root of the binomial deviance."""
        deviance = 2 * (
            rel_entr(self.middle, self.flat) + rel_entr(self.peak, self.peak + self.middle - self.flat)
        )
        return math.copysign(abs(deviance) ** 0.5, self.flat - self.middle)


def between(points: Points, labels: Labels, pairs: Iterable[Pair]) -> list[Valley]:
    """The valley of each of the ``pairs`` of clusters. ``points`` are principal components."""
    return [_valley(points[:, :WIDTH], labels == first, labels == second) for first, second in pairs]


def pooled(valleys: list[Valley]) -> Valley:
    """All the counts together."""
    return Valley(*np.reshape(valleys, (-1, 3)).sum(axis=0))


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
        return Valley(0, 0, 0.0)
    residuals = np.vstack([points[first] - start, points[second] - end])
    scatter = residuals.T @ residuals
    round_part = _ROUND_POINTS * np.trace(scatter) / len(residuals) + 1e-9 * ((end - start) ** 2).sum()
    # After whitening, the line between the centres is Fisher's discriminant.
    whiten = np.linalg.inv(np.linalg.cholesky(scatter + round_part * np.eye(len(scatter)))).T
    line = (end - start) @ whiten
    offsets = (points - start) @ whiten / np.linalg.norm(line)
    along = offsets @ line / np.linalg.norm(line)  # 0 at one centre, and 1 at the other.
    across = (offsets**2).sum(axis=1) - along**2
    # The windows at the centres are as wide as the middle, or narrower where that holds both clusters.
    # Their radius is taken before whitening, which flatters clusters of few points.
    radius = np.sqrt(max(points[first].var(axis=0).sum(), points[second].var(axis=0).sum()))
    reach = np.clip(2 * radius / np.linalg.norm(end - start), _NARROWEST, 1 / 4)
    # Points of every cluster count, since a border with a third one would pass for a valley.
    along = along[across <= np.quantile(across[first | second], _IN_THE_TUBE) + 1e-9]
    at_start, middle, at_end = np.histogram(along, [-reach, reach, 1 - reach, 1 + reach])[0].tolist()
    peak = min(at_start, at_end)
    return Valley(peak, middle, (peak + middle) * (1 - 2 * reach))
