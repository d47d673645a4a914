"""Round clusters at every level: cuts of Ward's tree (1963), refined by Lloyd's steps."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from permclust.clusters.lloyd import lloyd_steps, means_of
from permclust.metrics.base import Block
from permclust.metrics.euclidean import Points
from permclust_operators.protocols import Labels


class Tree:
    """Ward's tree of centred ``points``, whose ``distances`` may be given."""

    def __init__(self, points: Points, distances: Block | None = None) -> None:
        self._points = points
        self._merges = linkage(points if distances is None else squareform(distances, checks=False), "ward")
        self._cuts: dict[int, Labels] = {}

    def cut(self, k: int) -> Labels:
        """A local optimum of the sum of squares, with at most ``k`` clusters."""
        if k not in self._cuts:
            labels = fcluster(self._merges, k, "maxclust").astype(np.int64) - 1
            self._cuts[k] = lloyd_steps(labels, self._nearest_means)[-1]
        return self._cuts[k]

    def _nearest_means(self, labels: Labels) -> Labels:
        """A step that would empty a cluster is not taken."""
        means = means_of(self._points, labels)
        nearest = (self._points @ means.T - (means**2).sum(axis=1) / 2).argmax(axis=1)
        return nearest if np.bincount(nearest, minlength=len(means)).all() else labels

    def sharpest_level(self, fewest: int, most: int) -> int:
        """The k in this range at which one more merge costs the most, relative to the last."""
        heights = self._merges[::-1, 2] + 1e-9 * self._merges[-1, 2]
        return fewest + int((heights[fewest - 2 : most - 1] / heights[fewest - 1 : most]).argmax())
