"""The pairs as a graph: must-links join points into groups, and cannot-links are edges between groups."""

from typing import Any, NamedTuple

import numpy as np

from permclust._support.arrays import Ints

_CLIQUE_SEEDS = 32  # The largest clique is hard to find, so one is grown from each of this many groups.


class Graph(NamedTuple):
    """Group g has ``weights[g]`` points, and must avoid the groups ``others[starts[g] : starts[g + 1]]``."""

    weights: Ints
    starts: Ints
    others: Ints


class Links:
    """The groups of ``n`` points. Those named in a pair come first, and each other point is a group alone.

    Attributes
    ----------
    group_of
        The group of each point.
    weights, leaders
        Each group's number of points, and its first point.
    graph
        The groups that are named in a pair, of which there are ``n_linked``.
    edges
        The pairs of groups that must be apart, each in both directions.
    """

    def __init__(self, n: int, must_link: Ints, cannot_link: Ints) -> None:
        named = np.union1d(must_link, cannot_link)
        self.n_linked, components = _components(len(named), np.searchsorted(named, must_link))
        self.group_of = np.full(n, -1, dtype=np.int64)
        self.group_of[named] = components
        self.group_of[self.group_of < 0] = self.n_linked + np.arange(n - len(named))
        self.weights = np.bincount(self.group_of)
        self.leaders = np.unique(self.group_of, return_index=True)[1]

        ends = self.group_of[cannot_link]
        self.edges = np.unique(np.concatenate([ends, ends[:, ::-1]]), axis=0)
        starts = np.searchsorted(self.edges[:, 0], np.arange(self.n_linked + 1))
        self.graph = Graph(self.weights[: self.n_linked], starts, self.edges[:, 1].copy())

    def neighbours(self, group: int) -> Ints:
        """The groups that a linked group must avoid."""
        return self.graph.others[self.graph.starts[group] : self.graph.starts[group + 1]]

    def clique(self) -> list[int]:
        """Some groups of which no two may share a cluster: as many as a greedy search finds."""
        degrees = np.diff(self.graph.starts)
        largest: list[int] = []
        for seed in np.argsort(-degrees, kind="stable")[:_CLIQUE_SEEDS].tolist():
            if degrees[seed] < len(largest):
                break
            clique, candidates = [seed], self.neighbours(seed)
            while len(candidates):
                clique.append(int(candidates[degrees[candidates].argmax()]))
                candidates = np.intersect1d(candidates, self.neighbours(clique[-1]), assume_unique=True)
            largest = max(largest, clique, key=len)
        return largest

    def clusters_that_suffice(self, ceiling: int) -> int:
        """How many clusters of up to ``ceiling`` points a greedy colouring needs, heaviest groups first."""
        weights, degrees = self.graph.weights, np.diff(self.graph.starts)
        colours = np.full(self.n_linked, -1)
        loads = np.zeros(self.n_linked, dtype=np.int64)
        used = 0
        for group in np.lexsort((-degrees, -weights)).tolist():
            is_open = loads[: used + 1] + weights[group] <= ceiling
            taken = colours[self.neighbours(group)]
            is_open[taken[taken >= 0]] = False
            colour = int(is_open.argmax())
            colours[group] = colour
            loads[colour] += weights[group]
            used = max(used, colour + 1)
        return max(used, -(-len(self.group_of) // ceiling))


def adjacency(n: int, pairs: Ints) -> Any:
    """The sparse matrix of a graph with these edges."""
    from scipy.sparse import csr_matrix  # Slow to import, and only must-links need it.

    return csr_matrix((np.ones(len(pairs)), (pairs[:, 0], pairs[:, 1])), shape=(n, n))


def _components(n: int, pairs: Ints) -> tuple[int, Ints]:
    if not len(pairs):
        return n, np.arange(n)
    from scipy.sparse import csgraph

    count, components = csgraph.connected_components(adjacency(n, pairs), directed=False)
    return count, components
