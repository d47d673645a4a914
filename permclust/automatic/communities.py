"""Communities of the neighbour graph, by the Louvain method (Blondel and others, 2008)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from permclust.metrics.base import Block, Rows
from permclust.metrics.euclidean import Points
from permclust.metrics.neighbours import Index, nearest_in
from permclust_operators.jit import kernel
from permclust_operators.protocols import Labels

_NEIGHBOURS = 15
_MOST_SWEEPS = 30


@dataclass(frozen=True, eq=False)
class Communities:
    """The ``points`` of the graph, and their ``labels``."""

    points: Points
    labels: Labels

    def memberships(self, points: Points) -> Points:
        """A row for each point: where one step from its nearest point of the graph may lead."""
        return self._lazy_step[self._index.nearest(points)]

    @cached_property
    def _index(self) -> Index:
        return Index(self.points)

    @cached_property
    def _lazy_step(self) -> Points:
        around = self._index.neighbours(self.points, min(1 + _NEIGHBOURS, len(self.points)))
        members = np.eye(self.labels.max() + 1)[self.labels]
        return (members + members[around].mean(axis=1)) / 2


class Graph:
    """Links each point to its neighbours, the more strongly the more neighbours the two share."""

    def __init__(self, distances: Block) -> None:
        n = len(distances)
        count = min(_NEIGHBOURS, n // 4)
        others = distances.copy()
        np.fill_diagonal(others, np.inf)
        self._neighbours = nearest_in(others, count)
        starts = np.repeat(np.arange(n), count)
        chosen = sparse.csr_array((np.ones(n * count), (starts, self._neighbours.ravel())), shape=(n, n))
        around = chosen + sparse.eye_array(n)
        self._links = (around @ around.T).multiply(chosen + chosen.T > 0).tocsr()
        self._links.data /= 2 * (count + 1) - self._links.data  # Jaccard's index.

    def communities(self, resolution: float) -> Labels:
        """A partition of high modularity. A higher ``resolution`` gives more and smaller communities."""
        rng = np.random.default_rng(0)
        links, labels = self._links, np.arange(self._links.shape[0])
        while True:
            groups = _moved(links, np.arange(links.shape[0]), resolution, rng)
            if groups.max() + 1 == len(groups):
                return _moved(self._links, labels, resolution, rng)
            links, labels = _between(links, groups), groups[labels]

    def merged(self, labels: Labels, most: int) -> Labels:
        """``labels`` after joining the most closely linked communities until ``most`` are left."""
        while labels.max() >= most:
            links = _between(self._links, labels).toarray()
            closeness = links / np.outer(links.sum(axis=0), links.sum(axis=0))
            np.fill_diagonal(closeness, -1)
            kept, gone = np.unravel_index(closeness.argmax(), closeness.shape)
            labels = np.unique(np.where(labels == gone, kept, labels), return_inverse=True)[1]
        return labels

    def within(self, labels: Labels) -> float:
        """The share of neighbours that are in the same cluster."""
        return float((labels[self._neighbours] == labels[:, None]).mean())


def _between(links: sparse.csr_array, labels: Labels) -> sparse.csr_array:
    """The graph with one node for each community."""
    members = sparse.csr_array((np.ones(len(labels)), (np.arange(len(labels)), labels)))
    return (members.T @ links @ members).tocsr()


def _moved(links: sparse.csr_array, labels: Labels, resolution: float, rng: np.random.Generator) -> Labels:
    labels, order = labels.copy(), rng.permutation(len(labels))
    starts, ends = links.indptr.astype(np.int64), links.indices.astype(np.int64)
    degrees = links.sum(axis=1)
    _move_nodes(starts, ends, links.data, degrees, resolution / degrees.sum(), order, labels)
    return np.unique(labels, return_inverse=True)[1]


@kernel
def _move_nodes(
    starts: Rows, ends: Rows, weights: Points, degrees: Points, penalty: float, order: Rows, labels: Labels
) -> None:
    """Move each node to the neighbouring community that gains most modularity, until none moves."""
    volumes, linked = np.zeros(len(labels)), np.zeros(len(labels))
    for node in order:
        volumes[labels[node]] += degrees[node]
    for _ in range(_MOST_SWEEPS):
        moves = 0
        for node in order:
            for link in range(starts[node], starts[node + 1]):
                if ends[link] != node:
                    linked[labels[ends[link]]] += weights[link]
            best = labels[node]
            volumes[best] -= degrees[node]
            best_gain = linked[best] - penalty * degrees[node] * volumes[best] + 1e-12
            for link in range(starts[node], starts[node + 1]):
                other = labels[ends[link]]
                gain = linked[other] - penalty * degrees[node] * volumes[other]
                linked[other] = 0.0
                if gain > best_gain:
                    best, best_gain = other, gain
            moves += best != labels[node]
            labels[node] = best
            volumes[best] += degrees[node]
        if moves == 0:
            break
