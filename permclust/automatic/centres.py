"""Round clusters at every level: cuts of Ward's tree (1963), refined by Lloyd's steps."""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist, pdist
from scipy.special import softmax

from permclust.clusters.lloyd import lloyd_steps
from permclust.metrics.euclidean import Points
from permclust_operators.protocols import Labels


@dataclass(frozen=True, eq=False)
class Centres:
    """The ``means`` of round clusters, and their ``variance`` along any one axis."""

    means: Points
    variance: float

    def memberships(self, points: Points) -> Points:
        """A row for each point: the probability that it belongs to each cluster."""
        return softmax(cdist(points, self.means, "sqeuclidean") / (-2 * self.variance), axis=1)


class Tree:
    """Ward's tree of centred ``points``, whose condensed ``distances`` may be given."""

    def __init__(self, points: Points, distances: Points | None = None) -> None:
        self._points = points
        self._merges = linkage(pdist(points) if distances is None else distances, "ward")

    def cut(self, k: int) -> Labels:
        """A local optimum of the sum of squares, with at most ``k`` clusters."""
        labels = fcluster(self._merges, k, "maxclust").astype(np.int64) - 1
        return lloyd_steps(labels, self._nearest_means)[-1]

    def _nearest_means(self, labels: Labels) -> Labels:
        """A step that would empty a cluster is not taken."""
        means = means_of(self._points, labels)
        nearest = (self._points @ means.T - (means**2).sum(axis=1) / 2).argmax(axis=1)
        return nearest if len(np.unique(nearest)) == len(means) else labels

    def sharpest_level(self, fewest: int, most: int) -> int:
        """The k in this range at which one more merge costs the most, relative to the last."""
        heights = self._merges[::-1, 2] + 1e-9 * self._merges[-1, 2]
        return fewest + int((heights[fewest - 2 : most - 1] / heights[fewest - 1 : most]).argmax())


def means_of(points: Points, labels: Labels) -> Points:
    """The mean of each cluster."""
    members = np.eye(labels.max() + 1)[:, labels]
    return members @ points / members.sum(axis=1, keepdims=True)


def centres_of(points: Points, labels: Labels) -> Centres:
    """The round clusters that fit ``labels`` best."""
    means = means_of(points, labels)
    return Centres(means, float((points - means[labels]).var() + 1e-12 * points.var()))
