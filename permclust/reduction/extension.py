"""Takes the clusters of the points in a search to the kept points that were not in it, in O(nk)."""

from collections.abc import Callable
from typing import Any

import numpy as np

from permclust import metrics, progress, threads
from permclust._support import memory
from permclust._support.arrays import Floats, Ints, Matrix
from permclust.metrics import EUCLIDEAN
from permclust.metrics.neighbours import Scan
from permclust.metrics.on_demand import ROWS_AT_ONCE
from permclust.reduction.assigner import Assigner
from permclust.reduction.space import SearchSpace
from permclust_operators.protocols import Labels

_DELEGATES = 64  # For each cluster. Half as many serve in a few dimensions, but blur the borders in hundreds.
_ENTRIES_AT_ONCE = 2**20


class Extension:
    """The clusters with these ``labels`` in a ``space``, and the points at their ``centres``, if any.

    A cluster's place is its centre, or its centroid where the metric has one. Otherwise it has delegates.
    """

    def __init__(self, space: SearchSpace, labels: Labels, centres: Ints | None) -> None:
        self._space, self._labels, self._k = space, labels, int(labels.max()) + 1
        kept, sample = space.kept, space.sample.points
        self._read: Callable[[Ints], Any] = np.asarray
        if centres is not None:
            assigner = Assigner(Scan(kept.metric, sample[centres]), np.arange(self._k))
        elif (centroids := _centroids(space, labels)) is not None:
            assigner, self._read = Assigner.of_centroids(centroids, kept.metric_setting), kept.values
        else:
            delegates = _delegates(space.distances, space.weights.frequencies, labels)
            assigner = Assigner(Scan(kept.metric, sample[delegates]), labels[delegates], np.zeros(self._k))
        self._assigner = assigner.priced_for(self._read(sample), labels) if space.sampled else assigner

    def labels(self) -> Labels:
        """A label for each kept point. A copy of a point in the search has that point's."""
        space = self._space
        labels = np.empty(len(space.kept), dtype=np.min_scalar_type(-self._k))

        def label(part: slice, rows: Any) -> None:
            labels[part] = self._assigner(rows)

        self._for_each_block(label, "Labelling every point")
        if not space.kept.are_merged:
            sets = space.kept.merged().owners[space.kept.rows]
            of_set = np.full(len(labels), -1, dtype=labels.dtype)
            of_set[sets[space.sample.points]] = self._labels
            labels = np.where(of_set[sets] >= 0, of_set[sets], labels)
        labels[space.sample.points] = self._labels
        return labels

    def of(self, points: Ints) -> Labels:
        """The labels of a few kept ``points`` that are not in the search."""
        return self._assigner(self._read(points))

    def costs(self) -> Floats:
        """k by n: each kept point's distance to each cluster."""
        n = len(self._space.kept)
        memory.require(8 * self._k * n, "resizing the clusters", "fewer clusters need less")
        costs = np.empty((self._k, n))

        def measure(part: slice, rows: Any) -> None:
            costs[:, part] = self._assigner.costs(rows).T

        self._for_each_block(measure, "Measuring the clusters")
        return costs

    def _for_each_block(self, use: Callable[[slice, Any], None], task: str) -> None:
        kept = self._space.kept
        step = min(ROWS_AT_ONCE, 1 + _ENTRIES_AT_ONCE // len(self._assigner.labels))

        def work(start: int) -> None:
            points = np.arange(start, min(start + step, len(kept)))
            use(slice(start, start + step), self._read(points))
            advance(len(points))

        with progress.bar(task, len(kept)) as advance:
            threads.for_each(work, range(0, len(kept), step), threaded=kept.metric.threaded)


def _centroids(space: SearchSpace, labels: Labels) -> Floats | None:
    """The clusters' centroids, in a metric that is straight distance in space or on a sphere."""
    kept, sample = space.kept, space.sample.points
    if kept.metric_setting not in (*EUCLIDEAN, "haversine"):
        return None
    return metrics.centroids(kept.values(sample), kept.metric_setting, labels, space.weights.frequencies)


def _delegates(distances: Matrix, weights: Floats, labels: Labels) -> Ints:
    """Members of each cluster in turn, whose mean distance from anywhere is close to that of all its members.

    By kernel herding (Chen, Welling and Smola, 2010): the next is the one that those so far leave farthest,
    beside its mean distance to the cluster.
    """
    delegates = []
    for cluster in range(labels.max() + 1):
        members = np.flatnonzero(labels == cluster)
        shares = weights[members] / weights[members].sum()
        to_cluster = np.array([np.einsum("i,i", distances[member, members], shares) for member in members])
        to_delegates = np.zeros(len(members))
        for count in range(1, 1 + min(_DELEGATES, len(members))):
            delegates.append(members[(count * to_cluster - to_delegates).argmin()])
            to_delegates += distances[delegates[-1], members]
    return np.array(delegates)
