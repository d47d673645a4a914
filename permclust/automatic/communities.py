"""Communities of the neighbour graph, by the Louvain method (Blondel and others, 2008).

``benchmarks/libraries.py`` times it beside igraph's.
"""

import numpy as np
from scipy import sparse

from permclust._support.arrays import Floats, Ints, sums_by
from permclust._support.partitions import numbered
from permclust_operators.jit import lean_kernel
from permclust_operators.protocols import Labels

_MOST_SWEEPS = 30
_ROUNDING = 1e-12


class Graph:
    """Links each point to its ``neighbours``, the more strongly the more of them the two share."""

    def __init__(self, neighbours: Ints) -> None:
        n, count = neighbours.shape
        starts = np.repeat(np.arange(n), count)
        chosen = sparse.csr_array((np.ones(n * count), (starts, neighbours.ravel())), shape=(n, n))
        around = chosen + sparse.eye_array(n)
        self.links = links = (around @ around.T).multiply(chosen + chosen.T > 0).tocsr()
        links.data /= 2 * (count + 1) - links.data  # Jaccard's index.
        self._rows = links.indptr.astype(np.int64), links.indices.astype(np.int64), links.data
        self._degrees = links.sum(axis=1)

    def communities(self, resolution: float, rng: np.random.Generator) -> Labels:
        """A partition of high modularity. A higher ``resolution`` gives more and smaller communities."""
        alone = np.arange(len(self._degrees))
        groups, labels = alone, self._moved(alone, alone, resolution, rng)
        while labels.max() < groups.max():
            groups, labels = labels, self._moved(labels, labels, resolution, rng)
        return self._moved(alone, labels, resolution, rng)

    def merged(self, labels: Labels, most: int) -> Labels:
        """``labels`` after joining the most closely linked communities until ``most`` are left."""
        if labels.max() < most:
            return labels
        members = sparse.csr_array((np.ones(len(labels)), (np.arange(len(labels)), labels)))
        links, into = (members.T @ self.links @ members).toarray(), np.arange(labels.max() + 1)
        while len(links) > most:
            closeness = links / np.outer(links.sum(axis=0), links.sum(axis=0))
            np.fill_diagonal(closeness, -1)
            kept, gone = sorted(np.unravel_index(closeness.argmax(), closeness.shape))
            links[kept] += links[gone]
            links[:, kept] += links[:, gone]
            links = np.delete(np.delete(links, gone, axis=0), gone, axis=1)
            into = np.where(into == gone, kept, into - (into > gone))
        return into[labels]

    def _moved(self, groups: Labels, labels: Labels, resolution: float, rng: np.random.Generator) -> Labels:
        """``labels`` after whole ``groups`` have moved, in a random order."""
        groups, labels = rng.permutation(groups.max() + 1)[groups], labels.copy()
        bounds = np.append(0, np.bincount(groups).cumsum())
        volumes = sums_by(labels, self._degrees)
        penalty, scratch = (
            resolution / volumes.sum(),
            (np.zeros(len(volumes)), np.empty(len(volumes), np.int64)),
        )
        degrees = sums_by(groups, self._degrees)
        members = groups.argsort(kind="stable")
        _move_groups(*self._rows, groups, members, bounds, degrees, penalty, labels, volumes, *scratch)
        return numbered(labels)[0]


@lean_kernel
def _move_groups(
    starts: Ints,
    ends: Ints,
    weights: Floats,
    groups: Labels,
    members: Ints,
    bounds: Ints,
    degrees: Floats,
    penalty: float,
    labels: Labels,
    volumes: Floats,
    linked: Floats,
    near: Ints,
) -> None:
    """Move each group to the neighbouring community that gains most modularity, until none moves."""
    for _ in range(_MOST_SWEEPS):
        moves = 0
        for group in range(len(degrees)):
            n_near = 0
            for place in range(bounds[group], bounds[group + 1]):
                for link in range(starts[members[place]], starts[members[place] + 1]):
                    if groups[ends[link]] != group:
                        other = labels[ends[link]]
                        if linked[other] == 0:
                            near[n_near] = other
                            n_near += 1
                        linked[other] += weights[link]
            own = best = labels[members[bounds[group]]]
            volumes[own] -= degrees[group]
            best_gain = linked[own] - penalty * degrees[group] * volumes[own] + _ROUNDING
            for place in range(n_near):
                gain = linked[near[place]] - penalty * degrees[group] * volumes[near[place]]
                linked[near[place]] = 0.0
                if gain > best_gain:
                    best, best_gain = near[place], gain
            volumes[best] += degrees[group]
            moves += best != own
            for place in range(bounds[group], bounds[group + 1]):
                labels[members[place]] = best
        if moves == 0:
            break
